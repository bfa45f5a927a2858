//! Plans what `rename` changes: the schema, the configuration, the generated code and Go.

use anyhow::{Result, bail};

use super::{Editing, Plan};
use crate::base::change::Change;
use crate::base::problem::Problem;
use crate::edit::rename::{GoNames, Renaming};
use crate::edit::uses::{self, Certainty, Found, Use};
use crate::engine::regenerated::Regenerated;
use crate::schema::Schema;

impl Editing<'_> {
    pub fn rename(&self, schema: &Schema, renaming: &Renaming<'_>) -> Result<Plan> {
        let Self { workspace, toolchain, .. } = *self;
        let schema_edits: Change = renaming.in_schema(schema)?;
        renaming.require_same_meaning(schema, &workspace.under(&schema_edits).schema().complete()?)?;
        let configuration = renaming.in_configuration(workspace, toolchain, schema)?;
        let regenerated = Regenerated::after(workspace, toolchain, schema, schema_edits)?;
        let renamed: Schema = workspace.under(&regenerated.change).schema().complete()?;

        let names = GoNames::between(renaming, &renamed)?;
        let Found { uses, searched, .. } =
            uses::find(workspace, toolchain, schema, &names.before)?.complete()?;
        let (mut certain, mut doubtful): (Vec<&Use>, Vec<&Use>) = uses
            .iter()
            .filter(|found| names.changes(found))
            .partition(|found| found.certainty == Certainty::Resolved);
        let resolved: usize = certain.len();
        loop {
            let edits = regenerated.change.clone().into_iter().chain(configuration.clone());
            let change: Change = edits.chain(names.in_go(&certain)?.changes()).collect();
            // Until the project's own generator has run, no edited package builds.
            let verifies = self.verifies && regenerated.notes.is_empty();
            let verified = Self { verifies, ..*self }.verify(&change, &searched)?;
            // Go knows the types that the checker could not tell.
            let is_confirmed = |found: &mut &Use| {
                let name: &str = found.location.source.slice(&found.location.span);
                let mut errors = verified.errors.iter().filter(|error| error.message.contains(name));
                found.certainty == Certainty::NameOnly
                    && errors.any(|error| error.is_at(found.location.path(), found.location.line()))
            };
            let confirmed: Vec<&Use> = doubtful.extract_if(.., is_confirmed).collect();
            if !confirmed.is_empty() {
                certain.extend(confirmed);
                continue;
            }
            if !verified.errors.is_empty() {
                let errors: String = verified.errors.iter().map(|error| format!("\n  {error}")).collect();
                let help = "change these lines first, or pass --no-verify and change them afterwards";
                bail!(Problem::new(format!("nothing is renamed, as Go would report:{errors}")).help(help));
            }
            self.require_same_uses(&change, &renamed, &names, resolved)?;

            // Where all of it builds, a name that Go did not object to is another type's.
            let is_checked = verifies && verified.notes.is_empty();
            doubtful.retain(|found| match found.certainty {
                Certainty::ThroughInterface => found.declares_method(),
                _ => !is_checked,
            });
            let left = doubtful.iter().map(|found| format!("not renamed: {found}"));
            let notes =
                left.chain(renaming.warning()).chain(regenerated.notes).chain(verified.notes).collect();
            return Ok(Plan { change, notes });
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
