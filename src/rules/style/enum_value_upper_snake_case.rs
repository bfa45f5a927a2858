use super::case::Case;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, StyleBasic};
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "enum-value-upper-snake-case",
    Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
    check,
    "An enum value's name is not in UPPER_SNAKE_CASE.",
    "Generators expect this spelling, and derive each language's own from it.

```diff
-StatePaid = 1;
+STATE_PAID = 1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    Case::UpperSnake.check(scope, &[Element::EnumValue])
}
