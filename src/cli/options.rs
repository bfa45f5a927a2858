//! The options that several commands share.

use anyhow::Result;

use super::Context;
use crate::engine::{Flags, Policy};
use crate::report::Format;

#[derive(clap::Args)]
pub struct Reporting {
    /// How to print findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Turn a rule off
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Make a rule an error
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    deny: Vec<String>,
}

impl Reporting {
    pub fn policy(&self, context: &Context) -> Result<Policy> {
        self.policy_with(context, false)
    }

    pub fn policy_with(&self, context: &Context, deny_rest_types: bool) -> Result<Policy> {
        Policy::new(&context.workspace, &Flags { allow: &self.allow, deny: &self.deny, deny_rest_types })
    }
}

#[derive(clap::Args)]
pub struct Fixing {
    /// Apply the safe cures to the .proto files
    #[arg(long)]
    pub fix: bool,
    /// Show what --fix would change, and write nothing
    #[arg(long)]
    pub diff: bool,
}
