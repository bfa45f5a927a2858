//! What every command starts from: the workspace and the toolchain.

use anyhow::{Context as _, Result, bail};
use camino::Utf8PathBuf;

use super::Global;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::engine::{Policy, Run};
use crate::report::{Folders, terminal};
use crate::schema::Schema;
use crate::toolchain::{Cache, Toolchain};
use crate::workspace::Workspace;

pub struct Context {
    pub workspace: Workspace,
    pub toolchain: Toolchain,
}

impl Context {
    pub fn new(global: &Global) -> Result<Self> {
        let here: Utf8PathBuf = enter_directory(global)?;
        Ok(Self {
            workspace: Workspace::find(&here, global.config.as_deref())?,
            toolchain: Toolchain {
                cache: Cache::locate(&here),
                offline: global.offline,
                progress: Box::<terminal::Stderr>::default(),
            },
        })
    }

    pub fn folders(context: Option<&Self>) -> Result<Folders> {
        let working = paths::working_folder()?;
        let root = context.map_or(&working, |context| &context.workspace.root);
        Ok(Folders {
            repository: crate::workspace::repository_root(root).unwrap_or(root).to_owned(),
            working,
        })
    }

    pub fn run<'a>(&'a self, policy: &'a Policy) -> Run<'a> {
        Run::new(&self.workspace, &self.toolchain, policy)
    }

    /// The project's schema. A run that has nothing to examine never passes.
    pub fn schema(&self) -> Result<Schema> {
        let schema = self.schema_if_any()?;
        // The message of a pair may be another module's.
        if self.workspace.config.drift.as_ref().is_none_or(Vec::is_empty) {
            self.require_files(&schema)?;
        }
        Ok(schema)
    }

    pub fn schema_if_any(&self) -> Result<Schema> {
        self.workspace.inventory().complete()?;
        Ok(self.workspace.schema())
    }

    pub fn require_files(&self, schema: &Schema) -> Result<()> {
        self.workspace.inventory().complete()?;
        if schema.own_files().is_empty() && schema.problems.is_empty() {
            let message = format!("there is no .proto file to examine in {}", self.workspace.root);
            bail!(Problem::new(message).help("files that git ignores, `exclude`, vendor/ and third_party/ do not count; use -C for another checkout"));
        }
        Ok(())
    }
}

/// Follows `-C`, and returns the working folder.
pub fn enter_directory(global: &Global) -> Result<Utf8PathBuf> {
    if let Some(directory) = &global.directory {
        std::env::set_current_dir(directory).with_context(|| {
            Problem::new(format!("cannot enter {directory}")).help("check the folder given to -C")
        })?;
    }
    paths::working_folder()
}
