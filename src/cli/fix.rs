//! `fix`: schema edits, regenerated code and Go edits, as one change.

use anyhow::Result;

use super::Context;
use super::editing::Writing;
use super::options::Reporting;
use crate::base::change::Change;
use crate::base::{names, paths};
use crate::engine::{Diagnostic, Outcome, Plan, Policy, Run};
use crate::report::{Format, Report};
use crate::schema::Schema;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Also cure the pairs that `drift` finds without a `[[drift]]` entry
    #[arg(long)]
    discovered: bool,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let (policy, format) = (args.reporting.policy(context)?, args.reporting.format);
    let (schema, outcome) = lint(args, context, &context.workspace, &policy)?;
    // A run that fails changes nothing.
    if !outcome.problems.is_empty() {
        return Ok(outcome.into());
    }
    let plan: Plan = match args.writing.editing(context, &policy).fix(&schema, &outcome) {
        Ok(plan) => plan,
        // The findings may say what to do instead.
        Err(refusal) => return Ok(Report { problems: vec![refusal], ..outcome.into() }),
    };
    let change: &Change = plan.change();
    let is_unchanged: bool = change.files().is_empty();
    let after = || lint(args, context, &context.workspace.under(change), &policy).map(|(_, outcome)| outcome);
    let remaining: Option<Outcome> = (!is_unchanged).then(after).transpose()?;

    if args.writing.diff {
        let mut closing: Vec<String> =
            vec![format!("fix would change {}", names::counted(change.files().len(), "file"))];
        let remaining = &remaining.as_ref().unwrap_or(&outcome).diagnostics;
        closing.extend(remaining.iter().map(|Diagnostic { rule, finding, .. }| {
            format!("would remain: {}: {} [{}]", finding.location, finding.message, rule.id)
        }));
        let report = Report { is_silent: format == Format::Human, closing, ..outcome.into() };
        return args.writing.show_or_write(plan, context, format, report);
    }
    let mut report = Report::from(remaining.unwrap_or(outcome));
    report.closing.extend(change.files().iter().map(|file| format!("fixed {}", paths::shown(&file.path))));
    report.closing.extend(is_unchanged.then(|| "there is nothing that `fix` can change".to_owned()));
    args.writing.show_or_write(plan, context, format, report)
}

fn lint(args: &Args, context: &Context, workspace: &Workspace, policy: &Policy) -> Result<(Schema, Outcome)> {
    let mut schema: Schema = workspace.schema();
    context.require_files(&schema)?;
    let mut run = Run::new(workspace, &context.toolchain, policy);
    run.lint(&schema);
    if args.discovered {
        run.discovered_drift(&schema);
    }
    let mut outcome: Outcome = run.finish(Some(&schema));
    outcome.problems.splice(0..0, schema.problems.drain(..));
    Ok((schema, outcome))
}
