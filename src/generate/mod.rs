//! Plans generated code: reads each target's sources, compiles them to descriptors, runs the plugins
//! and compares their output with the disk. What a past run proved current is skipped.

mod cache;
mod compile;
mod execution;
mod input;
mod orphans;
mod output;
mod pass;
mod plan;
mod plugin;
mod protocol;
mod registry;
mod structs;
mod verify;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, bail};
use rayon::prelude::*;

use self::cache::ledger::Ledger;
pub use self::compile::Compiler;
use self::compile::Compilers;
use self::execution::Execution;
use self::output::steps::Steps;
use self::pass::Pass;
pub use self::plan::{Clash, Orphan, Plan, Stuck, UncheckedPlugin, Wrong};
use self::plugin::runners::Runners;
use self::structs::Structs;
pub use self::verify::staleness::first_difference;
use crate::base::problem::Problem;
use crate::targets::{Sweep, Targets};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Purpose {
    /// The plan hangs on the files and the base alone.
    Check,
    /// The cache and the history may also prove that a file can be replaced.
    Write,
}

pub fn plan(
    workspace: &Workspace,
    targets: &Targets,
    compiler: Compiler,
    purpose: Purpose,
    toolchain: &Toolchain,
) -> Result<Plan> {
    let compilers = &Compilers::new(compiler, &workspace.config.protoc, toolchain);
    let ledger = &Ledger::of(&workspace.root, &toolchain.cache);
    let structs: Structs = {
        let runners = &Runners::new(&[], compilers, toolchain);
        let steps = &Steps::of(workspace, runners)?;
        Structs::plan(Execution { workspace, toolchain, compilers, runners, steps }, targets, purpose)?
    };
    let workspace: &Workspace = &workspace.under(&structs.change);
    let pass = |targets: &Targets| {
        if let Some(obstacle) = targets.obstacles.first() {
            bail!(copy_of(obstacle));
        }
        let runners = &Runners::new(&targets.managed, compilers, toolchain);
        let steps = &Steps::of(workspace, runners)?;
        let execution = Execution { workspace, toolchain, compilers, runners, steps };
        Pass { targets, execution, purpose, ledger }.plan()
    };
    let mut plan: Plan = pass(targets)?;
    if !plan.corrections.picks.is_empty() {
        // Discovery runs again, so that a new file follows the recipe that was found for its neighbours.
        let corrections = plan.corrections;
        plan = pass(&targets.again(workspace, toolchain, &corrections)?)?;
        plan.corrections.picks = corrections.picks;
    }
    if targets.sweep == Sweep::Checkout {
        plan.clashes = registry::clashes(workspace, &plan.change);
    }
    structs.overrule(&mut plan);
    Ok(plan)
}

/// An error that its owner keeps, as one that can be returned.
fn copy_of(error: &anyhow::Error) -> Problem {
    let mut copy = Problem::new(format!("{error:#}"));
    if let Some(problem) = error.downcast_ref::<Problem>() {
        (copy.location, copy.help) = (problem.location.clone(), problem.help.clone());
    }
    copy
}

/// Works in parallel, and still reports the same error on every run.
fn all_or_first_error<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<R> + Send + Sync,
) -> Result<Vec<R>> {
    let first_failure = AtomicUsize::new(usize::MAX);
    let attempt = |(index, item): (usize, &'a T)| {
        // What follows a failure is not wanted, and may take as long to fail.
        (index < first_failure.load(Relaxed))
            .then(|| work(item).inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed)))
    };
    let results: Vec<Option<Result<R>>> = items.par_iter().enumerate().with_max_len(1).map(attempt).collect();
    results.into_iter().flatten().collect()
}
