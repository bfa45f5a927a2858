//! Conventions for names, packages and comments. The ids and verdicts are those of `buf lint`.

mod agreement;
mod comments;
mod enums;
mod fields;
mod files;
mod folders;
mod ignores;
mod import_used;
mod imports;
mod names;
mod package_options;
mod packages;
mod payloads;
mod protovalidate;
mod scope;
mod services;
mod spelling;

use std::sync::LazyLock;

pub use self::ignores::Ignores;
pub use self::scope::Scope;
use super::{Categories, Rule};
use crate::base::finding::{Finding, Severity, Subject};
use crate::schema::{Import, ProtoFile};

pub static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    super::by_id(&[
        comments::RULES,
        enums::RULES,
        fields::RULES,
        files::RULES,
        folders::RULES,
        std::slice::from_ref(&import_used::RULE),
        imports::RULES,
        names::RULES,
        package_options::RULES,
        packages::RULES,
        payloads::RULES,
        std::slice::from_ref(&protovalidate::RULE),
        services::RULES,
    ])
});

pub struct Check {
    pub categories: Categories,
    pub run: fn(&Scope<'_>) -> Vec<Finding>,
}

const fn rule(
    id: &'static str,
    categories: Categories,
    run: fn(&Scope<'_>) -> Vec<Finding>,
    summary: &'static str,
    text: &'static str,
) -> Rule {
    let check = super::Check::Style(Check { categories, run });
    Rule { id, severity: Severity::Error, summary, text, check }
}

fn about_file(file: &ProtoFile, message: String) -> Finding {
    Finding::new(Subject::File(file.path().to_owned()), file.at(&(0..0)), message)
}

fn about_package(file: &ProtoFile, message: String) -> Finding {
    Finding::new(Subject::File(file.path().to_owned()), file.at_package(), message)
}

/// `fact` continues a sentence that starts with the import.
fn about_import(file: &ProtoFile, import: &Import, fact: &str) -> Finding {
    let message = format!("the import of {:?} {fact}", import.name);
    Finding::new(Subject::Named(import.name.clone()), file.at(&import.statement), message)
}

/// `--fix` renames nothing, as generated code and often the wire would change.
fn rename_to(name: &str) -> String {
    format!("rename it to `{name}`, unless clients already depend on it")
}
