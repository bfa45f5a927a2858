use anyhow::{Result, bail};

use super::Context;
use super::options::{Against, Reporting};
use crate::base::change::FileChange;
use crate::base::problem::Problem;
use crate::base::{names, paths};
use crate::engine::Run;
use crate::generate::{self, Compiler, Plan, Purpose};
use crate::report::{Report, terminal};
use crate::targets::Targets;
use crate::workspace::{Base, Workspace};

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
    #[command(flatten)]
    against: Against,
    /// What turns .proto files into descriptors
    #[arg(long, value_enum, default_value_t)]
    compiler: Compiler,
    /// Also replace or delete files that no recipe is proven to have made
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let policy = args.reporting.policy(context)?;
    let workspace = against(context, args.against.open(context)?.as_ref());
    let mut targets = Targets::of(&workspace, &context.toolchain)?;
    if args.force {
        targets.force();
    }
    select(&mut targets, &args.targets)?;
    if !targets.lacking_modules.is_empty() {
        let modules = Vec::from_iter(targets.lacking_modules.iter().copied()).join(" ");
        terminal::note(&format!("for Go code from these schemas, run `go get {modules}`"));
    }
    let mut run = context.run(&policy);
    let purpose = if args.check { Purpose::Check } else { Purpose::Write };
    let mut plan = plan(context, &workspace, &targets, args.compiler, purpose)?;
    let has_files = !plan.change.files().is_empty()
        || plan.current + plan.not_checked_out + plan.ignored + plan.stuck.len() + plan.orphans.len() > 0;
    // A target that the user wrote down may have a plugin that only checks.
    if !has_files && targets.managed.iter().all(|target| target.is_discovered() || target.is_optional()) {
        run.attempt::<()>(Err(nothing_done(&plan, context).into()));
    } else if args.check {
        note_if_current(&plan);
    } else {
        write(args, context, &mut plan)?;
    }
    run.generated(&plan);
    Ok(run.finish(None).into())
}

fn nothing_done(plan: &Plan, context: &Context) -> Problem {
    match plan.unchecked_plugins.first() {
        Some(plugin) => Problem::new("no file was generated or checked").help(&plugin.cure),
        None => Problem::new(format!("there is nothing to generate in {}", context.workspace.root)).help(
            "a new schema needs a `go_package` in its module; \
             anything else needs a `[[generate]]` target in protowarden.toml",
        ),
    }
}

fn against(context: &Context, base: Option<&Base>) -> Workspace {
    base.map_or_else(|| context.workspace.clone(), |base| context.workspace.against(base))
}

fn plan(
    context: &Context,
    workspace: &Workspace,
    targets: &Targets,
    compiler: Compiler,
    purpose: Purpose,
) -> Result<Plan> {
    for line in &targets.skipped {
        terminal::note(line);
    }
    generate::plan(workspace, targets, compiler, purpose, &context.toolchain)
}

/// Leaves in `plan` only what writing does not cure.
fn write(args: &Args, context: &Context, plan: &mut Plan) -> Result<()> {
    if let Some(refusal) = plan.refusal.take()
        && !args.force
    {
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
    for orphan in plan.orphans.extract_if(.., |orphan| orphan.is_proven) {
        terminal::note(&format!("deleted {}: {}", paths::shown(&orphan.path), orphan.reason));
    }
    Ok(())
}

pub fn check(context: &Context, run: &mut Run<'_>, base: Option<&Base>, compiler: Compiler) -> Result<()> {
    // The run reports a target that is written wrongly.
    if Targets::are_written_down(&context.workspace) && run.targets().is_none() {
        return Ok(());
    }
    let workspace = against(context, base);
    let plan =
        plan(context, &workspace, &Targets::of(&workspace, &context.toolchain)?, compiler, Purpose::Check)?;
    note_if_current(&plan);
    run.generated(&plan);
    Ok(())
}

fn note_if_current(plan: &Plan) {
    if plan.change.files().is_empty() && plan.stuck.is_empty() {
        terminal::note(&format!("{} up to date", names::counted(plan.current, "generated file")));
    }
    if plan.ignored > 0 {
        terminal::note(&format!(
            "skipped {} that git ignores",
            names::counted(plan.ignored, "generated file")
        ));
    }
    if plan.not_checked_out > 0 {
        terminal::note(&format!(
            "skipped {} outside the sparse checkout",
            names::counted(plan.not_checked_out, "generated file")
        ));
    }
}

fn select(targets: &mut Targets, wanted: &[String]) -> Result<()> {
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
        targets.keep_only(|target| wanted.contains(&target.name));
    }
    Ok(())
}
