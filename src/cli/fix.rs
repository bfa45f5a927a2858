//! `fix`: schema edits, regenerated code and Go edits, as one change.

use anyhow::Result;

use super::Context;
use super::options::Reporting;
use crate::base::{names, paths};
use crate::engine::{self, Outcome, Policy};
use crate::report::{self, Format, Report, terminal};
use crate::schema::Schema;

#[derive(clap::Args)]
pub struct Args {
    /// Also cure the pairs that `drift` finds without a `[[drift]]` entry
    #[arg(long)]
    discovered: bool,
    /// Show the change, and write nothing. The plugins still run
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let (policy, format) = (args.reporting.policy(context)?, args.reporting.format);
    let (schema, outcome) = lint(args, context, &policy)?;
    // A run that fails changes nothing.
    if !outcome.problems.is_empty() {
        return Ok(outcome.into());
    }
    let (change, notes) =
        engine::plan_fix(&context.workspace, &context.toolchain, &policy, &schema, &outcome)?;
    if args.diff {
        report::print_diff(&change.diff(), format)?;
        terminal::note(&format!("fix would change {}", names::counted(change.files().len(), "file")));
        return Ok(Report { is_silent: format == Format::Human, closing: notes, ..outcome.into() });
    }
    change.apply(&context.workspace.root)?;
    let is_unchanged: bool = change.files().is_empty();
    let mut report = Report::from(if is_unchanged { outcome } else { lint(args, context, &policy)?.1 });
    report.closing.extend(change.files().iter().map(|file| format!("fixed {}", paths::shown(&file.path))));
    report.closing.extend(is_unchanged.then(|| "there is nothing that `fix` can change".to_owned()));
    report.closing.extend(notes);
    Ok(report)
}

fn lint(args: &Args, context: &Context, policy: &Policy) -> Result<(Schema, Outcome)> {
    let mut schema: Schema = context.schema()?;
    let mut run = context.run(policy);
    run.lint(&schema);
    if args.discovered {
        run.discovered_drift(&schema);
    }
    let mut outcome: Outcome = run.finish(Some(&schema));
    outcome.problems.splice(0..0, schema.problems.drain(..));
    Ok((schema, outcome))
}
