//! Changes that break programs built from an earlier revision. The ids and verdicts are buf's.

mod deletions;
mod encodings;
mod field_options;
mod fields;
mod file_options;
mod files;
mod json_formats;
mod members;
mod names;
mod reservations;
mod rpcs;
mod types;

use std::sync::LazyLock;

use super::{Categories, Rule};
use crate::base::finding::{Finding, Severity};
use crate::schema::history::History;

pub static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    super::by_id(&[
        deletions::RULES,
        encodings::RULES,
        field_options::RULES,
        fields::RULES,
        file_options::RULES,
        files::RULES,
        json_formats::RULES,
        members::RULES,
        names::RULES,
        reservations::RULES,
        rpcs::RULES,
        types::RULES,
    ])
});

pub struct Check {
    pub categories: Categories,
    pub run: fn(&History<'_>) -> Vec<Finding>,
}

const ADD_A_FIELD: &str = "restore it, add a new field under a new number, and deprecate this one";
const BREAKS_CODE: &str = "code that uses it may no longer compile";
const DEPRECATE: &str = "restore it, and mark it as deprecated";
pub const NUMBERS_DIFFER: &str = "old and new programs do not know each other's number";

const fn rule(
    id: &'static str,
    categories: Categories,
    run: fn(&History<'_>) -> Vec<Finding>,
    summary: &'static str,
    text: &'static str,
) -> Rule {
    let check = super::Check::Breaking(Check { categories, run });
    Rule { id, severity: Severity::Error, summary, text, check }
}
