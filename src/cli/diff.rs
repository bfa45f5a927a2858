use anyhow::Result;

use super::Context;
use super::options::Against;
use crate::engine::{Flags, Policy, Reviewer};
use crate::report::review::{self, Format};
use crate::report::{self, Report, Verdict, terminal};
use crate::workspace::Base;
use crate::workspace::config::breaking::Level;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    against: Against,
    /// Which rules say that a change is breaking [default: `[breaking] level`, else as in `check`]
    #[arg(long, value_enum)]
    level: Option<Level>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args, context: Result<Context>) -> Result<Verdict> {
    match context.and_then(|context| changes(args, &context)) {
        Ok(text) => terminal::out(&text).map(|()| Verdict::Clean),
        Err(problem) if args.format == Format::Json => {
            Report::from(problem).print(report::Format::Json, &Context::folders(None)?)
        }
        Err(problem) => Err(problem),
    }
}

fn changes(args: &Args, context: &Context) -> Result<String> {
    let Context { workspace, toolchain } = context;
    let policy = Policy::new(workspace, &Flags { allow: &[], deny: &[], deny_rest_types: false })?;
    let level = args.level.or(workspace.config.breaking.level).unwrap_or(Level::Stated);
    let base: Base = args.against.open_or_default(context)?;
    let review = Reviewer { workspace, toolchain, policy: &policy, level }.since(&base)?;
    let inventory = workspace.inventory().complete()?;
    // With a go.mod, the contract may be that of a required module.
    if review.entries.is_empty() && inventory.protos.is_empty() && inventory.go_mods.is_empty() {
        context.schema()?;
    }
    review::render(&review, &base.name, args.format)
}
