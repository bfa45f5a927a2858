//! Runs a tool that works in place on a Go module, and that starts `go` and other programs by name.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::Toolchain;
use super::go::stay_offline;
use super::go_sandbox::Sandbox;
use crate::base::process::{self, Failure, Finished};
use crate::base::{limits, paths};

impl Toolchain {
    /// `copy` is a module that the tool may do anything to. `helpers` are found before any on the `PATH`.
    pub fn run_in_copy(
        &self,
        tool: &Utf8Path,
        arguments: &[String],
        copy: &Utf8Path,
        helpers: &[Utf8PathBuf],
    ) -> Result<Result<Finished, Failure>> {
        let sandbox = Sandbox::in_copy(copy)?;
        let (mut go, mut command) = (sandbox.go(&["env", "GOROOT"]), sandbox.command(tool.as_str()));
        if self.offline {
            stay_offline(&mut go);
            stay_offline(&mut command);
        }
        let go_root = process::run(&mut go, Vec::new(), limits::TOOL_TIME).context("cannot run `go`")?.stdout;
        // It has gofmt, and comes first so that no `go` beside a helper takes the place of the user's.
        let mut folders = vec![PathBuf::from(String::from_utf8_lossy(&go_root).trim()).join("bin")];
        folders.extend(helpers.iter().map(|helper| paths::folder_of(helper).into()));
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        command.args(arguments).env("PATH", env::join_paths(folders)?);
        Ok(process::run(&mut command, Vec::new(), limits::TOOL_TIME))
    }
}
