//! What the last commit had, which tells a new schema from an old one and remembers deleted outputs.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::output::{Names, Output};
use crate::toolchain::Toolchain;
use crate::toolchain::git::{Entry, Revision};
use crate::workspace::Workspace;
use crate::workspace::inventory::is_hidden_from_go;

/// Few enough for any command line.
const MOST_PATHSPECS: usize = 100;

/// Empty without git or a commit, and then every schema counts as new.
#[derive(Default)]
pub struct History<'a> {
    head: Option<Revision<'a>>,
    entries: Vec<Entry>,
    protos: HashSet<Utf8PathBuf>,
}

impl<'a> History<'a> {
    pub fn read(workspace: &'a Workspace, toolchain: &Toolchain) -> Self {
        let Ok(head) = toolchain.revision(&workspace.root, "HEAD") else { return Self::default() };
        let entries = head.list("").unwrap_or_default();
        let protos = entries.iter().map(|entry| &entry.path).filter(|path| path.as_str().ends_with(".proto"));
        Self { protos: protos.cloned().collect(), head: Some(head), entries }
    }

    pub fn is_new(&self, proto: &Utf8Path) -> bool {
        !self.protos.contains(proto)
    }

    /// Whether one of `outputs` was regenerated after the last change to `proto`, which still got no code.
    pub fn has_passed_over<'o>(
        &self,
        proto: &'o Utf8Path,
        outputs: impl Iterator<Item = &'o Output>,
    ) -> bool {
        let outputs = outputs.map(|output| output.path.as_path()).take(MOST_PATHSPECS);
        let paths: Vec<&Utf8Path> = outputs.chain([proto]).collect();
        let head = self.head.as_ref().filter(|_| !self.is_new(proto));
        let changed = head.and_then(|head| head.last_changed(&paths).ok()).unwrap_or_default();
        !changed.is_empty() && changed.iter().all(|path| path != proto)
    }

    /// Whether a file that `import` could mean was committed and is gone now.
    pub fn has_lost(&self, import: &str) -> bool {
        self.protos
            .iter()
            .any(|proto| proto.as_str().ends_with(import) && proto.ends_with(import) && !proto.exists())
    }

    /// Whether a file differs from the commit's, or is not in it.
    pub fn is_edited(&self, path: &Utf8Path) -> bool {
        let now: Option<String> = std::fs::read_to_string(path).ok();
        let entry = self.entries.iter().find(|entry| entry.path.as_str() == path.as_str());
        if entry.zip(now.as_ref()).is_some_and(|(entry, now)| entry.has_content(now.as_bytes())) {
            return false;
        }
        let committed = self.contents(|entry| entry.path == path).pop().map(|(_, text)| text);
        let lines = |text: Option<String>| text.map(|text| text.replace("\r\n", "\n"));
        lines(committed) != lines(now)
    }

    /// The committed outputs that are gone, or have lost their header.
    pub fn deleted_outputs(
        &self,
        workspace: &Workspace,
        on_disk: &[Output],
        protos: &[&Utf8PathBuf],
    ) -> Vec<Output> {
        let names = Names::of(protos);
        let whole = on_disk.iter().filter(|output| !output.has_lost_header());
        let present: HashSet<&Utf8PathBuf> = whole.map(|output| &output.path).collect();
        let sparse = &workspace.inventory().unchecked_out;
        let is_deleted = |entry: &Entry| {
            names.may_be_output(&entry.path)
                && !present.contains(&entry.path)
                && (entry.path.as_str().ends_with(".pb.go") || !entry.path.exists())
                && workspace.owns(&entry.path)
                && !is_hidden_from_go(&workspace.root, &entry.path)
                && sparse.binary_search_by(|path| path.as_str().cmp(entry.path.as_str())).is_err()
        };
        let outputs =
            self.contents(is_deleted).into_iter().filter_map(|(path, text)| Output::committed(&path, text));
        outputs.filter(|output| !output.has_lost_header()).collect()
    }

    /// A partial clone may lack them, and then there is nothing to remember.
    fn contents(&self, is_wanted: impl Fn(&Entry) -> bool) -> Vec<(Utf8PathBuf, String)> {
        let entries: Vec<Entry> = self.entries.iter().filter(|entry| is_wanted(entry)).cloned().collect();
        let contents = self.head.iter().flat_map(|head| head.read(&entries)).flatten();
        let texts: Vec<String> = contents.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
        entries.into_iter().map(|entry| entry.path).zip(texts).collect()
    }
}
