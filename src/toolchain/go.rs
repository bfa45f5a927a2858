//! Has Go build plugins and download modules.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use reqwest::Url;

use super::go_sandbox::Sandbox;
use super::{GoProgram, Toolchain};
use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};
use crate::base::scratch::Scratch;
use crate::golang::gomod::ModuleVersion;
use crate::golang::modules::{self, Modules};

impl Toolchain {
    /// The path of `program`, built into the cache if it is not there yet.
    pub fn go_program(&self, program: &GoProgram) -> Result<Utf8PathBuf> {
        // Some plugins put their own name into what they write.
        let file = format!("{}{}", program.name(), env::consts::EXE_SUFFIX);
        if !program.is_local {
            let entry = format!("plugins/{}", program.identity().short());
            return Ok(self
                .cache
                .install(&entry, |folder| self.build(program, &folder.join(&file)))?
                .join(&file));
        }
        let scratch = Scratch::new()?;
        let built = scratch.path().join(&file);
        self.build(program, &built)?;
        let entry = format!("plugins/{}", Digest::of_parts([file.as_bytes(), &fs::read(&built)?]).short());
        let copy = |folder: &Utf8Path| Ok(fs::copy(&built, folder.join(&file)).map(drop)?);
        Ok(self.cache.install(&entry, copy)?.join(&file))
    }

    fn build(&self, program: &GoProgram, output: &Utf8Path) -> Result<()> {
        let what = format!("{} {}", program.name(), program.version);
        self.progress.step(&format!("building {what}"));
        let project =
            program.project.as_deref().map(|path| Modules::read(&Files::default(), path)).transpose()?;
        let directives = program.directives();
        let sandbox = match &project {
            Some(project) if program.is_built_in_project() => Sandbox::inside(project, &program.package)?,
            _ => Sandbox::apart(&directives, project.as_ref())?,
        };
        let run = |command: &mut Command| {
            if self.offline {
                stay_offline(command);
            }
            process::run(command, Vec::new(), limits::TOOL_TIME).map_err(|failure| {
                let help = match failure {
                    Failure::NotFound => "install Go and put it on the PATH; it builds the plugins",
                    _ if self.offline => "run once without --offline, so that Go can download it",
                    _ if program.is_local => {
                        "correct what Go reports; `go build` on that package shows the same"
                    }
                    _ => "check that this version exists and that Go can reach its module proxy",
                };
                Problem::new(format!("cannot build {what}: `go` {failure}")).help(help)
            })
        };

        // A plugin runs here, whatever the project is compiled for. Only a value outranks `go env -w`.
        let host = run(&mut sandbox.go(&["env", "GOHOSTOS", "GOHOSTARCH"]))?.stdout;
        let host = String::from_utf8_lossy(&host);
        let for_host =
            ["GOOS", "GOARCH"].into_iter().zip(host.lines()).chain([("GOAMD64", "v1"), ("GOARM64", "v8.0")]);
        if directives.is_empty() && !program.is_built_in_project() {
            run(sandbox
                .go(&["get", "--", &format!("{}@{}", program.package, program.version)])
                .envs(for_host.clone()))?;
        }
        let mut build =
            sandbox.go(&["build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output.as_str()]);
        build.args(sandbox.modfile.iter().map(|file| format!("-modfile={file}")));
        run(build.args(["--", &program.package]).envs(for_host))?;
        Ok(())
    }

    /// The folder of `module` in Go's module cache. A download is checked by the sums of `project`.
    pub fn download_module(&self, module: &ModuleVersion, project: &Modules) -> Result<Utf8PathBuf> {
        let problem = |cause: &str| {
            Problem::new(format!("the Go module {module} is not on disk, and {cause}"))
                .help(format!("run `go mod download {module}` where Go can reach it, or vendor it"))
        };
        if self.offline {
            bail!(problem("--offline forbids the download"));
        }
        self.progress.step(&format!("downloading {module}"));
        let sandbox = Sandbox::apart("", Some(project))?;
        let mut command = sandbox.go(&["mod", "download", "--", &module.to_string()]);
        // A download needs no other toolchain, and a checkout must not be able to ask for one.
        match process::run(command.env("GOTOOLCHAIN", "local"), Vec::new(), limits::TOOL_TIME) {
            // Go says so once it has checked and unpacked the module, and we only read it.
            Err(Failure::Exited { stderr, .. }) if stderr.contains("requires go >= ") => {}
            outcome => drop(outcome.map_err(|failure| problem(&format!("`go` {failure}")))?),
        }
        modules::cached(module).with_context(|| {
            format!("Go downloaded {module}, but not into {}; set GOMODCACHE", modules::module_cache())
        })
    }
}

/// The module cache serves as its own proxy: unlike `GOPROXY=off`, that still lets Go look up a package.
pub(super) fn stay_offline(command: &mut Command) {
    let proxy = Url::from_file_path(modules::module_cache().join("cache/download"))
        .map_or_else(|()| "off".to_owned(), String::from);
    command.env("GOPROXY", proxy).envs([("GONOPROXY", "none"), ("GOSUMDB", "off"), ("GOTOOLCHAIN", "local")]);
}
