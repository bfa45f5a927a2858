//! Writes what a workspace does without configuration as a `protowarden.toml` that does the same.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use camino::Utf8Path;
use serde::Serialize;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value};

use super::{Transcript, Unmanaged};
use crate::base::{names, paths};
use crate::golang::{GoMod, Header};
use crate::workspace::Workspace;
use crate::workspace::config::FORMAT_VERSION;
use crate::workspace::config::drift::Proposal;
use crate::workspace::config::generate::{PluginConfig, TargetConfig};

const OPENING: &str = "# Written by `protowarden init`. Paths in a target are relative to its `root`.";
const THE_REST: &str = "# A schema that no target names follows buf.gen.yaml, else its generated files.\n";

/// A list that is wider gets a line for each item.
const LINE_WIDTH: usize = 100;

/// `settings` are finished tables to put before the targets.
pub fn config_text(
    workspace: &Workspace,
    transcript: &Transcript,
    pairs: &[Proposal],
    settings: Option<&str>,
) -> Result<String> {
    let Transcript { targets, unmanaged, is_partial, .. } = transcript;
    // A pattern that took in the source of such a file would make an orphan of it.
    let absent: Vec<String> =
        unmanaged.iter().filter_map(|file| header_of(workspace, &file.path).source).collect();
    let mut document = DocumentMut::new();
    let tables = targets.iter().map(|target| target_table(workspace, target, &absent));
    document.insert("generate", Item::ArrayOfTables(tables.collect::<Result<ArrayOfTables>>()?));
    document.insert("drift", Item::ArrayOfTables(pairs.iter().map(pair_table).collect()));
    document.set_trailing(targets_to_complete(workspace, unmanaged));
    let rest: &str = if *is_partial { THE_REST } else { "" };
    let head = format!("{OPENING}\n{rest}version = {FORMAT_VERSION}\n");
    let parts = [head, settings.unwrap_or_default().to_owned(), document.to_string()];
    let parts = parts.iter().map(|part| part.trim_start()).filter(|part| !part.is_empty());
    Ok(parts.collect::<Vec<_>>().join("\n"))
}

fn pair_table(pair: &Proposal) -> Table {
    let mut table = Table::from_iter([("struct", &pair.go_struct), ("message", &pair.message)]);
    for (key, entries) in [("rename", &pair.rename), ("ignore", &pair.ignore)] {
        let mut dotted = Table::from_iter(entries);
        dotted.set_dotted(true);
        table.insert(key, Item::Table(dotted));
    }
    table
        .decor_mut()
        .set_prefix("\n# Go code converts these into each other, so `lint` keeps them in step.\n");
    table
}

