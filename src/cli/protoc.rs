use anyhow::Result;

use super::Context;
use crate::base::problem::Problem;
use crate::report::terminal;
use crate::toolchain::Platform;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download it into the cache, verify it, and print its path
    Install,
    /// Print the path of the protoc that would be used, without downloading
    Path,
    /// Print its download address, without touching the network
    Url {
        /// The output of `uname -sm` or `uname -om`, in any order [default: this machine]
        #[arg(long, value_name = "WORDS")]
        uname: Option<String>,
    },
}

pub fn run(command: &Command, Context { workspace, toolchain }: &Context) -> Result<()> {
    let pin = &workspace.config.protoc;
    let absent = || {
        Problem::new(format!("protoc {} is not installed", pin.release()))
            .help("run `protowarden protoc install`")
    };
    let answer = match command {
        Command::Install => toolchain.install_protoc(pin)?.into_string(),
        Command::Path => toolchain.protoc_at_hand(pin)?.ok_or_else(absent)?.into_string(),
        Command::Url { uname } => {
            pin.url(uname.as_deref().map_or_else(Platform::host, Platform::from_uname)?)
        }
    };
    terminal::out(&(answer + "\n"))
}
