//! The rules that keep a file, its package and its syntax.

use rustc_hash::FxHashSet;

use super::{DEPRECATE, rule};
use crate::base::finding::{Finding, Subject};
use crate::base::paths;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;
use crate::schema::{FullName, ProtoFile, Syntax};

pub static RULES: &[Rule] = &[
    rule(
        "file-no-delete",
        Categories::of(&[File, Csr]),
        deleted_files,
        "A file was deleted or moved.",
        "Schemas that import it, and code that imports what is generated from it, no longer compile. Keep the
file, and deprecate it.
",
    ),
    rule(
        "file-same-package",
        Categories::of(&[File, Package, WireJson, Wire, Csr]).in_v1beta1(&[File]),
        other_package,
        "A file's package changed.",
        "The package is part of every gRPC path and of every `Any`'s type name. Keep the package. For a new
version, add new files beside the old ones.

```diff
-package shop.v1;
+package store.v1;
```
",
    ),
    rule(
        "file-same-syntax",
        Categories::of(&[File, Package, Csr]),
        other_syntax,
        "A file changed between proto2, proto3 and editions.",
        r#"The syntax decides presence, defaults and how enums behave in generated code. Keep it, and use the
new one in new files.

```diff
-syntax = "proto2";
+syntax = "proto3";
```
"#,
    ),
    rule(
        "package-no-delete",
        Categories::of(&[Package]),
        deleted_packages,
        "A package has no file left.",
        "Code that imports it no longer compiles, and its services can no longer be called. Keep it beside
the package that replaces it.
",
    ),
];

fn deleted_files(history: &History<'_>) -> Vec<Finding> {
    let finding = |file: &&ProtoFile| {
        let message = format!("{} was deleted", paths::shown(file.path()));
        Finding::new(Subject::File(file.path().to_owned()), file.at(&(0..0)), message).help(DEPRECATE)
    };
    history.deleted_files.iter().map(finding).collect()
}

fn other_package(history: &History<'_>) -> Vec<Finding> {
    let changed = history.files.iter().filter(|(old, new)| old.package != new.package);
    changed
        .map(|(old, new)| {
            let (file, before, after) = (paths::shown(new.path()), &old.package, &new.package);
            let message = format!("the package of {file} changed from `{before}` to `{after}`");
            Finding::new(after, new.at(new.package_statement.as_ref().unwrap_or(&(0..0))), message)
                .label("every name in the file changes with it")
                .help("restore the package")
        })
        .collect()
}

fn other_syntax(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in history.files.iter().filter(|(old, new)| family(old) != family(new)) {
        let message = format!("the syntax changed from {} to {}", family(old), family(new));
        let location = new.at(&new.syntax_statement.clone().unwrap_or_default());
        let finding = Finding::new(Subject::File(new.path().to_owned()), location, message);
        findings.push(finding.label("generated code may change").help("restore the syntax"));
    }
    findings
}

fn family(file: &ProtoFile) -> &'static str {
    match file.syntax {
        Syntax::Proto2 => "proto2",
        Syntax::Proto3 => "proto3",
        Syntax::Editions(_) => "editions",
    }
}

fn deleted_packages(history: &History<'_>) -> Vec<Finding> {
    let mut seen: FxHashSet<&FullName> = history.new_files().map(|file| &file.package).collect();
    let old_files = history.deleted_files.iter().chain(history.files.iter().map(|(old, _)| old));
    let finding = |file: &&ProtoFile| {
        let message = format!("package `{}` of {} was deleted", file.package, paths::shown(file.path()));
        Finding::new(&file.package, file.at(&(0..0)), message).help("restore it, beside any that replaces it")
    };
    old_files.filter(|file| seen.insert(&file.package)).map(finding).collect()
}
