//! One plugin of a template: what runs, and where its files go.

use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_saphyr::Spanned;

use super::files::{PluginEntry, Strategy};
use crate::base::paths;
use crate::base::source::Source;
use crate::workspace::buf::yaml;
use crate::workspace::catalogue::{self, KnownPlugin};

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
    /// A plugin of the registry that is in the catalogue, and its version.
    Remote(&'static KnownPlugin, Option<String>),
    /// Any other of the registry, as the template names it.
    OtherRemote(String),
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
    ) -> Result<Self> {
        let entry = &written.value;
        let invalid = |cause: &str, help: &str| {
            yaml::invalid(yaml::locate(source, written.referenced), cause).help(help)
        };
        let name = entry.plugin.as_ref().or(entry.name.as_ref());
        let remote = entry.remote.as_ref().or(name.filter(|name| name.contains('/')));
        let words = if entry.local.0.is_empty() { &entry.path.0 } else { &entry.local.0 };
        let (label, command) = match (remote, words.split_first(), name, &entry.protoc_builtin) {
            (Some(remote), ..) => (remote.clone(), Command::remote(remote)),
            (_, Some((program, args)), ..) => (words.join(" "), Command::local(program, args, folder)),
            (_, _, Some(name), _)
                if catalogue::others().iter().any(|it| it.builtin.as_ref() == Some(name)) =>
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
            Command::Remote(_, version) | Command::Go(GoCommand { version, .. }) => version.as_deref(),
            _ => None,
        }
    }

    /// The name of its executable.
    pub fn program(&self) -> &str {
        let path = match &self.command {
            Command::Remote(known, _) => known.program(),
            Command::Go(command) => &command.package,
            Command::Program(program, _) => program,
            Command::OtherRemote(_) | Command::Builtin(_) | Command::Skipped(_) => "",
        };
        path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    /// The entries of the catalogue that it could be.
    pub fn candidates(&self) -> impl Iterator<Item = &'static KnownPlugin> {
        let program = self.program();
        catalogue::all().iter().filter(move |known| match &self.command {
            Command::Remote(remote, _) => remote.name == known.name,
            Command::Go(GoCommand { package, .. })
                if package.contains('/') && paths::below(package, &known.module).is_none() =>
            {
                false
            }
            _ => known.program() == program || known.other_programs.iter().any(|other| other == program),
        })
    }
}

impl Command {
    fn remote(reference: &str) -> Self {
        let (name, version) = catalogue::split_remote(reference);
        match catalogue::all().iter().find(|known| known.remote.iter().any(|remote| remote == name)) {
            Some(known) => Self::Remote(known, version.map(str::to_owned)),
            None => Self::OtherRemote(reference.to_owned()),
        }
    }

    fn local(program: &str, args: &[String], folder: &Utf8Path) -> Self {
        let in_go = GoCommand::parse(args, folder).filter(|_| program == "go");
        in_go.map_or_else(|| Self::Program(program.to_owned(), args.to_vec()), Self::Go)
    }
}

impl GoCommand {
    /// `None` for a command with a flag that could change what is built. That one runs as it is written.
    fn parse(words: &[String], folder: &Utf8Path) -> Option<Self> {
        let (mut words, mut modfile) = (words.iter().map(String::as_str), None);
        words.next().filter(|verb| ["run", "tool"].contains(verb))?;
        loop {
            let word = words.next()?;
            let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else {
                let (package, version) = word.split_once('@').unwrap_or((word, "latest"));
                let version = crate::golang::semver(version).map(|_| version.to_owned());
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
