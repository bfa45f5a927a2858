//! What the last commit had, which tells a new schema from an old one and remembers deleted outputs.

use camino::Utf8Path;

use crate::base::change::{Change, FileChange};
use crate::toolchain::Toolchain;
use crate::toolchain::git::Revision;
use crate::workspace::Workspace;
use crate::workspace::generated::GeneratedFile;

/// Few enough for any command line.
const MOST_PATHSPECS: usize = 100;

pub struct History<'a> {
    now: &'a Workspace,
    /// `None` without git or a commit, and then every schema counts as new.
    base: Option<Workspace>,
    head: Option<Revision>,
}

impl<'a> History<'a> {
    pub fn read(now: &'a Workspace, toolchain: &Toolchain) -> Self {
        Self { now, base: now.at("HEAD", toolchain).ok(), head: toolchain.revision(&now.root, "HEAD").ok() }
    }

    pub fn is_new(&self, proto: &Utf8Path) -> bool {
        self.base.as_ref().is_none_or(|base| !base.files.is_file(proto))
    }

    /// Whether one of `outputs` was regenerated after the last change to `proto`, which still got no code.
    pub fn has_passed_over<'o>(
        &self,
        proto: &'o Utf8Path,
        outputs: impl Iterator<Item = &'o GeneratedFile>,
    ) -> bool {
        let outputs = outputs.map(|output| output.path.as_path()).take(MOST_PATHSPECS);
        let paths: Vec<&Utf8Path> = outputs.chain([proto]).collect();
        let head = self.head.as_ref().filter(|_| !self.is_new(proto));
        let changed = head.and_then(|head| head.last_changed(&paths).ok()).unwrap_or_default();
        !changed.is_empty() && changed.iter().all(|path| path != proto)
    }

    /// Whether a file that `import` could mean was committed and is gone now.
    pub fn has_lost(&self, import: &str) -> bool {
        let mut protos = self.base.iter().flat_map(|base| base.inventory().all_protos());
        protos.any(|it| it.as_str().ends_with(import) && it.ends_with(import) && !self.now.files.is_file(it))
    }

    /// Whether a file differs from the commit's, or is not in it.
    pub fn is_edited(&self, path: &Utf8Path) -> bool {
        let text =
            |workspace: &Workspace| Some(workspace.files.source(path).ok()?.text.replace("\r\n", "\n"));
        self.base.as_ref().and_then(text) != text(self.now)
    }

    /// Puts back the committed outputs that are gone, or have lost their header, but not those that were moved.
    pub fn restoration(&self) -> Change {
        let Some(base) = &self.base else { return Change::default() };
        let index = self.now.generated();
        let is_lost = |path: &Utf8Path| match index.file(path) {
            Some(file) => file.has_lost_header(),
            None => path.as_str().ends_with(".pb.go") || !self.now.files.is_file(path),
        };
        let was_moved = |old: &GeneratedFile| {
            let source = |file: &GeneratedFile| index.source_of(file).map(|source| &source.path);
            let namesakes =
                index.named_like_outputs().filter(|path| path.file_name() == old.path.file_name());
            let mut alike = namesakes.filter_map(|path| index.file(path));
            alike.any(|file| {
                file.header.generator == old.header.generator
                    && !base.files.is_file(&file.path)
                    && source(file)
                        .is_some_and(|source| old.source_name().is_some_and(|name| source.ends_with(name)))
            })
        };
        let lost = base.generated().named_like_outputs().filter(|path| is_lost(path) && base.owns(path));
        let lost = lost.filter_map(|path| base.generated().file(path));
        let restored = lost.filter(|old| !old.has_lost_header() && !was_moved(old));
        restored
            .map(|old| FileChange { path: old.path.clone(), old: None, new: Some(old.text().into()) })
            .collect()
    }
}
