//! `lint`, and the steps that `drift` and `check` share with it.

use anyhow::Result;

use super::Context;
use super::options::{Fixing, Reporting, catalogue};
use crate::evolve::fix;
use crate::finding::Rule;
use crate::report::{self, Format, Report, terminal};
use crate::rules::allow::Allows;
use crate::rules::drift::{self, Comparison};
use crate::rules::{self, Policy, go_module_skew, k8s_rest_type};
use crate::schema::Schema;
use crate::workspace::Target;
use crate::{names, paths};

#[derive(clap::Args)]
pub struct Args {
    /// Make Kubernetes REST types errors, deprecated or not
    #[arg(long)]
    deny_k8s_rest_types: bool,
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy =
        args.reporting.policy(context, if args.deny_k8s_rest_types { &rules::KUBERNETES } else { &[] })?;
    // Only `go-module-skew` needs the targets, and what is wrong with them is for `generate` to say.
    let targets =
        || context.workspace.targets(&context.toolchain).map(|targets| targets.managed).unwrap_or_default();
    let targets = if policy.is_on(&go_module_skew::RULE) { targets() } else { Vec::new() };
    let report = fixed(context, &args.fixing, args.reporting.format, |schema, _| {
        Ok(lint(context, schema, &targets, &policy))
    })?;
    if report.findings.is_empty() && report.problems.is_empty() {
        terminal::note(&format!(
            "no findings in {}",
            names::counted(context.workspace.inventory().protos.len(), ".proto file")
        ));
    }
    Ok(report)
}

pub fn lint(context: &Context, schema: &Schema, targets: &[Target], policy: &Policy) -> Report {
    let mut findings = k8s_rest_type::check(schema);
    findings.extend(go_module_skew::check(targets, schema));
    with_drift(context, schema, policy, findings.into(), &rules::KUBERNETES).0
}

/// Adds the drift findings to `report`, whose rules are `ran`, then applies allow comments and the policy.
pub fn with_drift<'a>(
    context: &Context,
    schema: &'a Schema,
    policy: &Policy,
    mut report: Report,
    ran: &[&'static Rule],
) -> (Report, Vec<Comparison<'a>>) {
    let (mut allows, mut ran, mut comparisons) = (Allows::default(), ran.to_vec(), Vec::new());
    schema.files().for_each(|file| allows.read(&file.source, &file.comments));
    if rules::DRIFT.iter().any(|rule| policy.is_on(rule)) {
        let drift = drift::check(&context.workspace, schema, &context.toolchain, &mut allows);
        // Where a file could not be read, a comment may have lost its finding for that reason alone.
        if drift.problems.is_empty() && schema.problems.is_empty() {
            ran.extend(rules::DRIFT);
        }
        comparisons = drift.comparisons;
        report.findings.extend(drift.findings);
        report.problems.extend(drift.problems);
    }
    let mut findings = allows.silence(report.findings);
    findings.extend(allows.unused(&ran, &catalogue()));
    (Report { findings: policy.apply(findings), ..report }, comparisons)
}

/// Runs `examine` and, if asked, fixes what it finds and runs it again. It is told which run is the last.
pub fn fixed(
    context: &Context,
    fixing: &Fixing,
    format: Format,
    examine: impl Fn(&Schema, bool) -> Result<Report>,
) -> Result<Report> {
    let examined = |is_last: bool| -> Result<(Schema, Report)> {
        let mut schema = context.schema()?;
        let mut report = examine(&schema, is_last)?;
        report.problems.splice(0..0, schema.problems.drain(..));
        Ok((schema, report))
    };
    let (schema, report) = examined(!fixing.fix && !fixing.diff)?;
    // A run that fails changes nothing.
    if !(fixing.fix || fixing.diff) || !report.problems.is_empty() {
        return Ok(report);
    }

    let change = fix::plan(&schema, &report.findings)?;
    if fixing.diff {
        report::print_diff(&change.diff(), format)?;
        terminal::note(&format!("--fix would change {}", names::counted(change.files().len(), "file")));
        return Ok(Report { is_silent: format == Format::Human, ..report });
    }
    change.apply(&context.workspace.root)?;
    let (_, mut report) = examined(true)?;
    report.closing.extend(change.files().iter().map(|file| format!("fixed {}", paths::shown(&file.path))));
    if !change.files().is_empty() {
        report
            .closing
            .push("next, run `protowarden generate`, and set and read the new fields in Go".to_owned());
    }
    Ok(report)
}
