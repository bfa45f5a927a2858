//! Changes that break programs built from an earlier revision. The ids and verdicts are buf's.

mod deletions;
mod encodings;
mod enum_same_type;
mod enum_value_no_delete;
mod enum_value_no_delete_unless_name_reserved;
mod enum_value_no_delete_unless_number_reserved;
mod enum_value_same_name;
mod extension_message_no_delete;
mod field_no_delete;
mod field_no_delete_unless_name_reserved;
mod field_no_delete_unless_number_reserved;
mod field_same_cardinality;
mod field_same_cpp_string_type;
mod field_same_default;
mod field_same_java_utf8_validation;
mod field_same_json_name;
mod field_same_jstype;
mod field_same_name;
mod field_same_oneof;
mod field_same_type;
mod field_same_utf8_validation;
mod file_no_delete;
mod file_options;
mod file_same_package;
mod file_same_syntax;
mod json_formats;
mod message_no_remove_standard_descriptor_accessor;
mod message_same_required_fields;
mod oneof_no_delete;
mod package_no_delete;
mod payloads;
mod reserved_enum_no_delete;
mod reserved_message_no_delete;
mod rpc_no_delete;
mod rpc_same_idempotency_level;

use std::sync::LazyLock;

use super::{Categories, Rule};
use crate::base::finding::{Finding, Severity};
use crate::schema::history::History;

/// In the order of their ids.
pub static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    let tables =
        [deletions::RULES, encodings::RULES, file_options::RULES, json_formats::RULES, payloads::RULES];
    let mut rules: Vec<&Rule> = vec![
        &enum_same_type::RULE,
        &enum_value_no_delete::RULE,
        &enum_value_no_delete_unless_name_reserved::RULE,
        &enum_value_no_delete_unless_number_reserved::RULE,
        &enum_value_same_name::RULE,
        &extension_message_no_delete::RULE,
        &field_no_delete::RULE,
        &field_no_delete_unless_name_reserved::RULE,
        &field_no_delete_unless_number_reserved::RULE,
        &field_same_cardinality::RULE,
        &field_same_cpp_string_type::RULE,
        &field_same_default::RULE,
        &field_same_java_utf8_validation::RULE,
        &field_same_json_name::RULE,
        &field_same_jstype::RULE,
        &field_same_name::RULE,
        &field_same_oneof::RULE,
        &field_same_type::RULE,
        &field_same_utf8_validation::RULE,
        &file_no_delete::RULE,
        &file_same_package::RULE,
        &file_same_syntax::RULE,
        &message_no_remove_standard_descriptor_accessor::RULE,
        &message_same_required_fields::RULE,
        &oneof_no_delete::RULE,
        &package_no_delete::RULE,
        &reserved_enum_no_delete::RULE,
        &reserved_message_no_delete::RULE,
        &rpc_no_delete::RULE,
        &rpc_same_idempotency_level::RULE,
    ];
    rules.extend(tables.into_iter().flatten());
    rules.sort_by_key(|rule| rule.id);
    rules
});

pub struct Check {
    pub categories: Categories,
    pub run: fn(&History<'_>) -> Vec<Finding>,
}

const ADD_A_FIELD: &str = "restore it, add a new field under a new number, and deprecate this one";
const ADD_AN_RPC: &str = "restore it, and add a new RPC";
const BREAKS_CODE: &str = "code that uses it may no longer compile";
const CALLED_THE_OLD_WAY: &str = "old clients call it the old way";
const DEPRECATE: &str = "restore it, and mark it as deprecated";
const MISREAD: &str = "old readers misread it";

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
