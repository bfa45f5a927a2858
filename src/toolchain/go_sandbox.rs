//! Where `go` runs. Each `go.mod`, `go.sum` and `go.work` that it may write is a copy in a scratch folder.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::paths;
use crate::base::scratch::Scratch;
use crate::golang::gomod::{GoMod, quoted};
use crate::golang::modules::{Modules, go_flag, go_setting};

pub struct Sandbox {
    scratch: Scratch,
    folder: Utf8PathBuf,
    /// The value of `GOWORK`.
    work: String,
    /// The value of `-mod`.
    mode: &'static str,
    /// A `go.mod` to read and write in the place of the folder's own.
    pub modfile: Option<Utf8PathBuf>,
}

impl Sandbox {
    /// A module of our own that has `directives`, and the checksums and toolchain of `project`.
    pub fn apart(directives: &str, project: Option<&Modules>) -> Result<Self> {
        let sandbox = Self::new(None, "mod")?;
        let wanted = project.and_then(|modules| modules.work().unwrap_or(&modules.main).wanted_toolchain());
        // Unlike a `go` line, this one is no error where switching is turned off.
        let toolchain = wanted.map(|name| format!("toolchain {name}\n")).unwrap_or_default();
        sandbox
            .write("go.mod", format!("module protowarden.invalid/build\ngo 1.21\n{toolchain}{directives}"))?;
        sandbox.copy("go.sum", &project.map(Modules::sum_files).unwrap_or_default())?;
        Ok(sandbox)
    }

    /// The project's own module, with its `vendor/` if that has `package` or could build it.
    pub fn inside(project: &Modules, package: &str) -> Result<Self> {
        let folder = Some(project.main.folder());
        let is_own = project.members().any(|member| paths::below(package, &member.module).is_some());
        if project.vendor.as_ref().is_some_and(|vendor| is_own || vendor.join(package).is_dir()) {
            let work = project.work().map_or("off", |work| work.path.as_str()).to_owned();
            return Ok(Self { work, ..Self::new(folder, "vendor")? });
        }
        if let Some(work) = project.work() {
            let sandbox = Self::new(folder, "readonly")?;
            sandbox.copy("go.work.sum", &project.sum_files())?;
            return Ok(Self { work: sandbox.write("go.work", movable(work))?.into_string(), ..sandbox });
        }
        Self::with_own_go_mod(project)
    }

    /// The project's module, with a copy of its `go.mod` to which Go may add what is missing.
    pub fn with_own_go_mod(project: &Modules) -> Result<Self> {
        let sandbox = Self::new(Some(project.main.folder()), "mod")?;
        sandbox.copy("go.sum", &project.sum_files())?;
        let modfile: Utf8PathBuf = sandbox.copy("go.mod", std::slice::from_ref(&project.main.path))?;
        // Go takes no copy of a `go.mod` in a workspace, so the other members become replacements.
        let others = project
            .members()
            .skip(1)
            .filter(|member| !project.main.replacements.iter().any(|it| it.path == member.module));
        let replacements: String = others
            .map(|member| {
                format!("replace {} => {}\n", quoted(&member.module), quoted(member.folder().as_str()))
            })
            .collect();
        sandbox.write("go.mod", fs::read_to_string(&modfile)? + &replacements)?;
        Ok(Self { modfile: Some(modfile), ..sandbox })
    }

    /// A module that is itself a copy.
    pub fn in_copy(folder: &Utf8Path) -> Result<Self> {
        Self::new(Some(folder), "mod")
    }

    pub fn go(&self, arguments: &[&str]) -> Command {
        let mut command = self.command("go");
        command.args(arguments);
        command
    }

    /// Of the user's `GOFLAGS`, only those are kept that cannot make a plugin unfit to run.
    pub fn command(&self, program: &str) -> Command {
        let tags = go_flag("tags").map(|tags| format!(" -tags={tags}")).unwrap_or_default();
        let is_cache_writable = go_setting("GOFLAGS").is_some_and(|flags| flags.contains("-modcacherw"));
        let writable = if is_cache_writable { " -modcacherw" } else { "" };
        let mut command = Command::new(program);
        // Go takes `PWD` for its folder if that leads there, and would then see other paths than ours.
        command.current_dir(&self.folder).env("PWD", &self.folder);
        command.env("GOFLAGS", format!("-mod={}{tags}{writable}", self.mode)).env("GOWORK", &self.work);
        // Go's own temporary files then go with ours, however it ends.
        command.env("GOTMPDIR", self.scratch.path()).envs([("GO111MODULE", "on"), ("CGO_ENABLED", "0")]);
        command
    }

    fn new(folder: Option<&Utf8Path>, mode: &'static str) -> Result<Self> {
        let scratch = Scratch::new()?;
        let folder = folder.unwrap_or(scratch.path()).to_owned();
        Ok(Self { scratch, folder, work: "off".to_owned(), mode, modfile: None })
    }

    /// Joins those of `files` that exist into one.
    fn copy(&self, name: &str, files: &[Utf8PathBuf]) -> Result<Utf8PathBuf> {
        let mut joined: Vec<u8> = Vec::new();
        for file in files.iter().filter(|file| file.is_file()) {
            joined.extend(fs::read(file).with_context(|| format!("cannot read {file}"))?);
            joined.push(b'\n');
        }
        self.write(name, joined)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<Utf8PathBuf> {
        let path = self.scratch.path().join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {path}"))?;
        Ok(path)
    }
}

/// A `go.work` that means the same in any folder.
fn movable(work: &GoMod) -> String {
    let go = work.go.iter().map(|version| format!("go {version}\n"));
    let toolchain = work.toolchain.iter().map(|name| format!("toolchain {name}\n"));
    let uses = work.uses.iter().map(|folder| format!("use {}\n", quoted(folder.as_str())));
    let replacements = work.replacements.iter().map(|replacement| {
        let version = replacement.version.as_deref().unwrap_or_default();
        format!("replace {} {version} => {}\n", quoted(&replacement.path), replacement.origin)
    });
    go.chain(toolchain).chain(uses).chain(replacements).collect()
}
