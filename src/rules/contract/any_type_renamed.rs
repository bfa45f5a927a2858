use super::Reported;
use crate::base::finding::{Finding, Severity};
use crate::rules::{Check, Rule};
use crate::schema::history::{History, WireMessage};
use crate::schema::{FullName, Side, TypeRef};

pub static RULE: Rule = Rule {
    id: "any-type-renamed",
    severity: Severity::Error,
    summary: "A message was renamed in a schema that has a `google.protobuf.Any`.",
    text: r#"## Why

At the wire levels a type may be renamed if it keeps its members, as no encoding carries its name. An `Any`
does carry it, and a program cannot unpack a name that it does not know. The schema does not say which messages
an `Any` holds, so this fires for each renamed message where some field or RPC has that type.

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
    let mut renamed = history.renamed_messages.iter().filter(|(old, _)| old.declared.is_some()).peekable();
    let Some(carrier) = renamed.peek().and_then(|_| carrier_of_any(history)) else { return Vec::new() };
    let finding = |(old, new): &(&WireMessage<'_>, &WireMessage<'_>)| {
        new.finding(&format!("was called `{}`", old.name))
            .label(format!("if it travels in the `Any` of `{carrier}`, old programs cannot unpack it"))
            .help("restore the name; if it is never packed, write `// protowarden:allow any-type-renamed: REASON` above it")
    };
    renamed.map(finding).collect()
}

/// A field or an RPC that had an `Any`. Copies of Google's files, which many checkouts keep, do not count.
fn carrier_of_any<'a>(history: &History<'a>) -> Option<&'a FullName> {
    let fields = history.fields.iter().map(|(old, _)| (&old.declared.full_name, &old.declared.ty));
    let payloads = history.methods.iter().flat_map(|(old, _)| {
        [Side::Request, Side::Response].map(|side| (&old.declared.name, &old.declared.payload(side).ty))
    });
    let carries = |(name, ty): &(&FullName, &TypeRef)| {
        ty.name.as_str() == "google.protobuf.Any" && name.within("google").is_none()
    };
    fields.chain(payloads).find(carries).map(|(name, _)| name)
}
