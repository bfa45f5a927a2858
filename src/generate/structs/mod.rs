//! Kubernetes' go-to-protobuf, whose source is Go structs. It runs before the plugins, as other schemas import its own.
//!
//! A package's files are written together or not at all, and only if the recipe gave each of them in the past.

mod form;
mod imports;
mod job;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use self::job::{Job, Written};
use super::Purpose;
use super::execution::Execution;
use super::output::files::with_lf;
use super::plan::{Plan, Stuck, Wrong};
use super::verify::{likeness, proof, staleness};
use crate::base::change::{Change, FileChange};
use crate::base::source::Source;
use crate::schema::{self, ProtoFile};
use crate::targets::{SCHEMA_FILE, StructPackage, StructRecipe, Targets, Unmanaged};
use crate::workspace::Workspace;
use crate::workspace::catalogue::Trigger;

const UNTAGGED: &str = "a field of a message lacks the `protobuf` tag that fixes its number";

/// What the tool has to say of the files, for [`Self::overrule`] to put into a plan.
#[derive(Default)]
pub struct Structs {
    pub change: Change,
    /// The outputs that are current or in `change`.
    checked: BTreeSet<Utf8PathBuf>,
    causes: BTreeMap<Utf8PathBuf, String>,
    /// The other outputs, each with what is known to be wrong with it.
    withheld: Vec<(Unmanaged, Option<Wrong>)>,
}

/// An output that is not what the tool gives.
struct Difference {
    file: FileChange,
    /// What it lacks of the structs, as a clause.
    staleness: Option<String>,
    /// Nothing is lost with the old file but its code.
    keeps_directives: bool,
    is_lost: bool,
}

struct Stage<'a> {
    execution: Execution<'a>,
    targets: &'a Targets,
    purpose: Purpose,
}

impl Structs {
    pub fn plan(execution: Execution<'_>, targets: &Targets, purpose: Purpose) -> Result<Self> {
        let (stage, mut structs) = (Stage { execution, targets, purpose }, Self::default());
        for recipe in stage.recipes_in(execution.workspace) {
            stage.judge(&recipe, &mut structs)?;
        }
        Ok(structs)
    }

    /// `plan` was made with `change` laid over the checkout, and has compared the outputs with their schema alone.
    pub fn overrule(self, plan: &mut Plan) {
        let is_judged = |path: &Utf8PathBuf| {
            self.checked.contains(path) || self.withheld.iter().any(|(file, _)| file.path == *path)
        };
        plan.left_alone.retain(|file| !is_judged(&file.path));
        plan.corrections.refuted.retain(|file| !is_judged(&file.path));
        plan.stuck.retain(|file| !self.checked.contains(&file.path));
        for (Unmanaged { path, reason }, wrong) in self.withheld {
            let mut known: Vec<&mut Stuck> = plan.stuck.iter_mut().filter(|file| file.path == path).collect();
            known.iter_mut().for_each(|file| file.reason.clone_from(&reason));
            match wrong {
                _ if !known.is_empty() => {}
                Some(wrong) => plan.stuck.push(Stuck { path, wrong, reason }),
                None => plan.left_alone.push(Unmanaged { path, reason }),
            }
        }
        let is_written = |path: &&Utf8PathBuf| self.change.files().iter().any(|file| file.path == **path);
        plan.current += self.checked.iter().filter(|path| !is_written(path)).count();
        plan.change = self.change.into_iter().chain(std::mem::take(&mut plan.change)).collect();
        plan.causes = self.causes;
    }

    fn leave(&mut self, recipe: &StructRecipe, reason: &str) {
        let reason: String = reason.split_whitespace().collect::<Vec<&str>>().join(" ");
        let paths = recipe.packages.iter().flat_map(|package| package.outputs.keys().cloned());
        self.withheld.extend(paths.map(|path| (Unmanaged { path, reason: reason.clone() }, None)));
    }
}

