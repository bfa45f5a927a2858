//! Plans what `fix` changes: the schema, the generated code, and the Go that the policy allows.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use camino::Utf8PathBuf;

use super::questions::{Answered, Proposal};
use super::{Editing, Plan};
use crate::base::allow::Allow;
use crate::base::change::Change;
use crate::base::finding::{Finding, Subject};
use crate::base::fix::{Applicability, Fix, Patch};
use crate::base::source::{Location, Source};
use crate::edit::fix;
use crate::edit::go::{EditedFiles, function_at};
use crate::edit::peers::{Gap, Migration, Side, Users};
use crate::engine::regenerated::Regenerated;
use crate::engine::{Outcome, Policy};
use crate::golang::{GeneratedCode, GoCode};
use crate::rules::kubernetes::rule_for;
use crate::schema::{FullName, Schema};
use crate::toolchain::GoError;
use crate::workspace::{GoTree, Tests};

/// A change that has yet to be questioned.
struct Attempt {
    change: Change,
    stale_outputs: Vec<String>,
    /// Where it edits Go, and for which field. The edits for one field stand or fall together.
    edits: Vec<(Subject, Location)>,
}

impl Editing<'_> {
    /// The change that cures `outcome`, without the cures that Go finds fault with.
    pub fn fix(&self, schema: &Schema, outcome: &Outcome) -> Result<Plan> {
        let mut withheld: BTreeMap<Subject, GoError> = BTreeMap::new();
        let users: Vec<Utf8PathBuf> = self.users_of_lost_fields(schema)?;
        // `fix` takes no name away.
        let mut questions = self.questions(&[]);
        loop {
            let Attempt { change, stale_outputs, edits } = self.attempt(schema, outcome, &withheld)?;
            let answered: Answered =
                questions.ask(Proposal { change, users: &users, stale_outputs: &stale_outputs })?;
            let blamed: Vec<(Subject, GoError)> = self.blamed(&answered.go.errors, &edits, answered.change());
            if !blamed.is_empty() {
                withheld.extend(blamed.into_iter().rev());
                continue;
            }
            let mut plan: Plan = answered.approve()?;
            if !stale_outputs.is_empty() {
                plan.unfinished.push("then run `protowarden fix` again, for the Go that needs it".to_owned());
            }
            plan.notes.extend(withheld.iter().map(|(subject, error)| {
                format!("the cure for `{subject}` is withheld, as Go would report: {error}")
            }));
            return Ok(plan);
        }
    }

    fn attempt(
        &self,
        schema: &Schema,
        outcome: &Outcome,
        withheld: &BTreeMap<Subject, GoError>,
    ) -> Result<Attempt> {
        let Self { workspace, toolchain, policy, .. } = *self;
        let has_code = |finding: &Finding| finding.fixes.iter().any(|fix| matches!(fix, Fix::Code { .. }));
        let is_withheld = |finding: &Finding| has_code(finding) && withheld.contains_key(&finding.subject);
        let cures: Vec<&Finding> =
            outcome.curable(Applicability::Always).filter(|finding| !is_withheld(finding)).collect();
        let regenerated =
            Regenerated::after(workspace, toolchain, schema, fix::plan(schema, cures.iter().copied())?)?;
        let edited: Schema = workspace.under(&regenerated.change).schema().complete()?;
        let code = GeneratedCode::of(&edited);

        let is_ready = |finding: &&Finding| fix::needed_fields(finding).all(|field| code.has(field));
        let patches: Vec<(&Subject, &Patch)> = fix::patches(cures.into_iter().filter(is_ready)).collect();
        let mut go = EditedFiles::default();
        go.apply(patches.iter().map(|(_, patch)| *patch))?;
        let mut edits: Vec<(Subject, Location)> =
            patches.iter().map(|(subject, patch)| ((*subject).clone(), patch.location())).collect();

        let under_way = Migration::all_in(schema).iter().map(|migration| &migration.old.full_name).collect();
        let choice = Choice { policy, code: &code, under_way, withheld };
        let migrations: Vec<Migration<'_>> = Migration::all_in(&edited);
        if let Some(users) = Users::find(workspace, toolchain, &edited, &migrations, Tests::Included)? {
            let closed: Vec<Gap> =
                users.complete()?.migrate(&mut go, &|gaps, allows| choice.narrow(gaps, allows))?;
            edits.extend(closed.into_iter().map(|gap| (Subject::from(&gap.field), gap.location)));
        }

        let change: Change = regenerated.change.into_iter().chain(go.changes()).collect();
        Ok(Attempt { change, stale_outputs: regenerated.stale_outputs, edits })
    }

    /// The Go that regenerating may break, as it names a field that was removed or renamed by hand.
    fn users_of_lost_fields(&self, schema: &Schema) -> Result<Vec<Utf8PathBuf>> {
        let mut users: Vec<Utf8PathBuf> = Vec::new();
        for file in schema.files().filter(|_| self.verifies) {
            let lost: Vec<String> = GoCode::of(file).lost_names(file);
            if !lost.is_empty() {
                let tree = GoTree::new(self.workspace, file.path(), self.toolchain, Tests::Included)?;
                let names_one = |source: &Source| lost.iter().any(|name| source.text.contains(name));
                // Go reports a file that does not parse.
                let files = tree
                    .users(&tree.generated_packages(file), &tree.files(), &names_one)
                    .into_iter()
                    .flatten();
                users.extend(files.map(|file| file.source.path.clone()));
            }
        }
        Ok(users)
    }

    /// The fields whose edits are in the function of an error or, failing that, in its file.
    fn blamed(
        &self,
        errors: &[GoError],
        edits: &[(Subject, Location)],
        change: &Change,
    ) -> Vec<(Subject, GoError)> {
        let files = self.workspace.files.under(change);
        let mut blamed: Vec<(Subject, GoError)> = Vec::new();
        for error in errors {
            let Some((path, line)) = &error.place else { continue };
            let function: Option<String> = files.source(path).ok().and_then(|source| {
                let start: usize = source.line_start(*line);
                function_at(&source.at(start..start))
            });
            let in_file = edits.iter().filter(|(_, location)| location.path() == path);
            let (near, far): (Vec<_>, Vec<_>) =
                in_file.partition(|(_, location)| function_at(location) == function);
            let suspects = if near.is_empty() { far } else { near };
            blamed.extend(suspects.into_iter().map(|(subject, _)| (subject.clone(), error.clone())));
        }
        blamed
    }
}

