use anyhow::{Result, bail};

use super::Context;
use super::options::Reporting;
use crate::base::names;
use crate::base::problem::Problem;
use crate::engine::Run;
use crate::report::{Report, terminal};
use crate::workspace::config::breaking::Level;

#[derive(clap::Args)]
pub struct Args {
    /// The git revision to compare with
    #[arg(long, value_name = "REF")]
    against: String,
    /// What must stay compatible [default: `[breaking] level`, else wire]
    #[arg(long, value_enum)]
    level: Option<Level>,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy(context)?;
    let mut run = context.run(&policy);
    if !compare(context, &mut run, &args.against, args.level)? {
        bail!(
            Problem::new(format!("`{}` has no .proto file to compare with", args.against))
                .help("name a revision that has the schema")
        );
    }
    Ok(run.finish(None).into())
}

/// Returns whether the revision has a schema to compare with.
pub fn compare(context: &Context, run: &mut Run<'_>, revision: &str, level: Option<Level>) -> Result<bool> {
    let level = level.unwrap_or(context.workspace.config.breaking.level);
    let earlier = context.workspace.at(revision, &context.toolchain)?;
    let (mut old, mut new) = context.workspace.snapshots_since(&earlier, revision, level);
    context.require_files(&new.schema)?;
    let count = old.schema.own_files().len();
    if count == 0 && old.schema.problems.is_empty() {
        return Ok(false);
    }
    if run.breaking(&mut old, &mut new, level)? {
        terminal::note(&format!(
            "no breaking change to the {} of {revision}",
            names::counted(count, ".proto file")
        ));
    }
    Ok(true)
}
