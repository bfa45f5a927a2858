use super::{BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::Scalar;
use crate::schema::history::{History, Kind, WireField};

pub static RULE: Rule = rule(
    "field-same-jstype",
    Categories::of(&[File, Package]),
    check,
    "A 64-bit field's `jstype` changed.",
    "It decides whether JavaScript gets a string or a number. Restore the option.

```diff
-int64 id = 1 [jstype = JS_STRING];
+int64 id = 1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.fields {
        let (Some(before), Some(after)) = (jstype(old), jstype(new)) else { continue };
        if before != after {
            let change = format!("changed its `jstype` from `{before}` to `{after}`");
            findings.push(
                new.finding(&new.declared.name_span, &change).label(BREAKS_CODE).help("restore the option"),
            );
        }
    }
    findings
}

fn jstype<'a>(field: &WireField<'a>) -> Option<&'a str> {
    use Scalar::{Fixed64, Int64, Sfixed64, Sint64, Uint64};
    let is_wide = matches!(field.kind, Kind::Scalar(Int64 | Uint64 | Sint64 | Fixed64 | Sfixed64));
    is_wide.then(|| field.declared.options.word("jstype").unwrap_or("JS_NORMAL"))
}
