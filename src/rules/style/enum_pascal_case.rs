use super::case::Case;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, StyleBasic};
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "enum-pascal-case",
    Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
    check,
    "An enum's name is not in PascalCase.",
    "Generators expect this spelling, and derive each language's own from it.

```diff
-enum order_state {
+enum OrderState {
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    Case::Pascal.check(scope, &[Element::Enum])
}
