use anyhow::{Result, bail};

use super::Context;
use super::options::Reporting;
use crate::base::change::Change;
use crate::base::problem::Problem;
use crate::base::{names, paths};
use crate::engine::Run;
use crate::generate::{self, Compiler};
use crate::report::{Report, terminal};
use crate::targets::Targets;

/// More files than this are counted, not listed.
const LISTED_FILES: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The targets to regenerate [default: all]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Write nothing; show a diff and exit 1 if generated code is stale
    #[arg(long)]
    check: bool,
    /// What turns .proto files into descriptors
    #[arg(long, value_enum, default_value_t)]
    compiler: Compiler,
    /// Replace files that have no "generated" header
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy(context)?;
    let targets = select(Targets::of(&context.workspace, &context.toolchain)?, &args.targets)?;
    let mut run = context.run(&policy);
    if targets.managed.is_empty() {
        let message = format!("there is nothing to generate in {}", context.workspace.root);
        let help = "no .pb.go file there can be reproduced from a .proto beside it; add a `[[generate]]` target to protowarden.toml";
        run.attempt::<()>(Err(Problem::new(message).help(help).into()));
        run.generated(&targets, &Change::default());
    } else if args.check {
        check(context, &mut run, &targets, args.compiler)?;
    } else {
        write(args, context, &targets)?;
        run.generated(&targets, &Change::default());
    }
    Ok(run.finish(None).into())
}

fn write(args: &Args, context: &Context, targets: &Targets) -> Result<()> {
    let plan =
        generate::plan(&context.workspace, targets, &Change::default(), args.compiler, &context.toolchain)?;
    if let Some(refusal) = plan.refusal.filter(|_| !args.force) {
        bail!(refusal);
    }
    plan.change.apply(&context.workspace.root)?;
    match plan.change.files() {
        [] => note_current(plan.current),
        files if files.len() > LISTED_FILES => terminal::note(&format!("wrote {} files", files.len())),
        files => {
            for file in files {
                terminal::note(&format!("wrote {}", paths::shown(&file.path)));
            }
        }
    }
    Ok(())
}

pub fn check(context: &Context, run: &mut Run<'_>, targets: &Targets, compiler: Compiler) -> Result<()> {
    let plan = generate::plan(&context.workspace, targets, &Change::default(), compiler, &context.toolchain)?;
    if plan.change.files().is_empty() {
        note_current(plan.current);
    }
    run.generated(targets, &plan.change);
    Ok(())
}

fn note_current(count: usize) {
    terminal::note(&format!("{} up to date", names::counted(count, "generated file")));
}

fn select(mut targets: Targets, wanted: &[String]) -> Result<Targets> {
    if let Some(unknown) =
        wanted.iter().find(|name| targets.managed.iter().all(|target| target.name != **name))
    {
        let nearest =
            names::nearest(unknown, targets.managed.iter().map(|target| &target.name), LISTED_FILES);
        bail!(
            Problem::new(format!("there is no target `{unknown}`"))
                .help(format!("the targets are: {}", names::quoted(nearest)))
        );
    }
    if !wanted.is_empty() {
        targets.managed.retain(|target| wanted.contains(&target.name));
        targets.unmanaged.clear();
    }
    Ok(targets)
}
