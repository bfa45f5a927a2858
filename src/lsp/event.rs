//! What the main loop waits for.

use std::sync::Arc;

use camino::Utf8PathBuf;
use lsp_server::Message;

use super::snapshot::Snapshot;
use crate::engine::assist::Examination;

pub enum Event {
    Message(Message),
    InputEnded,
    Examined(Arc<Snapshot>, Scope, Examination),
    /// With the root of the project.
    DiskChanged(Utf8PathBuf),
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Scope {
    /// What the open schema files show by themselves.
    OpenFiles,
    Project,
}
