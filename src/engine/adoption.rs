//! What `init` writes: all that was discovered and that leaves a passing `check` passing.

use std::collections::HashSet;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Flags, Policy, Run, breaking, style};
use crate::base::change::{Change, FileChange};
use crate::base::finding::Severity;
use crate::edit::format;
use crate::generate::{self, Compiler, Plan, Purpose};
use crate::targets::{self, Corrections, Targets, Transcript};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::workspace::config::drift::Proposal;

pub struct Adoption<'a> {
    workspace: &'a Workspace,
    toolchain: &'a Toolchain,
    transcript: Transcript,
    /// The `[lint]` and `[breaking]` tables that make `check` do what buf did.
    settings: Option<String>,
    pub pairs: Vec<Proposal>,
    /// What was left out or could not be tried, and why.
    pub notes: Vec<String>,
    /// Of `check`'s rules, apart from those that run plugins.
    pub standing_errors: usize,
}

impl<'a> Adoption<'a> {
    /// `repeats_templates` to write down what a `buf.gen.yaml` states too.
    pub fn of(
        workspace: &'a Workspace,
        toolchain: &'a Toolchain,
        pairs: Vec<Proposal>,
        repeats_templates: bool,
    ) -> Result<Self> {
        let mut adoption = Self {
            workspace,
            toolchain,
            transcript: Transcript::default(),
            settings: None,
            pairs: Vec::new(),
            notes: Vec::new(),
            standing_errors: errors_in(workspace, toolchain)?,
        };
        adoption.adopt_settings()?;
        adoption.adopt_pairs(pairs)?;
        adoption.adopt_targets(repeats_templates)?;
        Ok(adoption)
    }

    pub fn is_empty(&self) -> bool {
        let Transcript { targets, unmanaged, is_partial, .. } = &self.transcript;
        targets.is_empty()
            && unmanaged.is_empty()
            && !is_partial
            && self.pairs.is_empty()
            && self.settings.is_none()
    }

    pub fn change(&self) -> Result<Change> {
        let text: String =
            targets::config_text(self.workspace, &self.transcript, &self.pairs, self.settings.as_deref())?;
        let path: Utf8PathBuf = self.workspace.config_source.path.clone();
        Ok(Change::from_iter([FileChange { path, old: None, new: Some(text.into_bytes()) }]))
    }

    fn configured(&self) -> Result<Workspace> {
        self.workspace.under(&self.change()?).under_own_config()
    }

    fn added_errors(&self) -> Result<usize> {
        Ok(errors_in(&self.configured()?, self.toolchain)?.saturating_sub(self.standing_errors))
    }

    fn adopt_settings(&mut self) -> Result<()> {
        let (modules, protos) =
            (self.workspace.buf_modules().complete()?, &self.workspace.inventory().protos);
        if protos.iter().all(|file| modules.holder(file).is_none()) {
            return Ok(());
        }
        for module in &modules.modules {
            style::FAMILY.select(module, &module.lint)?;
            breaking::FAMILY.select(module, &module.breaking)?;
        }
        // buf.yaml does not say whether a team runs `buf format` or `buf lint`, but its files do.
        let format: &str = match format::plan(self.workspace, protos)?.change.files() {
            [] => "format = true",
            _ => "# format = true  # once `protowarden format` has run",
        };
        let tables = |style: &str| {
            format!(
                "[lint]\n{style}\n{format}\n\n[breaking]\nlevel = \"buf\"  # the breaking rules of buf.yaml\n"
            )
        };
        self.settings = Some(tables("style = true  # the lint rules of buf.yaml"));
        if self.added_errors()? > 0 {
            self.settings = Some(tables("# style = true  # once `protowarden lint --style` passes"));
            self.notes.push("`style` is left off, as `protowarden lint --style` has findings".to_owned());
        }
        Ok(())
    }

    fn adopt_pairs(&mut self, pairs: Vec<Proposal>) -> Result<()> {
        self.pairs = pairs;
        if self.pairs.is_empty() || self.added_errors()? == 0 {
            return Ok(());
        }
        for pair in std::mem::take(&mut self.pairs) {
            let note = format!(
                "the pair of `{}` is left out, as `check` would fail on it; `protowarden drift` shows why",
                pair.go_struct
            );
            self.pairs.push(pair);
            if self.added_errors()? > 0 {
                self.pairs.pop();
                self.notes.push(note);
            }
        }
        Ok(())
    }

    /// A target that is written down is trusted, so each recipe is first tried on the files that it came from.
    fn adopt_targets(&mut self, repeats_templates: bool) -> Result<()> {
        let Self { workspace, toolchain, .. } = *self;
        let before: Result<Plan> = plan(workspace, toolchain);
        let untried = Corrections::default();
        let corrections: &Corrections = before.as_ref().map_or(&untried, |plan| &plan.corrections);
        self.transcript = Transcript::of(workspace, toolchain, corrections)?;
        if !repeats_templates {
            self.transcript.leave_out(workspace, self.transcript.in_templates.clone());
        }
        match before {
            Ok(before) => self.leave_out_failing(&wrong_files(&before)),
            Err(problem) => {
                self.notes.push(format!(
                    "the targets could not be tried, so run `protowarden generate --check` before you rely on them: {problem:#}"
                ));
                Ok(())
            }
        }
    }

    /// Discovery knows what it has guessed, such as a version, and forgives what a written target does not.
    fn leave_out_failing(&mut self, wrong_before: &HashSet<Utf8PathBuf>) -> Result<()> {
        let (workspace, index) = (self.workspace, self.workspace.generated());
        while !self.transcript.targets.is_empty() && !Targets::are_written_down(workspace) {
            let written: HashSet<Utf8PathBuf> = self.transcript.schemas(workspace);
            let Ok(after) = plan(&self.configured()?, self.toolchain) else {
                self.transcript.leave_out(workspace, written);
                break;
            };
            let wrong: HashSet<Utf8PathBuf> = &wrong_files(&after) - wrong_before;
            if wrong.is_empty() {
                break;
            }
            let sources = wrong.iter().filter_map(|path| index.source_of(index.file(path)?));
            let mut to_blame: HashSet<Utf8PathBuf> = sources.map(|source| source.path.clone()).collect();
            to_blame.retain(|source| written.contains(source));
            self.transcript.leave_out(workspace, if to_blame.is_empty() { written } else { to_blame });
        }
        Ok(())
    }
}

fn plan(workspace: &Workspace, toolchain: &Toolchain) -> Result<Plan> {
    generate::plan(
        workspace,
        &Targets::of(workspace, toolchain)?,
        Compiler::default(),
        Purpose::Write,
        toolchain,
    )
}

fn wrong_files(plan: &Plan) -> HashSet<Utf8PathBuf> {
    let (changed, stuck) =
        (plan.change.files().iter().map(|it| &it.path), plan.stuck.iter().map(|it| &it.path));
    changed.chain(stuck).chain(plan.orphans.iter().map(|it| &it.path)).cloned().collect()
}

fn errors_in(workspace: &Workspace, toolchain: &Toolchain) -> Result<usize> {
    let policy = Policy::new(workspace, &Flags { allow: &[], deny: &[], deny_rest_types: true })?;
    let mut run = Run::new(workspace, toolchain, &policy);
    run.lint(&workspace.schema());
    Ok(run.finish(None).diagnostics.iter().filter(|found| found.severity == Severity::Error).count())
}
