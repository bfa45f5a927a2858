//! Which version of a plugin for another language runs, and where it is installed from.

use anyhow::Result;
use camino::Utf8Path;

use super::generator::{Builtin, Generator, Program};
use super::lock_files;
use crate::base::problem::Problem;
use crate::golang::semver;
use crate::toolchain::{CompilerVersion, GoProgram, Package, Registry, Release, Toolchain};
use crate::workspace::Workspace;
use crate::workspace::catalogue::non_go::{self, NonGoPlugin, ProtocWheel, Supplier};

/// One plugin of one target.
pub struct Installation<'a> {
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
    pub plugin: &'static NonGoPlugin,
    pub out: &'a Utf8Path,
    /// The folder that it runs in.
    pub cwd: &'a Utf8Path,
}

impl Installation<'_> {
    /// At the `stated` version, else that of its files, else that of a lock file. With none of these, the
    /// program that is installed serves, and else the catalogue's guess.
    pub fn generator(&self, stated: Option<&str>) -> Result<Generator> {
        let Some(supplier) = &self.plugin.from else {
            return Ok(Generator::Program(Program::named(&self.plugin.program)));
        };
        if matches!(supplier, Supplier::Protoc | Supplier::ProtocOrPypi(_)) {
            return Ok(self.of_protoc(stated));
        }
        if let Some(version) = stated {
            return self.at(supplier, version);
        }
        if let Some(version) = self.version_in_use() {
            let unusable = |error: anyhow::Error| {
                Generator::Absent(
                    Problem::new(error.to_string())
                        .help("give the plugin a version in its template or target"),
                )
            };
            return Ok(self.at(supplier, &version).unwrap_or_else(unusable));
        }
        let guess = self.plugin.guesses.first().map(|version| self.at(supplier, version)).transpose()?;
        Ok(match guess {
            Some(guess) if self.plugin.program.is_empty() => guess,
            _ => Generator::Program(Program {
                otherwise: guess.map(Box::new),
                ..Program::named(&self.plugin.program)
            }),
        })
    }

    fn at(&self, supplier: &Supplier, version: &str) -> Result<Generator> {
        let (registry, name) = match supplier {
            Supplier::Go(go) => {
                let package = self.plugin.go_package().unwrap_or_default();
                return Ok(Generator::Go(GoProgram::at_version(&package, Some(&go.module), version, None)?));
            }
            Supplier::Npm(name) => (Registry::Npm, name),
            Supplier::Pypi(name) | Supplier::ProtocOrPypi(name) => (Registry::Pypi, name),
            Supplier::Protoc => return Ok(self.of_protoc(Some(version))),
        };
        let mut package = Package::new(registry, name, version)?;
        // A plugin that accepts any later runtime can fail with one.
        package.with = self.plugin.runtime.iter().map(|runtime| package.at_its_version(runtime)).collect();
        Ok(match &self.plugin.language {
            Some(language) => {
                Generator::Builtin(Builtin { wheel: Some(with_needs(package)), ..Builtin::pinned(language) })
            }
            None => Generator::Packaged(package, self.plugin.program.clone()),
        })
    }

    /// A lock file whose version has changed since the base is ahead of the files.
    fn version_in_use(&self) -> Option<String> {
        let locked = self.locked(self.workspace);
        let before = || self.workspace.base(self.toolchain).and_then(|base| self.locked(base));
        if locked.is_some() && before().is_some_and(|before| Some(before) != locked) {
            return locked;
        }
        let of_protoc = || {
            let release = self.protoc_in_files()?;
            Some(wheel_with(&release).or_else(|| wheel_like(&release))?.version.clone())
        };
        self.in_files(self.plugin).or(locked).or_else(of_protoc)
    }

    fn locked(&self, workspace: &Workspace) -> Option<String> {
        lock_files::of_plugin(workspace, self.plugin, [self.out, self.cwd])
    }

    /// The latest that its files record, or that their code shows.
    fn in_files(&self, plugin: &NonGoPlugin) -> Option<String> {
        let in_checkout = |workspace: &Workspace| {
            let files = workspace.generated().written_by(plugin, self.out);
            let recorded = files.iter().filter_map(|file| file.header.version.clone());
            let shown = || files.iter().find_map(|file| Some(plugin.version_for(&file.text())?.to_owned()));
            recorded.max_by_key(|version| semver(version)).or_else(shown)
        };
        in_checkout(self.workspace).or_else(|| in_checkout(self.workspace.base(self.toolchain)?))
    }

    fn protoc_in_files(&self) -> Option<Release> {
        let dating = self.plugin.dated_by.as_deref().map_or(Some(self.plugin), non_go::named)?;
        dating.language.as_ref()?;
        self.in_files(dating)?.try_into().ok()
    }

    /// A release that only the files ask for, and that cannot be had, leaves the pinned protoc to run.
    fn of_protoc(&self, stated: Option<&str>) -> Generator {
        let (pin, language) = (&self.workspace.config.protoc, self.plugin.label());
        let wanted: Option<Release> = match stated.map(|version| Release::try_from(version.to_owned())) {
            Some(Ok(release)) => Some(release),
            Some(Err(mistake)) => {
                return Generator::Absent(Problem::new(mistake).help("correct the version"));
            }
            None if pin.version.is_some() => None,
            None => self.protoc_in_files(),
        };
        let pinned = pin.release();
        let Some(wanted) = wanted.filter(|wanted| *wanted != pinned) else {
            return Generator::Builtin(Builtin::pinned(language));
        };
        if let Some(Supplier::ProtocOrPypi(name)) = &self.plugin.from {
            let stamps = |running: &Release| {
                self.plugin.stamps.iter().map(|it| [stamp(it, running), stamp(it, &wanted)]).collect()
            };
            if wheel_with(&wanted).is_none() && pinned.series() == wanted.series() {
                return Generator::Builtin(Builtin { stamps: stamps(&pinned), ..Builtin::pinned(language) });
            }
            if let Some(wheel) = wheel_with(&wanted).or_else(|| wheel_like(&wanted))
                && let Ok(package) = Package::new(Registry::Pypi, name, &wheel.version)
            {
                let (wheel, stamps) = (Some(with_needs(package)), stamps(&wheel.protoc));
                return Generator::Builtin(Builtin { language: language.to_owned(), wheel, stamps });
            }
        }
        match stated {
            None => Generator::Builtin(Builtin::pinned(language)),
            Some(_) => Generator::Absent(
                Problem::new(format!("it is protoc {wanted}, and the pinned one is {pinned}"))
                    .help(format!("set `version = \"{wanted}\"` under `[protoc]` in protowarden.toml")),
            ),
        }
    }
}

fn wheel_with(release: &Release) -> Option<&'static ProtocWheel> {
    non_go::protoc_wheels().iter().find(|wheel| wheel.protoc == *release)
}

fn wheel_like(release: &Release) -> Option<&'static ProtocWheel> {
    non_go::protoc_wheels().iter().rfind(|wheel| wheel.protoc.series() == release.series())
}

/// A release of grpcio-tools needs what the next one in the catalogue does.
fn with_needs(package: Package) -> Package {
    let version = semver(&format!("v{}", package.version));
    let next = non_go::protoc_wheels().iter().find(|it| semver(&it.version) >= version);
    Package { with: next.map(|wheel| wheel.with.clone()).unwrap_or_default(), ..package }
}

fn stamp(pattern: &str, release: &Release) -> String {
    let CompilerVersion::Known { major, minor, patch, .. } = release.into() else { return String::new() };
    let numbers = [("{major}", major), ("{minor}", minor), ("{patch}", patch)];
    numbers.iter().fold(pattern.to_owned(), |text, (name, number)| text.replace(name, &number.to_string()))
}
