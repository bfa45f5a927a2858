//! What `check --against` finds without the plugins, and the part of it that one file shows by itself.

use std::sync::Arc;

use anyhow::Error;
use camino::{Utf8Path, Utf8PathBuf};

use super::state::EditorState;
use crate::base::problem::Problem;
use crate::engine::{Diagnostic, Outcome, Run};
use crate::rules::{Check, Rule};
use crate::schema::{self, Schema};
use crate::workspace::config::breaking::Level;
use crate::workspace::inventory::Inventory;
use crate::workspace::{Base, Workspace, repository_root};

/// Asked between the steps of an examination, which ends once the answer is no.
pub type IsWanted<'a> = &'a dyn Fn() -> bool;

pub struct Examination {
    outcomes: Vec<Arc<Outcome>>,
    /// Those of schema files.
    pub syntax_errors: Vec<Problem>,
}

impl Examination {
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.outcomes.iter().flat_map(|outcome| &outcome.diagnostics)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Error> {
        self.outcomes.iter().flat_map(|outcome| &outcome.problems)
    }

    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.outcomes.iter().flat_map(|outcome| &outcome.notes)
    }
}

/// Whether [`EditorState::examine_files`] runs the rule.
pub fn is_found_in_one_file(rule: &Rule) -> bool {
    matches!(rule.check, Check::File(_) | Check::Schema(_))
}

impl EditorState {
    /// Reads only the schema files `open` and their imports. One that is not the project's gets only its
    /// syntax checked.
    pub fn examine_files(&self, open: &[Utf8PathBuf]) -> Examination {
        let (own, others): (Vec<Utf8PathBuf>, Vec<Utf8PathBuf>) =
            open.iter().cloned().partition(|path| self.workspace().inventory().protos.contains(path));
        let schema: Schema = self.workspace().schema_of(&own, None);
        let mut run: Run<'_> = self.run();
        run.schema(&schema);
        run.files(&schema);
        let mut outcome: Outcome = run.finish(Some(&schema));
        outcome.diagnostics.retain(|found| is_found_in_one_file(found.rule));
        let mut syntax_errors: Vec<Problem> =
            schema.damaged_files().iter().flat_map(|file| file.damage.errors.iter().cloned()).collect();
        syntax_errors.extend(others.iter().flat_map(|path| self.syntax_errors(path)));
        Examination { outcomes: vec![Arc::new(outcome)], syntax_errors }
    }

    /// A file that cannot be read has no text in which to mark any.
    pub fn syntax_errors(&self, schema_file: &Utf8Path) -> Vec<Problem> {
        let source = self.workspace().files.source(schema_file);
        source.map_or_else(|_| Vec::new(), |source| schema::parse_leniently(&source).damage.errors)
    }

    /// The whole project. `check` excuses test data, but whoever has it `open` still wants its syntax checked.
    pub fn examine(&self, open: &[Utf8PathBuf], is_wanted: IsWanted<'_>) -> Option<Examination> {
        let in_schema: Arc<Outcome> = self.schemas.findings.get_or_try(|| self.find_in_schema(is_wanted))?;
        let in_go: Arc<Outcome> = self.go_findings.get_or_try(|| {
            let mut outcome: Outcome = self.find_in_go(is_wanted)?;
            // Both runs read the allow comments of the schema, and so both find a misspelled one.
            let is_known =
                |found: &Diagnostic| in_schema.diagnostics.iter().any(|it| it.order() == found.order());
            outcome.diagnostics.retain(|found| !is_known(found));
            Some(outcome)
        })?;

        let schema: &Schema = self.strict_schema();
        let is_marked = |path: &Utf8Path| schema.has_problem_in(path) || open.iter().any(|it| it == path);
        let damaged = schema.damaged_files().iter().filter(|file| is_marked(file.path()));
        let mut syntax_errors: Vec<Problem> =
            damaged.flat_map(|file| file.damage.errors.iter().cloned()).collect();
        let others = open.iter().filter(|path| !self.workspace().inventory().protos.contains(path));
        syntax_errors.extend(others.flat_map(|path| self.syntax_errors(path)));
        Some(Examination { outcomes: vec![in_schema, in_go], syntax_errors })
    }

    /// The steps that an edit to Go cannot affect.
    pub(super) fn find_in_schema(&self, is_wanted: IsWanted<'_>) -> Option<Outcome> {
        let (mut run, schema): (Run<'_>, &Schema) = (self.run(), is_wanted().then(|| self.strict_schema())?);
        if self.has_contract() {
            is_wanted().then(|| run.lint_schema(schema))?;
            is_wanted().then(|| run.format())?;
            self.explain_base(&mut run);
            if let Ok(base) = self.disk.base() {
                is_wanted().then(|| self.compare_schemas(&mut run, base))?;
                is_wanted().then(|| run.stated_style(schema, base))?;
            }
        }
        let mut outcome: Outcome = run.finish(Some(schema));
        outcome.problems.extend(self.disk.misconfiguration.iter().chain(&schema.problems).map(copy_of));
        Some(outcome)
    }

    pub(super) fn find_in_go(&self, is_wanted: IsWanted<'_>) -> Option<Outcome> {
        let (mut run, schema): (Run<'_>, &Schema) = (self.run(), self.strict_schema());
        if self.has_contract() {
            is_wanted().then(|| run.lint_go(schema))?;
            if let Ok(base) = self.disk.base() {
                is_wanted().then(|| run.new_rpcs(schema, base))?;
                is_wanted().then(|| run.drift_of_change(schema, base))?;
            }
        }
        Some(run.finish(Some(schema)))
    }

    fn run(&self) -> Run<'_> {
        Run::new(self.workspace(), self.toolchain(), &self.disk.policy)
    }

    /// Editors start the server for any Go. A project whose schema is elsewhere shows by its generated code or
    /// its configured pairs that it has drift to find.
    fn has_contract(&self) -> bool {
        let Inventory { protos, generated, .. } = &**self.workspace().inventory();
        let has_pairs: bool = self.workspace().config.drift.as_ref().is_some_and(|pairs| !pairs.is_empty());
        has_pairs || !protos.is_empty() || !generated.is_empty()
    }

    /// A folder without git has no change to judge, and that is no failure.
    fn explain_base(&self, run: &mut Run<'_>) {
        match self.disk.base() {
            Ok(base) => base.choice.iter().for_each(|choice| run.note(choice.clone())),
            Err(problem) if self.disk.settings.against.is_some() => {
                run.outcome.problems.push(copy_of(problem))
            }
            Err(problem) if repository_root(&self.workspace().root).is_some() => {
                run.note(format!("no change is judged: {problem:#}"));
            }
            Err(_) => {}
        }
    }

    fn compare_schemas(&self, run: &mut Run<'_>, base: &Base) {
        let workspace: &Workspace = self.workspace();
        let level: Level = workspace.config.breaking.level.unwrap_or(Level::Stated);
        let (mut old, mut new) = workspace.snapshots_since(&base.workspace, &base.name, level);
        if !old.schema.own_files().is_empty() {
            let compared = run.breaking(&mut old, &mut new, level);
            run.attempt(compared);
        }
    }
}

/// An error is not `Clone`, and these belong to a state that outlives the run.
fn copy_of(error: &Error) -> Error {
    let mut copy = Problem::new(format!("{error:#}"));
    if let Some(problem) = error.downcast_ref::<Problem>() {
        (copy.location, copy.help) = (problem.location.clone(), problem.help.clone());
    }
    copy.into()
}
