//! The three questions that an edit must pass. Does the gate pass it? Does nothing go by the old name?
//! Does Go build it? A no lists its places, and nothing is written.

use std::fmt::Display;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use super::Editing;
use super::verify::Verified;
use crate::base::change::{Change, FileChange};
use crate::base::finding::Severity;
use crate::base::problem::Problem;
use crate::edit::by_name::NameUse;
use crate::engine::{Diagnostic, Run};
use crate::rules::Check;
use crate::workspace::Workspace;
use crate::workspace::config::breaking::Level;

/// Those of one command, which may make several proposals until Go has no objection.
pub struct Questions<'a> {
    editing: &'a Editing<'a>,
    /// The places that would still go by a name that the command takes away.
    by_name: &'a [NameUse],
    /// The edits of `.proto` files that last passed the first two questions, with the notes on that.
    passed: Option<(Vec<FileChange>, Vec<String>)>,
}

/// An edit that has yet to pass the questions.
pub struct Proposal<'a> {
    pub change: Change,
    /// The Go files that may name what changes. They must still build.
    pub users: &'a [Utf8PathBuf],
    /// A line for each output that could not be regenerated.
    pub stale_outputs: &'a [String],
}

/// A proposal with Go's answer. A command may plan again to get rid of the errors.
pub struct Answered {
    plan: Plan,
    pub go: Verified,
}

/// An edit that may be written.
pub struct Plan {
    /// Private, so that no command can have a plan that was not questioned.
    change: Change,
    /// What the user must still do before the checkout is whole. Any of it makes the run exit 1.
    pub unfinished: Vec<String>,
    pub notes: Vec<String>,
}

impl Questions<'_> {
    /// Fails on a no to the first two questions, which are quick to ask.
    pub fn ask(&mut self, Proposal { change, users, stale_outputs }: Proposal<'_>) -> Result<Answered> {
        let notes: Vec<String> = self.ask_of_schema(&change)?;
        let is_due: bool = self.editing.verifies && !change.files().is_empty();
        let go: Verified = if is_due { self.editing.verify(&change, users)? } else { Verified::default() };
        Ok(Answered { plan: Plan { change, unfinished: stale_outputs.to_vec(), notes }, go })
    }

    /// The answer stands for as long as proposals differ only in their Go.
    fn ask_of_schema(&mut self, change: &Change) -> Result<Vec<String>> {
        let is_schema = |file: &&FileChange| file.path.extension() == Some("proto");
        let edits: Vec<FileChange> = change.files().iter().filter(is_schema).cloned().collect();
        if let Some((_, notes)) = self.passed.as_ref().filter(|(passed, _)| *passed == edits) {
            return Ok(notes.clone());
        }
        let errors: Vec<String> =
            if edits.is_empty() { Vec::new() } else { self.editing.breaking_errors(change)? };
        let objections: String =
            listed("it breaks old programs", errors) + &listed("these go by the old name", self.by_name);
        let notes: Vec<String> = self.editing.overruled(objections)?;
        self.passed = Some((edits, notes.clone()));
        Ok(notes)
    }
}

impl Editing<'_> {
    pub(super) fn questions<'q>(&'q self, by_name: &'q [NameUse]) -> Questions<'q> {
        Questions { editing: self, by_name, passed: None }
    }

    /// For an edit of `.proto` files that leaves the code to the user, and so has only the options to answer for.
    pub(super) fn question_schema_alone(&self, change: Change, by_name: &[NameUse]) -> Result<Plan> {
        let notes: Vec<String> = self.overruled(listed("these go by the old name", by_name))?;
        Ok(Plan { change, unfinished: Vec::new(), notes })
    }

    fn overruled(&self, objections: String) -> Result<Vec<String>> {
        match (objections.is_empty(), self.is_forced) {
            (true, _) => Ok(Vec::new()),
            (false, true) => Ok(vec![format!("--force overrules this:{objections}")]),
            (false, false) => bail!(
                Problem::new(format!("nothing is changed, as the edit is not safe:{objections}"))
                    .help("if that is meant or does no harm, pass --force, and change these places yourself")
            ),
        }
    }

    fn breaking_errors(&self, change: &Change) -> Result<Vec<String>> {
        let after: Workspace = self.workspace.under(change);
        let level: Level = self.workspace.config.breaking.level.unwrap_or(Level::Stated);
        let (mut old, mut new) = after.snapshots_since(self.workspace, "the start", level);
        let mut run = Run::new(&after, self.toolchain, self.policy);
        run.breaking(&mut old, &mut new, level)?;
        let outcome = run.finish(None);
        if let Some(problem) = outcome.problems.into_iter().next() {
            return Err(problem);
        }
        let errors = outcome
            .diagnostics
            .iter()
            .filter(|found| found.severity == Severity::Error && is_breaking(found));
        Ok(errors
            .map(|Diagnostic { rule, finding, .. }| {
                format!("{}: {} [{}]", finding.location, finding.message, rule.id)
            })
            .collect())
    }
}

impl Answered {
    pub fn change(&self) -> &Change {
        &self.plan.change
    }

    /// Fails on any error of Go's that is left.
    pub fn approve(self) -> Result<Plan> {
        let Self { mut plan, go: Verified { errors, older_errors, next_steps } } = self;
        if errors.is_empty() && older_errors.is_empty() {
            plan.notes.extend(next_steps);
            return Ok(plan);
        }
        let objections: String = listed("Go would report", errors)
            + &listed("Go cannot check it, as even without it Go reports", older_errors)
            + &listed("the cause may be", plan.unfinished);
        bail!(
            Problem::new(format!("nothing is changed, as the edit is not shown to build:{objections}"))
                .help("change these places first, or pass --no-verify and change them afterwards")
        )
    }
}

impl Plan {
    pub fn change(&self) -> &Change {
        &self.change
    }
}

/// A run also reports allow comments that are not used.
fn is_breaking(diagnostic: &Diagnostic) -> bool {
    !matches!(diagnostic.rule.check, Check::Unused(_))
}

/// Empty if there is no place.
fn listed(heading: &str, places: impl IntoIterator<Item = impl Display>) -> String {
    let lines: String = places.into_iter().map(|place| format!("\n  {place}")).collect();
    if lines.is_empty() { lines } else { format!("\n{heading}:{lines}") }
}
