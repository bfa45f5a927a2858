//! The Go code of a git revision, as the few files in which it differs from the checkout.

use anyhow::Result;
use camino::Utf8Path;
use rustc_hash::FxHashSet;

use super::go_tree::Overlay;
use crate::base::limits;
use crate::base::source::Source;
use crate::toolchain::Toolchain;
use crate::toolchain::git::Entry;
use crate::workspace::{Workspace, inventory};

/// Reads only files that changed, and of those no test and nothing that Go or `exclude` leaves out.
pub fn go_files_at(revision: &str, workspace: &Workspace, toolchain: &Toolchain) -> Result<Overlay> {
    let commit = toolchain.revision(&workspace.root, revision)?;
    let can_matter = |path: &Utf8Path| {
        let is_code =
            !path.as_str().ends_with("_test.go") && !inventory::is_hidden_from_go(&workspace.root, path);
        is_code && workspace.owns(path)
    };
    let mut entries: Vec<Entry> = commit.list(".go")?;
    let committed: FxHashSet<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
    let on_disk = workspace.inventory().go_files.iter().chain(&workspace.inventory().generated);
    let added = on_disk.filter(|path| path.extension() == Some("go") && !committed.contains(path.as_str()));
    let mut overlay: Overlay = added.map(|path| (path.clone(), None)).collect();

    let changed = commit.changed_paths()?;
    entries.retain(|entry| changed.contains(&entry.path) && can_matter(&entry.path));
    for (entry, content) in entries.iter().zip(commit.read_present(&entries)?) {
        // Without an old file that cannot be read, findings only seem newer than they are.
        let content = content.filter(|bytes| bytes.len() as u64 <= limits::SOURCE_BYTES);
        overlay.insert(entry.path.clone(), content.and_then(|bytes| Source::decode(&entry.path, bytes).ok()));
    }
    Ok(overlay)
}
