use std::ptr;

use super::Reported;
use crate::base::finding::{Finding, Severity, Subject};
use crate::base::source::Location;
use crate::rules::{Check, Rule};
use crate::schema::history::{History, WireMethod};
use crate::schema::{FullName, ProtoFile};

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

If no client calls it, say so in an allow comment above its service. A service that is gone has one finding, and its
comment goes above the `package`, or into any other `.proto` file if its own is gone. The finding gives the line to write.
"#,
    check: Check::Contract(check),
};

fn check(history: &History<'_>, reported: &Reported<'_>) -> Vec<Finding> {
    let mut live: Vec<&WireMethod<'_>> = history.removed_methods.clone();
    live.retain(|old| !old.is_deprecated() && !reported.has(&old.declared.name));
    let by_service = live.chunk_by(|one, next| ptr::eq(one.service, next.service));
    by_service.flat_map(|removed| of_service(removed, history, reported)).collect()
}

fn of_service(removed: &[&WireMethod<'_>], history: &History<'_>, reported: &Reported<'_>) -> Vec<Finding> {
    let &WireMethod { service, file: old_file, .. } = removed[0];
    let file: Option<&ProtoFile> =
        history.files.iter().find(|(before, _)| before.path() == old_file.path()).map(|it| it.1);
    if reported.has(&service.name)
        || reported.has(&file.unwrap_or(old_file).package)
        || (file.is_none() && reported.has(Subject::File(old_file.path().to_owned())))
    {
        return Vec::new();
    }
    let kept = history.services.iter().find(|(before, _)| ptr::eq(before.declared, service));
    let (location, comment_place): (Location, &str) = match (kept, file) {
        (Some((_, new)), _) => (new.file.at(&new.declared.name_span), "above this line"),
        (None, Some(file)) => (file.at_package(), "above this line"),
        (None, None) => (old_file.at(&service.name_span), "in any .proto file"),
    };
    let finding = |subject: &FullName, message: String| {
        Finding::new(subject, location.clone(), message).label("old clients get `UNIMPLEMENTED`").help(
            format!(
                "restore it, and deprecate it for a release first\n\
             or write `// protowarden:allow rpc-removed: {} has no client` {comment_place}",
                subject.last()
            ),
        )
    };
    let owner: &str = service.name.last();
    if kept.is_none() && removed.len() > 1 {
        return vec![finding(
            &service.name,
            format!("service `{owner}` was removed, with {} RPCs", removed.len()),
        )];
    }
    let names = removed.iter().map(|rpc| &rpc.declared.name);
    names.map(|name| finding(name, format!("RPC `{}` of `{owner}` was removed", name.last()))).collect()
}
