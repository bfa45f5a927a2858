//! What `init` asks: the configuration that makes `check` do what buf did, and whether `check` would pass.

use anyhow::Result;

use super::{Flags, Policy, Run, breaking, style};
use crate::base::finding::Severity;
use crate::edit::format;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

/// The `[lint]` and `[breaking]` tables for `init` to write. `None` where there is no `buf.yaml`.
pub fn settings_like_buf(workspace: &Workspace) -> Result<Option<String>> {
    let (modules, protos) = (workspace.buf_modules().complete()?, &workspace.inventory().protos);
    if protos.iter().all(|file| modules.holder(file).is_none()) {
        return Ok(None);
    }
    for module in &modules.modules {
        style::FAMILY.select(module, &module.lint)?;
        breaking::FAMILY.select(module, &module.breaking)?;
    }
    // buf.yaml does not say whether a team runs `buf format`, but its files do.
    let is_formatted = format::plan(workspace, protos)?.change.files().is_empty();
    let format =
        if is_formatted { "format = true" } else { "# format = true  # once `protowarden format` has run" };
    Ok(Some(format!(
        "[lint]\nstyle = true  # the lint rules of buf.yaml\n{format}\n\n\
         [breaking]\nlevel = \"buf\"  # the breaking rules of buf.yaml\n"
    )))
}

/// How many errors the rules of `check` find, apart from those that run plugins.
pub fn standing_errors(workspace: &Workspace, toolchain: &Toolchain) -> Result<usize> {
    let policy = Policy::new(workspace, &Flags { allow: &[], deny: &[], deny_rest_types: true })?;
    let mut run = Run::new(workspace, toolchain, &policy);
    run.lint(&workspace.schema());
    Ok(run.finish(None).diagnostics.iter().filter(|found| found.severity == Severity::Error).count())
}
