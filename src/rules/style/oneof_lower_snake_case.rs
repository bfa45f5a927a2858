use super::case::Case;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, StyleBasic};
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "oneof-lower-snake-case",
    Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
    check,
    "A oneof's name is not in lower_snake_case.",
    "Generators expect this spelling, and derive each language's own from it.

```diff
-oneof PaymentMethod {
+oneof payment_method {
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    Case::LowerSnake.check(scope, &[Element::Oneof])
}
