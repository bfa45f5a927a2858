//! Remembers that certain inputs gave certain files, so that a run with nothing changed runs nothing.
//!
//! An entry lists the output paths of a unit under one digest, which covers every input and every
//! output. An edited output, a changed import and a damaged entry all fail the same comparison.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::{change, paths};
use crate::generate::execution::{Execution, Failure};
use crate::generate::input::batch::Unit;
use crate::generate::input::sources::Inputs;
use crate::generate::output::files::Output;
use crate::generate::output::licence;
use crate::targets::{Pick, Rework};

/// The entries of one target.
pub struct Memo<'a> {
    inputs: &'a Inputs<'a>,
    execution: Execution<'a>,
    /// `None` for a target that is not cached.
    file: Option<Utf8PathBuf>,
    /// Of all that decides the output, but for the schemas.
    settings: Digest,
    entries: BTreeMap<String, Entry>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Entry {
    proof: String,
    /// The base commit, if a verdict hung on it. Empty if there was none.
    base: Option<String>,
    outputs: Vec<Settled>,
}

/// An output of a unit that need not run.
#[derive(Clone, Deserialize, Serialize)]
pub struct Settled {
    pub path: Utf8PathBuf,
    pub plugin: String,
    /// `None` if it is current.
    pub left_alone_because: Option<String>,
    pub pick: Option<Pick>,
}

impl<'a> Memo<'a> {
    /// `is_corrected` if the target was discovered anew, with the picks of a search.
    pub fn open(inputs: &'a Inputs<'a>, execution: Execution<'a>, is_corrected: bool) -> Result<Self> {
        let (target, Execution { compilers, runners, steps, .. }) = (inputs.target, execution);
        // Named for what is generated and not for its content, so that the cache does not grow with each edit.
        let mut identity: Vec<String> = target.files.iter().take(1).map(Utf8PathBuf::to_string).collect();
        identity.extend(target.plugins.iter().map(|plugin| format!("{} {}", plugin.signature(), plugin.out)));
        identity.push(is_corrected.to_string());
        let identity = Digest::of_parts(identity);

        let versions = [
            env!("CARGO_PKG_VERSION").to_owned(),
            compilers.fingerprint(),
            target.compiler_version.clone().into(),
            target.is_discovered().to_string(),
        ];
        let mut settings = vec![identity, Digest::of_parts(versions), steps.fingerprint()?];
        settings.push(Digest::of_parts(&execution.workspace.config.exclude));
        settings.extend(target.reworks.iter().map(Rework::identity));
        for plugin in &target.plugins {
            settings.extend([
                runners.fingerprint(plugin)?,
                Digest::of(&plugin.strip_prefix),
                Digest::of(format!("{:?}", plugin.inferred)),
                Digest::of_parts(&plugin.config.except),
            ]);
        }
        let is_cached = target.plugins.iter().all(|plugin| plugin.is_cached);
        let file =
            execution.toolchain.cache.path(&format!("runs/{}", identity.short())).ok().filter(|_| is_cached);
        // An absent or damaged file proves nothing.
        let read = |file: &Utf8PathBuf| serde_json::from_slice(&Files::default().bytes(file).ok()?).ok();
        let entries = file.as_ref().and_then(read).unwrap_or_default();
        Ok(Self { inputs, execution, file, settings: Digest::of_parts(settings), entries })
    }

    /// The units that must run, and the files of the others.
    pub fn sort_out(&self, is_forced: bool) -> (Vec<Unit<'a>>, Vec<Settled>) {
        let units = Unit::all_of(self.inputs);
        let is_final =
            |entry: &&Entry| !is_forced || entry.outputs.iter().all(|it| it.left_alone_because.is_none());
        let mut entries: Vec<Option<&Entry>> =
            units.par_iter().map(|unit| self.proven_entry(unit).filter(is_final)).collect();

        // A new file takes its licence and its layout from a neighbour, whose plain output must be at hand.
        let lacks_file = |entry: &Entry| entry.outputs.iter().any(|it| !self.inputs.view.is_file(&it.path));
        let mut due = units.iter().zip(&entries).filter(|(_, entry)| entry.is_none());
        if let Some((new, _)) = due.find(|(unit, _)| self.entries.get(unit.key()).is_none_or(lacks_file)) {
            let nearness = |unit: &Unit<'_>| paths::shared_depth(unit.key().into(), new.key().into());
            let proven = entries.iter_mut().zip(&units).filter(|(entry, _)| entry.is_some());
            if let Some((entry, _)) = proven.max_by_key(|(_, unit)| nearness(unit)) {
                *entry = None;
            }
        }

        let settled = entries.iter().flatten().flat_map(|entry| entry.outputs.clone()).collect();
        let due = units.into_iter().zip(entries).filter(|(_, entry)| entry.is_none());
        (due.map(|(unit, _)| unit).collect(), settled)
    }

    /// The unit's entry, if its files on disk are exactly what these inputs give.
    fn proven_entry(&self, unit: &Unit<'_>) -> Option<&Entry> {
        let entry = self.entries.get(unit.key())?;
        let files = entry.outputs.iter().map(|Settled { path, .. }| {
            Some((path.as_path(), Digest::of(self.inputs.view.bytes(path).ok()?)))
        });
        let has_its_base = || entry.base.as_ref().is_none_or(|base| *base == self.base());
        (self.proof(unit, files.collect::<Option<Vec<_>>>()?) == entry.proof && has_its_base())
            .then_some(entry)
    }

    fn base(&self) -> String {
        let revision = self.execution.base().and_then(|base| base.revision.as_ref());
        revision.map(|revision| revision.commit.clone()).unwrap_or_default()
    }

    /// A unit with a file that is wrong and stays so is not recorded, as a later run may be allowed to write it.
    pub fn record(
        &self,
        units: &[Unit<'_>],
        outputs: &[Output<'_>],
        failures: &[Failure<'_>],
        picks: &[Pick],
    ) {
        let Some(file) = self.file.as_ref().filter(|_| !units.is_empty()) else { return };
        let mut by_unit: HashMap<&str, Vec<&Output<'_>>> = HashMap::new();
        for output in outputs {
            // If it is not plain whose file this is, no unit can be proved on its own.
            let Some(unit) = output.unit else { return };
            by_unit.entry(unit.key()).or_default().push(output);
        }
        let mut entries = self.entries.clone();
        for unit in units {
            let outputs = by_unit.remove(unit.key()).unwrap_or_default();
            let has_failed = failures.iter().any(|failure| failure.unit.key() == unit.key());
            if has_failed
                || outputs.iter().flat_map(|output| &output.withheld).any(|withheld| withheld.is_wrong)
            {
                continue;
            }
            let files =
                outputs.iter().map(|output| (output.file.path.as_path(), Digest::of(output.final_content())));
            let settled = |output: &&Output<'_>| Settled {
                path: output.file.path.clone(),
                plugin: output.plugin.name.clone(),
                left_alone_because: output.withheld.as_ref().map(|withheld| withheld.reason.clone()),
                pick: picks.iter().find(|pick| pick.output == output.file.path).cloned(),
            };
            let hangs_on_base =
                outputs.iter().any(|it| it.withheld.is_some() || licence::has_constraint(&it.file.new));
            let entry = Entry {
                proof: self.proof(unit, files),
                base: hangs_on_base.then(|| self.base()),
                outputs: outputs.iter().map(settled).collect(),
            };
            entries.insert(unit.key().to_owned(), entry);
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
