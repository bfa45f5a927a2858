use super::{BREAKS_CODE, DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Package;
use crate::rules::{Categories, Rule};
use crate::schema::Element;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "package-extension-no-delete",
    Categories::since_v2(&[Package]),
    check,
    "An extension was deleted from its package.",
    "Code that uses it no longer compiles. It may move between the files of its package. Keep it, and
deprecate it. As in buf, nothing is reported once the package has no extension at all.

```diff
-extend Cart { optional string coupon = 100; }
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for gone in history.deleted_from_packages(Element::Extension) {
        let finding = gone.finding(&format!("package `{}`", gone.package()));
        findings.push(finding.label(BREAKS_CODE).help(DEPRECATE));
    }
    findings
}
