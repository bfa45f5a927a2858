//! Generated code, and the tools that make it.

mod module_skew;
mod orphan;
mod registered_twice;
mod stale;
mod unmanaged;

use anyhow::Result;

use super::Rule;
use crate::base::finding::Finding;
use crate::generate::Plan;
use crate::schema::Schema;
use crate::targets::Targets;
use crate::workspace::Workspace;

pub static RULES: &[&Rule] =
    &[&stale::RULE, &orphan::RULE, &unmanaged::RULE, &registered_twice::RULE, &module_skew::RULE];

/// Needs no plugin to run. It gets the targets only if they are written down.
pub type TargetsCheck = fn(&Workspace, Option<&Targets>, &Schema) -> Result<Vec<Finding>>;

/// Reads what running the plugins showed.
pub type Check = fn(&Plan) -> Vec<Finding>;
