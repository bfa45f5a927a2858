//! The rules about what a file may import.

use rustc_hash::FxHashSet;

use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, Minimal, Sensible};
use crate::rules::{Categories, Rule};
use crate::schema::Stability;

pub static RULES: &[Rule] = &[
    rule(
        "import-no-public",
        Categories::of(&[Basic]).in_v1beta1(&[Sensible]),
        public,
        "An import is public.",
        r#"Not every generator passes a public import on. Let each file import what it uses.

```diff
-import public "shop/v1/money.proto";
+import "shop/v1/money.proto";
```
"#,
    ),
    rule(
        "package-no-import-cycle",
        Categories::since_v2(&[Minimal]),
        cycles,
        "Packages import each other.",
        "Go refuses a cycle between packages, even if there is none between files. Move what both need into a
third package.
",
    ),
    rule(
        "stable-package-no-import-unstable",
        Categories::of(&[]),
        unstable,
        "A stable package imports an alpha, beta or test package of its module.",
        "What it imports may break, and would break it too. Move what it needs into a stable package.
",
    ),
];

fn public(scope: &Scope<'_>) -> Vec<Finding> {
    let public = scope.imports().filter(|(_, import)| import.is_public);
    public
        .map(|(file, import)| {
            super::about_import(file, import, "is public")
                .label("not every generator passes it on")
                .help("remove `public`, and import the file wherever it is used")
        })
        .collect()
}

fn cycles(scope: &Scope<'_>) -> Vec<Finding> {
    let graph = scope.schema.package_graph(scope.files());
    let mut findings = Vec::new();
    for (file, import) in scope.imports() {
        let Some(imported) = scope.schema.file_of(import) else { continue };
        let Some(way_back) = graph.way_back(&file.package, &imported.package) else { continue };
        let fact = format!("closes a cycle of packages: {} -> {}", file.package, way_back.join(" -> "));
        let finding = super::about_import(file, import, &fact).label("Go cannot compile this");
        findings.push(finding.help("move what both need into a third package"));
    }
    findings
}

fn unstable(scope: &Scope<'_>) -> Vec<Finding> {
    let own: FxHashSet<&str> = scope.files().map(|file| file.path().as_str()).collect();
    let mut findings = Vec::new();
    for (file, import) in scope.imports() {
        let Some(imported) = scope.schema.file_of(import).filter(|it| own.contains(it.path().as_str()))
        else {
            continue;
        };
        if Stability::of(&file.package) == Some(Stability::Stable)
            && Stability::of(&imported.package) == Some(Stability::Unstable)
        {
            let fact = format!("brings the unstable `{}` into `{}`", imported.package, file.package);
            let finding = super::about_import(file, import, &fact).label("it may break");
            findings.push(finding.help("move what is needed into a stable package"));
        }
    }
    findings
}