/// What decides which gaps to close.
struct Choice<'a> {
    policy: &'a Policy,
    code: &'a GeneratedCode<'a>,
    withheld: &'a BTreeMap<Subject, GoError>,
    /// The fields that had a peer before this run.
    under_way: HashSet<&'a FullName>,
}

impl Choice<'_> {
    fn narrow(&self, gaps: &mut Vec<Gap>, allows: &[Allow]) {
        gaps.retain(|gap| {
            let rule = rule_for(gap.side);
            let is_wanted = self.policy.is_on(rule) && !gap.is_allowed(rule.id, allows);
            is_wanted && self.code.has(&gap.peer) && !self.withheld.contains_key(&Subject::from(&gap.field))
        });
        // A test's messages must stay equal to those that the code makes. A test that was written
        // while the peer was there may leave it out on purpose.
        let is_left = |gap: &&Gap| gap.side == Side::Writer && !gap.is_in_test && gap.patch.is_err();
        let left: HashSet<FullName> = gaps.iter().filter(is_left).map(|gap| gap.field.clone()).collect();
        let follows_code = |gap: &Gap| !self.under_way.contains(&gap.field) && !left.contains(&gap.field);
        gaps.retain(|gap| !gap.is_in_test || (gap.side == Side::Writer && follows_code(gap)));
    }
}
