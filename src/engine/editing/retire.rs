//! Plans what `retire` changes, and finds the Go that is left over.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::questions::{Answered, Proposal};
use super::{Editing, Plan};
use crate::base::change::Change;
use crate::base::paths;
use crate::edit::by_name::{self, NameUse};
use crate::edit::go::EditedFiles;
use crate::edit::peers::{Migration, Users};
use crate::edit::uses::{self, Certainty, Found, Kind, Use};
use crate::edit::{retire, subject};
use crate::engine::regenerated::Regenerated;
use crate::golang;
use crate::schema::{Declaration, Schema};
use crate::toolchain::GoError;
use crate::workspace::Tests;

/// The Go that still needs what is retired.
#[derive(Default)]
pub struct Remains {
    /// One for each line.
    pub uses: Vec<Use>,
    /// What Go reports on other lines.
    pub errors: Vec<GoError>,
    /// Some of it will not build.
    pub breaks_build: bool,
}

impl Editing<'_> {
    /// Edits the `.proto` files alone.
    pub fn retire(&self, schema: &Schema, retirees: &[Declaration<'_>]) -> Result<(Plan, Remains)> {
        let mut plan: Plan =
            self.question_schema_alone(retire::plan(retirees)?, &retire::named_in_options(schema, retirees))?;
        let Found { uses, problems, .. } = uses::find(self.workspace, self.toolchain, schema, retirees)?;
        plan.notes.extend(problems.iter().map(|problem| format!("not searched: {problem:#}")));
        Ok((plan, Remains::new(uses, Vec::new())))
    }

    /// A test may go on naming what is retired. One in which the edits bring an error is left as it is.
    pub fn retire_with_go(&self, schema: &Schema, retirees: &[Declaration<'_>]) -> Result<(Plan, Remains)> {
        let Self { workspace, toolchain, .. } = *self;
        let go: EditedFiles = self.without_fields(schema, retirees)?;
        let Regenerated { change: regenerated, stale_outputs } =
            Regenerated::after(workspace, toolchain, schema, retire::plan(retirees)?)?;
        let mut by_name: Vec<NameUse> = retire::named_in_options(schema, retirees);
        by_name.extend(by_name::in_go(workspace, toolchain, schema, retirees)?);
        let mut withheld: BTreeMap<Utf8PathBuf, GoError> = BTreeMap::new();
        let mut questions = self.questions(&by_name);
        loop {
            let edits: Change = go.changes().filter(|file| !withheld.contains_key(&file.path)).collect();
            let found: Found =
                uses::find(&workspace.under(&edits), toolchain, schema, retirees)?.complete()?;
            let mut answered: Answered = questions.ask(Proposal {
                change: regenerated.clone().into_iter().chain(edits.clone()).collect(),
                users: &found.files(),
                stale_outputs: &stale_outputs,
            })?;
            let is_in_test = |error: &mut GoError| error.path().is_some_and(golang::is_test);
            let remains = Remains::new(found.uses, answered.go.errors.extract_if(.., is_in_test).collect());
            let in_edited_file = |error: &GoError| {
                let path: &Utf8Path = error.path()?;
                edits.files().iter().any(|file| file.path == path).then(|| (path.to_owned(), error.clone()))
            };
            let mut plan: Plan = answered.approve()?;
            let blamed: Vec<(Utf8PathBuf, GoError)> =
                remains.errors.iter().rev().filter_map(in_edited_file).collect();
            if blamed.is_empty() {
                plan.notes.extend(withheld.iter().map(|(path, error)| {
                    format!(
                        "{} is left as it is, as after the edit Go would report: {error}",
                        paths::shown(path)
                    )
                }));
                return Ok((plan, remains));
            }
            withheld.extend(blamed);
        }
    }

    fn without_fields(&self, schema: &Schema, retirees: &[Declaration<'_>]) -> Result<EditedFiles> {
        let fields = retirees.iter().filter_map(|retiree| Some((retiree.file, subject::field_of(retiree)?)));
        let migrations: Vec<Migration<'_>> =
            Migration::of_each(schema, fields.map(|(file, (message, field))| (file, message, field)));
        let mut go = EditedFiles::default();
        if let Some(users) =
            Users::find(self.workspace, self.toolchain, schema, &migrations, Tests::Included)?
        {
            users.complete()?.retire(&mut go)?;
        }
        Ok(go)
    }
}

impl Remains {
    fn new(mut uses: Vec<Use>, mut errors: Vec<GoError>) -> Self {
        // A method that no service asks for any more still builds.
        let breaks = |found: &Use| found.certainty == Certainty::Resolved && found.kind != Kind::Implement;
        let breaks_build = !errors.is_empty() || uses.iter().any(breaks);
        let line = |found: &Use| (found.location.path().to_owned(), found.location.line());
        uses.sort_by_cached_key(|found| (line(found), found.certainty));
        uses.dedup_by_key(|found| line(found));
        errors.retain(|error| {
            error.place.as_ref().is_none_or(|place| uses.binary_search_by_key(place, line).is_err())
        });
        Self { uses, errors, breaks_build }
    }
}
