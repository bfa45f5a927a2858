//! What is on disk, from one change of it to the next.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Error, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::library::Library;
use crate::base::source::Source;
use crate::engine::{Flags, Policy};
use crate::schema::{ImportIndex, Schema, well_known};
use crate::toolchain::Toolchain;
use crate::workspace::{Base, Workspace};

/// What holds for as long as the editor runs.
pub struct Settings {
    /// In the place of the default branch.
    pub against: Option<String>,
    pub config_file: Option<Utf8PathBuf>,
    /// For all that happens unasked. It is offline, so typing downloads nothing.
    pub toolchain: Toolchain,
    /// For a rename or a fix that the user has asked for.
    pub may_download: bool,
}

pub struct DiskState {
    pub workspace: Workspace,
    pub settings: Arc<Settings>,
    pub(super) policy: Policy,
    /// Why the defaults stand in for the configuration.
    pub(super) misconfiguration: Option<Error>,
    base: OnceLock<Result<Base>>,
    library: Library,
    standard_options: OnceLock<Schema>,
}

impl DiskState {
    /// `earlier` lends what it has parsed.
    pub fn read(root: &Utf8Path, settings: &Arc<Settings>, earlier: Option<&Self>) -> Result<Self> {
        let configured = || -> Result<(Workspace, Policy)> {
            let workspace: Workspace = match earlier.filter(|it| it.misconfiguration.is_none()) {
                Some(earlier) => earlier.workspace.reread()?,
                None => Workspace::find(root, settings.config_file.as_deref())?,
            };
            let policy = Policy::new(&workspace, &Flags { allow: &[], deny: &[], deny_rest_types: true })?;
            Ok((workspace, policy))
        };
        let (workspace, policy, misconfiguration) = match configured() {
            Ok((workspace, policy)) => (workspace, policy, None),
            Err(problem) => (Workspace::unconfigured(root)?, Policy::default(), Some(problem)),
        };
        Ok(Self {
            workspace,
            settings: Arc::clone(settings),
            policy,
            misconfiguration,
            base: OnceLock::new(),
            library: Library::default(),
            standard_options: OnceLock::new(),
        })
    }

    /// Where HEAD left the default branch, else HEAD.
    pub(super) fn base(&self) -> &Result<Base> {
        let open = |name: Option<&str>| Base::open(&self.workspace, name, &self.settings.toolchain);
        self.base.get_or_init(|| match &self.settings.against {
            Some(name) => open(Some(name)),
            None => open(None).or_else(|_| open(Some("HEAD"))),
        })
    }

    pub(super) fn outside(&self, importer: &Utf8Path, import: &str) -> Option<Arc<Source>> {
        self.library.find(&self.workspace, &self.settings.toolchain, importer, import)
    }

    /// `descriptor.proto`, whose messages list the options.
    pub fn standard_options(&self) -> &Schema {
        self.standard_options.get_or_init(|| {
            let root: &Utf8Path = &self.workspace.root;
            let source: Option<Arc<Source>> = self.outside(root, well_known::DESCRIPTOR_FILE);
            let paths: Vec<Utf8PathBuf> = source.iter().map(|source| source.path.clone()).collect();
            let read = |_: &Utf8Path| source.clone().context("there is no cache");
            Schema::load(&paths, &ImportIndex::new(root, &paths, []), read)
        })
    }
}
