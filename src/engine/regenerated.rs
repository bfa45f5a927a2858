//! Edits to the schema, with the code that the plugins make of it afterwards.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use crate::base::change::Change;
use crate::base::fix::FieldName;
use crate::base::paths;
use crate::base::source::Source;
use crate::edit::go::EditedFiles;
use crate::generate::{self, Compiler, Purpose};
use crate::golang::go_name;
use crate::schema::Schema;
use crate::targets::Targets;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

pub struct Regenerated {
    schema_edits: Change,
    outputs: Change,
    /// The generated code that stays as it is, by the `.proto` file that it is from.
    unchanged: BTreeMap<Utf8PathBuf, Arc<Source>>,
}

impl Regenerated {
    pub fn after(
        workspace: &Workspace,
        toolchain: &Toolchain,
        schema: &Schema,
        schema_edits: Change,
    ) -> Result<Self> {
        let targets = Targets::of(workspace, toolchain)?;
        let plan = generate::plan(
            &workspace.under(&schema_edits),
            &targets,
            Compiler::default(),
            Purpose::Write,
            toolchain,
        )?;
        if let Some(refusal) = plan.refusal {
            bail!(refusal);
        }
        let on_disk = schema.files().filter_map(|file| Some((file.path().to_owned(), file.go_code()?)));
        let unchanged =
            on_disk.filter(|(_, code)| plan.change.files().iter().all(|output| output.path != code.path));
        Ok(Self { unchanged: unchanged.collect(), schema_edits, outputs: plan.change })
    }

    /// Whether Go that uses `field` will build. It will not where the project's own script must run first.
    pub fn has(&self, field: &FieldName) -> bool {
        let member = format!("\t{} ", go_name(&field.name));
        let getter = format!(" Get{}(", go_name(&field.name));
        self.unchanged
            .get(&field.file)
            .is_none_or(|code| code.text.contains(&getter) || code.text.contains(&member))
    }

    /// A line for each edited file whose generated code is left behind.
    pub fn notes(&self) -> Vec<String> {
        let left = self.schema_edits.files().iter().filter_map(|file| self.unchanged.get(&file.path));
        left.map(|code| {
            format!("{} cannot be regenerated here: run your own generator", paths::shown(&code.path))
        })
        .collect()
    }

    pub fn with(self, go: &EditedFiles) -> Change {
        self.schema_edits.into_iter().chain(self.outputs).chain(go.changes()).collect()
    }
}
