use anyhow::Result;

use super::options::{Fixing, Reporting};
use super::{Context, fixing};
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    /// Show the change, and write nothing
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy(context)?;
    let fixing = Fixing { fix: true, diff: args.diff };
    fixing::examine_and_fix(context, &fixing, args.reporting.format, |schema, _| {
        let mut run = context.run(&policy);
        run.lint(schema);
        Ok(run.finish(Some(schema)))
    })
}
