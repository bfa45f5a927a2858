//! Generated code, and the tools that make it.

mod module_skew;
mod orphan;
mod stale;
mod unmanaged;

use anyhow::Result;

use super::Rule;
use crate::base::finding::Finding;
use crate::generate::Plan;
use crate::schema::Schema;
use crate::targets::{Pins, Targets};

pub static RULES: &[&Rule] = &[&stale::RULE, &orphan::RULE, &unmanaged::RULE, &module_skew::RULE];

/// Needs no plugin to run.
pub struct TargetsCheck {
    /// False if `run` can find nothing, which spares the discovery of the targets.
    pub may_find: fn(&Pins) -> bool,
    pub run: fn(&Targets, &Schema) -> Result<Vec<Finding>>,
}

/// Reads what running the plugins showed.
pub type Check = fn(&Plan) -> Vec<Finding>;
