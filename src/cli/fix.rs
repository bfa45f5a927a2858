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
    /// Struct fields to carry through the schema and every conversion, as in `Options.MaxSize`. With none, it
    /// cures what `lint` finds
    subjects: Vec<String>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy: Policy = args.reporting.policy(context)?;
    if args.subjects.is_empty() { cure(args, context, &policy) } else { carry(args, context, &policy) }
}

fn carry(Args { subjects, writing, reporting }: &Args, context: &Context, policy: &Policy) -> Result<Report> {
    let schema: Schema = context.workspace.schema().complete()?;
    let plan: Plan = writing.editing(context, policy).carry(&schema, subjects)?;
    let report = Report { closing: summary(plan.change(), writing), ..Report::default() };
    writing.show_or_write(plan, context, reporting.format, report)
}

fn cure(args: &Args, context: &Context, policy: &Policy) -> Result<Report> {
    let format: Format = args.reporting.format;
    let (schema, outcome) = lint(context, &context.workspace, policy)?;
    // A run that fails changes nothing.
    if !outcome.problems.is_empty() {
        return Ok(outcome.into());
    }
    let plan: Plan = match args.writing.editing(context, policy).fix(&schema, &outcome) {
        Ok(plan) => plan,
        // The findings may say what to do instead.
        Err(refusal) => return Ok(Report { problems: vec![refusal], ..outcome.into() }),
    };
    let change: &Change = plan.change();
    let is_unchanged: bool = change.files().is_empty();
    let after = || lint(context, &context.workspace.under(change), policy).map(|(_, outcome)| outcome);
    let remaining: Option<Outcome> = (!is_unchanged).then(after).transpose()?;
    let mut closing: Vec<String> = summary(change, &args.writing);

    if args.writing.diff {
        let remaining = &remaining.as_ref().unwrap_or(&outcome).diagnostics;
        closing.extend(remaining.iter().map(|Diagnostic { rule, finding, .. }| {
            format!("would remain: {}: {} [{}]", finding.location, finding.message, rule.id)
        }));
        let report = Report { is_silent: format == Format::Human, closing, ..outcome.into() };
        return args.writing.show_or_write(plan, context, format, report);
    }
    let mut report = Report::from(remaining.unwrap_or(outcome));
    report.closing.extend(closing);
    args.writing.show_or_write(plan, context, format, report)
}

fn summary(change: &Change, writing: &Writing) -> Vec<String> {
    match change.files() {
        files if writing.diff => vec![format!("fix would change {}", names::counted(files.len(), "file"))],
        [] => vec!["there is nothing that `fix` can change".to_owned()],
        files => files.iter().map(|file| format!("fixed {}", paths::shown(&file.path))).collect(),
    }
}

fn lint(context: &Context, workspace: &Workspace, policy: &Policy) -> Result<(Schema, Outcome)> {
    let mut schema: Schema = workspace.schema();
    context.require_files(&schema)?;
    let mut run = Run::new(workspace, &context.toolchain, policy);
    run.lint(&schema);
    let mut outcome: Outcome = run.finish(Some(&schema));
    outcome.problems.splice(0..0, schema.problems.drain(..));
    Ok((schema, outcome))
}
