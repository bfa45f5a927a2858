//! Edits to the schema, with the code that the plugins make of it afterwards.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::change::Change;
use crate::base::paths;
use crate::generate::{self, Compiler, Plan, Purpose};
use crate::schema::{ProtoFile, Schema};
use crate::targets::Targets;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

pub struct Regenerated {
    pub change: Change,
    /// A line for each output of the edited files that could not be regenerated.
    pub stale_outputs: Vec<String>,
}

impl Regenerated {
    pub fn after(
        workspace: &Workspace,
        toolchain: &Toolchain,
        schema: &Schema,
        schema_edits: Change,
    ) -> Result<Self> {
        // No edit to a schema bears on what comes from Go structs.
        let targets = Targets { struct_folders: Vec::new(), ..Targets::of(workspace, toolchain)? };
        let plan = generate::plan(
            &workspace.under(&schema_edits),
            &targets,
            Compiler::default(),
            Purpose::Write,
            toolchain,
        )?;
        if let Some(refusal) = plan.refusal.clone() {
            bail!(refusal);
        }
        let stale_outputs: Vec<String> = stale_outputs(workspace, schema, &schema_edits, &plan);
        Ok(Self { change: schema_edits.into_iter().chain(plan.change).collect(), stale_outputs })
    }
}

fn stale_outputs(workspace: &Workspace, schema: &Schema, schema_edits: &Change, plan: &Plan) -> Vec<String> {
    let has = |change: &Change, path: &Utf8Path| change.files().iter().any(|file| file.path == path);
    let index = workspace.generated();
    let is_from_edited_source = |output: &Utf8Path| {
        let mut inputs = index.file(output).into_iter().flat_map(|output| index.inputs_of(output));
        inputs.any(|input| has(schema_edits, &input.path))
    };
    let mut reasons: BTreeMap<Utf8PathBuf, &str> = BTreeMap::new();
    let edited: Vec<&ProtoFile> = schema.files().filter(|file| has(schema_edits, file.path())).collect();
    for code in edited.iter().filter_map(|file| file.go_code()).filter(|code| !has(&plan.change, &code.path))
    {
        reasons.insert(code.path.clone(), "no target writes it");
    }
    // A document may be tied to its schema only by the very name that the edit changes.
    let after = workspace.under(schema_edits);
    for output in index.non_go_outputs().filter(|output| is_from_edited_source(&output.path)) {
        let is_tied = after.generated().non_go_outputs().any(|it| it.path == output.path);
        if !is_tied && !has(&plan.change, &output.path) {
            reasons.insert(output.path.clone(), "no target writes it");
        }
    }
    let left_alone = plan.left_alone.iter().map(|file| (&file.path, &file.reason));
    for (path, reason) in left_alone.chain(plan.stuck.iter().map(|file| (&file.path, &file.reason))) {
        if is_from_edited_source(path) {
            reasons.insert(path.clone(), reason);
        }
    }
    let files = reasons.iter().map(|(path, reason)| (paths::shown(path), *reason));
    let mut outputs: Vec<(String, &str)> = files.collect();
    if !schema_edits.files().is_empty() {
        outputs.extend(plan.unchecked_plugins.iter().map(|plugin| {
            (
                format!("the output of `{}` in {}", plugin.name, paths::shown(&plugin.out)),
                plugin.reason.as_str(),
            )
        }));
    }
    let line = |(output, reason): &(String, &str)| {
        format!("{output} cannot be regenerated here, so run your own generator: {reason}")
    };
    outputs.iter().map(line).collect()
}
