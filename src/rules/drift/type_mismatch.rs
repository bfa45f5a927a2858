use super::witnessed::witnessed;
use crate::base::finding::{Finding, Severity};
use crate::drift::{ComparedField, Comparison, Units};
use crate::edit::cure;
use crate::golang::typed::Program;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-type-mismatch",
    severity: Severity::Error,
    summary: "A proto field's type cannot hold its struct field's type.",
    text: r#"## Why

A cast makes the conversion compile, and large or precise values then change on the way.
`docs/drift.md` has the table of types that fit. A `time.Duration` that is sent as a number in one
unit and read in another is reported too.

## Example

```go
Threshold float64
```

```proto
float threshold = 1;
```

## Cure

Give the field a type that fits, or narrow the struct field. Once the field is released, most changes of
type break old peers: add a new field and deprecate the old one. `protowarden breaking` tells which.
"#,
    check: Check::Drift(check),
};

/// In nanoseconds.
const UNITS: [(f64, &str); 6] = [
    (1.0, "nanoseconds"),
    (1e3, "microseconds"),
    (1e6, "milliseconds"),
    (1e9, "seconds"),
    (60e9, "minutes"),
    (3600e9, "hours"),
];

fn check(comparison: &Comparison<'_>, _: &Program<'_>) -> Vec<Finding> {
    let misfits = comparison.misfits().filter_map(|go_field| misfit(comparison, go_field));
    misfits
        .chain(comparison.unit_conflicts().filter_map(|(go_field, units)| {
            witnessed(unit_conflict(comparison, go_field, &units), comparison, go_field, None)
        }))
        .collect()
}

fn misfit(comparison: &Comparison<'_>, go_field: &ComparedField<'_>) -> Option<Finding> {
    let (field, go) = (go_field.field?, &go_field.go);
    let proto_type = field.shaped(&field.ty.written);
    let message = format!("`{proto_type}` cannot hold field `{}`, of type `{}`", go.name, go.written_type());
    let help = match cure::field_shape(comparison, go_field).filter(|_| comparison.is_schema_ours) {
        Some(shape) => {
            let declaration = format!("{shape} {} = {};", field.name(), field.number);
            format!("write `{declaration}` or, if it is released, add a new field of that type")
        }
        None => "change the type of one of the two, or name the field under `ignore` in protowarden.toml"
            .to_owned(),
    };
    let location =
        if comparison.is_schema_ours { comparison.file.at(&field.ty.span) } else { go.location.clone() };
    let finding = Finding::new(comparison.subject(go_field), location, message)
        .label("values change or are lost on the way")
        .help(help)
        .anchor(comparison.file.at(&field.statement))
        .anchor(go.location.clone());
    Some(finding)
}

fn unit_conflict(comparison: &Comparison<'_>, go_field: &ComparedField<'_>, units: &Units<'_>) -> Finding {
    let Units { written: (written, writer), read: (read, reader) } = *units;
    let message = format!(
        "field `{}` is sent in {} and read in {}",
        go_field.go.name,
        unit_name(written),
        unit_name(read)
    );
    Finding::new(comparison.subject(go_field), reader.site.location.clone(), message)
        .label("the duration changes on the way")
        .help(format!("use one unit here and at {}", writer.site.location))
        .anchor(go_field.go.location.clone())
        .in_function(&reader.site.function)
}

fn unit_name(nanoseconds: f64) -> String {
    let known = UNITS.iter().find(|(unit, _)| (nanoseconds / unit - 1.0).abs() < 1e-6);
    known.map_or_else(|| format!("units of {nanoseconds} ns"), |(_, name)| (*name).to_owned())
}
