use super::case::Case;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, StyleBasic};
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "field-lower-snake-case",
    Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
    check,
    "A field's name is not in lower_snake_case.",
    "Generators expect this spelling, and derive each language's own from it.

```diff
-string userName = 1;
+string user_name = 1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    Case::LowerSnake.check(scope, &[Element::Field, Element::Extension])
}
