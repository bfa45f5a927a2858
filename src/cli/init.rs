use anyhow::{Result, bail};

use super::Context;
use crate::base::change::{Change, FileChange};
use crate::base::problem::Problem;
use crate::base::{names, paths};
use crate::report::terminal;
use crate::{drift, targets};

pub fn run(context: &Context) -> Result<()> {
    let Context { workspace, toolchain } = context;
    let path = workspace.config_source.path.clone();
    if path.exists() {
        bail!(
            Problem::new(format!("{} already exists", paths::shown(&path)))
                .help("edit it, or move it away to discover again")
        );
    }
    let schema = context.schema()?.complete()?;
    let pairs = drift::propose(workspace, &schema, toolchain)?;
    let Some(text) = targets::config_text(workspace, toolchain, &pairs)? else {
        let help =
            "`lint` and `breaking` need no configuration; docs/configuration.md shows how to write a target";
        bail!(Problem::new("no generated code and no conversion was found to write down").help(help));
    };
    let note = format!("wrote {}, with {}", paths::shown(&path), names::counted(pairs.len(), "drift pair"));
    Change::from_iter([FileChange { path, old: None, new: Some(text.into_bytes()) }])
        .apply(&workspace.root)?;
    terminal::note(&note);
    Ok(())
}
