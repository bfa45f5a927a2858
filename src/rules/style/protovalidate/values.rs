//! The faults among the rules for one type, such as those under `string`.

use super::site::{FAILS, NO_EFFECT, REFUSES_ALL, Site};
use crate::base::finding::Finding;
use crate::base::names;
use crate::schema::validation::{Constraint, Datum, Found, Rules, Scale, Test, fault_of_pattern};
use crate::schema::{Entries, Enum, Value};

/// An exact size or value, and the two bounds that it stands for.
const EXACT: [[&str; 3]; 3] =
    [["len", "min_len", "max_len"], ["len_bytes", "min_bytes", "max_bytes"], ["const", "gte", "lte"]];
const COMPARISONS: [&str; 7] = ["const", "lt", "lte", "gt", "gte", "in", "not_in"];
/// In nanoseconds, as buf has it.
const LONGEST_DURATION: i128 = 9_223_372_036_854_775_428;
/// The years 1 to 9999.
const SECONDS_OF_TIMESTAMPS: std::ops::RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;

pub fn faults(
    site: &Site<'_>,
    kind: &str,
    scale: Scale,
    typed: &Entries,
    values: Option<&Enum>,
) -> Vec<Finding> {
    let is_nan = |value: &Value| matches!(value, Value::Word(word) if word.trim_start_matches('-').eq_ignore_ascii_case("nan"));
    let with_nan = typed.0.iter().filter(|(key, value)| COMPARISONS.contains(&key.as_str()) && is_nan(value));
    let with_nan = with_nan.map(|(key, value)| {
        let finding = site.fault_in(key, Some(value), &format!("has `nan` in `{key}`"));
        finding.label("no comparison with it is true").help("give a number; `finite` refuses `nan`")
    });
    let with_nan: Vec<Finding> = with_nan.collect();
    if matches!(scale, Scale::Float | Scale::Double) && !with_nan.is_empty() {
        return with_nan;
    }
    let rules = Rules::of_kind(kind, typed);
    let mut findings: Vec<Finding> = Vec::from_iter(needless(site, typed));
    findings.extend(contradiction(&rules, scale, typed).map(|(key, fact)| {
        site.fault(key, &format!("has rules that nothing meets: {fact}"))
            .label(REFUSES_ALL)
            .help("correct one of them")
    }));
    if let Some(cause) = fault_of_pattern(typed.plain("pattern")) {
        let finding = site.fault("pattern", &format!("has a pattern that does not parse: {cause}"));
        findings.push(finding.label(FAILS).help("write it in RE2's syntax"));
    }
    for (key, value) in
        typed.0.iter().filter(|(key, value)| scale == Scale::Time && !is_valid_time(kind, key, value))
    {
        let finding =
            site.fault_in(key, Some(value), &format!("has a `{key}` that is out of range: `{value}`"));
        findings.push(finding.label("no such time can be compared").help("correct its seconds or its nanos"));
    }
    for example in typed.all("example") {
        let Some(datum) = scale.read(example) else { continue };
        let is_undefined =
            |it: &Enum| it.values.iter().all(|value| Datum::Number(value.number.into()) != datum);
        let refuses = |it: &&Constraint| match &it.test {
            Test::Flag(flag) if flag == "defined_only" => values.is_some_and(is_undefined),
            test => test.accepts(&datum) == Some(false),
        };
        findings.extend(rules.constraints.iter().find(refuses).map(|broken| {
            let fact = format!("has an example, {}, that breaks `{}`", scale.show(&datum), broken.written);
            site.fault_in("example", Some(example), &fact)
                .label("it would be refused")
                .help("correct the example, or the rule")
        }));
    }
    findings
}

fn needless(site: &Site<'_>, typed: &Entries) -> Option<Finding> {
    let has = |key: &str| typed.get(key).is_some();
    let fault =
        |key: &str, fact: String, help: String| Some(site.fault(key, &fact).label(NO_EFFECT).help(help));
    if let Some((other, _)) = typed
        .0
        .iter()
        .find(|(key, _)| has("const") && key != "const" && key != "example" && !key.starts_with('['))
    {
        return fault("const", format!("has `{other}` beside `const`"), "keep one of the two".to_owned());
    }
    for [exact, lower, upper] in EXACT {
        if let Some(bound) = [lower, upper].into_iter().find(|bound| has(exact) && has(bound)) {
            return fault(bound, format!("has `{bound}` beside `{exact}`"), "remove it".to_owned());
        }
        if has(lower) && typed.get(lower) == typed.get(upper) {
            let finding = site.fault(lower, &format!("has the same `{lower}` and `{upper}`"));
            return Some(finding.label("that leaves no range").help(format!("use `{exact}`")));
        }
    }
    if typed.get("strict").and_then(Value::truth) == Some(false) && !has("well_known_regex") {
        return fault("strict", "has `strict` without `well_known_regex`".to_owned(), "remove it".to_owned());
    }
    None
}

/// The key to point at, and the rules that leave no value.
fn contradiction<'a>(rules: &'a Rules, scale: Scale, typed: &Entries) -> Option<(&'a str, String)> {
    // One pattern alone is not searched, as that takes time and nearly never finds a fault.
    let is_worth_searching = scale != Scale::Text || rules.constraints.len() > 1;
    let is_empty = (typed.is_true("lt_now") && typed.is_true("gt_now"))
        || (is_worth_searching
            && rules.accepts(&scale.zero()) == Some(false)
            && rules.find(scale, None) == Found::Nothing);
    let first = rules.constraints.first().filter(|_| is_empty && typed.get("const").is_none())?;
    Some((&first.key, names::quoted(rules.constraints.iter().map(|it| &it.written))))
}

fn is_valid_time(kind: &str, key: &str, value: &Value) -> bool {
    let (Some(time), Some(whole)) = (value.entries(), Scale::Time.number(value)) else { return true };
    let [seconds, nanos] = ["seconds", "nanos"].map(|part| time.integer(part).unwrap_or(0));
    let is_duration = seconds.signum() * nanos.signum() >= 0 && whole.abs() <= LONGEST_DURATION;
    nanos.abs() < 1_000_000_000
        && match key {
            "within" => is_duration && whole > 0,
            _ if kind == "duration" => is_duration,
            _ => nanos >= 0 && SECONDS_OF_TIMESTAMPS.contains(&seconds),
        }
}
