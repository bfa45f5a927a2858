//! The last commit, opened when something first asks about it.

use std::sync::OnceLock;

use camino::Utf8Path;

use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

pub struct Base<'a> {
    pub now: &'a Workspace,
    toolchain: &'a Toolchain,
    opened: OnceLock<Option<Workspace>>,
}

impl<'a> Base<'a> {
    pub fn new(now: &'a Workspace, toolchain: &'a Toolchain) -> Self {
        Self { now, toolchain, opened: OnceLock::new() }
    }

    /// `None` without git or a commit.
    pub fn get(&self) -> Option<&Workspace> {
        self.opened.get_or_init(|| self.now.at("HEAD", self.toolchain).ok()).as_ref()
    }

    pub fn bytes(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        self.get()?.files.bytes(path).ok()
    }
}
