//! Asks two questions of each file that a discovered recipe would replace: is it stale, and does the recipe make it?

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::likeness;
use super::proof::{self, Attempt, Prover};
use super::search;
use super::staleness;
use crate::base::paths;
use crate::generate::cache::ledger::Ledger;
use crate::generate::execution::Execution;
use crate::generate::input::sources::Descriptors;
use crate::generate::output::files::{DescriptorChange, Output, Withheld, with_lf};
use crate::golang::generated::descriptor_bytes;
use crate::targets::Pick;
use crate::workspace::Workspace;
use crate::workspace::config::generate::Scope;
use crate::workspace::generated::Index;

pub struct Judge<'a> {
    pub prover: &'a Prover<'a>,
    /// `None` for a check, whose verdict the cache and the history may not touch.
    pub ledger: Option<&'a Ledger>,
    pub may_search: bool,
}

/// An output that differs from an old file.
struct Case<'o> {
    output: &'o Output<'o>,
    old: Cow<'o, str>,
    staleness: Option<String>,
    is_proven: bool,
    /// What the recipe gives for the schema as it was.
    as_it_was: Option<String>,
}

impl Judge<'_> {
    /// The files that stay, and the recipes that came nearer to some of them than discovery's.
    pub fn judge(&self, outputs: &[&Output<'_>]) -> (HashMap<Utf8PathBuf, Withheld>, Vec<Pick>) {
        let execution = self.prover.execution;
        let mut cases: Vec<Case<'_>> =
            outputs.par_iter().filter_map(|output| Case::of(output, execution)).collect();
        let restored: HashSet<&Utf8Path> =
            cases.iter().filter(|case| case.is_proven).map(Case::path).collect();
        self.prove_by_descriptors(&mut cases);
        let open: Vec<&mut Case<'_>> = cases.iter_mut().filter(|case| !case.is_proven).collect();
        if !open.is_empty()
            && let Some(base) = execution.base()
        {
            self.prove_at(base, open);
        }
        follow_go(&mut cases, &restored, execution.workspace);
        if let Some(ledger) = self.ledger {
            self.prove_from_history(&mut cases, ledger);
        }

        cases.retain(|case| !case.is_proven);
        let is_stale =
            |path: &Utf8Path| cases.iter().any(|case| case.path() == path && case.staleness.is_some());
        let searched: Vec<&Output<'_>> =
            cases.iter().filter(|_| self.may_search).map(|case| case.output).collect();
        let picks = search::picks(execution, &searched, is_stale);
        let mut withheld: HashMap<Utf8PathBuf, Withheld> =
            cases.par_iter().map(|case| (case.path().to_owned(), case.withheld())).collect();
        withheld.extend(without_proven_recipe(outputs, &withheld));
        (withheld, picks)
    }

    fn prove_by_descriptors(&self, cases: &mut [Case<'_>]) {
        let changed = cases
            .iter()
            .filter(|case| case.output.is_go())
            .filter(|case| matches!(case.output.descriptor_change, DescriptorChange::Some { .. }));
        let past: Descriptors = changed
            .filter_map(|case| {
                Some((case.output.source?.file.path().to_owned(), descriptor_bytes(&case.old)?))
            })
            .collect();
        let open: Vec<&Output<'_>> =
            cases.iter().filter(|case| !case.is_proven).map(|case| case.output).collect();
        let attempts: HashMap<Utf8PathBuf, Attempt> = self.prover.by_descriptors(&open, &past);
        cases.par_iter_mut().for_each(|case| {
            let Some(attempt) = attempts.get(case.path()) else { return };
            let (output, new) = (case.output, case.output.new_text());
            // A flavour of gogo writes its choices into the descriptor, and then any flavour follows them.
            let is_void = output.plugin.sets_options()
                && matches!(output.descriptor_change, DescriptorChange::Some { loses_file_option: true, .. });
            case.is_proven = attempt.is_old_file && !is_void && likeness::keeps_directives(&case.old, &new);
            let has_descriptor = output.descriptor_change != DescriptorChange::Unknown;
            if case.staleness.is_none()
                && output.is_go()
                && !has_descriptor
                && likeness::distance(&new, &attempt.text, true) > 0
            {
                case.staleness = changed_source(output, |source| past.contains_key(source));
            }
            case.as_it_was = Some(attempt.text.clone()).filter(|_| !is_void);
        });
    }

    /// A template's recipe may have been edited since. One that a header gives must be the very same.
    fn prove_at(&self, revision: &Workspace, cases: Vec<&mut Case<'_>>) {
        let sources: BTreeSet<&Utf8Path> =
            cases.iter().flat_map(|case| case.output.sources()).map(|input| input.file.path()).collect();
        let paths: Vec<&Utf8Path> = cases.iter().map(|case| case.path()).collect();
        let attempts: Vec<Attempt> = self.prover.at(revision, &sources, Some(&paths));
        for case in cases {
            let plugin = case.output.plugin;
            let mut alike =
                attempts.iter().filter(|it| !plugin.inferred.plugin || it.signature == plugin.signature());
            case.is_proven = alike.any(|attempt| attempt.path == case.path() && attempt.is_copy_in(revision));
        }
    }

    /// For the files that fail either way.
    fn prove_from_history(&self, cases: &mut [Case<'_>], ledger: &Ledger) {
        let mut open: Vec<&mut Case<'_>> =
            cases.iter_mut().filter(|case| !case.is_proven && case.withheld().is_wrong).collect();
        for case in &mut open {
            let author = case.output.file.old.as_ref().and_then(|old| ledger.author_of(case.path(), old));
            case.is_proven = author == Some(&case.output.plugin.signature());
        }
        open.retain(|case| !case.is_proven);
        let paths: Vec<&Utf8Path> = open.iter().map(|case| case.path()).collect();
        for (revision, paths) in proof::last_changes(self.prover.execution, &paths) {
            self.prove_at(&revision, open.extract_if(.., |case| paths.contains(&case.path())).collect());
        }
    }
}

impl<'o> Case<'o> {
    /// `None` where there is nothing to lose.
    fn of(output: &'o Output<'o>, execution: Execution<'_>) -> Option<Self> {
        if output.is_current() || (output.is_lost() && output.stand_in.is_none()) {
            return None;
        }
        let old = output.old_text()?;
        let gives = |copy: Vec<u8>| likeness::gives(&with_lf(&copy), &output.new_text(), output.is_go());
        // The base's copy comes from today's schema, so only the file on disk has been touched.
        if execution.committed(&output.file.path).is_some_and(gives) {
            return Some(Self { output, old, staleness: None, is_proven: true, as_it_was: None });
        }
        let (workspace, base) = (execution.workspace, execution.base());
        let differences = match output.is_go() {
            true => output.source.map(|it| staleness::differences(&old, output.plugin.writes_for, &it.file)),
            false => (workspace.generated().file(&output.file.path))
                .map(|file| staleness::non_go::differences(file, workspace, base)),
        };
        // A recipe whose options are a guess may write more than the real one does.
        let gained = || {
            let schemas = output.sources().into_iter().map(|input| &input.file);
            (!output.is_go() && !output.plugin.inferred.plugin)
                .then(|| staleness::non_go::first_gain(&old, &output.new_text(), schemas))?
        };
        let shown = differences.into_iter().flatten().next().or_else(gained);
        // Only a compiler can compare custom options.
        let has_other_options = !output.plugin.sets_options()
            && matches!(output.descriptor_change, DescriptorChange::Some { is_in_custom_options: true, .. });
        let staleness =
            shown.or(has_other_options.then(|| "it has other options than its schema".to_owned()));
        Some(Self { output, old, staleness, is_proven: false, as_it_was: None })
    }

    fn path(&self) -> &'o Utf8Path {
        &self.output.file.path
    }

    fn withheld(&self) -> Withheld {
        let Self { output, old, staleness, .. } = self;
        let (plugin, today) = (output.plugin, output.new_text());
        let new = self.as_it_was.as_deref().filter(|_| staleness.is_some()).unwrap_or(&today);
        let is_guess =
            plugin.inferred.version || plugin.known.is_some_and(|known| known.scope != Scope::File);
        let sign = match output.is_go() {
            true => likeness::sign_of_other_maker(old, new, is_guess),
            false => Some("writes another file".to_owned()),
        };
        let versions = plugin.non_go.and_then(|it| it.age_of(old).zip(it.version_in(&today)));
        let reason = match &sign {
            _ if let Some((recorded, running)) = versions.filter(|(old, new)| old != new) => {
                format!("it is from {} {recorded}, and {running} runs here", plugin.title())
            }
            Some(_) if staleness.is_some() && self.as_it_was.is_none() => {
                format!("{plugin} is not known to have made it")
            }
            Some(sign) => format!("{plugin} {sign} for the same schema, so it was made some other way"),
            None => format!("it holds code that {plugin} did not write"),
        };
        Withheld {
            reason,
            is_wrong: staleness.is_some() || sign.is_none() || output.is_lost(),
            staleness: staleness.clone(),
        }
    }
}

/// Not every change shows in a file of another language. It is stale too if it differs while the Go of its source is.
fn follow_go(cases: &mut [Case<'_>], restored: &HashSet<&Utf8Path>, workspace: &Workspace) {
    let is_behind =
        |case: &&Case<'_>| (case.staleness.is_some() || case.is_proven) && !restored.contains(case.path());
    let go = cases.iter().filter(|case| case.output.is_go()).filter(is_behind);
    let changed: HashSet<&Utf8Path> =
        go.filter_map(|case| case.output.source).map(|it| it.file.path()).collect();
    for case in cases.iter_mut().filter(|case| !case.output.is_go() && case.staleness.is_none()) {
        // Asked for only here, as the index walks the checkout.
        let index: &Index = workspace.generated();
        let inputs = index.file(case.path()).map(|file| index.inputs_of(file));
        let is_input =
            |source: &Utf8Path| inputs.as_ref().is_none_or(|all| all.iter().any(|it| it.path == source));
        case.staleness = changed_source(case.output, |source| changed.contains(source) && is_input(source));
    }
}

fn changed_source(output: &Output<'_>, is_changed: impl Fn(&Utf8Path) -> bool) -> Option<String> {
    let mut sources = output.unit?.closure().into_iter().rev().map(|input| input.file.path());
    sources.find(|source| is_changed(source)).map(|source| format!("{} has changed", paths::shown(source)))
}

/// A new file is written only if its plugin gives some old file, if there is any. One run's files may share
/// code, so there it must give them all.
fn without_proven_recipe(
    outputs: &[&Output<'_>],
    withheld: &HashMap<Utf8PathBuf, Withheld>,
) -> Vec<(Utf8PathBuf, Withheld)> {
    let mut refused: Vec<(Utf8PathBuf, Withheld)> = Vec::new();
    for group in proof::by_plugin(outputs) {
        let (old, new): (Vec<&Output<'_>>, Vec<&Output<'_>>) =
            group.iter().partition(|it| it.old_text().is_some());
        let unproven: Vec<&&Output<'_>> =
            old.iter().filter(|it| withheld.contains_key(&it.file.path)).collect();
        for output in new {
            let is_in_run = |other: &&&&Output<'_>| {
                other.unit.zip(output.unit).is_some_and(|(one, other)| std::ptr::eq(one, other))
            };
            let of_run = unproven
                .iter()
                .find(is_in_run)
                .filter(|_| output.is_go() && output.plugin.scope != Scope::File);
            let model = of_run.or(unproven.first().filter(|_| unproven.len() == old.len()));
            refused.extend(model.map(|model| {
                let reason = format!("{} does not give {}", output.plugin, paths::shown(&model.file.path));
                (output.file.path.clone(), Withheld { reason, is_wrong: true, staleness: None })
            }));
        }
    }
    refused
}

/// A plugin outside the catalogue may write one file for sources that discovery has put in several runs.
pub fn withhold_contested(outputs: &mut [Vec<Output<'_>>], current: &HashSet<Utf8PathBuf>) {
    let is_guessed =
        |output: &&mut Output<'_>| output.target.is_discovered() && output.plugin.known.is_none();
    let mut guessed: Vec<&mut Output<'_>> = outputs.iter_mut().flatten().filter(is_guessed).collect();
    guessed.sort_by(|one, other| one.file.path.cmp(&other.file.path));
    for rivals in guessed.chunk_by_mut(|one, other| one.file.path == other.file.path) {
        let disagrees = |output: &&mut Output<'_>| {
            output.file.new != rivals[0].file.new
                || (current.contains(&output.file.path) && !output.is_current())
        };
        if rivals.iter().any(disagrees) {
            for output in rivals {
                let reason = format!("{} writes it for sources that run apart", output.plugin.name);
                output.withheld = Some(Withheld::unchecked(reason));
            }
        }
    }
}
