use rayon::prelude::*;

use super::Reported;
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::rules::{Check, Rule};
use crate::schema::history::{History, Kind, WireField, WireMessage};
use crate::schema::validation::{Rules, Test, Tightening};
use crate::schema::{FullName, Message, Oneof, well_known};

pub static RULE: Rule = Rule {
    id: "validation-tightened",
    severity: Severity::Warning,
    summary: "A validation rule now refuses what was valid.",
    text: r#"## Why

A request that an old client has always sent now fails. That includes a new field that must be set, as old
clients do not know it.

The rules of protovalidate and of protoc-gen-validate are compared by what they accept, so a looser rule is
safe. Where it can, the finding gives a value that was valid. A rule whose text stays also tightens if:

- it has `defined_only`, and the enum loses a value;
- it has `required`, and the field loses its presence, so that zero counts as not set;
- it moves to the other validator, and that reads its format more strictly, as protovalidate does `uri` and `email`.

Patterns are compared by what they accept too. A changed CEL expression, a pattern that is too large to search, and a rule that
protowarden does not know, are reported as not compared.

## Example

```diff
-int32 count = 2 [(buf.validate.field).int32.gte = 10];
+int32 count = 2 [(buf.validate.field).int32.gte = 100];
```

## Cure

Keep the old rule until no client sends such values. If none ever did, say so in an allow comment.
"#,
    check: Check::Contract(check),
};

fn check(history: &History<'_>, reported: &Reported<'_>) -> Vec<Finding> {
    let in_message = |(old, new): &(&WireMessage<'_>, &WireMessage<'_>)| {
        let (Some(before), Some(after)) = (old.declared, new.declared) else { return Vec::new() };
        // An enum in another file decides what `defined_only` takes.
        let has_enum_rules =
            || new.fields.iter().any(|it| it.element_enum.is_some() && !it.declared.options.0.is_empty());
        if new.file.custom_options.is_empty()
            || (old.file.source.text == new.file.source.text && !has_enum_rules())
        {
            return Vec::new();
        }
        let finding = |noun: &str, name: &FullName, span: &Span, statement: &Span, tightening| {
            let (fact, label, help) = words(tightening);
            let finding = Finding::new(name, new.file.at(span), format!("{noun} `{}` {fact}", name.last()));
            finding.anchor(new.file.at(&(statement.start..span.end))).label(label).help(help)
        };
        let fields = new.fields.iter().filter_map(|field| {
            let (tightening, it) = (of_field(old, new, field, reported)?, field.declared);
            Some(finding("field", &it.full_name, &it.name_span, &it.statement, tightening))
        });
        let oneofs = after.oneofs.iter().filter_map(|it| {
            let tightening =
                Rules::of_oneof(new.file, after, it).tightening_of(&oneof_before(old, new, it))?;
            Some(finding("oneof", &after.name.join(&it.name), &it.name_span, &it.statement, tightening))
        });
        let whole = known_to(before, Rules::of_message(new.file, after))
            .tightening_of(&Rules::of_message(old.file, before))
            .map(|it| finding("message", &after.name, &after.name_span, &after.statement, it));
        fields.chain(oneofs).chain(whole).collect()
    };
    history.messages.par_iter().flat_map_iter(in_message).collect()
}

fn of_field(
    old: &WireMessage<'_>,
    new: &WireMessage<'_>,
    field: &WireField<'_>,
    reported: &Reported<'_>,
) -> Option<Tightening> {
    let after = field.validation(new);
    let Some(old_field) = old.field(field.number) else { return after.refusal_of_unset() };
    // A field that is now another has a finding of its own.
    let has_moved =
        field.name() != old_field.name() && new.fields.iter().any(|it| it.name() == old_field.name());
    let is_other_type = old_field.type_name != field.type_name && reported.has(&field.declared.full_name);
    if is_other_type || has_moved {
        return None;
    }
    let mut before = old_field.validation(old);
    before.skips_contents &=
        field.kind == Kind::Message && well_known::file_of(field.type_name.as_str()).is_none();
    after.tightening_of(&before)
}

/// The rules of the oneof that had one of the fields of `oneof`.
fn oneof_before(old: &WireMessage<'_>, new: &WireMessage<'_>, oneof: &Oneof) -> Rules {
    let members = new.fields.iter().filter(|field| field.oneof == Some(&oneof.name));
    let mut earlier = members.filter_map(|field| {
        let message = old.declared?;
        Some(Rules::of_oneof(old.file, message, message.oneof_of(old.field(field.number)?.declared)?))
    });
    earlier.next().unwrap_or_else(Rules::nothing)
}

/// Old clients set no new field, so one more to choose from refuses nothing.
fn known_to(old: &Message, mut rules: Rules) -> Rules {
    rules.constraints.retain_mut(|constraint| {
        let Test::Choice { fields, is_required } = &mut constraint.test else { return true };
        fields.retain(|name| old.field(name).is_some());
        *is_required || fields.len() > 1
    });
    rules
}

fn words(tightening: Tightening) -> (String, String, &'static str) {
    match tightening {
        Tightening::Refuses { rule, witness } => (
            format!("must now meet `{rule}`"),
            witness.map_or("what was valid may be refused".to_owned(), |it| {
                format!("{it} was valid, and is refused")
            }),
            "keep the old rule until no client sends such values",
        ),
        Tightening::NotCompared { rule } => (
            format!("has a rule that was not compared: `{rule}`"),
            "not compared, so what was valid may be refused".to_owned(),
            "compare the old rules and the new by hand",
        ),
    }
}
