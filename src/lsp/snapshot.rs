//! One project at one moment. Work reads a snapshot, so it never waits for typing, nor typing for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use gen_lsp_types::{MessageType, TextDocumentPositionParams, Uri, WorkspaceEdit};
use lsp_server::ErrorCode;

use super::client::{Client, Refusal};
use super::documents::{self, Documents};
use super::edits::EditWriter;
use super::progress::{self, Work};
use crate::base::files::Files;
use crate::base::source::Source;
use crate::engine::Plan;
use crate::engine::assist::{EditorState, Examination, IsWanted, Settings};
use crate::toolchain::Toolchain;

pub struct Snapshot {
    pub state: Arc<EditorState>,
    pub documents: Documents,
    pub client: Arc<Client>,
    /// The file in which typing led to this snapshot. `None` if something else did.
    pub typed_in: Option<Utf8PathBuf>,
    /// How many edits the project's buffers have had by now, and had when this was made.
    edit_count: Arc<AtomicU64>,
    edits_seen: u64,
    is_outdated: AtomicBool,
}

impl Snapshot {
    pub fn first(state: Arc<EditorState>, documents: &Documents, client: &Arc<Client>) -> Self {
        Self {
            state,
            documents: documents.clone(),
            client: Arc::clone(client),
            typed_in: None,
            edit_count: Arc::default(),
            edits_seen: 0,
            is_outdated: AtomicBool::new(false),
        }
    }

    /// The next one, which cancels the work on this.
    pub fn followed_by(
        &self,
        state: Arc<EditorState>,
        documents: &Documents,
        typed_in: Option<Utf8PathBuf>,
    ) -> Self {
        self.is_outdated.store(true, Ordering::Relaxed);
        let edits_seen: u64 = self.edits_seen + u64::from(typed_in.is_some());
        self.edit_count.store(edits_seen, Ordering::Relaxed);
        let edit_count: Arc<AtomicU64> = Arc::clone(&self.edit_count);
        Self { typed_in, edit_count, edits_seen, ..Self::first(state, documents, &self.client) }
    }

    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }

    /// `None` if `is_wanted` said no before it was done.
    pub fn examination(&self, is_wanted: IsWanted<'_>) -> Option<Examination> {
        let _work = Work::begin(&self.client, "Checking the change".to_owned(), progress::LONG);
        self.state.examine(&self.documents.schema_files(), is_wanted)
    }

    pub fn is_typed_over(&self) -> bool {
        self.edit_count.load(Ordering::Relaxed) != self.edits_seen
    }

    /// The buffer, else the file on disk. `None` for what is no file.
    pub fn source(&self, uri: &Uri) -> Result<Option<Arc<Source>>> {
        let Some(path) = documents::path_of(uri) else { return Ok(None) };
        match self.documents.get(&path) {
            Some(document) => Ok(Some(Arc::clone(&document.source))),
            None => self.state.workspace().files.source(&path).map(Some),
        }
    }

    pub fn place(&self, params: &TextDocumentPositionParams) -> Result<Option<(Arc<Source>, usize)>> {
        let Some(source) = self.source(&params.text_document.uri)? else { return Ok(None) };
        let offset: usize = self.documents.offset(&source, params.position);
        Ok(Some((source, offset)))
    }

    pub fn edit_writer(&self) -> EditWriter<'_> {
        EditWriter { documents: &self.documents, abilities: &self.client.abilities }
    }

    /// Plans an edit that the user has asked for, which may run programs and take minutes. Fails if a file
    /// has changed meanwhile, as only a part of the edit would then fit.
    pub fn planned(
        &self,
        title: String,
        plan: impl FnOnce(&Toolchain) -> Result<Plan>,
    ) -> Result<WorkspaceEdit> {
        let Settings { toolchain, may_download, .. } = &*self.state.disk.settings;
        let progress = Box::new(Work::begin(&self.client, title, Duration::ZERO));
        let plan: Result<Plan> =
            plan(&Toolchain { cache: toolchain.cache.clone(), offline: !may_download, progress });

        let files = plan.iter().flat_map(|plan| plan.change().files());
        let mut unopened = files.filter(|file| self.documents.get(&file.path).is_none());
        if self.is_typed_over() || unopened.any(|file| Files::default().bytes(&file.path).ok() != file.old) {
            let cause: &str = "nothing is changed, as a file was edited meanwhile; ask again";
            bail!(Refusal(ErrorCode::ContentModified, cause.to_owned()));
        }
        let plan: Plan = plan?;
        let edit: WorkspaceEdit = self.edit_writer().change(plan.change())?;
        for (kind, lines) in [(MessageType::Warning, &plan.unfinished), (MessageType::Info, &plan.notes)] {
            if !lines.is_empty() {
                self.client.show(kind, lines.join("\n"));
            }
        }
        Ok(edit)
    }
}
