//! The rules that keep what a message or an enum promises as a whole.

use super::{BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, WireField, WireMessage};
use crate::schema::{Label, Message};

pub static RULES: &[Rule] = &[
    rule(
        "enum-same-type",
        Categories::of(&[File, Package]),
        other_openness,
        "An enum changed between open and closed.",
        "A field of an open enum keeps a number that it does not know, and one of a closed enum does not.
Enums are closed in proto2 and open in proto3; in editions, keep `features.enum_type` as it was.

```diff
+option features.enum_type = CLOSED;
```
",
    ),
    rule(
        "message-no-remove-standard-descriptor-accessor",
        Categories::of(&[File, Package, Csr]),
        lost_accessor,
        "A message turned its `descriptor()` accessor off.",
        "Code that calls the accessor no longer compiles. Remove the option.

```diff
+option no_standard_descriptor_accessor = true;
```
",
    ),
    rule(
        "message-same-required-fields",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        other_required_fields,
        "A message gained or lost a required field.",
        "A reader rejects a whole message that lacks one of the fields that it requires. Keep the set of
required fields as it was, and check for presence in code.

```diff
-optional string id = 1;
+required string id = 1;
```
",
    ),
    rule(
        "oneof-no-delete",
        Categories::of(&[File, Package, Csr]),
        deleted_oneofs,
        "A oneof was deleted or renamed.",
        "Code that switches on it no longer compiles. Keep it under its name.

```diff
-oneof target { string host = 1; }
+string host = 1;
```
",
    ),
];

fn other_openness(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.enums {
        let is_open = new.file.is_open(new.declared);
        if old.file.is_open(old.declared) != is_open {
            let finding = new.finding(if is_open { "is now open" } else { "is now closed" });
            let help = "restore the file's syntax, or `features.enum_type`";
            findings.push(finding.label("unknown numbers are read differently").help(help));
        }
    }
    findings
}

fn lost_accessor(history: &History<'_>) -> Vec<Finding> {
    let is_off = |message: Option<&Message>| {
        message.is_some_and(|it| it.options.is_true("no_standard_descriptor_accessor"))
    };
    let changed = history.messages.iter().filter(|(old, new)| !is_off(old.declared) && is_off(new.declared));
    changed
        .map(|(_, new)| {
            new.finding("now sets `no_standard_descriptor_accessor`")
                .label(BREAKS_CODE)
                .help("remove the option")
        })
        .collect()
}

fn other_required_fields(history: &History<'_>) -> Vec<Finding> {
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

fn deleted_oneofs(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.messages {
        let kept = new.declared.map_or(&[][..], |message| &message.oneofs);
        for oneof in old.declared.iter().flat_map(|message| &message.oneofs) {
            if kept.iter().all(|other| other.name != oneof.name) {
                let message = format!("oneof `{}` was deleted from `{}`", oneof.name, new.name.last());
                let finding = Finding::new(&new.name.join(&oneof.name), new.location(), message);
                findings.push(finding.label(BREAKS_CODE).help("restore it"));
            }
        }
    }
    findings
}
