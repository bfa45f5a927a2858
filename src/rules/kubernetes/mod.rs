//! Kubernetes REST types in a schema.

mod rest_type;
mod rest_type_deprecated;
mod rest_uses;

use super::Rule;
use crate::base::finding::Finding;
use crate::schema::Schema;

pub static RULES: &[&Rule] = &[&rest_type::RULE, &rest_type_deprecated::RULE];

/// The rules that `--deny-k8s-rest-types` and `check` make errors.
pub static REST_TYPES: &[&Rule] = &[&rest_type::RULE, &rest_type_deprecated::RULE];

pub type GoCheck = fn(&Schema) -> Vec<Finding>;
