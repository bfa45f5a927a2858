use anyhow::Result;

use super::options::Reporting;
use super::{Context, breaking, generate};
use crate::engine::Run;
use crate::generate::Compiler;
use crate::report::{Report, terminal};
use crate::schema::Schema;
use crate::workspace::config::breaking::Level;

#[derive(clap::Args)]
pub struct Args {
    /// Also look for breaking changes and new drift since this git revision
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    /// Leave out the findings that the revision of --against has too
    #[arg(long, requires = "against")]
    only_new: bool,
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
    let checked = generate::check(context, &mut run, args.against.as_deref(), args.compiler);
    run.attempt(checked);
    run.lint(&schema);
    run.format();
    let compared =
        args.against.as_deref().filter(|revision| compare(args, context, &mut run, &schema, revision));
    let mut outcome = match compared.filter(|_| args.only_new) {
        Some(revision) => run.finish_since(revision, &schema, |run, schema, today| {
            run.generated_code_if_found(today, args.compiler);
            run.lint(schema);
            run.format();
        })?,
        None => run.finish(Some(&schema)),
    };
    outcome.problems.append(&mut schema.problems);
    Ok(outcome.into())
}

/// Returns whether the revision could be read.
fn compare(args: &Args, context: &Context, run: &mut Run<'_>, schema: &Schema, revision: &str) -> bool {
    let has_schema = breaking::compare(context, run, revision, args.level);
    let Some(has_schema) = run.attempt(has_schema) else { return false };
    if !has_schema {
        terminal::note(&format!("{revision} has no .proto file, so nothing can have broken"));
    }
    let new_drift = run.drift_of_other_pairs(schema, revision);
    run.attempt(new_drift);
    true
}
