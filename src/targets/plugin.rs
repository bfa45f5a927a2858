//! A configured plugin, resolved to what runs and where its files go.

use std::time::Duration;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::problem::Problem;
use crate::base::{limits, names, paths};
use crate::golang::GoMod;
use crate::toolchain::GoProgram;
use crate::workspace::config::generate::PluginConfig;

pub const PROTOBUF_MODULE: &str = "google.golang.org/protobuf";

/// The two Go plugins whose behaviour we know. Each handles every `.proto` file on its own.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum GoPlugin {
    Messages,
    Grpc,
}

impl GoPlugin {
    pub const ALL: [Self; 2] = [Self::Messages, Self::Grpc];

    pub fn name(self) -> &'static str {
        match self {
            Self::Messages => "go",
            Self::Grpc => "go-grpc",
        }
    }

    pub fn from_program(program: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|plugin| program.strip_prefix("protoc-gen-") == Some(plugin.name()))
    }

    pub fn package(self) -> &'static str {
        match self {
            Self::Messages => "google.golang.org/protobuf/cmd/protoc-gen-go",
            Self::Grpc => "google.golang.org/grpc/cmd/protoc-gen-go-grpc",
        }
    }

    pub fn module(self) -> &'static str {
        match self {
            Self::Messages => PROTOBUF_MODULE,
            Self::Grpc => self.package(),
        }
    }

    /// The name of the file that it writes for `proto`.
    pub fn output_name(self, proto: &str) -> String {
        let ending = match self {
            Self::Messages => ".pb.go",
            Self::Grpc => "_grpc.pb.go",
        };
        [proto.strip_suffix(".proto").unwrap_or(proto), ending].concat()
    }
}

#[derive(Debug)]
pub enum Generator {
    Go(GoProgram),
    Program { program: String, args: Vec<String> },
    Prost,
    Tonic,
}

#[derive(Debug)]
pub struct Plugin {
    pub name: String,
    pub generator: Generator,
    pub known: Option<GoPlugin>,
    pub out: Utf8PathBuf,
    /// Dropped from the start of each file name that the plugin returns.
    pub strip_prefix: String,
    pub options: Vec<String>,
    pub timeout: Duration,
    pub is_cached: bool,
    pub may_overwrite: bool,
}

impl Plugin {
    pub fn destination(&self, name: &str) -> Utf8PathBuf {
        destination(&self.out, &self.strip_prefix, name)
    }

    pub fn version(&self) -> Option<&str> {
        match &self.generator {
            Generator::Go(program) if !program.is_local => Some(&program.version),
            _ => None,
        }
    }
}

pub fn destination(out: &Utf8Path, strip_prefix: &str, name: &str) -> Utf8PathBuf {
    paths::join(out, paths::below(name, strip_prefix).unwrap_or(name))
}

/// What a target knows about its plugins' versions.
pub struct Versions<'a> {
    /// The target's `go-mod`.
    pub pinned: Option<&'a GoMod>,
    /// The version in the header of the plugin's existing output.
    pub recorded: Option<String>,
    /// The `go.mod` above the target's files.
    pub nearest: Option<Utf8PathBuf>,
}

impl PluginConfig {
    pub fn known(&self) -> Option<GoPlugin> {
        GoPlugin::ALL.into_iter().find(|plugin| match (&self.package, &self.program) {
            (None, None) => self.name.as_deref() == Some(plugin.name()),
            (package, _) => package.as_deref() == Some(plugin.package()),
        })
    }

    pub fn out_folder(&self, root: &Utf8Path) -> Utf8PathBuf {
        paths::join(root, self.out.as_deref().unwrap_or("."))
    }

    pub fn resolve(&self, root: &Utf8Path, import_prefix: &str, versions: Versions<'_>) -> Result<Plugin> {
        let known = self.known();
        let package = known.map(GoPlugin::package).or(self.package.as_deref());
        let generator = match (package, &self.program, self.name.as_deref()) {
            (Some(package), None, _) => Generator::Go(self.go_program(package, versions)?),
            (None, Some(program), _) => {
                Generator::Program { program: program.clone(), args: self.args.clone() }
            }
            (None, None, Some("prost")) => Generator::Prost,
            (None, None, Some("tonic")) => Generator::Tonic,
            (None, None, Some(name)) => {
                let question =
                    names::did_you_mean(name, ["go", "go-grpc", "prost", "tonic"]).unwrap_or_default();
                let help = format!("{question} Any other plugin is a table with `package` or `program`");
                bail!(Problem::new(format!("unknown plugin `{name}`")).help(help));
            }
            _ => bail!(
                Problem::new("a plugin needs a `name`, a `package` or a `program`")
                    .help("give it one of the three")
            ),
        };
        let misplaced = match generator {
            Generator::Go(_) => (!self.args.is_empty()).then_some("args"),
            _ if self.version.is_some() => Some("version"),
            Generator::Program { .. } => None,
            Generator::Prost | Generator::Tonic => {
                (!self.options.is_empty() || !self.args.is_empty()).then_some("options` or `args")
            }
        };
        let name = self.name.as_deref().or(package).or(self.program.as_deref()).unwrap_or_default();
        let name = known.map_or_else(
            || name.rsplit('/').next().unwrap_or(name).to_owned(),
            |known| format!("protoc-gen-{}", known.name()),
        );
        if let Some(key) = misplaced {
            bail!(Problem::new(format!("the plugin `{name}` takes no `{key}`")).help("remove that key"));
        }

        let mut options = self.options.clone();
        let sets_layout = |option: &str| option.starts_with("paths=") || option.starts_with("module=");
        if known.is_some() && !options.iter().flat_map(|option| option.split(',')).any(sets_layout) {
            options.insert(0, "paths=source_relative".to_owned());
        }
        Ok(Plugin {
            name,
            generator,
            known,
            out: self.out_folder(root),
            strip_prefix: self
                .strip_prefix
                .as_deref()
                .unwrap_or(import_prefix)
                .trim_end_matches('/')
                .to_owned(),
            options,
            timeout: self.timeout.map_or(limits::PLUGIN_TIME, |seconds| Duration::from_secs(seconds.into())),
            is_cached: self.cache.unwrap_or(true),
            may_overwrite: self.overwrite.unwrap_or(false),
        })
    }

    /// A `version` wins, then the target's `go-mod`, the output's header and the nearest `go.mod`.
    fn go_program(&self, package: &str, versions: Versions<'_>) -> Result<GoProgram> {
        let project = versions.pinned.map(|go_mod| go_mod.path.clone()).or(versions.nearest);
        let at = |version: &str| {
            GoProgram::at_version(package, self.known().map(GoPlugin::module), version, project.as_deref())
        };
        if let Some(version) = &self.version {
            return at(version);
        }
        if let Some(version) = versions.recorded.filter(|_| versions.pinned.is_none()) {
            return at(&version);
        }
        let pinned =
            project.as_deref().map(|go_mod| GoProgram::pinned_in(go_mod, package)).transpose()?.flatten();
        match (pinned, self.known()) {
            (Some(program), None) => Ok(program),
            (Some(program), Some(known))
                if program.module().is_none_or(|module| module == known.module()) =>
            {
                Ok(program.depending_only_on(&[PROTOBUF_MODULE]))
            }
            _ => {
                let place = project
                    .map_or("no go.mod".to_owned(), |path| format!("nothing in {}", paths::shown(&path)));
                let help = format!(
                    "run `go get -tool {package}` in that module, or give the plugin a `version` in protowarden.toml"
                );
                bail!(Problem::new(format!("{place} pins a version of {package}")).help(help))
            }
        }
    }
}
