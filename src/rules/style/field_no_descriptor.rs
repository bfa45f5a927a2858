use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Sensible;
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "field-no-descriptor",
    Categories::of(&[]).in_v1beta1(&[Sensible]),
    check,
    "A field is called `descriptor`.",
    "Generated code in some languages has a method of that name. Capitals and outer underscores make no
difference.

```diff
-string descriptor = 1;
+string description = 1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let fields = scope.declarations(&[Element::Field, Element::Extension]);
    let clashing = fields.filter(|field| field.name.trim_matches('_').eq_ignore_ascii_case("descriptor"));
    clashing
        .map(|field| {
            Finding::new(
                field.subject(),
                field.at_name(),
                format!("{field} has the name of a generated method"),
            )
            .label("it clashes in some languages")
            .help("choose another name")
        })
        .collect()
}
