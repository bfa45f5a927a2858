use super::{BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, Kind, WireField};
use crate::schema::{Scalar, Syntax};

pub static RULE: Rule = rule(
    "field-same-cpp-string-type",
    Categories::of(&[File, Package]),
    check,
    "A string or bytes field's C++ type changed.",
    "`ctype` and `features.(pb.cpp).string_type` decide the type of its C++ accessors. Restore the
option. Only `STRING_PIECE` may become `STRING`.

```diff
-string body = 1;
+string body = 1 [ctype = CORD];
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in history.fields.iter().filter(|(old, new)| !(old.is_in_map() && new.is_in_map())) {
        let (Some(before), Some(after)) = (string_type(old), string_type(new)) else { continue };
        if before != after && (before, after) != ("STRING_PIECE", "STRING") {
            let change = format!("changed its C++ type from `{before}` to `{after}`");
            findings.push(
                new.finding(&new.declared.name_span, &change).label(BREAKS_CODE).help("restore the option"),
            );
        }
    }
    findings
}

fn string_type<'a>(field: &WireField<'a>) -> Option<&'a str> {
    if !matches!(field.kind, Kind::Scalar(Scalar::String | Scalar::Bytes)) {
        return None;
    }
    let usual = if matches!(field.file.syntax, Syntax::Editions(2024..)) { "VIEW" } else { "STRING" };
    let set = field.declared.options.word("ctype").or_else(|| field.feature("features.(pb.cpp).string_type"));
    Some(set.unwrap_or(usual))
}
