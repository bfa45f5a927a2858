//! Changes that break programs built from an earlier revision. The ids and verdicts are buf's.

mod enum_same_json_format;
mod enum_value_no_delete_unless_name_reserved;
mod enum_value_no_delete_unless_number_reserved;
mod enum_value_same_name;
mod field_no_delete_unless_name_reserved;
mod field_no_delete_unless_number_reserved;
mod field_same_default;
mod field_same_json_name;
mod field_same_name;
mod field_same_oneof;
mod field_wire_compatible_cardinality;
mod field_wire_compatible_type;
mod field_wire_json_compatible_cardinality;
mod field_wire_json_compatible_type;
mod file_same_package;
mod message_same_json_format;
mod message_same_required_fields;
mod reserved_enum_no_delete;
mod reserved_message_no_delete;
mod rpc_same_client_streaming;
mod rpc_same_idempotency_level;
mod rpc_same_request_type;
mod rpc_same_response_type;
mod rpc_same_server_streaming;

use super::Rule;
use crate::base::finding::{Finding, Severity};
use crate::schema::history::History;

pub static RULES: &[&Rule] = &[
    &enum_value_no_delete_unless_number_reserved::RULE,
    &reserved_enum_no_delete::RULE,
    &field_same_default::RULE,
    &field_same_oneof::RULE,
    &file_same_package::RULE,
    &field_no_delete_unless_number_reserved::RULE,
    &reserved_message_no_delete::RULE,
    &message_same_required_fields::RULE,
    &rpc_same_client_streaming::RULE,
    &rpc_same_idempotency_level::RULE,
    &rpc_same_request_type::RULE,
    &rpc_same_response_type::RULE,
    &rpc_same_server_streaming::RULE,
    &field_wire_compatible_cardinality::RULE,
    &field_wire_compatible_type::RULE,
    &enum_value_no_delete_unless_name_reserved::RULE,
    &enum_same_json_format::RULE,
    &enum_value_same_name::RULE,
    &field_same_json_name::RULE,
    &field_same_name::RULE,
    &field_wire_json_compatible_cardinality::RULE,
    &field_wire_json_compatible_type::RULE,
    &field_no_delete_unless_name_reserved::RULE,
    &message_same_json_format::RULE,
];

pub struct Check {
    pub levels: &'static [Level],
    pub run: fn(&History<'_>) -> Vec<Finding>,
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, clap::ValueEnum)]
pub enum Level {
    /// The binary encoding stays compatible
    #[default]
    Wire,
    /// The JSON encoding does too
    WireJson,
}

impl Check {
    /// The commands that run it, for its page.
    pub fn reported_by(&self) -> &'static str {
        match self.levels {
            [Level::Wire] => "`breaking --level wire`",
            [Level::WireJson] => "`breaking --level wire-json`",
            _ => "`breaking` at both levels",
        }
    }
}

const ADD_A_FIELD: &str = "restore it, add a new field under a new number, and deprecate this one";
const ADD_AN_RPC: &str = "restore it, and add a new RPC";
const CALLED_THE_OLD_WAY: &str = "old clients call it the old way";

const fn rule(
    id: &'static str,
    levels: &'static [Level],
    run: fn(&History<'_>) -> Vec<Finding>,
    summary: &'static str,
    text: &'static str,
) -> Rule {
    Rule {
        id,
        severity: Severity::Error,
        summary,
        text,
        check: super::Check::Breaking(Check { levels, run }),
    }
}
