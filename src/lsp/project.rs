//! One checkout that the editor works in.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::checker::Checker;
use super::client::Client;
use super::diagnostics::Board;
use super::documents::Documents;
use super::event::Event;
use super::snapshot::Snapshot;
use crate::base::source::Source;
use crate::engine::assist::{DiskState, EditorState, Settings};

pub struct Project {
    pub snapshot: Arc<Snapshot>,
    pub board: Board,
    checker: Checker,
}

impl Project {
    pub fn open(
        root: &Utf8Path,
        settings: &Arc<Settings>,
        documents: &Documents,
        client: &Arc<Client>,
        events: &Sender<Event>,
    ) -> Result<Self> {
        let disk = Arc::new(DiskState::read(root, settings, None)?);
        let state = Arc::new(EditorState::new(&disk, documents.sources().cloned()));
        let snapshot = Arc::new(Snapshot::first(state, documents, client));
        let checker = Checker::start(events)?;
        checker.check(&snapshot);
        Ok(Self { snapshot, board: Board::default(), checker })
    }

    /// Editors open many files only to show them, and that is no reason to check anything again.
    pub fn take_opened(&mut self, buffer: &Arc<Source>, documents: &Documents) {
        let state: &Arc<EditorState> = &self.snapshot.state;
        self.advance(
            if state.has(buffer) { Arc::clone(state) } else { state.with(buffer).into() },
            documents,
            None,
        );
    }

    pub fn take_typed(&mut self, buffer: &Arc<Source>, documents: &Documents) {
        self.advance(self.snapshot.state.with(buffer).into(), documents, Some(buffer.path.clone()));
    }

    /// What was not saved is dropped.
    pub fn take_closed(&mut self, buffer: &Arc<Source>, documents: &Documents) {
        let state: &Arc<EditorState> = &self.snapshot.state;
        let is_saved: bool =
            state.disk.workspace.files.source(&buffer.path).is_ok_and(|saved| saved == *buffer);
        let others = || EditorState::new(&state.disk, documents.sources().cloned());
        self.advance(if is_saved { Arc::clone(state) } else { others().into() }, documents, None);
    }

    /// Any change on disk may be one of the list of files, the configuration or the base.
    pub fn read_disk_again(&mut self, documents: &Documents) -> Result<()> {
        let earlier: &DiskState = &self.snapshot.state.disk;
        let disk = Arc::new(DiskState::read(&earlier.workspace.root, &earlier.settings, Some(earlier))?);
        self.advance(EditorState::new(&disk, documents.sources().cloned()).into(), documents, None);
        Ok(())
    }

    fn advance(&mut self, state: Arc<EditorState>, documents: &Documents, typed_in: Option<Utf8PathBuf>) {
        self.snapshot = Arc::new(self.snapshot.followed_by(state, documents, typed_in));
        self.checker.check(&self.snapshot);
    }
}
