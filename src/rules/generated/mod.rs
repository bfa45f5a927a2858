//! Generated code, and the tools that make it.

mod module_skew;
mod stale;
mod unmanaged;

use anyhow::Result;

use super::Rule;
use crate::base::change::Change;
use crate::base::finding::Finding;
use crate::schema::Schema;
use crate::targets::Targets;

pub static RULES: &[&Rule] = &[&stale::RULE, &unmanaged::RULE, &module_skew::RULE];

/// Needs no plugin to run.
pub type TargetsCheck = fn(&Targets, &Schema) -> Result<Vec<Finding>>;

pub type Check = fn(&Generation<'_>) -> Vec<Finding>;

/// What running the plugins showed.
pub struct Generation<'a> {
    pub targets: &'a Targets,
    /// What `generate` has yet to write.
    pub pending: &'a Change,
}
