//! The rules that keep a name on its number.

use rustc_hash::FxHashMap;

use super::Reported;
use crate::base::finding::{Finding, Severity};
use crate::base::names::folded;
use crate::base::source::Span;
use crate::rules::breaking::NUMBERS_DIFFER;
use crate::rules::{Check, Rule};
use crate::schema::history::{WireEnum, WireMessage};
use crate::schema::{Enum, FullName, Options, ProtoFile};

pub static FIELD: Rule = Rule {
    id: "field-renumbered",
    severity: Severity::Error,
    summary: "A field has moved to another number, so that old and new programs lose it or read it as another.",
    text: r#"## Why

Only the number is sent. Where the types agree, nothing fails: old programs, and stored messages, put the
value into the wrong field, or drop it.

## Example

```diff
-bool pending = 1;
-bool spilled = 2;
+bool fresh = 1;
+bool pending = 2;
+bool spilled = 3;
```

## Cure

Give each field its old number, and the new field a number that was never used.

A field may pass its name on to one with an unused number if it was deprecated or the new one has another type, and
the old number is reserved. The old number may also stay with a field that is deprecated or that alone has the old type.
"#,
    check: Check::Contract(|history, reported| {
        let changed =
            history.messages.iter().filter(|(old, new)| old.file.source.text != new.file.source.text);
        changed.flat_map(|(old, new)| moved("field", &fields(old), &fields(new), reported)).collect()
    }),
};

pub static ENUM_VALUE: Rule = Rule {
    id: "enum-value-renumbered",
    severity: Severity::Error,
    summary: "An enum value has moved to another number, so that old and new programs disagree on it.",
    text: r#"## Why

Only the number is sent. Old programs, and stored messages, take it for the value that had it before.

A value is known again behind another prefix or in another case: `SLOW`, `Slow` and `SPEED_SLOW` are one value
of `Speed`.

## Example

```diff
-STATE_RUNNING = 1;
-STATE_DONE = 2;
+STATE_QUEUED = 1;
+STATE_RUNNING = 2;
+STATE_DONE = 3;
```

## Cure

Give each value its old number, and the new value a number that was never used.
"#,
    check: Check::Contract(|history, reported| {
        let changed = history.enums.iter().filter(|(old, new)| old.file.source.text != new.file.source.text);
        changed.flat_map(|(old, new)| moved("value", &values(old), &values(new), reported)).collect()
    }),
};

/// A message or an enum.
struct Owner<'a> {
    file: &'a ProtoFile,
    name: &'a FullName,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    name: &'a str,
    /// What is left of the name whatever its case and, for an enum's value, its prefix.
    stems: Vec<String>,
    number: i32,
    number_span: &'a Span,
    statement: &'a Span,
    options: &'a Options,
    /// `None` for an enum's value.
    ty: Option<(&'a FullName, bool)>,
}

fn fields<'a>(message: &'a WireMessage<'a>) -> Owner<'a> {
    let members = message.declared.iter().flat_map(|it| &it.fields).map(|field| Member {
        name: field.name(),
        stems: vec![folded(field.name())],
        number: field.number,
        number_span: &field.number_span,
        statement: &field.statement,
        options: &field.options,
        ty: Some((&field.ty.name, field.is_repeated())),
    });
    Owner { file: message.file, name: &message.name, members: members.collect() }
}

fn values<'a>(wire: &WireEnum<'a>) -> Owner<'a> {
    let prefixes: [String; 2] = [folded(wire.declared.name.last()), folded(common_prefix(wire.declared))];
    let stems = |name: String| {
        prefixes.iter().map(|prefix| name.strip_prefix(prefix).unwrap_or(&name).to_owned()).collect()
    };
    let members = wire.declared.values.iter().map(|value| Member {
        name: &value.name,
        stems: stems(folded(&value.name)),
        number: value.number,
        number_span: &value.number_span,
        statement: &value.statement,
        options: &value.options,
        ty: None,
    });
    Owner { file: wire.file, name: &wire.declared.name, members: members.collect() }
}

/// The words that all values start with, as `JOB_STATE_` or nothing.
fn common_prefix(declared: &Enum) -> &str {
    let [first, _, ..] = declared.values.as_slice() else { return "" };
    let mut prefixes = first.name.rmatch_indices('_').map(|(end, _)| &first.name[..=end]);
    prefixes
        .find(|prefix| declared.values.iter().all(|value| value.name.starts_with(prefix)))
        .unwrap_or_default()
}

fn moved(noun: &str, old: &Owner<'_>, new: &Owner<'_>, reported: &Reported<'_>) -> Vec<Finding> {
    let mut gone: FxHashMap<&str, &Member<'_>> = old.members.iter().map(|it| (it.name, it)).collect();
    let namesakes: Vec<Option<&Member<'_>>> = new.members.iter().map(|it| gone.remove(it.name)).collect();
    let by_stem: FxHashMap<&String, &Member<'_>> = old
        .members
        .iter()
        .filter(|it| gone.contains_key(it.name))
        .flat_map(|it| it.stems.iter().map(move |stem| (stem, it)))
        .collect();
    let finding = |(after, namesake): (&Member<'_>, Option<&Member<'_>>)| {
        let respelled = || after.stems.iter().find_map(|stem| by_stem.get(stem).copied());
        let before: &Member<'_> =
            namesake.or_else(respelled).filter(|before| before.number != after.number)?;
        let subject = new.name.join(after.name);
        if reported.has(&subject) {
            return None;
        }
        let label: String = misreading(before, after, old, new, reported)?;
        let Member { name, number, .. } = after;
        let message =
            format!("{noun} `{name}` of `{}` moved from {} to {number}", new.name.last(), before.number);
        let help =
            format!("move it back to {}; a new {noun} takes a number that was never used", before.number);
        let finding = Finding::new(&subject, new.file.at(after.number_span), message);
        Some(finding.anchor(new.file.at(after.statement)).label(label).help(help))
    };
    new.members.iter().zip(namesakes).filter_map(finding).collect()
}

/// What one side takes the value for.
fn misreading(
    before: &Member<'_>,
    after: &Member<'_>,
    old: &Owner<'_>,
    new: &Owner<'_>,
    reported: &Reported<'_>,
) -> Option<String> {
    if let Some(other) = old.members.iter().find(|it| it.number == after.number) {
        return Some(format!("old programs read it as `{}`", other.name));
    }
    let Some(heir) = new.members.iter().find(|it| it.number == before.number) else {
        let is_replaced: bool = before.options.is_deprecated() || before.ty != after.ty;
        let is_reported: bool = reported.has(&new.name.join(before.name));
        return (!is_replaced && !is_reported).then(|| NUMBERS_DIFFER.to_owned());
    };
    // As in `string old_id = 1; int64 id = 2;`, the old member may live on under another name.
    let is_renamed = heir.options.is_deprecated() || (heir.ty == before.ty && after.ty != before.ty);
    let was_alias = old.members.iter().any(|it| (it.name, it.number) == (heir.name, heir.number));
    (!is_renamed && !was_alias && !reported.has(&new.name.join(heir.name)))
        .then(|| format!("what old programs send is read as `{}`", heir.name))
}
