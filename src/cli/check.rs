use anyhow::Result;

use super::options::{Against, Reporting};
use super::{Context, breaking, generate};
use crate::engine::Run;
use crate::generate::Compiler;
use crate::report::{Report, terminal};
use crate::schema::Schema;
use crate::workspace::Base;
use crate::workspace::config::breaking::Level;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    against: Against,
    /// Leave out the findings that the base has too
    #[arg(long, requires = "against")]
    only_new: bool,
    /// What must stay compatible [default: `[breaking] level`, else wire and what buf.yaml states]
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
    let is_in_submodule: bool = !context.workspace.sources_in_submodules().is_empty();
    let mut schema = if is_in_submodule { context.schema_if_any()? } else { context.schema()? };
    let mut run = context.run(&policy);
    let base: Option<Base> = run.attempt(args.against.open(context)).flatten();
    let checked = generate::check(context, &mut run, base.as_ref(), args.compiler);
    run.attempt(checked);
    run.lint(&schema);
    run.format();
    if let Some(base) = &base {
        compare(args, context, &mut run, &schema, base);
    }
    let mut outcome = match &base {
        Some(base) if args.only_new => run.finish_since(base, &schema, |run, schema, today| {
            run.generated_code_if_found(today, args.compiler);
            run.lint(schema);
            run.format();
        }),
        _ => run.finish(Some(&schema)),
    };
    outcome.problems.append(&mut schema.problems);
    Ok(outcome.into())
}

fn compare(args: &Args, context: &Context, run: &mut Run<'_>, schema: &Schema, base: &Base) {
    let level: Level = args.level.or(context.workspace.config.breaking.level).unwrap_or(Level::Stated);
    let has_schema = breaking::compare(context, run, base, level);
    if run.attempt(has_schema) == Some(false) {
        terminal::note(&format!("{} has no .proto file, so nothing can have broken", base.name));
    }
    run.stated_style(schema, base);
    run.new_rpcs(schema, base);
    run.drift_of_change(schema, base);
}
