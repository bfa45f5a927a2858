use anyhow::{Result, bail};

use super::Context;
use crate::base::problem::Problem;
use crate::base::{names, paths};
use crate::drift::{Analysis, Proposals};
use crate::engine::Adoption;
use crate::report::terminal;

const OTHER_PAIRS: &str =
    "go one way or need `ignore` entries; `protowarden init --all-pairs` writes those too";

#[derive(clap::Args)]
pub struct Args {
    /// Also write the drift pairs that go one way or need `ignore` entries
    #[arg(long)]
    all_pairs: bool,
    /// Also write the targets that a buf.gen.yaml states, so that it can be deleted
    #[arg(long)]
    all_targets: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let Context { workspace, toolchain } = context;
    let path = &workspace.config_source.path;
    if path.exists() {
        bail!(
            Problem::new(format!("{} already exists", paths::shown(path)))
                .help("edit it, or move it away to discover again")
        );
    }
    let schema = context.schema_if_any()?.complete()?;
    let Proposals { pairs, left_out, faulty } =
        Analysis { workspace, toolchain, schema: &schema }.propose(args.all_pairs)?;
    let adoption = Adoption::of(workspace, toolchain, pairs, args.all_targets)?;
    for note in &adoption.notes {
        terminal::note(note);
    }
    if adoption.is_empty() {
        if left_out > 0 {
            bail!(
                Problem::new("no generated code and no complete pair was found to write down")
                    .help(format!("the pairs {OTHER_PAIRS}"))
            );
        }
        let help =
            "`lint` and `breaking` need no configuration; docs/configuration.md shows how to write a target";
        bail!(Problem::new("no generated code and no conversion was found to write down").help(help));
    }
    adoption.change()?.apply(&workspace.root)?;
    let pairs = names::counted(adoption.pairs.len(), "drift pair");
    terminal::note(&format!("wrote {}, with {pairs}", paths::shown(path)));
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
    if let errors @ 1.. = adoption.standing_errors {
        terminal::note(&format!(
            "`check` would report {}; to fail only on new ones, run `protowarden check --against origin/main --only-new`, \
             as the action does",
            names::counted(errors, "error")
        ));
    }
    Ok(())
}
