//! The rules that each keep one kind of declaration in its file, or in its package.

use super::{BREAKS_CODE, DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::Element;
use crate::schema::history::History;

pub static RULES: &[Rule] = &[
    rule(
        "enum-no-delete",
        Categories::of(&[File, Csr]),
        |history| left_file(history, Element::Enum),
        "An enum was deleted from its file.",
        "Code that imports it from this file no longer compiles, even if it only moved to another file. Keep
it, and deprecate it.

```diff
-enum State { STATE_UNSPECIFIED = 0; }
```
",
    ),
    rule(
        "extension-no-delete",
        Categories::since_v2(&[File]),
        |history| left_file(history, Element::Extension),
        "An extension was deleted from its file.",
        "Code that imports it from this file no longer compiles, even if it only moved to another file. Keep
it, and deprecate it.

```diff
-extend Cart { optional string coupon = 100; }
```
",
    ),
    rule(
        "message-no-delete",
        Categories::of(&[File, Csr]),
        |history| left_file(history, Element::Message),
        "A message was deleted from its file.",
        "Code that imports it from this file no longer compiles, even if it only moved to another file. A map
field counts as a nested message, `NameEntry`. Keep it, and deprecate it.

```diff
-message Cart {}
```
",
    ),
    rule(
        "service-no-delete",
        Categories::of(&[File]),
        |history| left_file(history, Element::Service),
        "A service was deleted from its file.",
        "Code that imports it from this file no longer compiles, even if it only moved to another file. Old
clients can no longer call it. Keep it, and deprecate it.

```diff
-service CartService {}
```
",
    ),
    rule(
        "package-enum-no-delete",
        Categories::of(&[Package]),
        |history| left_package(history, Element::Enum),
        "An enum was deleted from its package.",
        "Code that uses it no longer compiles. It may move between the files of its package. Keep it, and
deprecate it. As in buf, nothing is reported once the package has no enum at all.

```diff
-enum State { STATE_UNSPECIFIED = 0; }
```
",
    ),
    rule(
        "package-extension-no-delete",
        Categories::since_v2(&[Package]),
        |history| left_package(history, Element::Extension),
        "An extension was deleted from its package.",
        "Code that uses it no longer compiles. It may move between the files of its package. Keep it, and
deprecate it. As in buf, nothing is reported once the package has no extension at all.

```diff
-extend Cart { optional string coupon = 100; }
```
",
    ),
    rule(
        "package-message-no-delete",
        Categories::of(&[Package]),
        |history| left_package(history, Element::Message),
        "A message was deleted from its package.",
        "Code that uses it no longer compiles. It may move between the files of its package. Keep it, and
deprecate it. As in buf, nothing is reported once the package has no message at all.

```diff
-message Cart {}
```
",
    ),
    rule(
        "package-service-no-delete",
        Categories::of(&[Package]),
        |history| left_package(history, Element::Service),
        "A service was deleted from its package.",
        "Code that uses it no longer compiles. It may move between the files of its package. Keep it, and
deprecate it.

```diff
-service CartService {}
```
",
    ),
];

fn left_file(history: &History<'_>, element: Element) -> Vec<Finding> {
    let deleted = history.deleted_from_files(element);
    deleted.iter().map(|gone| gone.finding("this file").label(BREAKS_CODE).help(DEPRECATE)).collect()
}

fn left_package(history: &History<'_>, element: Element) -> Vec<Finding> {
    let deleted = history.deleted_from_packages(element);
    let findings = deleted.iter().map(|gone| gone.finding(&format!("package `{}`", gone.package())));
    findings.map(|finding| finding.label(BREAKS_CODE).help(DEPRECATE)).collect()
}
