use anyhow::Result;

use super::options::Reporting;
use super::{Context, breaking, generate, lint};
use crate::evolve::breaking::Level;
use crate::generate::Compiler;
use crate::report::{Report, terminal};
use crate::rules;
use crate::workspace::Targets;

#[derive(clap::Args)]
pub struct Args {
    /// Also look for breaking changes since this git revision
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    /// Which encodings must stay compatible
    #[arg(long, value_enum, default_value_t, requires = "against")]
    level: Level,
    /// What turns .proto files into descriptors
    #[arg(long, value_enum, default_value_t)]
    compiler: Compiler,
    #[command(flatten)]
    pub reporting: Reporting,
}

/// A step that cannot run does not keep the others from reporting.
pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy(context, &rules::KUBERNETES)?;
    let mut schema = context.schema()?;
    let mut report = Report::default();

    let targets: Targets = context
        .workspace
        .targets(&context.toolchain)
        .map_err(|problem| report.problems.push(problem))
        .unwrap_or_default();
    report.absorb(generate::check(context, &targets, args.compiler, &policy).unwrap_or_else(Report::from));

    report.absorb(lint::lint(context, &schema, &targets.managed, &policy));
    report.problems.append(&mut schema.problems);

    if let Some(revision) = &args.against {
        match breaking::compare(context, revision, args.level, &policy).transpose() {
            Some(outcome) => report.absorb(outcome.unwrap_or_else(Report::from)),
            None => terminal::note(&format!("{revision} has no .proto file, so nothing can have broken")),
        }
    }
    Ok(report)
}
