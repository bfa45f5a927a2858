use super::{BREAKS_CODE, DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::File;
use crate::rules::{Categories, Rule};
use crate::schema::Element;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "extension-no-delete",
    Categories::since_v2(&[File]),
    check,
    "An extension was deleted from its file.",
    "Code that imports it from this file no longer compiles, even if it only moved to another file. Keep
it, and deprecate it.

```diff
-extend Cart { optional string coupon = 100; }
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let deleted = history.deleted_from_files(Element::Extension);
    deleted.iter().map(|gone| gone.finding("this file").label(BREAKS_CODE).help(DEPRECATE)).collect()
}
