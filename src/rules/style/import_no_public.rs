use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, Sensible};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "import-no-public",
    Categories::of(&[Basic]).in_v1beta1(&[Sensible]),
    check,
    "An import is public.",
    r#"Not every generator passes a public import on. Let each file import what it uses.

```diff
-import public "shop/v1/money.proto";
+import "shop/v1/money.proto";
```
"#,
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let public = scope.imports().filter(|(_, import)| import.is_public);
    public
        .map(|(file, import)| {
            super::about_import(file, import, "is public")
                .label("not every generator passes it on")
                .help("remove `public`, and import the file wherever it is used")
        })
        .collect()
}
