//! `--diff` and `--no-verify`, which `fix`, `retire` and `rename` share.

use anyhow::Result;

use super::Context;
use crate::base::change::Change;
use crate::engine::Editing;
use crate::report::{self, Format};

#[derive(clap::Args)]
pub struct Writing {
    /// Show the change, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Do not have Go compile the edited packages first
    #[arg(long)]
    no_verify: bool,
}

impl Writing {
    pub fn editing<'a>(&self, context: &'a Context) -> Editing<'a> {
        Editing { workspace: &context.workspace, toolchain: &context.toolchain, verifies: !self.no_verify }
    }

    pub fn show_or_write(&self, change: &Change, context: &Context, format: Format) -> Result<()> {
        if self.diff {
            report::print_diff(&change.diff(), format)
        } else {
            change.apply(&context.workspace.root)
        }
    }
}
