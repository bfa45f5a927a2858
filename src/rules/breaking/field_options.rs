//! The rules that keep the options of a field which change its generated code.

use super::{BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, Kind, WireField};
use crate::schema::{Scalar, Syntax};

pub static RULES: &[Rule] = &[
    rule(
        "field-same-cpp-string-type",
        Categories::of(&[File, Package]),
        other_cpp_type,
        "A string or bytes field's C++ type changed.",
        "`ctype` and `features.(pb.cpp).string_type` decide the type of its C++ accessors. Restore the
option. Only `STRING_PIECE` may become `STRING`.

```diff
-string body = 1;
+string body = 1 [ctype = CORD];
```
",
    ),
    rule(
        "field-same-jstype",
        Categories::of(&[File, Package]),
        other_jstype,
        "A 64-bit field's `jstype` changed.",
        "It decides whether JavaScript gets a string or a number. Restore the option.

```diff
-int64 id = 1 [jstype = JS_STRING];
+int64 id = 1;
```
",
    ),
    rule(
        "field-same-java-utf8-validation",
        Categories::of(&[File, Package]),
        |history| {
            other_validation(
                history,
                is_checked_in_java,
                " in Java",
                "restore the syntax, the option or the feature that changed",
            )
        },
        "Java began or stopped checking that a string field is UTF-8.",
        "Old and new Java programs then accept different messages. The syntax, `java_string_check_utf8` and
the `utf8_validation` features decide it. Restore the one that changed.

```diff
+option java_string_check_utf8 = true;
```
",
    ),
    rule(
        "field-same-utf8-validation",
        Categories::of(&[File, Package]),
        |history| {
            other_validation(
                history,
                |field| field.verifies_utf8(),
                "",
                "restore the file's syntax, or `features.utf8_validation`",
            )
        },
        "A string field began or stopped being checked for UTF-8.",
        "Old and new programs then accept different messages. proto3 checks and proto2 does not; in editions,
keep `features.utf8_validation` as it was.

```diff
+option features.utf8_validation = NONE;
```
",
    ),
];

fn other_cpp_type(history: &History<'_>) -> Vec<Finding> {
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

fn other_jstype(history: &History<'_>) -> Vec<Finding> {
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

fn other_validation(
    history: &History<'_>,
    is_checked: fn(&WireField<'_>) -> bool,
    language: &str,
    help: &str,
) -> Vec<Finding> {
    let changed = history.string_fields().filter(|(old, new)| is_checked(old) != is_checked(new));
    let findings = changed.map(|(_, new)| {
        let when = if is_checked(new) { "now" } else { "no longer" };
        new.finding(&new.declared.name_span, &format!("is {when} checked for UTF-8{language}"))
    });
    findings.map(|finding| finding.label("old and new readers accept different text").help(help)).collect()
}

fn is_checked_in_java(field: &WireField<'_>) -> bool {
    field.verifies_utf8()
        || field.file.options.is_true("java_string_check_utf8")
        || field.feature("features.(pb.java).utf8_validation") == Some("VERIFY")
}
