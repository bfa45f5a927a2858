use rustc_hash::FxHashSet;

use super::rule;
use crate::base::finding::Finding;
use crate::base::paths;
use crate::rules::Category::Package;
use crate::rules::{Categories, Rule};
use crate::schema::history::History;
use crate::schema::{FullName, ProtoFile};

pub static RULE: Rule = rule(
    "package-no-delete",
    Categories::of(&[Package]),
    check,
    "A package has no file left.",
    "Code that imports it no longer compiles, and its services can no longer be called. Keep it beside
the package that replaces it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut seen: FxHashSet<&FullName> = history.new_files().map(|file| &file.package).collect();
    let old_files = history.deleted_files.iter().chain(history.files.iter().map(|(old, _)| old));
    let finding = |file: &&ProtoFile| {
        let message = format!("package `{}` of {} was deleted", file.package, paths::shown(file.path()));
        Finding::new(&file.package, file.at(&(0..0)), message).help("restore it, beside any that replaces it")
    };
    old_files.filter(|file| seen.insert(&file.package)).map(finding).collect()
}
