//! The commit that a change is judged against. A run opens it once, and every step reads the same one.

use std::sync::OnceLock;

use anyhow::Result;

use super::Workspace;
use crate::schema::Schema;
use crate::toolchain::Toolchain;
use crate::toolchain::git::Fork;

pub struct Base {
    /// What messages call it: the name that the user gave, else that of the default branch.
    pub name: String,
    /// Its files, under today's configuration.
    pub workspace: Workspace,
    /// Which commit a branch came to mean. A tag or a commit needs no such word.
    pub choice: Option<String>,
    schema: OnceLock<Schema>,
}

impl Base {
    /// A branch means the commit at which HEAD left it, and no name means the remote's default branch.
    pub fn open(workspace: &Workspace, name: Option<&str>, toolchain: &Toolchain) -> Result<Self> {
        let name: String = match name {
            Some(name) => name.to_owned(),
            None => toolchain.default_branch(&workspace.root)?,
        };
        let fork: Fork = toolchain.fork(&workspace.root, &name)?;
        let choice: Option<String> = match &fork {
            Fork::NoBranch => None,
            Fork::At(commit) => Some(format!("comparing with {commit:.10}, where HEAD left {name}")),
            Fork::Hidden { tip } => Some(format!(
                "comparing with {tip:.10}, the tip of {name}: this shallow clone does not show where HEAD \
                 left it, which `git fetch --unshallow` would"
            )),
            Fork::Unrelated { tip } => {
                Some(format!("comparing with {tip:.10}, the tip of {name}, which shares no commit with HEAD"))
            }
        };
        let revision: &str = if let Fork::At(commit) = &fork { commit } else { &name };
        Ok(Self { workspace: workspace.at(revision, toolchain)?, name, choice, schema: OnceLock::new() })
    }

    /// Read when it is first asked for.
    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| self.workspace.schema())
    }
}