fn target_table(workspace: &Workspace, target: &TargetConfig, absent: &[String]) -> Result<Table> {
    let text = |text: &Option<String>| text.as_deref().map(Value::from);
    let noted =
        |value: Option<Value>, note: &str| value.map(|value| value.decorated(" ", format!(" # {note}")));
    let texts = |key: &str, texts: &[String]| {
        (!texts.is_empty()).then(|| list(key, texts.iter().map(Value::from).collect()))
    };
    let root = target.root_in(&workspace.root);
    let plugins = target.plugins.iter().map(|plugin| plugin_value(workspace, &plugin.0, target, &root));
    let entries = [
        ("name", text(&target.name)),
        ("root", text(&target.root)),
        ("import-prefix", noted(text(&target.import_prefix), "protoc saw this before each path")),
        ("include", texts("include", &target.include)),
        ("files", texts("files", &shortened(workspace, &target.files, &root, absent))),
        ("go-mod", noted(text(&target.go_mod), "pins the plugins and the imported modules")),
        (
            "protoc-version",
            noted(text(&target.protoc_version.clone().map(String::from)), "as the headers record it"),
        ),
        ("managed", noted(text(&target.managed), "sets the file options")),
        ("acronyms", texts("acronyms", &target.acronyms)),
        ("inject-tags", target.inject_tags.then(|| true.into())),
        (
            "formatter",
            target.formatter.map(|formatter| formatter.serialize(ValueSerializer::new())).transpose()?,
        ),
        ("plugins", Some(list("plugins", plugins.collect::<Result<_>>()?))),
    ];
    Ok(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

fn list(key: &str, mut items: Array) -> Value {
    if format!("{key} = {items}").len() > LINE_WIDTH {
        for item in items.iter_mut() {
            item.decor_mut().set_prefix("\n  ");
        }
        items.set_trailing_comma(true);
        items.set_trailing("\n");
    }
    items.into()
}

fn plugin_value(
    workspace: &Workspace,
    plugin: &PluginConfig,
    target: &TargetConfig,
    root: &Utf8Path,
) -> Result<Value> {
    // A plugin without a version in its header follows the nearest go.mod without being told.
    let nearest = target.files.first().and_then(|file| GoMod::nearest(&workspace.files, &root.join(file)));
    let is_implied = |go_mod: &String| Some(paths::join(root, go_mod)) == nearest;
    let go_mod = plugin.go_mod.clone().filter(|go_mod| !is_implied(go_mod) || !plugin.inferred.version);
    let table = PluginConfig { go_mod, ..plugin.clone() }.serialize(ValueSerializer::new())?;
    let name = table.as_inline_table().filter(|table| table.len() == 1).and_then(|table| table.get("name"));
    Ok(name.cloned().unwrap_or(table))
}

/// Patterns in the place of whole folders, so that a new file there joins the target.
fn shortened(workspace: &Workspace, files: &[String], root: &Utf8Path, absent: &[String]) -> Vec<String> {
    let listed: HashSet<&str> = files.iter().map(String::as_str).collect();
    let in_root = workspace.inventory().all_protos().filter(|file| file.starts_with(root));
    let others: Vec<String> = in_root
        .map(|file| paths::relative(file, root))
        .chain(absent.iter().cloned())
        .filter(|file| !listed.contains(file.as_str()))
        .collect();
    let mixed_folders: HashSet<&Utf8Path> =
        others.iter().map(|file| paths::folder_of(file.as_str().into())).collect();
    let mixed_trees: HashSet<&Utf8Path> =
        mixed_folders.iter().flat_map(|folder| folder.ancestors()).collect();

    // The entries below each of the widest folders that hold no other file.
    let mut trees: BTreeMap<Option<&Utf8Path>, Vec<String>> = BTreeMap::new();
    for file in files {
        let folder = paths::folder_of(file.as_str().into());
        let entry = if mixed_folders.contains(folder) { file.clone() } else { pattern(folder, "*.proto") };
        let entries = trees
            .entry(folder.ancestors().take_while(|tree| !mixed_trees.contains(tree)).last())
            .or_default();
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    let mut entries: Vec<String> = Vec::new();
    for (tree, below) in trees {
        match tree.filter(|_| below.len() > 3) {
            Some(tree) => entries.push(pattern(tree, "**/*.proto")),
            None => entries.extend(below),
        }
    }
    entries.sort();
    entries
}

fn pattern(folder: &Utf8Path, ending: &str) -> String {
    paths::slashed(&globset::escape(folder.as_str()), ending)
}

/// Empty for a file that has none.
fn header_of(workspace: &Workspace, path: &Utf8Path) -> Header {
    workspace.generated().header(path).unwrap_or_default()
}

/// A commented target for the files of each folder and plugin that are left alone.
fn targets_to_complete(workspace: &Workspace, unmanaged: &[Unmanaged]) -> String {
    let mut groups: BTreeMap<(String, String), Vec<(&Unmanaged, Header)>> = BTreeMap::new();
    for file in unmanaged {
        let header = header_of(workspace, &file.path);
        let folder = paths::relative(paths::folder_of(&file.path), &workspace.root);
        groups.entry((folder, header.generator.clone())).or_default().push((file, header));
    }
    let mut text = String::new();
    for ((folder, generator), files) in groups {
        let Some((first, _)) = files.first() else { continue };
        let mut sources: Vec<&str> =
            files.iter().map(|(_, header)| header.source.as_deref().unwrap_or("SOURCE.proto")).collect();
        sources.dedup();
        let program = if generator.is_empty() { "PLUGIN" } else { &generator };
        let plugin = toml_edit::InlineTable::from_iter([("program", program), ("out", &folder)]);
        let table = Table::from_iter([
            ("files", list("files", sources.into_iter().collect())),
            ("plugins", list("plugins", Array::from_iter([plugin]))),
        ]);
        let more = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
        let shown = paths::relative(&first.path, &workspace.root);
        text += &format!(
            "\n# {}\n",
            names::printable(&format!("Nothing checks {shown}{more}: {}.", first.reason))
        );
        text += "# Complete this target, or list the files under `exclude`.\n# [[generate]]\n";
        text.extend(table.to_string().lines().map(|line| format!("# {line}\n")));
    }
    text
}
