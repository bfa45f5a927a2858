use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::Label;
use crate::schema::history::{History, WireField, WireMessage};

pub static RULE: Rule = rule(
    "message-same-required-fields",
    Categories::of(&[File, Package, WireJson, Wire, Csr]),
    check,
    "A message gained or lost a required field.",
    "A reader rejects a whole message that lacks one of the fields that it requires. Keep the set of
required fields as it was, and check for presence in code.

```diff
-optional string id = 1;
+required string id = 1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.messages {
        for field in required_only_in(old, new) {
            let finding =
                new.finding(&format!("no longer requires field {} `{}`", field.number, field.name()));
            findings.push(
                finding.label("old readers reject a message without it").help("restore the required field"),
            );
        }
        for field in required_only_in(new, old) {
            let finding = field.finding(&field.declared.name_span, "is newly required");
            findings.push(finding.label("messages from old writers are rejected").help("make it optional"));
        }
    }
    findings
}

fn required_only_in<'a>(
    one: &'a WireMessage<'a>,
    other: &WireMessage<'_>,
) -> impl Iterator<Item = &'a WireField<'a>> {
    let is_required = |field: &WireField<'_>| field.declared.label == Label::Required;
    one.fields
        .iter()
        .filter(move |field| is_required(field) && !other.field(field.number).is_some_and(is_required))
}
