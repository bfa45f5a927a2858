//! What the base commit had, which tells a new schema from an old one and remembers deleted outputs.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::change::{Change, FileChange};
use crate::targets::buf_gen::{Template, TemplatePlugin};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::workspace::generated::GeneratedFile;

pub struct History<'a> {
    now: &'a Workspace,
    /// `None` without git or a commit, and then every schema counts as new.
    base: Option<&'a Workspace>,
}

impl<'a> History<'a> {
    pub fn read(now: &'a Workspace, toolchain: &Toolchain) -> Self {
        Self { now, base: now.base(toolchain) }
    }

    pub fn has_base(&self) -> bool {
        self.base.is_some()
    }

    pub fn is_new(&self, proto: &Utf8Path) -> bool {
        self.base.as_ref().is_none_or(|base| !base.files.is_file(proto))
    }

    /// Whether the base's copy of `template` names `plugin`, at whatever version.
    pub fn has_listed(&self, template: &Template, plugin: &TemplatePlugin) -> bool {
        let committed = self.base.and_then(|base| base.files.source(&template.path).ok());
        let words = plugin.label.split(' ').filter_map(|word| word.split([':', '@']).next());
        committed.is_some_and(|source| words.into_iter().all(|word| source.text.contains(word)))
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
        self.base.and_then(text) != text(self.now)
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
            let listed = index.named_like_outputs().chain(index.non_go_candidates());
            let namesakes = listed.filter(|path| path.file_name() == old.path.file_name());
            let mut alike = namesakes.filter_map(|path| index.file(path));
            alike.any(|file| {
                file.header.generator == old.header.generator
                    && !base.files.is_file(&file.path)
                    && old.source_name().map_or(old.plugin.is_some(), |name| {
                        source(file).is_some_and(|source| source.ends_with(name))
                    })
            })
        };
        let lost = base.generated().named_like_outputs().filter(|path| is_lost(path) && base.owns(path));
        let non_go = base.generated().non_go_candidates().filter(|path| !self.now.files.is_file(path));
        let lost: BTreeSet<&Utf8PathBuf> = lost.chain(non_go).collect();
        let lost = lost.into_iter().filter_map(|path| base.generated().file(path));
        let restored = lost.filter(|old| !old.has_lost_header() && !was_moved(old));
        restored
            .map(|old| FileChange { path: old.path.clone(), old: None, new: Some(old.text().into()) })
            .collect()
    }
}
