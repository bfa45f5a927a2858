//! Remembers what a recipe gave for each path of this checkout, so that a file which was never committed
//! can be replaced or deleted. It permits that, and never decides a verdict.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::change;
use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::generate::output::files::Output;
use crate::toolchain::Cache;

/// A plan may never be written, so the file on disk can be an earlier one.
const KEPT_FOR_EACH_PATH: usize = 4;

/// The digest of the content and the signature of its plugin, the latest first.
type Entries = BTreeMap<Utf8PathBuf, Vec<(String, String)>>;

pub struct Ledger {
    file: Option<Utf8PathBuf>,
    entries: LazyLock<Entries, Box<dyn FnOnce() -> Entries + Send>>,
}

impl Ledger {
    pub fn of(root: &Utf8Path, cache: &Cache) -> Self {
        let file = cache.path(&format!("runs/given-{}", Digest::of(root.as_str()).short())).ok();
        let path = file.clone();
        // An absent or damaged file proves nothing.
        let read = move || serde_json::from_slice(&Files::default().bytes(&path?).ok()?).ok();
        Self { file, entries: LazyLock::new(Box::new(|| read().unwrap_or_default())) }
    }

    /// The signature of the plugin that gave this very file.
    pub fn author_of(&self, path: &Utf8Path, content: &[u8]) -> Option<&str> {
        let (entries, digest) = (self.entries.get(path)?, Digest::of(content).short());
        entries.iter().find(|(known, _)| *known == digest).map(|(_, signature)| signature.as_str())
    }

    pub fn record(&self, outputs: &[Output<'_>]) {
        let Some(file) = self.file.as_ref().filter(|_| !outputs.is_empty()) else { return };
        let mut entries = self.entries.clone();
        for output in outputs {
            let latest = (Digest::of(&output.file.new).short(), output.plugin.signature());
            let known = entries.entry(output.file.path.clone()).or_default();
            known.retain(|other| *other != latest);
            known.insert(0, latest);
            known.truncate(KEPT_FOR_EACH_PATH);
        }
        // A cache that cannot be written costs a proof, and no file.
        let _ = change::write_atomically(file, serde_json::json!(entries).to_string().as_bytes());
    }
}
