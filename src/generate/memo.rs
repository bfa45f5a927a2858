//! Remembers that certain inputs gave certain files, so that a run with nothing changed runs nothing.
//!
//! An entry lists the output paths under one digest, which covers every input and every output. An
//! edited output, a changed import and a damaged entry all fail the same comparison.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::batch::Batch;
use super::compile::Compilers;
use super::output::Output;
use super::plugins::Runners;
use crate::base::digest::Digest;
use crate::base::{change, limits, source};
use crate::toolchain::Cache;

pub struct Memo {
    /// `None` for a batch that is not cached.
    entry: Option<Utf8PathBuf>,
    inputs: Digest,
}

impl Memo {
    pub fn new(
        batch: &Batch<'_>,
        compilers: &Compilers<'_>,
        runners: &Runners<'_>,
        cache: &Cache,
    ) -> Result<Self> {
        let target = batch.target;
        // Named for what is generated and not for its content, so that the cache does not grow with each edit.
        let mut identity: Vec<String> = batch.own.iter().map(|input| input.file.path().to_string()).collect();
        identity.extend(target.plugins.iter().map(|plugin| format!("{} {}", plugin.name, plugin.out)));
        let identity = Digest::of_parts(identity);

        let versions = [
            env!("CARGO_PKG_VERSION").to_owned(),
            compilers.fingerprint(),
            target.compiler_version.clone().into(),
        ];
        let mut inputs = vec![identity, Digest::of_parts(versions)];
        inputs.extend(batch.all.iter().flat_map(|input| [Digest::of(&input.name), input.digest]));
        for plugin in &target.plugins {
            inputs.extend([
                runners.fingerprint(plugin, &target.root)?,
                Digest::of(&plugin.strip_prefix),
                Digest::of_parts(&plugin.options),
            ]);
        }
        let is_cached = target.plugins.iter().all(|plugin| plugin.is_cached);
        let entry = cache.path(&format!("runs/{}", identity.short())).ok().filter(|_| is_cached);
        Ok(Self { entry, inputs: Digest::of_parts(inputs) })
    }

    /// The files that the batch has on disk, if they are exactly what these inputs give.
    pub fn proven_files(&self) -> Option<Vec<Utf8PathBuf>> {
        let entry = source::read_bytes(self.entry.as_ref()?, limits::SOURCE_BYTES).ok()?;
        let (proof, paths): (Digest, Vec<Utf8PathBuf>) = serde_json::from_slice(&entry).ok()?;
        let files = paths.iter().map(|path| {
            Some((path.as_path(), Digest::of(source::read_bytes(path, limits::OUTPUT_BYTES).ok()?)))
        });
        (self.proof(files.collect::<Option<Vec<_>>>()?) == proof).then_some(paths)
    }

    pub fn record(&self, outputs: &[Output<'_>]) {
        let Some(entry) = &self.entry else { return };
        let proof = self
            .proof(outputs.iter().map(|output| (output.file.path.as_path(), Digest::of(&output.file.new))));
        let paths: Vec<&Utf8PathBuf> = outputs.iter().map(|output| &output.file.path).collect();
        // A cache that cannot be written costs time only.
        let _ = change::write_atomically(
            entry,
            serde_json::json!([proof.to_string(), paths]).to_string().as_bytes(),
        );
    }

    fn proof<'a>(&self, files: impl IntoIterator<Item = (&'a Utf8Path, Digest)>) -> Digest {
        let files = files.into_iter().flat_map(|(path, content)| [Digest::of(path.as_str()), content]);
        Digest::of_parts([self.inputs].into_iter().chain(files))
    }
}
