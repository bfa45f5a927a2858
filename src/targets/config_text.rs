//! Writes what a workspace does without configuration as a `protowarden.toml` that does the same.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use camino::Utf8Path;
use toml::Value;

use crate::base::{names, paths};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::workspace::config::FORMAT_VERSION;
use crate::workspace::config::drift::Proposal;
use crate::workspace::config::generate::{PluginConfig, TargetConfig};

/// `None` when there is nothing to write down.
pub fn config_text(
    workspace: &Workspace,
    toolchain: &Toolchain,
    pairs: &[Proposal],
) -> Result<Option<String>> {
    let (targets, unmanaged) = super::configs(workspace, toolchain)?;
    if targets.is_empty() && pairs.is_empty() {
        return Ok(None);
    }
    let mut lines = vec![
        "# Written by `protowarden init`. Paths in a target are relative to its `root`.".to_owned(),
        format!("version = {FORMAT_VERSION}"),
    ];
    for target in &targets {
        lines.push(String::new());
        lines.extend(target_lines(workspace, target)?);
    }
    for pair in pairs {
        lines.push(
            "\n# Go code converts these into each other, so `lint` keeps them in step.\n[[drift]]".to_owned(),
        );
        lines.extend(pair.lines());
    }
    let mut by_folder: BTreeMap<String, usize> = BTreeMap::new();
    for file in &unmanaged {
        *by_folder.entry(paths::relative(paths::folder_of(&file.path), &workspace.root)).or_default() += 1;
    }
    if !by_folder.is_empty() {
        lines.push("\n# No target covers these generated files, so nothing checks them:".to_owned());
        lines.extend(by_folder.iter().map(|(folder, count)| {
            format!("#   {}: {}", folder.escape_debug(), names::counted(*count, "file"))
        }));
    }
    Ok(Some(lines.join("\n") + "\n"))
}

fn target_lines(workspace: &Workspace, target: &TargetConfig) -> Result<Vec<String>> {
    let optional =
        |key: &str, value: Option<String>, comment: &str| value.map(|value| entry(key, value) + comment);
    let files = shortened(workspace, &target.files, &target.root_in(&workspace.root));
    let plugins = target.plugins.iter().map(|plugin| plugin_text(&plugin.0)).collect::<Result<Vec<_>>>()?;
    let lines = [
        Some("[[generate]]".to_owned()),
        optional("name", target.name.clone(), ""),
        optional("root", target.root.clone(), ""),
        optional("import-prefix", target.import_prefix.clone(), " # protoc saw this before each path"),
        (!target.include.is_empty()).then(|| entry("include", target.include.clone())),
        Some(list("files", &files.into_iter().map(|file| Value::from(file).to_string()).collect::<Vec<_>>())),
        optional("go-mod", target.go_mod.clone(), " # pins the plugins and the imported modules"),
        optional(
            "protoc-version",
            target.protoc_version.clone().map(String::from),
            " # as the headers record it",
        ),
        Some(list("plugins", &plugins)),
    ];
    Ok(lines.into_iter().flatten().collect())
}

/// Patterns in the place of whole folders, so that a new file there joins the target.
fn shortened(workspace: &Workspace, files: &[String], root: &Utf8Path) -> Vec<String> {
    let listed: HashSet<&str> = files.iter().map(String::as_str).collect();
    let in_root = workspace
        .inventory()
        .all_protos()
        .filter(|file| file.starts_with(root))
        .map(|file| paths::relative(file, root));
    let others: Vec<String> = in_root.filter(|file| !listed.contains(file.as_str())).collect();
    let folder_of = |file: &str| paths::folder_of(file.into()).to_string();
    let mixed: HashSet<String> = others.iter().map(|file| folder_of(file)).collect();
    let mut entries: Vec<String> = files
        .iter()
        .map(|file| match folder_of(file) {
            folder if mixed.contains(&folder) => file.clone(),
            folder => paths::slashed(&globset::escape(&folder), "*.proto"),
        })
        .collect();
    entries.sort();
    entries.dedup();
    if others.is_empty() && entries.len() > 3 { vec!["**/*.proto".to_owned()] } else { entries }
}

fn entry(key: &str, value: impl Into<Value>) -> String {
    format!("{key} = {}", value.into())
}

fn list(key: &str, items: &[String]) -> String {
    match format!("{key} = [{}]", items.join(", ")) {
        line if line.len() <= 100 => line,
        _ => format!("{key} = [\n  {},\n]", items.join(",\n  ")),
    }
}

fn plugin_text(plugin: &PluginConfig) -> Result<String> {
    let table = toml::Table::try_from(plugin)?;
    Ok(match table.get("name").filter(|_| table.len() == 1) {
        Some(name) => name.to_string(),
        None => Value::Table(table).to_string(),
    })
}
