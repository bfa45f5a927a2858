//! Has Go compile packages and their tests as a change would leave them, and writes nothing to the project.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::Toolchain;
use super::go::stay_offline;
use super::go_listing::{self, GoError, Listed};
use super::go_overlay::Overlay;
use super::go_sandbox::Sandbox;
use crate::base::change::Change;
use crate::base::files::Files;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};
use crate::base::{limits, paths};
use crate::golang::modules::{Modules, go_flag, go_setting};
use crate::golang::{self, BuildSetting};

#[derive(Default)]
pub struct Build {
    /// Also for each file that Go could not compile at all.
    pub errors: BTreeSet<GoError>,
    /// What the user must run in the module's folder before it builds as it did here.
    pub commands: BTreeSet<String>,
}

/// What one run of `go list` compiles.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
enum Job {
    /// The packages of the files.
    Packages(BuildSetting),
    /// A file with the tag `ignore`, which is a program by itself.
    Program(Utf8PathBuf),
}

/// One module, as a change would leave it.
struct Checker<'a> {
    toolchain: &'a Toolchain,
    project: Modules,
    overlay: Overlay,
}

impl Toolchain {
    /// Compiles each of `files`, which are in the module of `go_mod`, in a build that includes it.
    pub fn go_build(&self, go_mod: &Utf8Path, files: &[&Utf8Path], change: &Change) -> Result<Build> {
        let project = Modules::read(&Files::default(), go_mod)?;
        let checker = Checker { toolchain: self, project, overlay: Overlay::of(change)? };
        let (usual, contents): (BuildSetting, Files) =
            (checker.usual_setting()?, Files::default().under(change));
        let mut build = Build::default();
        let mut jobs: BTreeMap<Job, Vec<&Utf8Path>> = BTreeMap::new();
        for &path in files.iter().filter(|path| contents.is_file(path)) {
            let source = contents.source(path)?;
            match usual.adapted_to(&source) {
                Some(setting) => jobs.entry(Job::Packages(setting)).or_default().push(path),
                None if golang::Build::of(&source) == golang::Build::Never => {
                    jobs.insert(Job::Program(path.to_owned()), Vec::new());
                }
                None => {
                    _ = build
                        .errors
                        .insert(GoError::in_file(path, "no build that includes this file was found"))
                }
            }
        }
        for (job, files) in &jobs {
            checker.compile(job, files, &mut build)?;
        }
        Ok(build)
    }
}

impl Checker<'_> {
    /// That of the user's own `go build`, so that Go finds their dependencies in its cache.
    fn usual_setting(&self) -> Result<BuildSetting> {
        let mut command = Command::new("go");
        command.args(["env", "GOOS", "GOARCH", "CGO_ENABLED"]).env("GOTOOLCHAIN", "local");
        let answer: Vec<u8> =
            process::run(&mut command, Vec::new(), limits::TOOL_TIME).map_err(unchecked)?.stdout;
        let answer = String::from_utf8_lossy(&answer);
        let [system, processor, cgo] = answer.lines().collect::<Vec<&str>>()[..] else {
            bail!("cannot read what `go env` printed");
        };
        let tags: String = go_flag("tags").unwrap_or_default();
        Ok(BuildSetting {
            system: system.to_owned(),
            processor: processor.to_owned(),
            has_cgo: cgo == "1",
            tags: tags.split_terminator(',').map(str::to_owned).collect(),
        })
    }

    fn compile(&self, job: &Job, files: &[&Utf8Path], build: &mut Build) -> Result<()> {
        let project: &Modules = &self.project;
        let sandbox = Sandbox::inside(project, &project.main.module)?;
        let mut command: Command =
            self.command(&sandbox, job, files, sandbox.modfile.as_ref().map(|_| "-mod=readonly"));
        let mut packages: Vec<Listed> = list(&mut command)?;
        if packages.iter().any(Listed::is_missing) {
            let sandbox = Sandbox::with_own_go_mod(project)?;
            let modfile: Option<String> = sandbox.modfile.as_ref().map(|file| format!("-modfile={file}"));
            let completed: Vec<Listed> = list(&mut self.command(&sandbox, job, files, modfile.as_deref()))?;
            build.commands.insert(self.completing_command(&packages, &completed));
            packages = completed;
        }
        for package in &packages {
            build.errors.extend(package.errors(project.main.folder(), &self.overlay));
            let left_out = package.left_out().filter(|path| files.contains(&path.as_path()));
            build
                .errors
                .extend(left_out.map(|path| GoError::in_file(&path, "Go cannot compile this file here")));
        }
        Ok(())
    }

    fn command(
        &self,
        sandbox: &Sandbox,
        job: &Job,
        files: &[&Utf8Path],
        module_flag: Option<&str>,
    ) -> Command {
        // Unlike `go build`, this takes tests too, and links nothing.
        let mut command: Command =
            sandbox.go(&["list", "-e", "-export", "-deps", "-test", "-buildvcs=false", "-gcflags=-e"]);
        command.args([go_listing::FIELDS, &format!("-overlay={}", self.overlay.index)]).args(module_flag);
        if go_setting("GOFLAGS").is_some_and(|flags| flags.contains("-trimpath")) {
            command.arg("-trimpath");
        }
        let argument = |path: &Utf8Path| format!("./{}", paths::relative(path, self.project.main.folder()));
        match job {
            Job::Packages(BuildSetting { system, processor, has_cgo, tags }) => {
                command.envs([("GOOS", system), ("GOARCH", processor)]);
                command.env("CGO_ENABLED", if *has_cgo { "1" } else { "0" });
                command.arg(format!("-tags={}", Vec::from_iter(tags.iter().cloned()).join(",")));
                command.args(BTreeSet::from_iter(files.iter().map(|path| argument(paths::folder_of(path)))));
            }
            Job::Program(path) => _ = command.arg(argument(path)),
        }
        if self.toolchain.offline {
            stay_offline(&mut command);
        }
        command
    }

    /// The command that gives the module what was missing from `first`, at the versions of `completed`.
    fn completing_command(&self, first: &[Listed], completed: &[Listed]) -> String {
        let missing: BTreeSet<&String> =
            first.iter().filter(|it| it.is_missing()).map(|it| &it.import_path).collect();
        let found = completed.iter().filter(|package| missing.contains(&package.import_path));
        let wanted: Vec<String> = found.filter_map(Listed::at_version).collect();
        let get: String =
            if wanted.is_empty() { "go mod tidy".to_owned() } else { format!("go get {}", wanted.join(" ")) };
        match (&self.project.vendor, self.project.work()) {
            (None, _) => get,
            (Some(_), None) => format!("{get} && go mod vendor"),
            (Some(_), Some(_)) => format!("{get} && go work vendor"),
        }
    }
}

fn list(command: &mut Command) -> Result<Vec<Listed>> {
    match process::run(command, Vec::new(), limits::BUILD_TIME) {
        Ok(finished) => Listed::all_in(&finished.stdout),
        Err(Failure::Exited { stderr, .. }) => Ok(vec![Listed::unloaded(stderr)]),
        Err(failure) => bail!(unchecked(failure)),
    }
}

fn unchecked(failure: Failure) -> Problem {
    let help: &str = match failure {
        Failure::NotFound => {
            "install Go and put it on the PATH, or pass --no-verify to write the edit unchecked"
        }
        _ => "make `go build` work here, or pass --no-verify to write the edit unchecked",
    };
    Problem::new(format!("nothing is changed, as Go cannot check the edit: `go` {failure}")).help(help)
}
