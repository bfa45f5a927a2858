use super::case::Case;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, StyleBasic};
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "rpc-pascal-case",
    Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
    check,
    "An RPC's name is not in PascalCase.",
    "Generators expect this spelling, and derive each language's own from it.

```diff
-rpc get_cart(GetCartRequest) returns (GetCartResponse);
+rpc GetCart(GetCartRequest) returns (GetCartResponse);
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    Case::Pascal.check(scope, &[Element::Rpc])
}
