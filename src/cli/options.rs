//! The options that several commands share.

use anyhow::Result;

use super::Context;
use crate::engine::{Flags, Policy};
use crate::report::{Format, terminal};
use crate::workspace::Base;

#[derive(clap::Args)]
pub struct Against {
    /// Judge the change since REF. A branch means the commit at which HEAD left it, and no value means the
    /// remote's default branch
    #[arg(long, value_name = "REF")]
    against: Option<Option<String>>,
}

impl Against {
    /// `None` without the option.
    pub fn open(&self, context: &Context) -> Result<Option<Base>> {
        self.against.is_some().then(|| self.open_or_default(context)).transpose()
    }

    /// For the commands that do nothing but compare.
    pub fn open_or_default(&self, context: &Context) -> Result<Base> {
        let name: Option<&str> = self.against.as_ref().and_then(Option::as_deref);
        let base: Base = Base::open(&context.workspace, name, &context.toolchain)?;
        if let Some(choice) = &base.choice {
            terminal::note(choice);
        }
        Ok(base)
    }
}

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
