use super::{BREAKS_CODE, DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File};
use crate::rules::{Categories, Rule};
use crate::schema::Element;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "enum-no-delete",
    Categories::of(&[File, Csr]),
    check,
    "An enum was deleted from its file.",
    "Code that imports it from this file no longer compiles, even if it only moved to another file. Keep
it, and deprecate it.

```diff
-enum State { STATE_UNSPECIFIED = 0; }
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let deleted = history.deleted_from_files(Element::Enum);
    deleted.iter().map(|gone| gone.finding("this file").label(BREAKS_CODE).help(DEPRECATE)).collect()
}