impl Stage<'_> {
    fn recipes_in(&self, revision: &Workspace) -> Vec<StructRecipe> {
        StructRecipe::all_for(&self.targets.struct_folders, revision, self.execution.toolchain)
    }

    fn judge(&self, recipe: &StructRecipe, structs: &mut Structs) -> Result<()> {
        let job = Job::new(recipe, self.execution.workspace, self.execution);
        let reason: String = match job.and_then(|job| job.written().map(|written| (job, written))) {
            Ok((job, Ok(written))) => return self.compare(recipe, &job, &written, structs),
            Ok((job, Err(problem))) if self.worked_at_base(recipe, &job) => bail!(problem),
            Ok((_, Err(problem))) => problem.to_string(),
            Err(error) => format!("go-to-protobuf cannot run: {error:#}"),
        };
        structs.leave(recipe, &reason);
        Ok(())
    }

    fn compare(
        &self,
        recipe: &StructRecipe,
        job: &Job<'_>,
        written: &Written,
        structs: &mut Structs,
    ) -> Result<()> {
        let mut past = Past::default();
        for package in &recipe.packages {
            let differences: Vec<Difference> = self.differences(package, written)?;
            let is_different = |path: &Utf8PathBuf| differences.iter().any(|it| it.file.path == *path);
            structs.checked.extend(package.outputs.keys().filter(|path| !is_different(path)).cloned());
            if differences.is_empty() {
                continue;
            }
            if !self.targets.is_forced && !self.is_proven(&differences, &mut past) {
                let reason = format!("{job} is not known to have made it");
                structs.withheld.extend(differences.into_iter().map(|it| it.withheld(&reason)));
                continue;
            }
            let mut files: Vec<FileChange> = self.retagged(package, written);
            structs.causes.extend(files.iter().map(|file| (file.path.clone(), UNTAGGED.to_owned())));
            for Difference { file, staleness, .. } in differences {
                structs.causes.extend(staleness.map(|clause| (file.path.clone(), clause)));
                structs.checked.insert(file.path.clone());
                files.push(file);
            }
            structs.change = std::mem::take(&mut structs.change).into_iter().chain(files).collect();
        }
        Ok(())
    }

    /// Then the mistake is in the change, and not in the recipe.
    fn worked_at_base(&self, recipe: &StructRecipe, failed: &Job<'_>) -> bool {
        let Some(base) = self.execution.base() else { return false };
        self.recipes_in(base).iter().filter(|old| old.go_mod == recipe.go_mod).any(|old| {
            let job = Job::new(old, base, self.execution);
            job.is_ok_and(|job| job.digest != failed.digest && matches!(job.written(), Ok(Ok(_))))
        })
    }

    fn differences(&self, package: &StructPackage, written: &Written) -> Result<Vec<Difference>> {
        let parse =
            |(path, text): (&Utf8PathBuf, &String)| schema::parse(&Source::new(path, text.clone())).ok();
        let schema: Option<ProtoFile> =
            written.get_key_value(&package.folder.join(SCHEMA_FILE)).and_then(parse);
        let mut differences: Vec<Difference> = Vec::new();
        for (path, old) in &package.outputs {
            let new: String = self.finished(path, old, written)?;
            let on_disk: Option<Vec<u8>> = self.execution.workspace.files.bytes(path).ok();
            let is_lost: bool = on_disk.as_ref().is_none_or(|bytes| with_lf(bytes) != *old);
            if new == *old && !is_lost {
                continue;
            }
            let clauses: Vec<String> = match &schema {
                Some(schema) if path.ends_with(SCHEMA_FILE) => staleness::of_fields(&package.schema, schema),
                Some(schema) => staleness::differences(old, Trigger::Messages, schema),
                None => Vec::new(),
            };
            let content: Vec<u8> = form::encoded_like(on_disk.as_deref(), &new);
            differences.push(Difference {
                file: FileChange { path: path.clone(), old: on_disk, new: Some(content) },
                staleness: if is_lost { None } else { clauses.into_iter().next() },
                keeps_directives: path.ends_with(SCHEMA_FILE) || likeness::keeps_directives(old, &new),
                is_lost,
            });
        }
        Ok(differences)
    }

    /// What the output at `path` should be, after any `[[after]]` step.
    fn finished(&self, path: &Utf8Path, old: &str, written: &Written) -> Result<String> {
        let Some(text) = written.get(path) else { return Ok(old.to_owned()) };
        let reworked: Vec<u8> = self.execution.steps.run_commands(path, text.clone().into_bytes())?;
        Ok(form::in_form_of(path, old, &with_lf(&reworked)))
    }

    /// The files that people write, in which the tool has numbered new fields.
    fn retagged(&self, package: &StructPackage, written: &Written) -> Vec<FileChange> {
        let retagged = |(path, new): (&Utf8PathBuf, &String)| {
            let old: Vec<u8> = self.execution.workspace.files.bytes(path).ok()?;
            let is_source: bool =
                path.parent() == Some(&package.folder) && !package.outputs.contains_key(path);
            let content: Vec<u8> = form::encoded_like(Some(&old), new);
            (is_source && !form::is_same_go(with_lf(&old).trim_start_matches('\u{feff}'), new))
                .then(|| FileChange { path: path.clone(), old: Some(old), new: Some(content) })
        };
        written.iter().filter_map(retagged).collect()
    }

    /// By the base. For files that fail either way, a write may also ask the last commits that changed them.
    fn is_proven(&self, differences: &[Difference], past: &mut Past) -> bool {
        if differences.iter().any(|difference| !difference.keeps_directives) {
            return false;
        }
        let mut open: Vec<&Utf8Path> = differences.iter().map(|it| it.file.path.as_path()).collect();
        if let Some(base) = self.execution.base() {
            open.retain(|path| !past.gives(self, base, path));
        }
        if self.purpose == Purpose::Write && differences.iter().any(Difference::is_wrong) {
            for (revision, paths) in proof::last_changes(self.execution, &open.clone()) {
                open.retain(|path| !(paths.contains(path) && past.gives(self, &revision, path)));
            }
        }
        open.is_empty()
    }
}

