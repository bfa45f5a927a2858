use anyhow::Result;

use super::options::{Fixing, Reporting};
use super::{Context, fixing};
use crate::base::names;
use crate::report::{Report, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Make Kubernetes REST types errors, deprecated or not
    #[arg(long)]
    deny_k8s_rest_types: bool,
    /// Add buf's lint rules, as buf.yaml selects them
    #[arg(long)]
    style: bool,
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy_with(context, args.deny_k8s_rest_types)?;
    let report = fixing::examine_and_fix(context, &args.fixing, args.reporting.format, |schema, _| {
        let mut run = context.run(&policy);
        if args.style {
            run.add_style();
        }
        run.lint(schema);
        Ok(run.finish(Some(schema)))
    })?;
    if report.diagnostics.is_empty() && report.problems.is_empty() {
        let count = context.workspace.inventory().protos.len();
        terminal::note(&format!("no findings in {}", names::counted(count, ".proto file")));
    }
    Ok(report)
}
