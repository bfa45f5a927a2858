use crate::base::finding::Severity;
use crate::rules::{Check, Rule};
use crate::schema::Schema;

pub static RULE: Rule = Rule {
    id: "invalid-schema",
    severity: Severity::Error,
    summary: "A schema has a mistake that every compiler refuses.",
    text: r#"## Why

A file from which no code is generated here is never compiled here, so whoever imports it finds the
mistake. This rule looks at every file outside `testdata/`, for what needs no outside file to see:

- a number or a name that is repeated, reserved or out of range, and ranges that overlap;
- a type that is not defined, or cannot stand where it does, such as an RPC's own name as its request;
- a label or a default that the file's syntax does not have.

A type that an absent import may define is not reported. Options are checked only by `generate`.

## Example

```proto
message Cage {
  Missing animal = 1;
  string label = 1;
}
```

## Cure

Follow the finding's help. List files that are invalid on purpose under `exclude`.
"#,
    check: Check::File(Schema::mistakes_in),
};
