use anyhow::{Result, bail};

use super::Context;
use super::options::{Against, Reporting};
use crate::base::names;
use crate::base::problem::Problem;
use crate::engine::Run;
use crate::report::{Report, terminal};
use crate::workspace::Base;
use crate::workspace::config::breaking::Level;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    against: Against,
    /// What must stay compatible [default: `[breaking] level`, else wire]
    #[arg(long, value_enum)]
    level: Option<Level>,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy(context)?;
    let mut run = context.run(&policy);
    let base: Base = args.against.open_or_default(context)?;
    let level: Level = args.level.or(context.workspace.config.breaking.level).unwrap_or_default();
    if !compare(context, &mut run, &base, level)? {
        bail!(
            Problem::new(format!("`{}` has no .proto file to compare with", base.name))
                .help("name a revision that has the schema")
        );
    }
    Ok(run.finish(None).into())
}

/// Returns whether the base has a schema to compare with.
pub fn compare(context: &Context, run: &mut Run<'_>, base: &Base, level: Level) -> Result<bool> {
    let (mut old, mut new) = context.workspace.snapshots_since(&base.workspace, &base.name, level);
    context.require_files(&new.schema)?;
    let count = old.schema.own_files().len();
    if count == 0 && old.schema.problems.is_empty() {
        return Ok(false);
    }
    if run.breaking(&mut old, &mut new, level)? {
        terminal::note(&format!(
            "no breaking change to the {} of {}",
            names::counted(count, ".proto file"),
            base.name
        ));
    }
    Ok(true)
}
