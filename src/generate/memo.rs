//! Remembers that certain inputs gave certain files, so that a run with nothing changed runs nothing.
//!
//! An entry lists the output paths of a unit under one digest, which covers every input and every
//! output. An edited output, a changed import and a damaged entry all fail the same comparison.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::batch::Unit;
use super::compile::Compilers;
use super::execution::Failure;
use super::inputs::Inputs;
use super::output::Output;
use super::plugins::Runners;
use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::{change, paths};
use crate::targets::Unmanaged;
use crate::toolchain::{Cache, GoProgram};

/// The entries of one target.
pub struct Memo<'a> {
    inputs: &'a Inputs<'a>,
    /// `None` for a target that is not cached.
    file: Option<Utf8PathBuf>,
    /// Of all that decides the output, but for the schemas.
    settings: Digest,
    entries: BTreeMap<String, Entry>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Entry {
    proof: String,
    /// Each with the reason why it was left alone, if it was.
    outputs: Vec<(Utf8PathBuf, Option<String>)>,
}

/// The files of the units that need not run.
#[derive(Default)]
pub struct Proven {
    pub current: Vec<Utf8PathBuf>,
    pub withheld: Vec<Unmanaged>,
}

impl<'a> Memo<'a> {
    pub fn open(
        inputs: &'a Inputs<'a>,
        compilers: &Compilers<'_>,
        runners: &Runners<'_>,
        cache: &Cache,
    ) -> Result<Self> {
        let target = inputs.target;
        // Named for what is generated and not for its content, so that the cache does not grow with each edit.
        let mut identity: Vec<String> = target.files.iter().take(1).map(Utf8PathBuf::to_string).collect();
        identity.extend(target.plugins.iter().map(|plugin| format!("{} {}", plugin.name, plugin.out)));
        let identity = Digest::of_parts(identity);

        let versions = [
            env!("CARGO_PKG_VERSION").to_owned(),
            compilers.fingerprint(),
            target.compiler_version.clone().into(),
            target.evidence.is_some().to_string(),
            target.injects_tags.to_string(),
        ];
        let mut settings =
            vec![identity, Digest::of_parts(versions), Digest::of_parts(target.acronyms.entries())];
        settings.extend(target.formatter.as_ref().map(GoProgram::identity));
        for plugin in &target.plugins {
            settings.extend([
                runners.fingerprint(plugin)?,
                Digest::of(&plugin.strip_prefix),
                Digest::of(plugin.inferred.version.to_string()),
                Digest::of_parts(&plugin.options),
            ]);
        }
        let is_cached = target.plugins.iter().all(|plugin| plugin.is_cached);
        let file = cache.path(&format!("runs/{}", identity.short())).ok().filter(|_| is_cached);
        // An absent or damaged file proves nothing.
        let read = |file: &Utf8PathBuf| serde_json::from_slice(&Files::default().bytes(file).ok()?).ok();
        let entries = file.as_ref().and_then(read).unwrap_or_default();
        Ok(Self { inputs, file, settings: Digest::of_parts(settings), entries })
    }

    /// The units that must run, and the files of the others.
    pub fn sort_out(&self, is_forced: bool) -> (Vec<Unit<'a>>, Proven) {
        let units = Unit::all_of(self.inputs);
        let is_final =
            |entry: &&Entry| !is_forced || entry.outputs.iter().all(|(_, reason)| reason.is_none());
        let mut entries: Vec<Option<&Entry>> =
            units.par_iter().map(|unit| self.proven_entry(unit).filter(is_final)).collect();

        // A new file takes its licence and its layout from a neighbour, whose plain output must be at hand.
        if let Some(new) = units.iter().find(|unit| !self.entries.contains_key(unit.key())) {
            let nearness = |unit: &Unit<'_>| paths::shared_depth(unit.key().into(), new.key().into());
            let proven = entries.iter_mut().zip(&units).filter(|(entry, _)| entry.is_some());
            if let Some((entry, _)) = proven.max_by_key(|(_, unit)| nearness(unit)) {
                *entry = None;
            }
        }

        let mut proven = Proven::default();
        for (path, reason) in entries.iter().flatten().flat_map(|entry| entry.outputs.clone()) {
            match reason {
                Some(reason) => proven.withheld.push(Unmanaged { path, reason }),
                None => proven.current.push(path),
            }
        }
        (
            units
                .into_iter()
                .zip(entries)
                .filter(|(_, entry)| entry.is_none())
                .map(|(unit, _)| unit)
                .collect(),
            proven,
        )
    }

    /// The unit's entry, if its files on disk are exactly what these inputs give.
    fn proven_entry(&self, unit: &Unit<'_>) -> Option<&Entry> {
        let entry = self.entries.get(unit.key())?;
        let files = entry
            .outputs
            .iter()
            .map(|(path, _)| Some((path.as_path(), Digest::of(self.inputs.view.bytes(path).ok()?))));
        (self.proof(unit, files.collect::<Option<Vec<_>>>()?) == entry.proof).then_some(entry)
    }

    pub fn record(&self, units: &[Unit<'_>], outputs: &[Output<'_>], failures: &[Failure<'_>]) {
        let Some(file) = self.file.as_ref().filter(|_| !units.is_empty()) else { return };
        let mut by_unit: HashMap<&str, Vec<&Output<'_>>> = HashMap::new();
        for output in outputs {
            // If it is not plain whose file this is, no unit can be proved on its own.
            let Some(unit) = output.unit else { return };
            by_unit.entry(unit.key()).or_default().push(output);
        }
        let mut entries = self.entries.clone();
        for unit in
            units.iter().filter(|unit| failures.iter().all(|failure| failure.unit.key() != unit.key()))
        {
            let outputs = by_unit.remove(unit.key()).unwrap_or_default();
            let files =
                outputs.iter().map(|output| (output.file.path.as_path(), Digest::of(output.final_content())));
            let listed = outputs.iter().map(|output| (output.file.path.clone(), output.withheld.clone()));
            entries.insert(
                unit.key().to_owned(),
                Entry { proof: self.proof(unit, files), outputs: listed.collect() },
            );
        }
        // A cache that cannot be written costs time only.
        let _ = change::write_atomically(file, serde_json::json!(entries).to_string().as_bytes());
    }

    fn proof<'p>(&self, unit: &Unit<'_>, files: impl IntoIterator<Item = (&'p Utf8Path, Digest)>) -> String {
        let files = files.into_iter().flat_map(|(path, content)| [Digest::of(path.as_str()), content]);
        Digest::of_parts(
            [self.settings].into_iter().chain(unit.files().map(|input| input.digest)).chain(files),
        )
        .to_string()
    }
}
