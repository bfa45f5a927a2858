//! A package of npm or PyPI, and how a program of it is started once it is in the cache.

use std::fmt;
use std::process::Command;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::Toolchain;
use crate::base::digest::Digest;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};

/// Of a failed installer's report. The rest is advice that does not apply here, and the place of its log.
const LINES_OF_REPORT: usize = 2;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Registry {
    Npm,
    Pypi,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Package {
    pub registry: Registry,
    pub name: String,
    /// Without a `v`.
    pub version: String,
    /// Further requirements, as the installer takes them.
    pub with: Vec<String>,
}

pub struct Launcher {
    program: Utf8PathBuf,
    args: Vec<String>,
    env: Vec<(&'static str, String)>,
}

impl Package {
    /// Only an exact version is taken. An installer would also take an address, a folder or a range.
    pub fn new(registry: Registry, name: &str, version: &str) -> Result<Self> {
        let number = version.strip_prefix('v').unwrap_or(version);
        let (release, rest) = number.split_once('-').unwrap_or((number, ""));
        let parts: Vec<&str> = release.split('.').collect();
        let is_exact = parts.len() >= if registry == Registry::Npm { 3 } else { 2 }
            && parts.iter().all(|part| part.parse::<u32>().is_ok())
            && rest.split('.').all(|part| {
                part.chars().all(|it| it.is_ascii_alphanumeric()) && part != "tgz" && part != "tar"
            });
        if !is_exact {
            bail!(
                Problem::new(format!("`{version}` is not an exact version of {name}"))
                    .help("write it like \"v2.2.3\"")
            );
        }
        Ok(Self { registry, name: name.to_owned(), version: number.to_owned(), with: Vec::new() })
    }

    /// How its installer is asked for the package `name`, at the version of this one.
    pub fn at_its_version(&self, name: &str) -> String {
        match self.registry {
            Registry::Npm => format!("{name}@{}", self.version),
            Registry::Pypi => format!("{name}=={}", self.version),
        }
    }

    pub fn identity(&self) -> Digest {
        Digest::of_parts([format!("{:?} {self}", self.registry)].iter().chain(&self.with))
    }

    /// The path of a program that installs or runs this package.
    pub(super) fn needs(&self, tool: &str) -> Result<Utf8PathBuf, Problem> {
        let found = which::which(tool).ok().and_then(|path| std::path::absolute(path).ok()?.try_into().ok());
        found.ok_or_else(|| {
            let kit = match self.registry {
                Registry::Npm => "Node.js with npm",
                Registry::Pypi => "Python 3 with pip",
            };
            Problem::new(format!("{self} needs `{tool}`, which is not on the PATH")).help(format!(
                "install {kit}, or list the plugin's files under `exclude` in protowarden.toml"
            ))
        })
    }
}

impl fmt::Display for Package {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} v{}", self.name, self.version)
    }
}

impl Launcher {
    pub(super) fn of(program: &Utf8Path) -> Self {
        Self { program: program.to_owned(), args: Vec::new(), env: Vec::new() }
    }

    pub(super) fn arg(mut self, argument: impl Into<String>) -> Self {
        self.args.push(argument.into());
        self
    }

    pub(super) fn env(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.env.push((name, value.into()));
        self
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).envs(self.env.iter().cloned());
        command
    }
}

impl Toolchain {
    /// The folder of `package` in the cache. If it is not there, the command of `installer` fills it.
    pub(super) fn install_package(
        &self,
        package: &Package,
        entry: Digest,
        installer: impl FnOnce(&Utf8Path) -> Result<Command>,
    ) -> Result<Utf8PathBuf> {
        self.cache.install(&format!("packages/{}", entry.short()), |folder| {
            if self.offline {
                bail!(
                    Problem::new(format!("{package} is not installed, and --offline forbids the download"))
                        .help("run once without --offline")
                );
            }
            let mut command = installer(folder)?;
            self.progress.step(&format!("installing {package}"));
            let installed = process::run(command.current_dir(folder), Vec::new(), limits::TOOL_TIME);
            installed.map_err(|failure| not_installed(package, &failure))?;
            Ok(())
        })
    }
}

fn not_installed(package: &Package, failure: &Failure) -> Problem {
    let (tool, help) = match package.registry {
        Registry::Npm => ("npm", "check that this version exists and that npm can reach its registry"),
        Registry::Pypi => (
            "pip",
            "check that this version has a wheel for your `python3`, and that pip can reach its index",
        ),
    };
    let what = match failure {
        Failure::Exited { stderr, .. } => {
            let report: Vec<&str> = match package.registry {
                Registry::Npm => stderr.lines().take(LINES_OF_REPORT).collect(),
                Registry::Pypi => stderr.lines().next_back().into_iter().collect(),
            };
            format!("failed: {}", report.join("; "))
        }
        _ => failure.to_string(),
    };
    Problem::new(format!("cannot install {package}: {tool} {what}")).help(help)
}
