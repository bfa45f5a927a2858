//! Conventions for names, packages and comments. The ids and verdicts are those of `buf lint`.

mod agreement;
mod comments;
mod directory_same_package;
mod enum_first_value_zero;
mod enum_no_allow_alias;
mod enum_value_prefix;
mod enum_zero_value_suffix;
mod field_no_descriptor;
mod field_not_required;
mod file_lower_snake_case;
mod ignores;
mod import_no_public;
mod import_used;
mod names;
mod package_defined;
mod package_directory_match;
mod package_lower_snake_case;
mod package_no_import_cycle;
mod package_options;
mod package_same_directory;
mod package_version_suffix;
mod payloads;
mod rpc_request_response_unique;
mod scope;
mod service_suffix;
mod spelling;
mod stable_package_no_import_unstable;
mod syntax_specified;

use std::sync::LazyLock;

pub use self::ignores::Ignores;
pub use self::scope::Scope;
use super::{Categories, Rule};
use crate::base::finding::{Finding, Severity, Subject};
use crate::schema::{Import, ProtoFile};

/// In the order of their ids.
pub static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    let tables = [comments::RULES, names::RULES, package_options::RULES, payloads::RULES];
    let mut rules: Vec<&Rule> = vec![
        &directory_same_package::RULE,
        &enum_first_value_zero::RULE,
        &enum_no_allow_alias::RULE,
        &enum_value_prefix::RULE,
        &enum_zero_value_suffix::RULE,
        &field_no_descriptor::RULE,
        &field_not_required::RULE,
        &file_lower_snake_case::RULE,
        &import_no_public::RULE,
        &import_used::RULE,
        &package_defined::RULE,
        &package_directory_match::RULE,
        &package_lower_snake_case::RULE,
        &package_no_import_cycle::RULE,
        &package_same_directory::RULE,
        &package_version_suffix::RULE,
        &rpc_request_response_unique::RULE,
        &service_suffix::RULE,
        &stable_package_no_import_unstable::RULE,
        &syntax_specified::RULE,
    ];
    rules.extend(tables.into_iter().flatten());
    rules.sort_by_key(|rule| rule.id);
    rules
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
