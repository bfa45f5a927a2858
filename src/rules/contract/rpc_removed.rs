use super::Reported;
use crate::base::finding::{Finding, Severity, Subject};
use crate::rules::{Check, Rule};
use crate::schema::history::{History, WireMethod};

pub static RULE: Rule = Rule {
    id: "rpc-removed",
    severity: Severity::Error,
    summary: "An RPC that was not deprecated is gone.",
    text: r#"## Why

The encoding of every message holds, so buf's wire rules pass. But old clients still call it, and get
`UNIMPLEMENTED`. A renamed RPC or service is the same to them.

## Example

```diff
 service Shop {
-  rpc Ping(PingRequest) returns (PingResponse);
 }
```

## Cure

Keep it for a release with `option deprecated = true;`, on the RPC, its service or its file. Then remove it.

If no client calls it, say so in an allow comment above its service or, if that is gone, its `package`. Where
the whole file is gone, pass `--allow rpc-removed`.
"#,
    check: Check::Contract(check),
};

fn check(history: &History<'_>, reported: &Reported<'_>) -> Vec<Finding> {
    let finding = |old: &WireMethod<'_>| {
        let (name, service) = (&old.declared.name, &old.service.name);
        let file = history.files.iter().find(|(before, _)| before.path() == old.file.path()).map(|it| it.1);
        let is_reported =
            [name, service, &file.unwrap_or(old.file).package].into_iter().any(|it| reported.has(it))
                || (file.is_none() && reported.has(Subject::File(old.file.path().to_owned())));
        let kept = history.services.iter().find(|(before, _)| std::ptr::eq(before.declared, old.service));
        let location = match (kept, file) {
            (Some((_, new)), _) => new.file.at(&new.declared.name_span),
            (None, Some(file)) => file.at_package(),
            (None, None) => old.file.at(&old.declared.name_span),
        };
        let message = format!("RPC `{}` of `{}` was removed", name.last(), service.last());
        let finding = Finding::new(name, location, message).label("old clients get `UNIMPLEMENTED`");
        (!is_reported).then(|| finding.help("restore it, and deprecate it for a release first"))
    };
    history.removed_methods.iter().copied().filter(|old| !old.is_deprecated()).filter_map(finding).collect()
}
