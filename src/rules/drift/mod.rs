//! Go struct fields that do not reach their message, or do not come back from it.

mod crossed;
mod enums;
mod missing_field;
mod orphan_field;
mod type_mismatch;
mod unassigned;
mod unconverted;
mod witnessed;

use super::Rule;
use crate::base::finding::Finding;
use crate::drift::Comparison;
use crate::golang::typed::Program;

pub static RULES: &[&Rule] = &[
    &missing_field::RULE,
    &orphan_field::RULE,
    &type_mismatch::RULE,
    &unassigned::RULE,
    &crossed::RULE,
    &enums::RULE,
    &unconverted::RULE,
];

pub type Check = fn(&Comparison<'_>, &Program<'_>) -> Vec<Finding>;
