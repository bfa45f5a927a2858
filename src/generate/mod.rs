//! Plans generated code: reads each target's sources, compiles them to descriptors, runs the plugins
//! and compares their output with the disk. What a past run proved current is skipped.

mod base;
mod batch;
mod compile;
mod execution;
mod inputs;
mod layout;
mod leftovers;
mod licence;
mod local_plugin;
mod memo;
mod output;
mod plugins;
mod protocol;
mod rust;
mod schema_change;
mod verdict;

use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use rayon::prelude::*;

use self::base::Base;
use self::batch::Unit;
pub use self::compile::Compiler;
use self::compile::Compilers;
use self::execution::{Execution, Ran};
use self::inputs::Inputs;
use self::leftovers::Leftovers;
pub use self::leftovers::Orphan;
use self::memo::{Memo, Proven};
use self::output::Output;
use self::plugins::Runners;
use self::schema_change::SchemaChanges;
use crate::base::change::{Change, FileChange};
use crate::base::problem::Problem;
use crate::targets::{Targets, Unmanaged};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Plan {
    /// It deletes the `orphans`.
    pub change: Change,
    /// The generated files that are as they should be.
    pub current: usize,
    /// Those that a sparse checkout leaves out.
    pub not_checked_out: usize,
    pub orphans: Vec<Orphan>,
    /// Every generated file that is neither checked nor written.
    pub left_alone: Vec<Unmanaged>,
    /// Why the change may not be written without `--force`.
    pub refusal: Option<Problem>,
}

pub fn plan(
    workspace: &Workspace,
    targets: &Targets,
    compiler: Compiler,
    toolchain: &Toolchain,
) -> Result<Plan> {
    if let Some(obstacle) = targets.obstacles.first() {
        bail!(copy_of(obstacle));
    }
    let inputs =
        all_or_first_error(&targets.managed, |target| Inputs::load(target, &workspace.files, toolchain))?;
    let runners = Runners::new(&targets.managed, toolchain);
    let compilers = Compilers::new(compiler, &workspace.config.protoc, toolchain);
    let memos =
        all_or_first_error(&inputs, |inputs| Memo::open(inputs, &compilers, &runners, &toolchain.cache))?;
    let (stale, proven): (Vec<Vec<Unit<'_>>>, Vec<Proven>) =
        memos.par_iter().map(|memo| memo.sort_out(targets.is_forced)).unzip();

    let base = Base::new(workspace, toolchain);
    let execution = Execution { base: &base, compilers: &compilers, runners: &runners };
    let Ran { mut outputs, failures } = execution.run(&stale)?;
    let not_checked_out = drop_sparse(&mut outputs, workspace);
    layout::finish(&mut outputs, workspace, &runners, &base)?;
    let changes = SchemaChanges::shown_by(outputs.iter().flatten());
    let mut left_alone = execution.excuse(&failures, &changes)?;
    let mut proven_files: HashSet<Utf8PathBuf> = HashSet::new();
    for Proven { current, withheld } in proven {
        proven_files.extend(current);
        left_alone.extend(withheld);
    }
    if !targets.is_forced {
        verdict::withhold_doubtful(&mut outputs, &changes, &base);
    }
    verdict::withhold_contested(&mut outputs, &proven_files);
    memos
        .par_iter()
        .zip(&stale)
        .zip(&outputs)
        .for_each(|((memo, units), outputs)| memo.record(units, outputs, &failures));

    left_alone.extend(inputs.iter().flat_map(Inputs::blocked_outputs));
    let (withheld, outputs): (Vec<Output<'_>>, Vec<Output<'_>>) =
        outputs.into_iter().flatten().partition(|output| output.withheld.is_some());
    left_alone.extend(
        withheld
            .into_iter()
            .filter_map(|output| Some(Unmanaged { reason: output.withheld?, path: output.file.path })),
    );
    let outputs = output::distinct(outputs, &proven_files)?;

    let leftovers = Leftovers {
        workspace,
        base: &base,
        targets,
        inputs: &inputs,
        changes: &changes,
        outputs: &outputs,
        proven: &proven_files,
    };
    let (orphans, left_alone) = leftovers.sort_out(left_alone)?;
    let refusal = outputs.iter().find_map(Output::refusal);
    let current = proven_files.len() + outputs.iter().filter(|output| output.is_current()).count();
    let deletions = orphans.iter().map(Orphan::deletion);
    let change: Change =
        outputs.into_iter().map(|output| FileChange::from(output.file)).chain(deletions).collect();
    Ok(Plan { change, current, not_checked_out, orphans, left_alone, refusal })
}

/// Takes out the outputs that are absent because the checkout is sparse, and counts them.
fn drop_sparse(outputs: &mut [Vec<Output<'_>>], workspace: &Workspace) -> usize {
    let is_left_out = |output: &mut Output<'_>| {
        output.file.old.is_none() && workspace.inventory().is_left_out(&output.file.path)
    };
    outputs.iter_mut().map(|outputs| outputs.extract_if(.., is_left_out).count()).sum()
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
