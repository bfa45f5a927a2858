//! Edits to the schema, with the code that the plugins make of it afterwards.

use anyhow::{Result, bail};

use crate::base::change::Change;
use crate::base::paths;
use crate::generate::{self, Compiler, Purpose};
use crate::schema::{ProtoFile, Schema};
use crate::targets::Targets;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

pub struct Regenerated {
    pub change: Change,
    /// A line for each edited file whose generated code is left behind.
    pub notes: Vec<String>,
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
        let is_edited = |file: &&ProtoFile| schema_edits.files().iter().any(|edit| edit.path == file.path());
        let notes: Vec<String> = schema
            .files()
            .filter(is_edited)
            .filter_map(ProtoFile::go_code)
            .filter(|code| plan.change.files().iter().all(|output| output.path != code.path))
            .map(|code| {
                format!("{} cannot be regenerated here: run your own generator", paths::shown(&code.path))
            })
            .collect();
        Ok(Self { change: schema_edits.into_iter().chain(plan.change).collect(), notes })
    }
}
