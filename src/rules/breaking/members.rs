//! The rules that keep the fields of a message and the values of an enum, or else reserve them.

use super::{BREAKS_CODE, DEPRECATE, NUMBERS_DIFFER, rule};
use crate::base::finding::Finding;
use crate::base::names;
use crate::base::source::Span;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;
use crate::schema::{Enum, FullName, ProtoFile, Reserved};

pub static RULES: &[Rule] = &[
    rule(
        "enum-value-no-delete",
        Categories::of(&[File, Package, Csr]),
        |history| values(history).map(Deleted::breaking_code).collect(),
        "An enum value was deleted.",
        "Code that names its constant no longer compiles, whether or not its number is reserved. Keep it, and
deprecate it.

```diff
-PAUSED = 2;
+reserved 2;
```
",
    ),
    rule(
        "enum-value-no-delete-unless-name-reserved",
        Categories::of(&[WireJson, Csr]),
        |history| values(history).filter_map(Deleted::leaving_name_free).collect(),
        "An enum value was deleted, and its name is not reserved.",
        r#"JSON carries enum values by name, so a later value of that name will be mistaken for the deleted
one. Add `reserved "PAUSED";` to the enum.

```diff
-PAUSED = 2;
+reserved 2;
```
"#,
    ),
    rule(
        "enum-value-no-delete-unless-number-reserved",
        Categories::of(&[WireJson, Wire, Csr]),
        |history| values(history).filter_map(Deleted::leaving_number_free).collect(),
        "An enum value was deleted, and its number is not reserved.",
        "A later value can take the number, and old readers will read it as the deleted one. Add `reserved
2;` to the enum.

```diff
-PAUSED = 2;
```
",
    ),
    rule(
        "field-no-delete",
        Categories::of(&[File, Package, Csr]),
        |history| fields(history).map(Deleted::breaking_code).collect(),
        "A field was deleted.",
        "Code that sets or reads it no longer compiles, whether or not its number is reserved. Keep it, and
deprecate it.

```diff
-string debug = 3;
+reserved 3;
```
",
    ),
    rule(
        "field-no-delete-unless-name-reserved",
        Categories::of(&[WireJson, Csr]),
        |history| fields(history).filter_map(Deleted::leaving_name_free).collect(),
        "A field was deleted, and its name is not reserved.",
        r#"A later field can take the name, and old JSON will be read into it. Add `reserved "debug";`.
`protowarden retire` reserves both the number and the name.

```diff
-string debug = 3;
+reserved 3;
```
"#,
    ),
    rule(
        "field-no-delete-unless-number-reserved",
        Categories::of(&[WireJson, Wire, Csr]),
        |history| fields(history).filter_map(Deleted::leaving_number_free).collect(),
        "A field was deleted, and its number is not reserved.",
        "A later field can take the number, and old readers will read it as the deleted one. Add `reserved
3;`. `protowarden retire` removes a deprecated field and reserves it in one step.

```diff
-string debug = 3;
```
",
    ),
];

/// A number that a message or an enum no longer has.
struct Deleted<'a> {
    noun: &'static str,
    number: i32,
    /// Several if they were aliases.
    names: Vec<&'a str>,
    owner: &'a FullName,
    file: &'a ProtoFile,
    name_span: &'a Span,
    reserved: Option<&'a Reserved>,
    /// The number that its name has now, if it has only moved.
    moved_to: Option<i32>,
}

fn fields<'a>(history: &History<'a>) -> impl Iterator<Item = Deleted<'a>> {
    history.deleted_fields().map(|(field, new)| {
        let (number, names, reserved) = (field.number, vec![field.name()], new.reserved());
        let namesake =
            new.fields.iter().find(|it| it.name() == field.name() && it.type_name == field.type_name);
        Deleted {
            moved_to: namesake.map(|it| it.number),
            noun: "field",
            number,
            names,
            owner: &new.name,
            file: new.file,
            name_span: new.name_span,
            reserved,
        }
    })
}

fn values<'a>(history: &History<'a>) -> impl Iterator<Item = Deleted<'a>> {
    history.deleted_values().map(|(number, values, new)| {
        let Enum { name: owner, name_span, reserved, .. } = new.declared;
        let names = values.iter().map(|value| value.name.as_str()).collect();
        let namesake = new.declared.values.iter().find(|it| values.iter().any(|old| old.name == it.name));
        Deleted {
            moved_to: namesake.map(|it| it.number),
            noun: "value",
            number,
            names,
            owner,
            file: new.file,
            name_span,
            reserved: Some(reserved),
        }
    })
}

impl Deleted<'_> {
    fn breaking_code(mut self) -> Finding {
        self.names.truncate(1);
        self.as_moved().unwrap_or_else(|| self.deleted("").label(BREAKS_CODE).help(DEPRECATE))
    }

    fn leaving_name_free(self) -> Option<Finding> {
        let free = self.names.iter().filter(|name| !self.reserved.is_some_and(|it| it.has_name(name)));
        let free: Vec<String> = free.map(|name| self.file.reserved_name(name)).collect();
        (!free.is_empty()).then(|| self.unreserved("name", &free.join(", ")))
    }

    fn leaving_number_free(self) -> Option<Finding> {
        let is_reserved = self.reserved.is_some_and(|it| it.has_number(self.number));
        (!is_reserved).then(|| self.unreserved("number", &self.number.to_string()))
    }

    fn unreserved(&self, what: &str, reservation: &str) -> Finding {
        self.as_moved().unwrap_or_else(|| {
            self.deleted(&format!(", and its {what} is not reserved"))
                .label(format!("a later {} could take the {what}", self.noun))
                .help(format!("add `reserved {reservation};`"))
        })
    }

    /// To buf it is deleted, but reserving its number would only hide that its value is lost.
    fn as_moved(&self) -> Option<Finding> {
        let Self { noun, number, owner, .. } = self;
        let message: String = format!(
            "{noun} `{}` of `{}` moved from {number} to {}",
            self.names[0],
            owner.last(),
            self.moved_to?
        );
        Some(self.finding(message).label(NUMBERS_DIFFER).help(format!("move it back to {number}")))
    }

    fn deleted(&self, remark: &str) -> Finding {
        let Self { noun, number, owner, .. } = self;
        let names: String = names::quoted(&self.names);
        self.finding(format!("{noun} {number} {names} was deleted from `{}`{remark}", owner.last()))
    }

    fn finding(&self, message: String) -> Finding {
        Finding::new(&self.owner.join(self.names[0]), self.file.at(self.name_span), message)
    }
}
