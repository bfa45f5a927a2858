//! What every schema file should be, whatever it declares.

mod invalid;
mod unformatted;

pub use self::invalid::RULE as INVALID;
use super::Rule;
use crate::base::change::FileChange;
use crate::base::finding::Finding;
use crate::schema::{ProtoFile, Schema};

pub static RULES: &[&Rule] = &[&invalid::RULE, &unformatted::RULE];

pub type FileCheck = fn(&Schema, &ProtoFile) -> Vec<Finding>;
pub type FormatCheck = fn(&FileChange) -> Finding;
