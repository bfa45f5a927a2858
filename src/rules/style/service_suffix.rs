use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Standard, StyleStandard};
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "service-suffix",
    Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
    check,
    "A service's name does not end in `Service`.",
    "The ending keeps it from clashing with a message or a package. `service_suffix` in `buf.yaml` sets
another.

```diff
-service Cart {
+service CartService {
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let suffix: &str = &scope.options.service_suffix;
    let lacking = scope.declarations(&[Element::Service]).filter(|service| !service.name.ends_with(suffix));
    lacking
        .map(|service| {
            Finding::new(
                service.subject(),
                service.at_name(),
                format!("{service} does not end in `{suffix}`"),
            )
            .label("it can clash with a message")
            .help(super::rename_to(&format!("{}{suffix}", service.name)))
        })
        .collect()
}
