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
        let source = index.file(output).and_then(|output| index.source_of(output));
        source.is_some_and(|source| has(schema_edits, &source.path))
    };
    let mut reasons: BTreeMap<Utf8PathBuf, &str> = BTreeMap::new();
    let edited: Vec<&ProtoFile> = schema.files().filter(|file| has(schema_edits, file.path())).collect();
    for path in merged_outputs(workspace, &edited).filter(|path| !has(&plan.change, path)) {
        reasons.insert(
            path.clone(),
            "it names a message of the edited schema, and no one `.proto` file is its source",
        );
    }
    for code in edited.iter().filter_map(|file| file.go_code()).filter(|code| !has(&plan.change, &code.path))
    {
        reasons.insert(code.path.clone(), "no target writes it");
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

/// The outputs that have no source of their own and name a message of `edited`, as a merged OpenAPI document does.
fn merged_outputs<'w>(
    workspace: &'w Workspace,
    edited: &[&ProtoFile],
) -> impl Iterator<Item = &'w Utf8PathBuf> {
    let index = workspace.generated();
    let has_no_source =
        |path: &Utf8Path| index.file(path).is_none_or(|output| index.source_of(output).is_none());
    let names_a_message = |path: &Utf8Path| {
        // One that cannot be read may name anything.
        let Ok(bytes) = workspace.files.bytes(path) else { return true };
        let mut messages = edited.iter().flat_map(|file| &file.messages);
        messages.any(|message| memchr::memmem::find(&bytes, message.name.last().as_bytes()).is_some())
    };
    let outputs =
        index.named_like_outputs().filter(|path| !edited.is_empty() && path.extension() != Some("go"));
    outputs.filter(move |path| has_no_source(path) && names_a_message(path))
}
