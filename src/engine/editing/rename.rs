//! Plans what `rename` changes: the schema, the configuration, the generated code and Go.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use super::questions::{Answered, Proposal};
use super::{Editing, Plan};
use crate::base::change::Change;
use crate::base::problem::Problem;
use crate::edit::by_name::{self, NameUse, Reason};
use crate::edit::go::EditedFiles;
use crate::edit::rename::{GoNames, Renaming};
use crate::edit::uses::{self, Certainty, Found, Kind, Use};
use crate::engine::regenerated::Regenerated;
use crate::schema::Schema;

impl Editing<'_> {
    pub fn rename(&self, schema: &Schema, renaming: &Renaming<'_>) -> Result<Plan> {
        let Self { workspace, toolchain, .. } = *self;
        let mut named: Vec<NameUse> = by_name::in_schema(schema, &renaming.targets[0]);
        named.extend(by_name::in_go(workspace, toolchain, schema, &renaming.targets)?);
        let (followed, mut by_name): (Vec<NameUse>, Vec<NameUse>) =
            named.into_iter().partition(|found| found.reason.is_followed());

        let schema_edits: Change = renaming.in_schema(schema, &followed)?;
        renaming.require_same_meaning(schema, &workspace.under(&schema_edits).schema().complete()?)?;
        let configuration = renaming.in_configuration(workspace, toolchain, schema)?;
        let regenerated = Regenerated::after(workspace, toolchain, schema, schema_edits)?;
        let renamed: Schema = workspace.under(&regenerated.change).schema().complete()?;

        let names = GoNames::between(renaming, &renamed)?;
        let found: Found = uses::find(workspace, toolchain, schema, &names.before)?.complete()?;
        let users: Vec<Utf8PathBuf> = found.files();
        let (mut certain, mut doubtful): (Vec<&Use>, Vec<&Use>) = found
            .uses
            .iter()
            .filter(|found| names.changes(found))
            .partition(|found| found.certainty == Certainty::Resolved);
        // A server that embeds its `Unimplemented` type builds without a handler, so Go would not object.
        let handlers = doubtful.iter().filter(|found| found.kind == Kind::Implement);
        by_name.extend(
            handlers.map(|found| NameUse { location: found.location.clone(), reason: Reason::SharedHandler }),
        );
        let resolved: usize = certain.len();
        let mut questions = self.questions(&by_name);
        loop {
            let go: EditedFiles = names.in_go(&certain, renaming.in_go_strings(&followed))?;
            let edits = regenerated.change.clone().into_iter().chain(configuration.clone());
            let change: Change = edits.chain(go.changes()).collect();
            let stale_outputs: &[String] = &regenerated.stale_outputs;
            let answered: Answered = questions.ask(Proposal { change, users: &users, stale_outputs })?;
            // Go knows the types that the checker could not tell.
            let is_confirmed = |found: &mut &Use| {
                let name: &str = found.location.source.slice(&found.location.span);
                let mut errors = answered.go.errors.iter().filter(|error| error.message.contains(name));
                found.certainty == Certainty::NameOnly
                    && errors.any(|error| error.is_at(found.location.path(), found.location.line()))
            };
            let confirmed: Vec<&Use> = doubtful.extract_if(.., is_confirmed).collect();
            if !confirmed.is_empty() {
                certain.extend(confirmed);
                continue;
            }
            let mut plan: Plan = answered.approve()?;
            self.require_same_uses(plan.change(), &renamed, &names, resolved)?;
            // Where all of it builds, a name that Go did not object to is another type's.
            if !self.verifies {
                let unsettled = doubtful.iter().filter(|found| found.certainty == Certainty::NameOnly);
                plan.notes.extend(unsettled.map(|found| format!("not renamed: {found}")));
            }
            plan.notes.extend(renaming.warning());
            return Ok(plan);
        }
    }

    /// In a struct that embeds the message, the new name could mean a member of that struct, and still build.
    fn require_same_uses(
        &self,
        change: &Change,
        renamed: &Schema,
        names: &GoNames<'_>,
        count: usize,
    ) -> Result<()> {
        let found: Found = uses::find(&self.workspace.under(change), self.toolchain, renamed, &names.after)?;
        let kept =
            found.uses.iter().filter(|found| found.certainty == Certainty::Resolved && names.is_new(found));
        if kept.count() != count {
            bail!(
                Problem::new("the new name is taken in Go, where a type that embeds the message has a member of that name")
                    .help("choose another name")
            );
        }
        Ok(())
    }
}
