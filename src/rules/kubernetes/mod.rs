//! Kubernetes REST types in a schema, and the Go code that moves from them to their peers.

mod peers;
mod rest_type;
mod rest_type_deprecated;
mod rest_uses;

pub use self::peers::{GoCheck, rule_for};
use super::Rule;

pub static RULES: &[&Rule] = &[&rest_type::RULE, &rest_type_deprecated::RULE, &peers::UNSET, &peers::UNREAD];

/// The rules that `--deny-k8s-rest-types` and `check` make errors.
pub static REST_TYPES: &[&Rule] = &[&rest_type::RULE, &rest_type_deprecated::RULE];
