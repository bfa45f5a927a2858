//! Plans generated code: reads each target's sources, compiles them to descriptors, runs the plugins
//! and compares their output with the disk. Batches that a past run proved current are skipped.

mod batch;
mod compile;
mod inputs;
mod licence;
mod memo;
mod output;
mod plugins;
mod protocol;
mod rust;

use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use camino::Utf8PathBuf;
use rayon::prelude::*;

use self::batch::Batch;
pub use self::compile::Compiler;
use self::compile::Compilers;
use self::inputs::Inputs;
use self::memo::Memo;
use self::output::Output;
use self::plugins::Runners;
use crate::base::change::Change;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::targets::Targets;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

pub struct Plan {
    pub change: Change,
    /// The generated files that are as they should be.
    pub current: usize,
    /// Why the change may not be written without `--force`.
    pub refusal: Option<Problem>,
}

/// `edits` are changes to `.proto` files that are not written yet. They are read in place of the disk.
pub fn plan(
    workspace: &Workspace,
    targets: &Targets,
    edits: &Change,
    compiler: Compiler,
    toolchain: &Toolchain,
) -> Result<Plan> {
    let targets = &targets.managed;
    let inputs = all_or_first_error(targets, |target| Inputs::load(target, edits, toolchain))?;
    let batches: Vec<Batch<'_>> = inputs.iter().flat_map(Batch::split).collect();
    let runners = Runners::new(targets, toolchain);
    let compilers = Compilers::new(compiler, &workspace.config.protoc, toolchain);

    let memos =
        all_or_first_error(&batches, |batch| Memo::new(batch, &compilers, &runners, &toolchain.cache))?;
    let proven: Vec<Option<Vec<Utf8PathBuf>>> = memos.par_iter().map(Memo::proven_files).collect();
    let stale: Vec<(&Batch<'_>, &Memo)> = batches
        .iter()
        .zip(&memos)
        .zip(&proven)
        .filter(|(_, proven)| proven.is_none())
        .map(|(stale, _)| stale)
        .collect();

    // A thread mostly waits for its plugins, so with twice as many the next batch compiles meanwhile.
    let threads = stale.len().clamp(1, 2 * rayon::current_num_threads());
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(limits::STACK_BYTES).build()?;
    let mut outputs: Vec<Vec<Output<'_>>> = pool.install(|| {
        all_or_first_error(&stale, |(batch, _)| {
            output::assemble(runners.run(batch, &compilers.compile(batch)?)?)
        })
    })?;
    licence::keep(&mut outputs, &workspace.root, toolchain);
    outputs.par_iter_mut().flatten().for_each(Output::keep_line_endings);
    stale.par_iter().zip(&outputs).for_each(|((_, memo), outputs)| memo.record(outputs));

    let proven: HashSet<Utf8PathBuf> = proven.into_iter().flatten().flatten().collect();
    let outputs = output::distinct(outputs.into_iter().flatten().collect(), &proven)?;
    let refusal = outputs.iter().find_map(Output::refusal);
    let total = outputs.len() + proven.len();
    let change: Change = outputs.into_iter().map(|output| output.file.into()).collect();
    Ok(Plan { current: total - change.files().len(), change, refusal })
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
