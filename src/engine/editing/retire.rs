//! Plans what `retire` changes, and finds the Go that is left over.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Editing, Plan};
use crate::base::change::Change;
use crate::base::paths;
use crate::edit::go::EditedFiles;
use crate::edit::peers::{Migration, Users};
use crate::edit::uses::{self, Certainty, Found, Kind, Use};
use crate::edit::{retire, subject};
use crate::engine::regenerated::Regenerated;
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
        let Found { uses, problems, .. } = uses::find(self.workspace, self.toolchain, schema, retirees)?;
        let notes: Vec<String> =
            problems.iter().map(|problem| format!("not searched: {problem:#}")).collect();
        Ok((Plan { change: retire::plan(retirees)?, notes }, Remains::new(uses, Vec::new())))
    }

    /// A file in which the edits bring an error of their own is left as it is.
    pub fn retire_with_go(&self, schema: &Schema, retirees: &[Declaration<'_>]) -> Result<(Plan, Remains)> {
        let Self { workspace, toolchain, .. } = *self;
        let go: EditedFiles = self.without_fields(schema, retirees)?;
        let regenerated = Regenerated::after(workspace, toolchain, schema, retire::plan(retirees)?)?;
        let mut withheld: BTreeMap<Utf8PathBuf, GoError> = BTreeMap::new();
        loop {
            let edits: Change = go.changes().filter(|file| !withheld.contains_key(&file.path)).collect();
            let found: Found =
                uses::find(&workspace.under(&edits), toolchain, schema, retirees)?.complete()?;
            let change: Change = regenerated.change.clone().into_iter().chain(edits.clone()).collect();
            let verified = self.verify(&change, &found.searched)?;
            let remains = Remains::new(found.uses, verified.errors);
            let in_edited_file = |error: &GoError| {
                let (path, _) = error.place.as_ref()?;
                edits.files().iter().any(|file| file.path == *path).then(|| (path.clone(), error.clone()))
            };
            let blamed: Vec<(Utf8PathBuf, GoError)> =
                remains.errors.iter().rev().filter_map(in_edited_file).collect();
            if blamed.is_empty() {
                let note = |(path, error): (&Utf8PathBuf, &GoError)| {
                    format!(
                        "{} is left as it is, as after the edit Go would report: {error}",
                        paths::shown(path)
                    )
                };
                let notes =
                    withheld.iter().map(note).chain(regenerated.notes).chain(verified.notes).collect();
                return Ok((Plan { change, notes }, remains));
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
