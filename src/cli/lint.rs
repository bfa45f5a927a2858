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
    /// Report only the findings that are new since this git revision
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy_with(context, args.deny_k8s_rest_types)?;
    let report = fixing::examine_and_fix(
        context,
        Context::schema,
        &args.fixing,
        args.reporting.format,
        |schema, _| {
            let mut run = context.run(&policy);
            if args.style {
                run.add_style();
            }
            run.lint(schema);
            match &args.against {
                Some(revision) => run.finish_since(revision, schema, |run, schema, _| run.lint(schema)),
                None => Ok(run.finish(Some(schema))),
            }
        },
    )?;
    if report.diagnostics.is_empty() && report.problems.is_empty() {
        let count = context.workspace.inventory().protos.len();
        let new = if args.against.is_some() { "new " } else { "" };
        terminal::note(&format!("no {new}findings in {}", names::counted(count, ".proto file")));
    }
    Ok(report)
}
