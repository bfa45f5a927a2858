//! `lsp`: the language server.

use anyhow::Result;

use super::Global;
use super::context::enter_directory;
use crate::base::paths;
use crate::engine::assist::Settings;
use crate::lsp::{self, Ending};
use crate::report::{Verdict, terminal};
use crate::toolchain::{Cache, Toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// Judge the change since REF [default: the default branch, else HEAD]
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    /// Many editors pass it, and there is no other way to connect
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(args: &Args, global: &Global) -> Result<Verdict> {
    let here = enter_directory(global)?;
    let settings = Settings {
        against: args.against.clone(),
        config_file: global.config.as_ref().map(|file| paths::join(&here, file)),
        toolchain: Toolchain {
            cache: Cache::locate(&here),
            offline: true,
            progress: Box::<terminal::Stderr>::default(),
        },
        may_download: !global.offline,
    };
    // The protocol asks for these exit codes.
    Ok(match lsp::serve(settings)? {
        Ending::AfterShutdown => Verdict::Clean,
        Ending::Abrupt => Verdict::HasErrors,
    })
}
