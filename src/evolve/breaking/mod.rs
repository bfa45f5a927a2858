//! Compares the schema with an earlier revision of it, under buf's WIRE and WIRE_JSON rules.
//! The rules stand in one file for each kind of element.

mod defaults;
mod enums;
mod fields;
mod files;
mod messages;
mod methods;
mod pairing;
mod wire;

use std::collections::HashMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use self::pairing::pairs;
use self::wire::{WireField, WireMessage};
use crate::finding::{Finding, Rule, Severity};
use crate::schema::Schema;
use crate::source::{self, Source};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::{limits, paths};

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, clap::ValueEnum)]
pub enum Level {
    /// The binary encoding stays compatible
    #[default]
    Wire,
    /// The JSON encoding does too
    WireJson,
}

const AT_BOTH_LEVELS: [&Rule; 13] = [
    &enums::NUMBER_RESERVED,
    &enums::RESERVED_KEPT,
    &fields::SAME_DEFAULT,
    &fields::SAME_ONEOF,
    &files::SAME_PACKAGE,
    &messages::NUMBER_RESERVED,
    &messages::RESERVED_KEPT,
    &messages::SAME_REQUIRED,
    &methods::SAME_CLIENT_STREAMING,
    &methods::SAME_IDEMPOTENCY,
    &methods::SAME_REQUEST,
    &methods::SAME_RESPONSE,
    &methods::SAME_SERVER_STREAMING,
];
const AT_WIRE: [&Rule; 2] = [&fields::WIRE_CARDINALITY, &fields::WIRE_TYPE];
const AT_WIRE_JSON: [&Rule; 9] = [
    &enums::NAME_RESERVED,
    &enums::SAME_JSON_FORMAT,
    &enums::SAME_NAME,
    &fields::SAME_JSON_NAME,
    &fields::SAME_NAME,
    &fields::WIRE_JSON_CARDINALITY,
    &fields::WIRE_JSON_TYPE,
    &messages::NAME_RESERVED,
    &messages::SAME_JSON_FORMAT,
];

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    AT_BOTH_LEVELS.into_iter().chain(AT_WIRE).chain(AT_WIRE_JSON)
}

impl Level {
    pub fn has(self, rule: &Rule) -> bool {
        let own: &[&Rule] = if self == Self::Wire { &AT_WIRE } else { &AT_WIRE_JSON };
        AT_BOTH_LEVELS.iter().chain(own).any(|other| other.id == rule.id)
    }
}

const fn rule(id: &'static str, summary: &'static str, text: &'static str) -> Rule {
    Rule { id, severity: Severity::Error, summary, text }
}

/// The schema at a git revision, and the schema now.
pub fn load(workspace: &Workspace, revision: &str, toolchain: &Toolchain) -> Result<(Schema, Schema)> {
    let committed = || -> Result<HashMap<Utf8PathBuf, Vec<u8>>> {
        let commit = toolchain.revision(&workspace.root, revision)?;
        let mut entries = commit.list(".proto")?;
        entries.retain(|entry| workspace.owns(&entry.path));
        let contents = commit.read(&entries)?;
        Ok(entries.into_iter().map(|entry| entry.path).zip(contents).collect())
    };
    let (committed, inventory) = std::thread::scope(|scope| {
        let git = scope.spawn(committed);
        let inventory = workspace.inventory();
        (git.join().ok().context("reading from git was cut short"), inventory)
    });
    let committed = committed??;

    let mut old_paths: Vec<Utf8PathBuf> = committed.keys().cloned().collect();
    old_paths.sort_unstable_by(|one, other| one.as_str().cmp(other.as_str()));
    let read_old = |path: &Utf8Path| {
        let Some(bytes) = committed.get(path) else { return Source::read(path) };
        source::check_size(bytes.len() as u64, limits::SOURCE_BYTES)
            .with_context(|| format!("cannot read {}", paths::shown(path)))?;
        Source::decode(path, bytes.clone())
    };
    // A file can be tracked though git ignores its name, and the walk passes over those.
    let is_unlisted = |path: &&Utf8PathBuf| {
        inventory.protos.binary_search_by(|known| known.as_str().cmp(path.as_str())).is_err()
    };
    let new_paths: Vec<Utf8PathBuf> = inventory
        .protos
        .iter()
        .chain(old_paths.iter().filter(is_unlisted).filter(|path| path.is_file()))
        .cloned()
        .collect();

    let (mut old, new) = rayon::join(
        || workspace.schema_of(&old_paths, read_old),
        || workspace.schema_of(&new_paths, Source::read),
    );
    old.problems =
        old.problems.into_iter().map(|problem| problem.context(format!("at {revision}"))).collect();
    Ok((old, new))
}

pub fn check(old: &Schema, new: &Schema, level: Level) -> Vec<Finding> {
    let mut findings: Vec<Finding> = files::check(old, new);

    let (old_messages, new_messages) = rayon::join(|| WireMessage::all_in(old), || WireMessage::all_in(new));
    for (before, after) in
        pairs(&old_messages, &new_messages, |message| (message.name.as_str(), message.file))
    {
        findings.extend(messages::check(before, after));
        let kept = before.fields.iter().filter_map(|field| Some((field, after.field(field.number)?)));
        findings.extend(kept.flat_map(|(before, after)| fields::check(before, after)));
    }

    let (old_extensions, new_extensions) = (WireField::extensions_in(old), WireField::extensions_in(new));
    for ((_, before), (_, after)) in
        pairs(&old_extensions, &new_extensions, |(key, field)| (key.as_str(), field.file))
    {
        findings.extend(fields::check(before, after));
    }

    let [old_enums, new_enums] = [old, new].map(|schema| -> Vec<_> {
        schema
            .own_files()
            .iter()
            .flat_map(|file| file.enums.iter().map(move |declared| (file, declared)))
            .collect()
    });
    for (before, after) in pairs(&old_enums, &new_enums, |(file, declared)| (declared.name.as_str(), file)) {
        findings.extend(enums::check(*before, *after));
    }

    let [old_methods, new_methods] = [old, new].map(|schema| -> Vec<_> {
        schema.own_files().iter().flat_map(|file| file.methods().map(move |method| (file, method))).collect()
    });
    for ((_, before), (file, after)) in
        pairs(&old_methods, &new_methods, |(file, method)| (method.name.as_str(), file))
    {
        findings.extend(methods::check(before, after, file));
    }

    findings.retain(|finding| level.has(finding.rule));
    findings
}
