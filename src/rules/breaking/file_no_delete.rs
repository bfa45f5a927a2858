use super::{DEPRECATE, rule};
use crate::base::finding::{Finding, Subject};
use crate::base::paths;
use crate::rules::Category::{Csr, File};
use crate::rules::{Categories, Rule};
use crate::schema::ProtoFile;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-no-delete",
    Categories::of(&[File, Csr]),
    check,
    "A file was deleted or moved.",
    "Schemas that import it, and code that imports what is generated from it, no longer compile. Keep the
file, and deprecate it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let finding = |file: &&ProtoFile| {
        let message = format!("{} was deleted", paths::shown(file.path()));
        Finding::new(Subject::File(file.path().to_owned()), file.at(&(0..0)), message).help(DEPRECATE)
    };
    history.deleted_files.iter().map(finding).collect()
}
