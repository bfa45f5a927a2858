use super::case::Case;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, StyleBasic};
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "message-pascal-case",
    Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
    check,
    "A message's name is not in PascalCase.",
    "Generators expect this spelling, and derive each language's own from it.

```diff
-message line_item {
+message LineItem {
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    Case::Pascal.check(scope, &[Element::Message])
}
