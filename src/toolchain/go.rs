//! Runs Go, always in a module of our own making, so that it never sees or edits the user's.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use reqwest::Url;

use super::{Toolchain, scratch_folder};
use crate::base::digest::Digest;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};

/// A main package, and all that decides which code it is built from.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
pub struct GoProgram {
    pub package: String,
    pub version: String,
    /// `require` and `replace` lines. With none, Go looks the package up at `version`.
    pub directives: Vec<String>,
    /// Downloads are checked against this `go.sum`.
    pub sums: Option<Utf8PathBuf>,
    /// Some of its code is in a local folder, so only Go can tell whether it has changed.
    pub is_local: bool,
}

impl GoProgram {
    /// Names the code for good, as published module versions never change.
    pub fn identity(&self) -> Digest {
        Digest::of_parts([&self.package, &self.version].into_iter().chain(&self.directives))
    }

    pub fn name(&self) -> &str {
        self.package.rsplit('/').next().unwrap_or_default()
    }
}

impl Toolchain {
    /// The path of `program`, built into the cache if it is not there yet.
    pub fn go_program(&self, program: &GoProgram, module_cache: &Utf8Path) -> Result<Utf8PathBuf> {
        let file = format!("protoc-plugin{}", env::consts::EXE_SUFFIX);
        let build = |folder: &Utf8Path| self.build(program, &folder.join(&file), module_cache);
        if !program.is_local {
            return Ok(self
                .cache
                .install(&format!("plugins/{}", program.identity().short()), build)?
                .join(&file));
        }
        let (_guard, scratch) = scratch_folder()?;
        build(&scratch)?;
        let entry = format!("plugins/{}", Digest::of(fs::read(scratch.join(&file))?).short());
        let copy = |folder: &Utf8Path| Ok(fs::copy(scratch.join(&file), folder.join(&file)).map(drop)?);
        Ok(self.cache.install(&entry, copy)?.join(&file))
    }

    fn build(&self, program: &GoProgram, output: &Utf8Path, module_cache: &Utf8Path) -> Result<()> {
        let what = format!("{} {}", program.name(), program.version);
        self.progress.step(&format!("building {what}"));
        let (_guard, module) = scratch_module(&program.directives, program.sums.as_deref())?;
        let run = |arguments: &[&str]| {
            let mut command = go(&module, arguments);
            if self.offline {
                stay_offline(&mut command, module_cache);
            }
            process::run(&mut command, Vec::new(), limits::TOOL_TIME).map_err(|failure| {
                let help = match failure {
                    Failure::NotFound => {
                        "install Go and put it on the PATH; it is needed once for each plugin version"
                    }
                    _ if self.offline => "run once without --offline, so that Go can download it",
                    _ => "check that this version exists and that Go can reach its module proxy",
                };
                Problem::new(format!("cannot build {what}: `go` {failure}")).help(help)
            })
        };
        if program.directives.is_empty() {
            run(&["get", "--", &format!("{}@{}", program.package, program.version)])?;
        }
        run(&[
            "build",
            "-trimpath",
            "-buildvcs=false",
            "-ldflags=-s -w",
            "-o",
            output.as_str(),
            "--",
            &program.package,
        ])?;
        Ok(())
    }

    /// Has Go put `module`, written as `path@version`, into its module cache.
    pub fn download_module(&self, module: &str, sums: &Utf8Path) -> Result<()> {
        let problem = |cause: &str| {
            Problem::new(format!("the Go module {module} is not on disk, and {cause}"))
                .help(format!("run `go mod download {module}` where Go can reach it, or vendor it"))
        };
        if self.offline {
            bail!(problem("--offline forbids the download"));
        }
        self.progress.step(&format!("downloading {module}"));
        let (_guard, folder) = scratch_module(&[], Some(sums))?;
        let mut command = go(&folder, &["mod", "download", "--", module]);
        // A download needs no other toolchain, and a checkout must not be able to ask for one.
        process::run(command.env("GOTOOLCHAIN", "local"), Vec::new(), limits::TOOL_TIME)
            .map_err(|failure| problem(&format!("`go` {failure}")))?;
        Ok(())
    }
}

fn scratch_module(
    directives: &[String],
    sums: Option<&Utf8Path>,
) -> Result<(tempfile::TempDir, Utf8PathBuf)> {
    let (guard, scratch) = scratch_folder()?;
    let write = || {
        fs::write(
            scratch.join("go.mod"),
            format!("module protowarden.invalid/build\ngo 1.21\n{}\n", directives.join("\n")),
        )?;
        sums.filter(|sums| sums.is_file())
            .map_or(Ok(()), |sums| fs::write(scratch.join("go.sum"), fs::read(sums)?))
    };
    write().with_context(|| format!("cannot write to {scratch}"))?;
    Ok((guard, scratch))
}

fn go(module: &Utf8Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("go");
    command.args(arguments).current_dir(module);
    command.envs([("GOFLAGS", "-mod=mod"), ("GOWORK", "off"), ("GO111MODULE", "on"), ("CGO_ENABLED", "0")]);
    // A plugin runs here, whatever the project is being compiled for.
    command.env_remove("GOOS").env_remove("GOARCH");
    command
}

/// The module cache serves as its own proxy: unlike `GOPROXY=off`, that still lets Go look up a package.
fn stay_offline(command: &mut Command, module_cache: &Utf8Path) {
    let proxy = Url::from_file_path(module_cache.join("cache/download"))
        .map_or_else(|()| "off".to_owned(), String::from);
    command.env("GOPROXY", proxy).envs([("GONOPROXY", "none"), ("GOSUMDB", "off"), ("GOTOOLCHAIN", "local")]);
}
