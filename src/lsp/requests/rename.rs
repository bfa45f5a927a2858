//! The change of the `rename` command, from a name in either language.

use anyhow::{Result, anyhow, bail};
use gen_lsp_types::{self as lsp, PrepareRenamePlaceholder, PrepareRenameResult, WorkspaceEdit};

use super::target::with_declaration;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::edit::uses;
use crate::lsp::client::explained;
use crate::lsp::snapshot::Snapshot;
use crate::schema::{Declaration, FullName};

/// It offers the name that the schema has, also in Go, as that is the one to replace.
pub fn prepare(snapshot: &Snapshot, params: lsp::PrepareRenameParams) -> Result<Option<PrepareRenameResult>> {
    with_declaration(snapshot, &params.text_document_position_params, |declaration, range| {
        require_own(snapshot, &declaration)?;
        let placeholder: String = declaration.name.to_owned();
        Ok(Some(PrepareRenameResult::PrepareRenamePlaceholder(PrepareRenamePlaceholder {
            range,
            placeholder,
        })))
    })
}

pub fn rename(snapshot: &Snapshot, params: lsp::RenameParams) -> Result<Option<WorkspaceEdit>> {
    with_declaration(snapshot, &params.text_document_position_params, |declaration, _| {
        require_own(snapshot, &declaration)?;
        let old: FullName = declaration.full_name();
        let new: &str = &params.new_name;
        // A refusal may speak of flags, which an editor cannot pass.
        let refused =
            |error| anyhow!("{}\nin a terminal, this is `protowarden rename {old} {new}`", explained(&error));
        let plan = |toolchain: &_| snapshot.state.rename(&old, new, toolchain).map_err(refused);
        snapshot.planned(format!("Renaming {old}"), plan).map(Some)
    })
}

fn require_own(snapshot: &Snapshot, declaration: &Declaration<'_>) -> Result<()> {
    let path = declaration.file.path();
    if !snapshot.state.schema().files().any(|file| file.path() == path) {
        bail!(Problem::new(format!(
            "cannot rename {declaration}: the project does not write {}",
            paths::shown(path)
        )));
    }
    if !uses::KINDS.contains(&declaration.element) {
        bail!(Problem::new(format!("cannot rename {declaration}")).help("rename it by hand"));
    }
    Ok(())
}
