//! One plugin of a template: what runs, and where its files go.

use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_saphyr::Spanned;

use super::files::{PluginEntry, Strategy};
use crate::base::files::Files;
use crate::base::paths;
use crate::base::source::Source;
use crate::golang::{GoMod, semver};
use crate::workspace::buf::yaml;
use crate::workspace::catalogue::{self, KnownPlugin, NonGoPlugin};

pub struct TemplatePlugin {
    /// As the template names it.
    pub label: String,
    pub command: Command,
    pub out: Utf8PathBuf,
    pub options: Vec<String>,
    pub sees_all_files: bool,
    pub includes_imports: bool,
}

pub enum Command {
    /// A plugin of the registry, as the template names it.
    Remote(String),
    /// A language of protoc's own.
    Builtin(String),
    Go(GoCommand),
    /// An executable and its arguments.
    Program(String, Vec<String>),
    /// Why it is not run.
    Skipped(&'static str),
}

/// `go run PACKAGE[@VERSION] ARGS`, or `go tool NAME ARGS`.
pub struct GoCommand {
    pub package: String,
    pub version: Option<String>,
    pub args: Vec<String>,
    /// The file that stands for `go.mod`.
    pub modfile: Option<Utf8PathBuf>,
}

impl TemplatePlugin {
    pub(super) fn new(
        written: &Spanned<PluginEntry>,
        source: &Arc<Source>,
        folder: &Utf8Path,
        files: &Files,
    ) -> Result<Self> {
        let entry = &written.value;
        let invalid = |cause: &str, help: &str| {
            yaml::invalid(yaml::locate(source, written.referenced), cause).help(help)
        };
        let name = entry.plugin.as_ref().or(entry.name.as_ref());
        let remote = entry.remote.as_ref().or(name.filter(|name| name.contains('/')));
        let words = if entry.local.0.is_empty() { &entry.path.0 } else { &entry.local.0 };
        let (label, command) = match (remote, words.split_first(), name, &entry.protoc_builtin) {
            (Some(remote), ..) => (remote.clone(), Command::Remote(remote.clone())),
            (_, Some((program, args)), ..) => (words.join(" "), Command::local(program, args, folder, files)),
            (_, _, Some(name), _)
                if catalogue::non_go::all().iter().any(|it| it.language.as_ref() == Some(name)) =>
            {
                (name.clone(), Command::Builtin(name.clone()))
            }
            (_, _, Some(name), _) => {
                (name.clone(), Command::Program(format!("protoc-gen-{name}"), Vec::new()))
            }
            (.., Some(builtin)) => (builtin.clone(), Command::Builtin(builtin.clone())),
            _ => Err(invalid("a plugin has no name", "give it `remote` or `local`, or `plugin` in v1"))?,
        };
        let out = entry
            .out
            .as_ref()
            .ok_or_else(|| invalid("a plugin has no `out`", "name the folder for its files"))?;
        let is_filtered = !entry.types.is_empty() || !entry.exclude_types.is_empty();
        let options = entry.opt.0.iter().flat_map(|option| option.split(','));
        let implied = remote.into_iter().flat_map(|remote| {
            catalogue::all()
                .iter()
                .filter_map(|known| known.remote_options.get(catalogue::split_remote(remote).0))
        });
        let options = options.chain(implied.map(String::as_str));
        Ok(Self {
            label,
            command: if is_filtered {
                Command::Skipped("`types` and `exclude_types` are not honoured")
            } else {
                command
            },
            out: paths::join(folder, out),
            options: options.filter(|option| !option.is_empty()).map(str::to_owned).collect(),
            sees_all_files: entry.strategy == Some(Strategy::All) || remote.is_some(),
            includes_imports: entry.include_imports,
        })
    }

    /// The version that the template itself gives it.
    pub fn version(&self) -> Option<&str> {
        match &self.command {
            Command::Remote(reference) => catalogue::split_remote(reference).1,
            Command::Go(GoCommand { version, .. }) => version.as_deref(),
            _ => None,
        }
    }

