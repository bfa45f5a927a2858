//! A configured plugin, resolved to what runs and where its files go.

use std::time::Duration;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::problem::Problem;
use crate::base::{limits, names, paths};
use crate::golang::{GoMod, Origin, semver};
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
        let at = |version: &str| {
            if semver(version).is_none() {
                bail!(
                    Problem::new(format!("`{version}` is not an exact version of {package}"))
                        .help("write it like \"v1.36.6\"")
                );
            }
            let directives = self
                .known()
                .map(|known| format!("require {:?} {version:?}", known.module()))
                .into_iter()
                .collect();
            Ok(GoProgram {
                package: package.to_owned(),
                version: version.to_owned(),
                directives,
                ..GoProgram::default()
            })
        };
        if let Some(version) = &self.version {
            return at(version);
        }
        if let Some(program) = versions.pinned.and_then(|go_mod| self.pinned_in(go_mod, package)) {
            return Ok(program);
        }
        if let Some(version) = versions.recorded.filter(|_| versions.pinned.is_none()) {
            return at(&version);
        }
        let nearest = versions
            .nearest
            .filter(|_| versions.pinned.is_none())
            .map(|path| GoMod::read(&path))
            .transpose()?;
        nearest.as_ref().and_then(|go_mod| self.pinned_in(go_mod, package)).ok_or_else(|| {
            let place = versions.pinned.or(nearest.as_ref()).map_or("no go.mod".to_owned(), |go_mod| format!("nothing in {}", paths::shown(&go_mod.path)));
            let help = format!("run `go get -tool {package}` in that module, or give the plugin a `version` in protowarden.toml");
            Problem::new(format!("{place} pins a version of {package}")).help(help).into()
        })
    }

    /// The package as `go_mod` would build it, if one of its modules holds it.
    fn pinned_in(&self, go_mod: &GoMod, package: &str) -> Option<GoProgram> {
        let known = self.known();
        let holds = |module: &str| {
            known.map_or_else(|| paths::below(package, module).is_some(), |known| known.module() == module)
        };
        let modules = go_mod
            .requirements
            .iter()
            .map(|required| required.module.path.as_str())
            .chain([go_mod.module.as_str()]);
        let home =
            modules.filter(|module| !module.is_empty() && holds(module)).max_by_key(|module| module.len())?;
        let mut program = GoProgram {
            package: package.to_owned(),
            version: go_mod.version_of(home).unwrap_or("(local)").to_owned(),
            is_local: home == go_mod.module,
            sums: Some(go_mod.folder().join("go.sum")),
            directives: Vec::new(),
        };
        if program.is_local {
            program.directives.extend([
                format!("require {home:?} v0.0.0"),
                format!("replace {home:?} => {:?}", go_mod.folder()),
            ]);
        }
        // The known plugins depend on protobuf alone, so bumping another module rebuilds nothing.
        let matters = |module: &str| known.is_none() || module == home || module == PROTOBUF_MODULE;
        for module in
            go_mod.requirements.iter().map(|required| &required.module).filter(|module| matters(&module.path))
        {
            program.directives.push(format!("require {:?} {:?}", module.path, module.version));
            program.directives.extend(go_mod.replacement(module).map(|origin| match origin {
                Origin::Published(new) => {
                    format!("replace {:?} => {:?} {:?}", module.path, new.path, new.version)
                }
                Origin::Folder(folder) => {
                    program.is_local = true;
                    format!("replace {:?} => {folder:?}", module.path)
                }
            }));
        }
        Some(program)
    }
}
