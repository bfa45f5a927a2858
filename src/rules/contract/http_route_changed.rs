use super::Reported;
use crate::base::finding::{Finding, Severity};
use crate::base::names;
use crate::rules::{Check, Rule};
use crate::schema::history::{History, WireMethod};
use crate::schema::routes::HTTP;

pub static RULE: Rule = Rule {
    id: "http-route-changed",
    severity: Severity::Warning,
    summary: "An RPC no longer serves one of its `google.api.http` routes.",
    text: r#"## Why

HTTP clients know the method, the path and what goes into the body. If one of those changes, or a part of the
path fills another field than one that is still there, their requests fail or are misread.

A further route is safe, and so are a wider pattern, a renamed field, and any change to a deprecated RPC.
An option that changed and is no route is reported as not compared.

## Example

```diff
-option (google.api.http) = { get: "/v1/orders/{id}" };
+option (google.api.http) = { get: "/v2/orders/{id}" };
```

## Cure

Keep the old route under `additional_bindings`.
"#,
    check: Check::Contract(check),
};

fn check(history: &History<'_>, _: &Reported<'_>) -> Vec<Finding> {
    let has_options = |(old, _): &&(&WireMethod<'_>, _)| !old.declared.options.0.is_empty();
    let live = history.methods.iter().filter(has_options).filter(|(old, _)| !old.is_deprecated());
    live.flat_map(|(old, new)| lost_routes(old, new)).collect()
}

fn lost_routes(old: &WireMethod<'_>, new: &WireMethod<'_>) -> Vec<Finding> {
    let [before, after] = [old, new].map(|it| it.file.meaning(&it.declared.options));
    if before.get(HTTP).is_none() || before.at(&[HTTP]) == after.at(&[HTTP]) {
        return Vec::new();
    }
    let span =
        new.file.span_of(&new.declared.options, &[HTTP], None).unwrap_or(new.declared.name_span.clone());
    let (before, after) = match (old.routes(), new.routes()) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(unknown), _) | (_, Err(unknown)) => {
            let finding = new.finding(&span, &format!("has routes that were not compared: `{unknown}`"));
            return vec![
                finding.label("not compared, so old requests may fail").help("compare the two by hand"),
            ];
        }
    };
    let change = match after.as_slice() {
        [] => "has no route now".to_owned(),
        routes => format!("now serves {}", names::quoted(routes)),
    };
    let lost = before.iter().filter(|old| !after.iter().any(|it| it.serves(old, (new.schema, new.declared))));
    let findings =
        lost.map(|route| new.finding(&span, &change).label(format!("`{route}` is not served as it was")));
    findings.map(|finding| finding.help("keep the old route under `additional_bindings`")).collect()
}
