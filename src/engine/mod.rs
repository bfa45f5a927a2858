//! Runs rules. A command picks the steps of a [`Run`]; each step prepares one kind of input and hands
//! it to the rules of the catalogue that read it. Allow comments and the policy apply at the end.

mod adoption;
mod allows;
pub mod assist;
mod baseline;
mod breaking;
pub mod catalogue;
mod deletions;
mod drift;
mod editing;
mod files;
mod generated;
mod go;
mod go_names;
mod outcome;
mod policy;
mod regenerated;
mod review;
mod selection;
mod servers;
mod style;

use std::collections::HashSet;
use std::rc::Rc;

use camino::Utf8Path;

pub use self::adoption::Adoption;
use self::allows::Allows;
use self::baseline::Baseline;
pub use self::drift::{Compared, DriftQuery};
pub use self::editing::{Editing, Plan, Remains};
pub use self::outcome::{Diagnostic, Outcome};
pub use self::policy::{Flags, Policy};
pub use self::review::{Entry, Review, Reviewer};
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::unused_allow::Unused;
use crate::rules::{Check, Rule};
use crate::schema::Schema;
use crate::targets::Targets;
use crate::toolchain::Toolchain;
use crate::workspace::{Base, Workspace};

pub struct Run<'a> {
    workspace: &'a Workspace,
    toolchain: &'a Toolchain,
    policy: &'a Policy,
    /// Whether `lint` includes buf's lint rules.
    has_style: bool,
    outcome: Outcome,
    /// The rules that saw all of their input. Only a comment for one of these can be called unused.
    completed: HashSet<&'static str>,
    allows: Allows,
    unused: Vec<Unused>,
    /// The outer `None` until a step asks; the inner one if they could not be worked out.
    targets: Option<Option<Rc<Targets>>>,
}

impl<'a> Run<'a> {
    pub fn new(workspace: &'a Workspace, toolchain: &'a Toolchain, policy: &'a Policy) -> Self {
        Self {
            workspace,
            toolchain,
            policy,
            has_style: workspace.config.lint.style == Some(true),
            outcome: Outcome::default(),
            completed: HashSet::new(),
            allows: Allows::default(),
            unused: Vec::new(),
            targets: None,
        }
    }

    /// Turns buf's lint rules on, whatever the configuration says.
    pub fn add_style(&mut self) {
        self.has_style = true;
    }

    /// The steps of `lint`.
    pub fn lint(&mut self, schema: &Schema) {
        self.lint_schema(schema);
        self.lint_go(schema);
    }

    /// The steps of `lint` that read no Go that people write.
    fn lint_schema(&mut self, schema: &Schema) {
        self.schema(schema);
        self.files(schema);
        if self.has_style {
            self.style(schema);
        }
        self.tool_versions(schema);
    }

    fn lint_go(&mut self, schema: &Schema) {
        self.drift(schema);
        self.go(schema);
    }

    fn schema(&mut self, schema: &Schema) {
        self.allows.read(schema.files().chain(schema.damaged_files()));
        for (rule, check) in
            rules_for(|check| if let Check::Schema(check) = check { Some(check) } else { None })
        {
            self.record(rule, check(schema));
            self.complete_if(rule, schema.problems.is_empty());
        }
    }

    /// Keeps the reason why a step could not run. The other steps still report.
    pub fn attempt<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        result.map_err(|problem| self.outcome.problems.push(problem)).ok()
    }

    /// `schema` is the one that the findings' fixes would change.
    pub fn finish(self, schema: Option<&Schema>) -> Outcome {
        self.settle().with_numbers(schema)
    }

    /// Keeps only the findings that `steps` do not make at `base`. They are told what was found today.
    pub fn finish_since(
        self,
        base: &Base,
        schema: &Schema,
        steps: impl FnOnce(&mut Run<'_>, &Schema, &Outcome),
    ) -> Outcome {
        let Self { toolchain, policy, has_style, .. } = self;
        // So that an allow comment that is unused today was so then, even if `steps` leave its rule out.
        let completed = self.completed.clone();
        let mut outcome = self.settle();
        if outcome.diagnostics.is_empty() {
            return outcome;
        }
        let (revision, old_schema): (&str, &Schema) = (&base.name, base.schema());
        let mut run = Run { has_style, completed, ..Run::new(&base.workspace, toolchain, policy) };
        steps(&mut run, old_schema, &outcome);
        let old = run.settle();
        let count = outcome.diagnostics.len();
        Baseline::of(old.diagnostics).drop_from(&mut outcome.diagnostics);
        if let older @ 1.. = count - outcome.diagnostics.len() {
            outcome
                .notes
                .push(format!("not shown: {} that {revision} has too", names::counted(older, "finding")));
        }
        if !outcome.diagnostics.is_empty()
            && let Some(problem) = old_schema.problems.iter().chain(&old.problems).next()
        {
            outcome
                .notes
                .push(format!("some findings may be older than they seem, as at {revision}: {problem:#}"));
        }
        outcome.with_numbers(Some(schema))
    }

    /// Applies the allow comments and the policy.
    fn settle(self) -> Outcome {
        let Self {
            workspace,
            policy,
            outcome: Outcome { mut diagnostics, problems, notes },
            completed,
            allows,
            mut unused,
            ..
        } = self;
        // Plugins copy comments into their output.
        let is_output =
            |path: &Utf8Path| path.extension() == Some("go") && workspace.generated().file(path).is_some();
        for allow in allows.silence(&mut diagnostics).filter(|allow| !is_output(allow.location.path())) {
            match catalogue::find(allow.id()) {
                Ok(rule) if completed.contains(rule.id) => unused.push(Unused::Comment(allow)),
                Ok(_) => {}
                Err(problem) => unused.push(Unused::UnknownRule(allow, problem)),
            }
        }
        for (rule, check) in
            rules_for(|check| if let Check::Unused(check) = check { Some(check) } else { None })
        {
            diagnostics.extend(unused.iter().map(|unused| Diagnostic::new(rule, check(unused))));
        }

        let weighed = |diagnostic: Diagnostic| {
            Some(Diagnostic { severity: policy.level(diagnostic.rule, diagnostic.severity)?, ..diagnostic })
        };
        let mut diagnostics: Vec<Diagnostic> = diagnostics.into_iter().filter_map(weighed).collect();
        diagnostics.sort_by(|one, other| one.order().cmp(&other.order()));
        Outcome { diagnostics, problems, notes }
    }

    fn record(&mut self, rule: &'static Rule, findings: Vec<Finding>) {
        self.outcome.diagnostics.extend(findings.into_iter().map(|finding| Diagnostic::new(rule, finding)));
    }

    fn note(&mut self, note: String) {
        if !self.outcome.notes.contains(&note) {
            self.outcome.notes.push(note);
        }
    }

    fn complete_if(&mut self, rule: &Rule, saw_everything: bool) {
        if saw_everything {
            self.completed.insert(rule.id);
        }
    }

    /// Whether an input is worth preparing.
    fn is_any_on<C>(&self, rules: &[(&Rule, C)]) -> bool {
        rules.iter().any(|(rule, _)| self.policy.is_on(rule))
    }
}

/// The rules whose check `pick` takes, each with what it took.
fn rules_for<C>(pick: impl Fn(&'static Check) -> Option<C>) -> Vec<(&'static Rule, C)> {
    catalogue::rules().filter_map(|rule| Some((rule, pick(&rule.check)?))).collect()
}
