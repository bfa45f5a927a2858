use super::{BREAKS_CODE, DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::File;
use crate::rules::{Categories, Rule};
use crate::schema::Element;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "service-no-delete",
    Categories::of(&[File]),
    check,
    "A service was deleted from its file.",
    "Code that imports it from this file no longer compiles, even if it only moved to another file. Old
clients can no longer call it. Keep it, and deprecate it.

```diff
-service CartService {}
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let deleted = history.deleted_from_files(Element::Service);
    deleted.iter().map(|gone| gone.finding("this file").label(BREAKS_CODE).help(DEPRECATE)).collect()
}