/// Whether each output of a commit is what that commit's recipe gives, worked out once for each recipe.
#[derive(Default)]
struct Past(BTreeMap<(String, Utf8PathBuf), bool>);

impl Past {
    fn gives(&mut self, stage: &Stage<'_>, revision: &Workspace, path: &Utf8Path) -> bool {
        let commit: String = revision.revision.as_ref().map(|it| it.commit.clone()).unwrap_or_default();
        let key = (commit.clone(), path.to_owned());
        if !self.0.contains_key(&key) {
            let has_it =
                |recipe: &StructRecipe| recipe.packages.iter().any(|it| it.outputs.contains_key(path));
            let Some(recipe) = stage.recipes_in(revision).into_iter().find(has_it) else { return false };
            // A revision on which the tool fails proves nothing.
            let run = || Job::new(&recipe, revision, stage.execution).ok()?.written().ok()?.ok();
            let written: Written = run().unwrap_or_default();
            for (output, old) in recipe.packages.iter().flat_map(|package| &package.outputs) {
                let is_given = written.contains_key(output)
                    && stage.finished(output, old, &written).is_ok_and(|new| new == *old);
                self.0.insert((commit.clone(), output.clone()), is_given);
            }
        }
        self.0.get(&key) == Some(&true)
    }
}

impl Difference {
    fn is_wrong(&self) -> bool {
        self.is_lost || self.staleness.is_some()
    }

    fn withheld(self, reason: &str) -> (Unmanaged, Option<Wrong>) {
        let file = Unmanaged { path: self.file.path.clone(), reason: reason.to_owned() };
        (file, self.is_wrong().then_some(Wrong::Differs(self.file, self.staleness)))
    }
}
