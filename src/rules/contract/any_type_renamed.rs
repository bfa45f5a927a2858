use super::Reported;
use crate::base::finding::{Finding, Severity};
use crate::rules::{Check, Rule};
use crate::schema::history::{History, WireMessage};
use crate::schema::{FullName, ProtoFile, Side, TypeRef};

pub static RULE: Rule = Rule {
    id: "any-type-renamed",
    severity: Severity::Error,
    summary: "A message that may travel in a `google.protobuf.Any` was renamed.",
    text: r#"## Why

At the wire levels a type may be renamed if it keeps its members, as no encoding carries its name. An `Any`
does carry it, and a program cannot unpack a name that it does not know. The schema does not say which messages
an `Any` holds. So this fires where a field or an RPC of the message's package has that type. For a message that no
field or RPC names, and that has no other way to travel, an `Any` of any package counts.

## Example

```diff
 message Event { google.protobuf.Any payload = 1; }
-message Paid { int64 cents = 1; }
+message Settled { int64 cents = 1; }
```

## Cure

Keep the name. If the message is never packed, say so in an allow comment above it.
"#,
    check: Check::Contract(check),
};

fn check(history: &History<'_>, _: &Reported<'_>) -> Vec<Finding> {
    if history.renamed_messages.is_empty() {
        return Vec::new();
    }
    let carriers: Vec<(&ProtoFile, &FullName)> = carriers_of_any(history);
    let finding = |(old, new): &(&WireMessage<'_>, &WireMessage<'_>)| {
        let is_held: bool = history.is_renamed(&old.name, &new.name);
        let (_, carrier) = carriers.iter().find(|(file, _)| !is_held || file.package == old.file.package)?;
        Some(
            new.finding(&format!("was called `{}`", old.name))
                .label(format!("if it travels in the `Any` of `{carrier}`, old programs cannot unpack it"))
                .help("restore the name; if it is never packed, write `// protowarden:allow any-type-renamed: REASON` above it"),
        )
    };
    history.renamed_messages.iter().filter(|(old, _)| old.declared.is_some()).filter_map(finding).collect()
}

/// The fields and RPCs that had an `Any`. Copies of Google's files, which many checkouts keep, do not count.
fn carriers_of_any<'a>(history: &History<'a>) -> Vec<(&'a ProtoFile, &'a FullName)> {
    let fields = history.fields.iter().map(|(old, _)| (old.file, &old.declared.full_name, &old.declared.ty));
    let payloads = history.methods.iter().flat_map(|(old, _)| {
        [Side::Request, Side::Response]
            .map(|side| (old.file, &old.declared.name, &old.declared.payload(side).ty))
    });
    let carries = |(_, name, ty): &(&ProtoFile, &FullName, &TypeRef)| {
        ty.name.as_str() == "google.protobuf.Any" && name.within("google").is_none()
    };
    fields.chain(payloads).filter(carries).map(|(file, name, _)| (file, name)).collect()
}
