use anyhow::{Result, bail};

use super::Context;
use super::options::Reporting;
use crate::base::change::FileChange;
use crate::base::problem::Problem;
use crate::base::{names, paths};
use crate::engine::Run;
use crate::generate::{self, Compiler, Plan};
use crate::report::{Report, terminal};
use crate::targets::{Sweep, Targets};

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
    /// Also replace files that have no "generated" header, or that were made some other way
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy(context)?;
    let mut targets = Targets::of(&context.workspace, &context.toolchain)?;
    if args.force {
        targets.force();
    }
    let targets = select(targets, &args.targets)?;
    let mut run = context.run(&policy);
    let mut plan = plan(context, &targets, args.compiler)?;
    let has_files = !plan.change.files().is_empty() || plan.current + plan.not_checked_out > 0;
    // A target that the user wrote down may have a plugin that only checks.
    if !has_files && targets.managed.iter().all(|target| target.evidence.is_some()) {
        let message = format!("there is nothing to generate in {}", context.workspace.root);
        let help = "a new schema needs a `go_package` in its module, and `go get google.golang.org/protobuf`; \
                    anything else needs a `[[generate]]` target in protowarden.toml";
        run.attempt::<()>(Err(Problem::new(message).help(help).into()));
    } else if args.check {
        note_if_current(&plan);
    } else {
        write(args, context, &mut plan)?;
    }
    run.generated(&plan);
    Ok(run.finish(None).into())
}

fn plan(context: &Context, targets: &Targets, compiler: Compiler) -> Result<Plan> {
    for line in &targets.skipped {
        terminal::note(line);
    }
    generate::plan(&context.workspace, targets, compiler, &context.toolchain)
}

/// Leaves in `plan` only what writing does not cure.
fn write(args: &Args, context: &Context, plan: &mut Plan) -> Result<()> {
    if let Some(refusal) = plan.refusal.take().filter(|_| !args.force) {
        bail!(refusal);
    }
    note_if_current(plan);
    let change = std::mem::take(&mut plan.change);
    change.apply(&context.workspace.root)?;
    let written: Vec<&FileChange> = change.files().iter().filter(|file| file.new.is_some()).collect();
    if written.len() > LISTED_FILES {
        terminal::note(&format!("wrote {} files", written.len()));
    } else {
        for file in written {
            terminal::note(&format!("wrote {}", paths::shown(&file.path)));
        }
    }
    for orphan in plan.orphans.drain(..) {
        terminal::note(&format!("deleted {}: {}", paths::shown(&orphan.path), orphan.reason));
    }
    Ok(())
}

pub fn check(context: &Context, run: &mut Run<'_>, targets: &Targets, compiler: Compiler) -> Result<()> {
    let plan = plan(context, targets, compiler)?;
    note_if_current(&plan);
    run.generated(&plan);
    Ok(())
}

fn note_if_current(plan: &Plan) {
    if plan.change.files().is_empty() {
        terminal::note(&format!("{} up to date", names::counted(plan.current, "generated file")));
    }
    if plan.not_checked_out > 0 {
        terminal::note(&format!(
            "skipped {} outside the sparse checkout",
            names::counted(plan.not_checked_out, "generated file")
        ));
    }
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
        targets = Targets { unmanaged: Vec::new(), dormant: Vec::new(), sweep: Sweep::Nowhere, ..targets };
    }
    Ok(targets)
}
