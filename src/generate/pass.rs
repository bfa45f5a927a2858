//! One pass over the targets: runs what is not known to be current, judges what differs, and sorts out the rest.

use std::collections::HashSet;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::Purpose;
use super::all_or_first_error;
use super::cache::ledger::Ledger;
use super::cache::memo::{Memo, Settled};
use super::execution::{Execution, Ran};
use super::input::batch::Unit;
use super::input::sources::{Descriptors, Input, Inputs};
use super::orphans::evidence::Evidence;
use super::orphans::leftovers::Leftovers;
use super::orphans::unrun;
use super::output::files::{self, Output, Withheld};
use super::plan::{Orphan, Plan, Stuck, Wrong};
use super::verify::other_source;
use super::verify::proof::Prover;
use super::verify::verdict::{self, Judge};
use crate::base::change::FileChange;
use crate::base::problem::Problem;
use crate::targets::{Pick, Target, Targets, Unmanaged};
use crate::toolchain::git;
use crate::workspace::config::generate::Scope;

pub struct Pass<'a> {
    pub targets: &'a Targets,
    pub execution: Execution<'a>,
    pub purpose: Purpose,
    pub ledger: &'a Ledger,
}

impl Pass<'_> {
    /// The plan is void if its corrections have picks that the targets lack.
    pub fn plan(&self) -> Result<Plan> {
        let Self { targets, execution, .. } = *self;
        let (workspace, mut plan) = (execution.workspace, Plan::default());
        let can_run =
            |target: &&Target| target.plugins.iter().any(|it| execution.runners.absence(it).is_none());
        let running: Vec<&Target> = targets.managed.iter().filter(can_run).collect();
        let inputs = all_or_first_error(&running, |target| {
            Inputs::load(target, &workspace.files, &Descriptors::new(), execution.toolchain)
        })?;
        let memos = all_or_first_error(&inputs, |inputs| Memo::open(inputs, execution, self.is_corrected()))?;
        let (due, settled): (Vec<Vec<Unit<'_>>>, Vec<Vec<Settled>>) =
            memos.par_iter().map(|memo| memo.sort_out(targets.is_forced)).unzip();
        let settled: Vec<Settled> = settled.concat();
        let current = settled.iter().filter(|file| file.left_alone_because.is_none());
        let current: HashSet<Utf8PathBuf> = current.map(|file| file.path.clone()).collect();

        let Ran { mut outputs, failures } = execution.run(&due)?;
        unrun::name_failed(&failures, execution, &mut plan)?;
        plan.not_checked_out = self.drop_unwanted(&mut outputs);
        let ignored = self.ignored_among(&outputs);
        let prover = Prover { execution, corrections: &targets.corrections };
        let mut picks = self.judge(&mut outputs, &ignored, &prover);
        verdict::withhold_contested(&mut outputs, &current);
        let runs = memos.par_iter().zip(&due).zip(&outputs);
        runs.for_each(|((memo, units), outputs)| memo.record(units, outputs, &failures, &picks));
        picks.extend(settled.iter().filter_map(|file| file.pick.clone()));
        if !picks.is_empty() {
            plan.corrections.picks = picks;
            return Ok(plan);
        }

        let with_old_file = outputs.iter().flatten().filter(|output| output.old_text().is_some());
        let mut committing: HashSet<String> =
            with_old_file.map(|output| output.plugin.name.clone()).collect();
        committing.extend(settled.iter().map(|file| file.plugin.clone()));
        let outputs = set_aside(outputs.into_iter().flatten(), &settled, &mut plan);
        plan.left_alone.extend(inputs.iter().flat_map(Inputs::blocked_outputs));
        let mut outputs = files::distinct(outputs, &current)?;
        let first_absent = plan.left_alone.len();
        unrun::name_absent(&targets.managed, execution, &mut plan);
        let of_absent: HashSet<Utf8PathBuf> =
            plan.left_alone[first_absent..].iter().map(|it| it.path.clone()).collect();
        let evidence = Evidence { workspace, targets, inputs: &inputs, outputs: &outputs, current: &current };
        Leftovers { evidence, prover: &prover, ledger: self.ledger_to_consult() }.sort_out(&mut plan)?;

        let stuck =
            plan.stuck.iter().map(|it| Unmanaged { path: it.path.clone(), reason: it.reason.clone() });
        let refuted = plan.left_alone.iter().cloned().chain(stuck);
        plan.corrections.refuted = refuted.filter(|file| !of_absent.contains(&file.path)).collect();
        plan.corrections.go_packages = inputs.iter().flat_map(|inputs| inputs.go_packages.clone()).collect();
        plan.current = current.len() + outputs.iter().filter(|output| output.is_current()).count();
        self.ledger.record(&outputs);
        if self.purpose == Purpose::Check {
            plan.ignored = outputs.extract_if(.., |output| ignored.contains(&output.file.path)).count();
            drop_uncommitted(&mut outputs, &committing, &mut plan);
        }
        plan.refusal =
            outputs.iter().find_map(|it| it.refusal().or_else(|| other_source::refusal(it, &workspace.root)));
        let deletions = plan.orphans.iter().filter(|orphan| orphan.is_proven).map(Orphan::deletion);
        plan.change =
            outputs.into_iter().map(|output| FileChange::from(output.file)).chain(deletions).collect();
        Ok(plan)
    }

    fn is_corrected(&self) -> bool {
        !self.targets.corrections.picks.is_empty()
    }

    fn ledger_to_consult(&self) -> Option<&Ledger> {
        (self.purpose == Purpose::Write).then_some(self.ledger)
    }

    /// Takes out the discovered outputs that are excluded, and those that are absent because the checkout is
    /// sparse. Counts the second kind.
    fn drop_unwanted(&self, outputs: &mut [Vec<Output<'_>>]) -> usize {
        let workspace = self.execution.workspace;
        let is_left_out =
            |it: &mut Output<'_>| it.file.old.is_none() && workspace.inventory().is_left_out(&it.file.path);
        let drop_from = |outputs: &mut Vec<Output<'_>>| {
            outputs
                .retain(|output| !(output.target.is_discovered() && workspace.excludes(&output.file.path)));
            let has_old_files = outputs.iter().any(|output| output.old_text().is_some());
            outputs.retain(|output| !(has_old_files && self.was_never_kept(output)));
            outputs.extract_if(.., is_left_out).count()
        };
        outputs.iter_mut().map(drop_from).sum()
    }

    /// A run on all schemas may write more than the project keeps: code for imports, or a document for a file
    /// that has Go and no service. Code for imports is missing once a schema has changed.
    fn was_never_kept(&self, output: &Output<'_>) -> bool {
        let is_as_committed = |source: &&Input| {
            let copy = self.execution.committed(source.file.path());
            copy.map_or(self.execution.base().is_none(), |copy| {
                files::with_lf(&copy) == source.file.source.text
            })
        };
        let plugin = output.plugin;
        let is_extra = || match output.source {
            None => {
                plugin.inferred.plugin
                    && plugin.non_go.is_some()
                    && output.sources().iter().all(is_as_committed)
            }
            Some(source) => {
                output.target.is_discovered()
                    && plugin.scope == Scope::All
                    && plugin.known.is_some_and(|known| !known.writes_go())
                    && source.file.services.is_empty()
                    && self.execution.workspace.generated().messages_of(source.file.path()).is_some()
            }
        };
        output.old_text().is_none() && is_extra()
    }

    /// Those that differ and that git ignores. It makes no odds where a `[[generate]]` target is written.
    fn ignored_among(&self, outputs: &[Vec<Output<'_>>]) -> HashSet<Utf8PathBuf> {
        let root = &self.execution.workspace.root;
        let asked =
            outputs.iter().flatten().filter(|it| self.purpose == Purpose::Check || it.target.is_discovered());
        let paths = asked.filter(|output| !output.is_current()).map(|output| output.file.path.as_path());
        git::ignored(root, &paths.filter(|path| path.starts_with(root)).collect::<Vec<&Utf8Path>>())
    }

    /// Withholds each output that may not replace its file.
    fn judge(
        &self,
        outputs: &mut [Vec<Output<'_>>],
        ignored: &HashSet<Utf8PathBuf>,
        prover: &Prover<'_>,
    ) -> Vec<Pick> {
        let discovered = outputs
            .iter()
            .flatten()
            .filter(|it| it.target.is_discovered() && !ignored.contains(&it.file.path));
        let judge = Judge { prover, ledger: self.ledger_to_consult(), may_search: !self.is_corrected() };
        let (withheld, picks) = judge.judge(&discovered.collect::<Vec<_>>());
        for output in outputs.iter_mut().flatten().filter(|output| !output.is_current()) {
            output.withheld = match output.plugin.except.matches(&output.file.path) {
                true => Some(Withheld::unchecked("its plugin lists it under `except`".to_owned())),
                false => withheld.get(&output.file.path).filter(|_| !self.targets.is_forced).cloned(),
            };
        }
        picks
    }
}

/// Puts the files that stay into `plan`, and returns the others.
fn set_aside<'o>(
    outputs: impl Iterator<Item = Output<'o>>,
    settled: &[Settled],
    plan: &mut Plan,
) -> Vec<Output<'o>> {
    let reasons = settled.iter().filter_map(|file| Some((&file.path, file.left_alone_because.clone()?)));
    plan.left_alone.extend(reasons.map(|(path, reason)| Unmanaged { path: path.clone(), reason }));
    let mut kept: Vec<Output<'_>> = Vec::new();
    for mut output in outputs {
        let path = output.file.path.clone();
        match output.withheld.take() {
            None => kept.push(output),
            Some(Withheld { reason, is_wrong: false, .. }) => {
                plan.left_alone.push(Unmanaged { path, reason })
            }
            Some(Withheld { reason, staleness, .. }) => {
                let staleness: Option<String> = if output.is_lost() { None } else { staleness };
                let wrong: Wrong = Wrong::Differs(output.file.into(), staleness);
                plan.stuck.push(Stuck { path, wrong, reason });
            }
        }
    }
    kept
}

/// A template may list a plugin whose files the project does not commit. If it has none, they are not missing.
fn drop_uncommitted(outputs: &mut Vec<Output<'_>>, committing: &HashSet<String>, plan: &mut Plan) {
    let is_uncommitted =
        |it: &mut Output<'_>| it.plugin.inferred.outputs && !committing.contains(&it.plugin.name);
    let cure = "run `protowarden generate`, then commit them or have git ignore them";
    for output in outputs.extract_if(.., is_uncommitted) {
        unrun::name(output.plugin, &Problem::new("the checkout has none of them").help(cure), plan);
    }
}
