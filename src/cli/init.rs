use anyhow::{Result, bail};

use super::Context;
use crate::base::change::{Change, FileChange};
use crate::base::problem::Problem;
use crate::base::{names, paths};
use crate::drift::{Analysis, Proposals};
use crate::generate::{self, Compiler, Purpose};
use crate::report::terminal;
use crate::targets::{Corrections, Targets};
use crate::workspace::Workspace;
use crate::{engine, targets};

const OTHER_PAIRS: &str =
    "go one way or need `ignore` entries; `protowarden init --all-pairs` writes those too";

#[derive(clap::Args)]
pub struct Args {
    /// Also write the drift pairs that go one way or need `ignore` entries
    #[arg(long)]
    all_pairs: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let Context { workspace, toolchain } = context;
    let path = workspace.config_source.path.clone();
    if path.exists() {
        bail!(
            Problem::new(format!("{} already exists", paths::shown(&path)))
                .help("edit it, or move it away to discover again")
        );
    }
    let schema = context.schema_if_any()?.complete()?;
    let Proposals { pairs, left_out, faulty } =
        Analysis { workspace, toolchain, schema: &schema }.propose(args.all_pairs)?;
    let settings = engine::settings_like_buf(workspace)?;
    let Some(text) =
        targets::config_text(workspace, toolchain, &corrections(context), &pairs, settings.as_deref())?
    else {
        if left_out > 0 {
            bail!(
                Problem::new("no generated code and no complete pair was found to write down")
                    .help(format!("the pairs {OTHER_PAIRS}"))
            );
        }
        let help =
            "`lint` and `breaking` need no configuration; docs/configuration.md shows how to write a target";
        bail!(Problem::new("no generated code and no conversion was found to write down").help(help));
    };
    let note = format!("wrote {}, with {}", paths::shown(&path), names::counted(pairs.len(), "drift pair"));
    Change::from_iter([FileChange { path, old: None, new: Some(text.into_bytes()) }])
        .apply(&workspace.root)?;
    terminal::note(&note);
    if left_out > 0 {
        terminal::note(&format!("{left_out} more {OTHER_PAIRS}"));
    }
    if faulty > 0 && args.all_pairs {
        terminal::note("each `ignore` entry that says FIXME hides a value that is set, lost and read");
    } else if faulty > 0 {
        terminal::note(&format!(
            "a value is set, lost and read in {}, which `check` will not report; \
             `protowarden drift --discovered` shows where",
            names::counted(faulty, "pair")
        ));
    }
    if let errors @ 1.. = engine::standing_errors(
        &Workspace::find(&workspace.root, Some(&workspace.config_source.path))?,
        toolchain,
    )? {
        terminal::note(&format!(
            "`check` would report {}; to fail only on new ones, run `protowarden check --against origin/main --only-new`, \
             as the action does",
            names::counted(errors, "error")
        ));
    }
    Ok(())
}

/// A target that is written down is trusted, so each recipe is first tried on the files that it came from.
fn corrections(context: &Context) -> Corrections {
    let Context { workspace, toolchain } = context;
    let planned = Targets::of(workspace, toolchain).and_then(|targets| {
        generate::plan(workspace, &targets, Compiler::default(), Purpose::Write, toolchain)
    });
    planned.map(|plan| plan.corrections).unwrap_or_else(|problem| {
        terminal::note(&format!("the targets could not be tried, so run `protowarden generate --check` before you rely on them: {problem:#}"));
        Corrections::default()
    })
}
