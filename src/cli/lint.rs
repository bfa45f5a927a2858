use anyhow::Result;

use super::options::{Against, Fixing, Reporting};
use super::{Context, fixing};
use crate::base::fix::Applicability;
use crate::base::names;
use crate::engine::Run;
use crate::report::{Report, terminal};
use crate::workspace::Base;

#[derive(clap::Args)]
pub struct Args {
    /// Make Kubernetes REST types errors, deprecated or not
    #[arg(long)]
    deny_k8s_rest_types: bool,
    /// Add buf's lint rules, as buf.yaml selects them
    #[arg(long)]
    style: bool,
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy_with(context, args.deny_k8s_rest_types)?;
    let base: Option<Base> = args.against.open(context)?;
    let report = fixing::examine_and_fix(
        context,
        context.schema()?,
        &args.fixing,
        Applicability::Partial,
        args.reporting.format,
        |workspace, schema, _| {
            let mut run = Run::new(workspace, &context.toolchain, &policy);
            if args.style {
                run.add_style();
            }
            run.lint(schema);
            Ok(match &base {
                Some(base) => run.finish_since(base, schema, |run, schema, _| run.lint(schema)),
                None => run.finish(Some(schema)),
            })
        },
    )?;
    if report.diagnostics.is_empty() && report.problems.is_empty() {
        let count = context.workspace.inventory().protos.len();
        let new = if base.is_some() { "new " } else { "" };
        terminal::note(&format!("no {new}findings in {}", names::counted(count, ".proto file")));
    }
    Ok(report)
}