    /// The name of its executable.
    pub fn program(&self) -> &str {
        let path = match &self.command {
            Command::Remote(reference) => {
                let known = self.candidates().next().map(KnownPlugin::program);
                let in_go = || Some(catalogue::go_remote(reference)?.package.as_str());
                let non_go = || Some(catalogue::non_go::for_remote(reference)?.program.as_str());
                known.or_else(in_go).or_else(non_go).unwrap_or_default()
            }
            Command::Go(command) => &command.package,
            Command::Program(program, _) => program,
            Command::Builtin(_) | Command::Skipped(_) => "",
        };
        let mut parts = path.trim_end_matches('/').rsplit('/');
        parts.find(|part| !is_major_version(part)).unwrap_or_default()
    }

    /// The entries of the catalogue that it could be.
    pub fn candidates(&self) -> impl Iterator<Item = &'static KnownPlugin> {
        catalogue::all().iter().filter(move |known| match &self.command {
            Command::Remote(reference) => {
                let (name, version) = catalogue::split_remote(reference);
                // What is no version at all is reported by the plugin's target.
                known.remote.iter().any(|remote| remote == name)
                    && version.is_none_or(|version| known.can_have(version) || semver(version).is_none())
            }
            Command::Go(GoCommand { package, .. }) if package.contains('/') && !known.holds(package) => false,
            _ => {
                known.program() == self.program()
                    || known.other_programs.iter().any(|it| it == self.program())
            }
        })
    }

    /// The same among the plugins of other languages. Several projects have a `protoc-gen-ts`, so for a local
    /// program these are only guesses.
    pub fn non_go_candidates(&self) -> impl Iterator<Item = &'static NonGoPlugin> {
        catalogue::non_go::all().iter().filter(move |entry| match &self.command {
            Command::Remote(reference) => {
                entry.remote.iter().any(|it| it == catalogue::split_remote(reference).0)
            }
            Command::Builtin(language) => entry.language.as_ref() == Some(language),
            Command::Go(command) => entry.go_package().as_ref() == Some(&command.package),
            // A launcher such as `npx` has the program as its last word.
            Command::Program(program, args) => {
                let path = Utf8Path::new(args.last().unwrap_or(program));
                let is_installed = path.iter().count() == 1 || path.iter().any(|part| part == "node_modules");
                entry.from.is_some() && is_installed && path.file_name() == Some(&entry.program)
            }
            Command::Skipped(_) => false,
        })
    }
}

impl Command {
    fn local(program: &str, args: &[String], folder: &Utf8Path, files: &Files) -> Self {
        match GoCommand::parse(args, folder) {
            Some(command) if program == "go" => Self::Go(command.with_whole_package(folder, files)),
            _ => Self::Program(program.to_owned(), args.to_vec()),
        }
    }
}

fn is_major_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|digits| digits.parse::<u32>().is_ok())
}

impl GoCommand {
    /// `go tool NAME` means the one that `go.mod` lists, and a module may require two major versions of it.
    fn with_whole_package(self, folder: &Utf8Path, files: &Files) -> Self {
        let go_mod = self.modfile.clone().or_else(|| GoMod::nearest(files, folder));
        // A `go.mod` that does not parse is reported by the job that depends on it.
        let tools = go_mod.and_then(|path| GoMod::read(files, &path).ok()).unwrap_or_default().tools;
        let is_known = |tool: &String| catalogue::all().iter().any(|known| known.package == *tool);
        let listed = tools.into_iter().find(|tool| tool.rsplit('/').next() == Some(&self.package));
        Self { package: listed.filter(is_known).unwrap_or(self.package), ..self }
    }

    /// `None` for a command with a flag that could change what is built. That one runs as it is written.
    fn parse(words: &[String], folder: &Utf8Path) -> Option<Self> {
        let (mut words, mut modfile) = (words.iter().map(String::as_str), None);
        words.next().filter(|verb| ["run", "tool"].contains(verb))?;
        loop {
            let word = words.next()?;
            let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else {
                let (package, version) = word.split_once('@').unwrap_or((word, "latest"));
                let version = semver(version).map(|_| version.to_owned());
                return Some(Self {
                    package: package.to_owned(),
                    version,
                    args: words.map(str::to_owned).collect(),
                    modfile,
                });
            };
            match flag.split_once('=').or_else(|| Some((flag, words.next()?)))? {
                ("modfile", file) => modfile = Some(paths::join(folder, file)),
                ("mod", _) => {}
                _ => return None,
            }
        }
    }
}
