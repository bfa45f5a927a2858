use anyhow::Result;

use super::options::Reporting;
use super::{Context, breaking, generate};
use crate::generate::Compiler;
use crate::report::{Report, terminal};
use crate::workspace::config::breaking::Level;

#[derive(clap::Args)]
pub struct Args {
    /// Also look for breaking changes and new drift since this git revision
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    /// What must stay compatible [default: `[breaking] level`, else wire]
    #[arg(long, value_enum, requires = "against")]
    level: Option<Level>,
    /// What turns .proto files into descriptors
    #[arg(long, value_enum, default_value_t)]
    compiler: Compiler,
    #[command(flatten)]
    pub reporting: Reporting,
}

/// A step that cannot run does not keep the others from reporting.
pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy_with(context, true)?;
    let mut schema = context.schema()?;
    let mut run = context.run(&policy);
    if let Some(targets) = run.targets() {
        let checked = generate::check(context, &mut run, &targets, args.compiler);
        run.attempt(checked);
    }
    run.lint(&schema);
    run.format();
    if let Some(revision) = &args.against {
        let has_schema = breaking::compare(context, &mut run, revision, args.level);
        let has_schema = run.attempt(has_schema);
        if has_schema == Some(false) {
            terminal::note(&format!("{revision} has no .proto file, so nothing can have broken"));
        }
        if has_schema.is_some() {
            let new_drift = run.drift_of_other_pairs(&schema, revision);
            run.attempt(new_drift);
        }
    }
    let mut outcome = run.finish(Some(&schema));
    outcome.problems.append(&mut schema.problems);
    Ok(outcome.into())
}
