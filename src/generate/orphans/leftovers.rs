//! Sorts out the generated files that no recipe gives: orphans, stale ones, and those that are only named.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::evidence::{self, Evidence};
use crate::base::paths;
use crate::generate::cache::ledger::Ledger;
use crate::generate::plan::{Orphan, Plan, Stuck, UncheckedPlugin, Wrong};
use crate::generate::verify::proof::{self, Attempt, Prover};
use crate::generate::verify::staleness;
use crate::targets::{Sweep, Targets, Unmanaged};
use crate::workspace::Workspace;
use crate::workspace::catalogue::{self, Trigger};
use crate::workspace::generated::GeneratedFile;

pub struct Leftovers<'a> {
    pub evidence: Evidence<'a>,
    pub prover: &'a Prover<'a>,
    /// `None` for a check, which deletes nothing.
    pub ledger: Option<&'a Ledger>,
}

impl Leftovers<'_> {
    /// `plan` has the files that this run has decided to leave, and gets all of the others.
    pub fn sort_out(&self, plan: &mut Plan) -> Result<()> {
        let Evidence { workspace, targets, .. } = self.evidence;
        let stuck = plan.stuck.iter().map(|file| file.path.as_path());
        let settled: HashSet<&Utf8Path> = self.evidence.written().chain(stuck).collect();
        let mut reasons: BTreeMap<Utf8PathBuf, String> =
            plan.left_alone.drain(..).map(|file| (file.path, file.reason)).collect();
        let files = self.files_to_examine(&settled)?;
        // The preset needs no listing of the checkout, unless there is a file to look up.
        let unknown =
            files.par_iter().filter(|path| !settled.contains(path.as_path()) && !reasons.contains_key(*path));
        let unknown: Vec<&Utf8PathBuf> =
            unknown.filter(|path| GeneratedFile::may_be_at(&workspace.files, path)).collect();
        let mut strays: Vec<&GeneratedFile> = unknown
            .iter()
            .filter_map(|path| workspace.generated().file(path))
            .filter(|it| it.is_go())
            .collect();
        if targets.sweep == Sweep::Checkout {
            let non_go = workspace.generated().non_go_outputs();
            strays.extend(
                non_go.filter(|it| !settled.contains(it.path.as_path()) && !reasons.contains_key(&it.path)),
            );
        }
        for (path, reason) in self.reasons_for(&strays).filter(|(path, _)| !settled.contains(path.as_path()))
        {
            reasons.entry(path.clone()).or_insert_with(|| reason.to_owned());
        }
        let mut of_unchecked_plugins: HashSet<Utf8PathBuf> = HashSet::new();
        for (path, reason) in &mut reasons {
            let Some(file) = workspace.generated().file(path).filter(|file| !file.is_go()) else { continue };
            let is_author =
                |it: &&UncheckedPlugin| it.name == file.header.generator && path.starts_with(&it.out);
            if let Some(plugin) = plan.unchecked_plugins.iter().find(is_author) {
                reason.clone_from(&plugin.reason);
                of_unchecked_plugins.insert(path.clone());
            }
        }

        // A file with no header is in no list, so only the base can show that one is left over.
        let mut plugins = targets.managed.iter().flat_map(|target| &target.plugins);
        let has_others = plugins.any(|plugin| !plugin.known.is_some_and(|known| known.writes_go()));
        let may_have_others = has_others || !Targets::are_written_down(workspace);
        let needs_base = !reasons.is_empty() || (may_have_others && targets.sweep == Sweep::Checkout);
        let base = needs_base.then(|| self.prover.execution.base()).flatten();
        let mut orphans = self.evidence.orphans_among(&strays, base);
        let mut vanished = base.map(|base| self.vanished(base, &settled)).unwrap_or_default();
        let at_base = base.map(|base| self.given_at(base, &reasons, &orphans, &vanished)).unwrap_or_default();
        for attempt in
            at_base.iter().filter(|it| !settled.contains(it.path.as_path()) && workspace.owns(&it.path))
        {
            let is_new = orphans.iter().all(|orphan| orphan.path != attempt.path);
            orphans.extend(self.of_deleted_source(attempt).filter(|_| is_new));
        }
        self.prove_from_history(&mut orphans, base, &at_base);
        reasons.retain(|path, _| orphans.iter().all(|orphan| orphan.path != *path));

        let was_checked = |path: &Utf8Path| {
            at_base.iter().any(|it| it.path == path && (it.is_old_file || it.is_users_word))
        };
        // What the base's recipes gave has gone with its recipe.
        vanished.retain(|path| !was_checked(path));
        for path in vanished {
            reasons.entry(path.clone()).or_insert_with(|| "it is deleted, and no recipe gives it".to_owned());
        }
        let sorted: Vec<(Unmanaged, Option<Wrong>)> = (reasons.into_par_iter())
            .map(|(path, reason)| {
                let wrong = self.staleness_of(&path).or(was_checked(&path).then_some(Wrong::NoLongerChecked));
                (Unmanaged { path, reason }, wrong)
            })
            .collect();
        for (file, wrong) in sorted {
            match wrong {
                Some(wrong) => plan.stuck.push(Stuck { path: file.path, wrong, reason: file.reason }),
                // The one warning of its plugin names it.
                None if of_unchecked_plugins.contains(&file.path) => {}
                None => plan.left_alone.push(file),
            }
        }
        if targets.sweep == Sweep::Checkout {
            plan.stuck.extend(staleness::unlike_their_structs(workspace).into_iter().map(
                |(path, location, what)| Stuck {
                    path,
                    wrong: Wrong::UnlikeStruct(what, location),
                    reason: staleness::FROM_STRUCTS.to_owned(),
                },
            ));
        }
        plan.orphans = orphans;
        Ok(())
    }

    fn files_to_examine(&self, settled: &HashSet<&Utf8Path>) -> Result<Vec<Utf8PathBuf>> {
        let workspace = self.evidence.workspace;
        Ok(match self.evidence.targets.sweep {
            Sweep::Checkout => {
                let inventory = workspace.inventory().complete()?;
                inventory.generated.iter().chain(&inventory.go_files).cloned().collect()
            }
            Sweep::OutputFolders => {
                let folders: HashSet<&Utf8Path> = settled.iter().map(|path| paths::folder_of(path)).collect();
                let files = folders.into_iter().flat_map(|folder| workspace.files.list(folder));
                files.filter(|path| path.extension() == Some("go") && workspace.owns(path)).collect()
            }
            Sweep::Nowhere => Vec::new(),
        })
    }

    /// Why each file may be unwritten, the best reasons first.
    fn reasons_for<'s>(
        &'s self,
        strays: &'s [&GeneratedFile],
    ) -> impl Iterator<Item = (&'s Utf8PathBuf, &'s str)> {
        let targets = self.evidence.targets;
        let of_discovery = targets.unmanaged.iter().map(|file| (&file.path, file.reason.as_str()));
        let no_code =
            "it has no generated code, and was committed without any (`generate --force` writes it)";
        let dormant =
            targets.dormant.iter().flat_map(|target| &target.files).map(move |file| (file, no_code));
        let expected =
            targets.managed.iter().flat_map(|it| it.files.iter().flat_map(|file| it.known_outputs(file)));
        let expected = expected.map(|(_, path)| (path, "its plugin writes no such file for its source"));
        let others = strays.iter().map(|stray| match stray {
            _ if stray.has_lost_header() => (&stray.path, "it has no header that names its plugin"),
            _ if !stray.is_go() && self.evidence.workspace.generated().sources_of(stray).is_empty() => {
                (&stray.path, "its source is not in the checkout")
            }
            _ => (&stray.path, "no target writes it"),
        });
        of_discovery.chain(dormant).chain(expected).chain(others)
    }

    fn staleness_of(&self, path: &Utf8Path) -> Option<Wrong> {
        let index = self.evidence.workspace.generated();
        let file = index.file(path)?;
        if !file.is_go() {
            let differences =
                staleness::non_go::differences(file, self.evidence.workspace, self.prover.execution.base());
            return (!differences.is_empty()).then_some(Wrong::Stale(differences));
        }
        if let Some(clause) = staleness::corruption(&file.text()) {
            return Some(Wrong::Stale(vec![clause]));
        }
        let known =
            catalogue::all().iter().find(|known| known.writes_go() && known.header == file.header.generator);
        let schema = index.source_of(file)?.parsed.as_ref()?;
        let differences: Vec<String> =
            staleness::differences(&file.text(), known.map_or(Trigger::Files, |it| it.writes_for), schema);
        (!differences.is_empty()).then_some(Wrong::Stale(differences))
    }

    /// The base's generated Go files that are gone for no reason that shows, and that this run does not write.
    fn vanished<'b>(&self, base: &'b Workspace, settled: &HashSet<&Utf8Path>) -> Vec<&'b Utf8PathBuf> {
        let Evidence { workspace, targets, .. } = self.evidence;
        let committed = base.generated().named_like_outputs().filter(|_| targets.sweep == Sweep::Checkout);
        let deleted: Vec<&GeneratedFile> = committed
            .filter(|path| !settled.contains(path.as_path()) && !workspace.files.is_file(path))
            .filter(|path| workspace.owns(path) && !workspace.inventory().is_left_out(path))
            .filter_map(|path| base.generated().file(path).filter(|file| file.is_go()))
            .collect();
        self.evidence.missed_among(&deleted, base)
    }

    /// What the base's recipes give for the sources that are gone since, and for those of the files in question.
    fn given_at(
        &self,
        base: &Workspace,
        left_alone: &BTreeMap<Utf8PathBuf, String>,
        orphans: &[Orphan],
        vanished: &[&Utf8PathBuf],
    ) -> Vec<Attempt> {
        let Evidence { workspace, targets, .. } = self.evidence;
        let committed = base.inventory().all_protos().filter(|_| targets.sweep == Sweep::Checkout);
        let deleted = committed.filter(|path| !workspace.files.is_file(path)).map(Utf8PathBuf::as_path);
        let mut sources: BTreeSet<&Utf8Path> = deleted.collect();
        let may_be_new = !left_alone.is_empty() && self.may_differ_from(base);
        let to_delete = orphans.iter().filter(|it| !it.is_proven && self.ledger.is_some()).map(|it| &it.path);
        let asked = left_alone.keys().filter(|_| may_be_new).chain(to_delete).chain(vanished.iter().copied());
        let asked: Vec<&Utf8Path> =
            asked.map(Utf8PathBuf::as_path).filter(|path| source_in(base, path).is_some()).collect();
        // Any plugin may have written for a source that is gone.
        let wanted: Option<&[&Utf8Path]> = sources.is_empty().then_some(&asked);
        sources.extend(asked.iter().filter_map(|path| source_in(base, path)));
        self.prover.at(base, &sources, wanted)
    }

    /// Whether anything that a recipe hangs on may differ from the base. Handwritten Go is no such thing.
    fn may_differ_from(&self, base: &Workspace) -> bool {
        let Evidence { workspace, .. } = self.evidence;
        let matters = |name: &String| match Utf8Path::new(name).extension() {
            Some("go") => GeneratedFile::may_be_at(&workspace.files, &workspace.root.join(name)),
            extension => matches!(extension, Some("proto" | "mod" | "toml" | "yaml" | "yml" | "json")),
        };
        let changed = base.revision.as_ref().and_then(|revision| revision.changed("*").ok());
        let is_config_new =
            !base.files.is_file(&workspace.config_source.path) && !workspace.config_source.text.is_empty();
        workspace.revision.is_none()
            && (is_config_new || changed.is_some_and(|changed| changed.iter().any(matters)))
    }

    fn of_deleted_source(&self, attempt: &Attempt) -> Option<Orphan> {
        let files = &self.evidence.workspace.files;
        // A plugin that takes a folder does not say which source a file is for.
        let source = attempt.sources.iter().find(|source| !files.is_file(source))?;
        let is_kept = |it: &Unmanaged| it.path == attempt.path && attempt.sources.len() > 1;
        let content = files
            .bytes(&attempt.path)
            .ok()
            .filter(|_| !self.evidence.targets.unmanaged.iter().any(is_kept))?;
        Some(Orphan {
            path: attempt.path.clone(),
            reason: evidence::source_deleted(source),
            is_proven: false,
            content,
        })
    }

    /// An orphan may be deleted if a recipe gave this very content: here, at the base, or when it last changed.
    fn prove_from_history(&self, orphans: &mut [Orphan], base: Option<&Workspace>, at_base: &[Attempt]) {
        let is_given = |orphan: &Orphan, revision: &Workspace, attempts: &[Attempt]| {
            let is_committed = || revision.files.bytes(&orphan.path).is_ok_and(|copy| copy == orphan.content);
            let mut alike = attempts.iter().filter(|attempt| attempt.path == orphan.path);
            alike.any(|attempt| attempt.is_users_word || (attempt.is_copy_in(revision) && is_committed()))
        };
        let Some(ledger) = self.ledger else { return };
        for orphan in &mut *orphans {
            orphan.is_proven |= self.evidence.targets.is_forced
                || ledger.author_of(&orphan.path, &orphan.content).is_some()
                || base.is_some_and(|base| is_given(orphan, base, at_base));
        }
        let open: Vec<Utf8PathBuf> =
            orphans.iter().filter(|it| !it.is_proven).map(|it| it.path.clone()).collect();
        let open: Vec<&Utf8Path> = open.iter().map(Utf8PathBuf::as_path).collect();
        for (revision, paths) in proof::last_changes(self.prover.execution, &open) {
            let sources: BTreeSet<&Utf8Path> =
                paths.iter().filter_map(|path| source_in(&revision, path)).collect();
            let attempts = self.prover.at(&revision, &sources, Some(&paths));
            orphans.iter_mut().for_each(|orphan| orphan.is_proven |= is_given(orphan, &revision, &attempts));
        }
    }
}

fn source_in<'w>(revision: &'w Workspace, output: &Utf8Path) -> Option<&'w Utf8Path> {
    let index = revision.generated();
    Some(&index.source_of(index.file(output)?)?.path)
}
