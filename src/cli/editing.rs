//! `--diff`, `--no-verify` and `--force`, which `fix`, `retire` and `rename` share.

use anyhow::Result;

use super::Context;
use crate::engine::{Editing, Plan, Policy};
use crate::report::{self, Format, Report};

#[derive(clap::Args)]
pub struct Writing {
    /// Show the change, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Do not have Go compile the edit first
    #[arg(long)]
    no_verify: bool,
    /// Make the edit even if it is a breaking change, or something goes by the old name
    #[arg(long)]
    force: bool,
}

impl Writing {
    pub fn editing<'a>(&self, context: &'a Context, policy: &'a Policy) -> Editing<'a> {
        let Context { workspace, toolchain } = context;
        Editing { workspace, toolchain, policy, verifies: !self.no_verify, is_forced: self.force }
    }

    /// Returns `report` with what the plan leaves to the user.
    pub fn show_or_write(
        &self,
        plan: Plan,
        context: &Context,
        format: Format,
        mut report: Report,
    ) -> Result<Report> {
        if self.diff {
            report::print_diff(&plan.change().patch(&context.workspace.root)?, format)?;
        } else {
            plan.change().apply(&context.workspace.root)?;
        }
        report.is_unfinished = !plan.unfinished.is_empty();
        report.closing.extend(plan.unfinished.into_iter().chain(plan.notes));
        Ok(report)
    }
}
