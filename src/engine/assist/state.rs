//! The checkout as an editor has it at one moment. Making the next state costs nothing, as all is read when it
//! is first asked for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

use super::disk::DiskState;
use crate::base::change::Replacement;
use crate::base::source::Source;
use crate::engine::Outcome;
use crate::schema::Schema;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

pub struct EditorState {
    pub disk: Arc<DiskState>,
    /// The latest workspace that was worked out, and the buffers that have changed since.
    earlier: Workspace,
    changed: BTreeMap<Utf8PathBuf, Arc<Source>>,
    workspace: OnceLock<Workspace>,
    pub(super) schemas: Arc<Schemas>,
    pub(super) go_findings: Findings,
}

/// What an edit to Go leaves as it is.
#[derive(Default)]
pub(super) struct Schemas {
    strict: OnceLock<Schema>,
    with_damaged: OnceLock<Schema>,
    pub findings: Findings,
}

/// Worked out once. Unlike in a `OnceLock`, whoever works on them may give up, and leave it to the next.
#[derive(Default)]
pub(super) struct Findings(Mutex<Option<Arc<Outcome>>>);

impl Findings {
    pub fn get_or_try(&self, find: impl FnOnce() -> Option<Outcome>) -> Option<Arc<Outcome>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.is_none() {
            *known = find().map(Arc::new);
        }
        known.clone()
    }
}

impl EditorState {
    pub fn new(disk: &Arc<DiskState>, buffers: impl IntoIterator<Item = Arc<Source>>) -> Self {
        Self {
            disk: Arc::clone(disk),
            earlier: disk.workspace.clone(),
            changed: buffers.into_iter().map(|buffer| (buffer.path.clone(), buffer)).collect(),
            workspace: OnceLock::new(),
            schemas: Arc::default(),
            go_findings: Findings::default(),
        }
    }

    pub fn with(&self, buffer: &Arc<Source>) -> Self {
        let (earlier, mut changed) = match self.workspace.get() {
            Some(workspace) => (workspace.clone(), BTreeMap::new()),
            None => (self.earlier.clone(), self.changed.clone()),
        };
        changed.insert(buffer.path.clone(), Arc::clone(buffer));
        // A schema answers questions about its generated code too.
        let is_plain_go: bool = is_go(&buffer.path) && !buffer.path.as_str().ends_with(".pb.go");
        let schemas: Arc<Schemas> = if is_plain_go { Arc::clone(&self.schemas) } else { Arc::default() };
        Self { earlier, changed, schemas, ..Self::new(&self.disk, []) }
    }

    /// Whether it has this very text for the file.
    pub fn has(&self, text: &Arc<Source>) -> bool {
        match self.changed.get(&text.path) {
            Some(known) => known == text,
            None => self.earlier.files.source(&text.path).is_ok_and(|known| known == *text),
        }
    }

    pub fn workspace(&self) -> &Workspace {
        self.workspace.get_or_init(|| {
            let texts: Vec<(&Utf8Path, String)> =
                self.changed.values().map(|it| (it.path.as_path(), it.encode(&it.text))).collect();
            let mut replacements: Vec<Replacement<'_>> =
                texts.iter().map(|(path, text)| (*path, Some(text.as_bytes()))).collect();
            replacements.retain(|(path, new)| self.earlier.files.bytes(path).ok().as_deref() != *new);
            self.earlier.replacing(&replacements)
        })
    }

    pub(super) fn toolchain(&self) -> &Toolchain {
        &self.disk.settings.toolchain
    }

    /// As the commands read it.
    pub(super) fn strict_schema(&self) -> &Schema {
        self.schemas.strict.get_or_init(|| self.workspace().schema())
    }

    /// All of the project's files, also the half-typed ones.
    pub fn schema(&self) -> &Schema {
        if self.strict_schema().damaged_files().is_empty() {
            return self.strict_schema();
        }
        self.schemas.with_damaged.get_or_init(|| self.workspace().schema().admitting_damaged())
    }

    /// One file, with what it imports from the checkout.
    pub fn schema_of(&self, path: &Utf8Path) -> Schema {
        self.workspace().schema_of(&[path.to_owned()], None).admitting_damaged()
    }

    /// One file, with what it imports from anywhere.
    pub fn schema_with_outside(&self, path: &Utf8Path) -> Schema {
        let outside = |importer: &Utf8Path, import: &str| self.disk.outside(importer, import);
        self.workspace().schema_of(&[path.to_owned()], Some(&outside)).admitting_damaged()
    }
}

pub fn is_schema(path: &Utf8Path) -> bool {
    path.extension() == Some("proto")
}

pub fn is_go(path: &Utf8Path) -> bool {
    path.extension() == Some("go")
}
