//! A configured plugin, resolved to what runs and where its files go.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::generator::{Builtin, Generator, Program};
use super::installation::Installation;
use crate::base::files::Files;
use crate::base::problem::Problem;
use crate::base::{limits, names, paths};
use crate::toolchain::{GoProgram, Toolchain};
use crate::workspace::catalogue::{self, KnownPlugin, NonGoPlugin, PROTOBUF_MODULE, Reads, Trigger};
use crate::workspace::config::generate::{Inferred, PluginConfig, Scope};
use crate::workspace::{Patterns, Workspace};

pub struct Plugin {
    pub name: String,
    pub generator: Generator,
    pub args: Vec<String>,
    pub known: Option<&'static KnownPlugin>,
    pub non_go: Option<&'static NonGoPlugin>,
    pub reads: Reads,
    pub scope: Scope,
    pub writes_for: Trigger,
    /// It is told that the imports which it also generates are part of the run.
    pub with_imports: bool,
    pub cwd: Utf8PathBuf,
    pub out: Utf8PathBuf,
    /// Dropped from the start of each file name that the plugin returns.
    pub strip_prefix: String,
    pub options: Vec<String>,
    pub timeout: Duration,
    pub is_cached: bool,
    pub may_overwrite: bool,
    pub is_optional: bool,
    /// The outputs that something else writes.
    pub except: Patterns,
    pub inferred: Inferred,
    pub config: PluginConfig,
}

impl fmt::Display for Plugin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.title())?;
        match &self.generator {
            Generator::Packaged(package, _) => write!(formatter, " v{}", package.version),
            _ => self.version().map_or(Ok(()), |version| write!(formatter, " {version}")),
        }
    }
}

impl Plugin {
    pub fn destination(&self, name: &str) -> Utf8PathBuf {
        destination(&self.out, &self.strip_prefix, name)
    }

    /// Its name in a sentence.
    pub fn title(&self) -> String {
        match self.generator {
            Generator::Builtin(_) => format!("protoc's `{}`", self.name),
            _ => self.name.clone(),
        }
    }

    pub fn version(&self) -> Option<&str> {
        match &self.generator {
            Generator::Go(program) if !program.is_local => Some(&program.version),
            _ => None,
        }
    }

    /// The generator that its files name.
    pub fn header(&self) -> &str {
        self.known.map_or(&self.name, |known| &known.header)
    }

    /// What it is and how it is run, but for its version and the `M` options that its files decide.
    pub fn signature(&self) -> String {
        let options = self.options.iter().filter(|option| !option.starts_with('M'));
        [&self.name].into_iter().chain(&self.args).chain(options).cloned().collect::<Vec<String>>().join(" ")
    }

    /// The gogo plugins add options of their own to the descriptor that they embed.
    pub fn sets_options(&self) -> bool {
        self.known.is_none_or(|known| known.holds_messages && !known.is_protogen)
    }

    /// False if the catalogue shows that it writes no file of this kind.
    pub fn may_write(&self, path: &Utf8Path) -> bool {
        match (self.known, self.non_go) {
            (Some(known), _) => known.writes_go() == (path.extension() == Some("go")),
            (None, Some(plugin)) => plugin.may_write(path.extension().unwrap_or_default()),
            (None, None) => true,
        }
    }

    pub fn needs_services(&self) -> bool {
        matches!(self.writes_for, Trigger::Services | Trigger::HttpRules)
    }
}

pub fn destination(out: &Utf8Path, strip_prefix: &str, name: &str) -> Utf8PathBuf {
    paths::join(out, paths::below(name, strip_prefix).unwrap_or(name))
}

/// What a target knows about its plugins' versions.
pub struct Versions<'a> {
    /// The `go-mod` of the plugin, else of the target.
    pub pinned: Option<Utf8PathBuf>,
    /// The version in the header of the plugin's existing output.
    pub recorded: Option<String>,
    /// The `go.mod` above the target's files.
    pub nearest: Option<Utf8PathBuf>,
    /// With the outputs and the lock files.
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
}

impl PluginConfig {
    pub fn known(&self) -> Option<&'static KnownPlugin> {
        match (&self.package, &self.program) {
            (None, None) if self.builtin.is_some() || self.remote.is_some() => None,
            (None, None) => catalogue::named(self.name.as_deref()?),
            // Of two entries for one package, the later is its current form.
            (Some(package), _) => catalogue::all().iter().rfind(|known| known.package == *package),
            (None, Some(_)) => None,
        }
    }

    /// Its entry among the plugins of other languages.
    pub fn non_go(&self) -> Option<&'static NonGoPlugin> {
        // A project that generates only Go then never reads that catalogue.
        if self.known().is_some() {
            return None;
        }
        match (&self.package, &self.remote) {
            _ if self.program.is_some() || self.builtin.is_some() => None,
            (Some(_), _) => catalogue::non_go::all().iter().find(|it| it.go_package() == self.package),
            (None, Some(reference)) => catalogue::non_go::for_remote(reference),
            (None, None) => catalogue::non_go::named(self.name.as_deref()?),
        }
    }

    pub fn out_folder(&self, base: &Utf8Path) -> Utf8PathBuf {
        paths::join(base, self.out.as_deref().unwrap_or("."))
    }

    /// The name of its executable, unless it has been given another.
    pub fn display_name(&self) -> &str {
        let written = self.name.as_deref().or(self.package.as_deref()).or(self.program.as_deref());
        let last_part = written.and_then(|name| name.rsplit('/').next());
        let of_buf = self.builtin.as_deref().or(self.remote.as_deref());
        let in_catalogue = self.known().map(KnownPlugin::program).or(self.non_go().map(NonGoPlugin::label));
        in_catalogue.or(last_part).or(of_buf).unwrap_or_default()
    }

    /// `base` is the folder that its paths start from.
    pub fn resolve(
        &self,
        files: &Files,
        base: &Utf8Path,
        import_prefix: &str,
        versions: Versions<'_>,
    ) -> Result<Plugin> {
        let (known, non_go) = (self.known(), self.non_go());
        let generator = self.generator(files, base, versions)?;
        let mut options = self.options.clone();
        let mut strip_prefix = self.strip_prefix.as_deref().unwrap_or(import_prefix).trim_end_matches('/');
        // A plugin given by `package` runs with the options as written, unless the catalogue says otherwise.
        let has_defaults = |known: &&KnownPlugin| self.package.is_none() || known.has_defaults_as_package;
        if let Some(known) = known.filter(has_defaults) {
            let written = || self.options.iter().flat_map(|option| option.split(','));
            let module = written().find_map(|option| option.strip_prefix("module="));
            if module.is_none()
                && !known.is_placed_by_source
                && !written().any(|option| option.starts_with("paths="))
            {
                options.insert(0, "paths=source_relative".to_owned());
            }
            if let Some(module) = module.filter(|_| !known.is_protogen) {
                options.retain(|option| !option.starts_with("module="));
                strip_prefix = module;
            }
            options
                .extend(known.needs_option.clone().filter(|needed| written().all(|option| option != needed)));
        }
        let is_built_in = matches!(generator, Generator::Builtin(_) | Generator::Prost | Generator::Tonic);
        let usual_scope = known.filter(has_defaults).map_or(Scope::All, |known| known.scope);
        let is_joint = options.iter().flat_map(|option| option.split(',')).any(catalogue::joins_files);
        Ok(Plugin {
            name: self.display_name().to_owned(),
            generator,
            args: self.args.clone(),
            known,
            non_go,
            reads: (known.map(|known| known.reads).or(non_go.and_then(|non_go| non_go.reads)))
                .unwrap_or(if is_built_in { Reads::Comments } else { Reads::Everything }),
            scope: self.scope.unwrap_or(if is_joint { Scope::All } else { usual_scope }),
            writes_for: known.map(|it| it.writes_for).or(non_go.map(|it| it.writes_for)).unwrap_or_default(),
            with_imports: self.with_imports.unwrap_or(false),
            cwd: paths::join(base, self.cwd.as_deref().unwrap_or(".")),
            out: self.out_folder(base),
            strip_prefix: strip_prefix.to_owned(),
            options,
            timeout: self.timeout.map_or(limits::PLUGIN_TIME, |seconds| Duration::from_secs(seconds.into())),
            is_cached: self.cache.unwrap_or(true),
            may_overwrite: self.overwrite.unwrap_or(false),
            is_optional: self.optional.unwrap_or(false),
            except: Patterns::new(&self.out_folder(base), &self.except)?,
            inferred: self.inferred,
            config: self.clone(),
        })
    }

    fn generator(&self, files: &Files, base: &Utf8Path, versions: Versions<'_>) -> Result<Generator> {
        let package = self.known().map(|known| known.package.as_str()).or(self.package.as_deref());
        let kinds = [package, self.program.as_deref(), self.builtin.as_deref(), self.remote.as_deref()];
        let generator = match (package, &self.program, self.name.as_deref()) {
            _ if kinds.iter().flatten().count() > 1 => bail!(no_single_kind()),
            (Some(package), ..) => Generator::Go(self.go_program(files, package, versions)?),
            (_, Some(program), _) => Generator::Program(Program::named(program)),
            _ if let Some(language) = &self.builtin => Generator::Builtin(Builtin::pinned(language)),
            _ if let Some(plugin) = self.non_go() => {
                let Versions { workspace, toolchain, .. } = versions;
                let (out, cwd) =
                    (&self.out_folder(base), &paths::join(base, self.cwd.as_deref().unwrap_or(".")));
                let in_reference = self.remote.as_deref().and_then(|it| catalogue::split_remote(it).1);
                Installation { workspace, toolchain, plugin, out, cwd }
                    .generator(self.version.as_deref().or(in_reference))?
            }
            _ if let Some(reference) = &self.remote => in_place_of(reference),
            (None, None, Some("prost")) => Generator::Prost,
            (None, None, Some("tonic")) => Generator::Tonic,
            (None, None, Some(name)) => {
                let known = catalogue::all().iter().map(|known| known.name.as_str());
                let known = known.chain(catalogue::non_go::all().iter().map(|it| it.name.as_str()));
                let question = names::did_you_mean(name, known.chain(["prost", "tonic"])).unwrap_or_default();
                let help = format!("{question} Any other plugin is a table with `package` or `program`");
                bail!(Problem::new(format!("unknown plugin `{name}`")).help(help));
            }
            _ => bail!(no_single_kind()),
        };
        let misplaced = match generator {
            Generator::Go(_) => None,
            _ if self.version.is_some() && self.non_go().is_none() => Some("version"),
            _ if self.go_mod.is_some() || !self.with.is_empty() => Some("go-mod` or `with"),
            Generator::Packaged(..) | Generator::Program(_) | Generator::Absent(_) => None,
            Generator::Builtin(_) => (!self.args.is_empty()).then_some("args"),
            Generator::Prost | Generator::Tonic => {
                (!self.options.is_empty() || !self.args.is_empty()).then_some("options` or `args")
            }
        };
        if let Some(key) = misplaced {
            let message = format!("the plugin `{}` takes no `{key}`", self.display_name());
            bail!(Problem::new(message).help("remove that key"));
        }
        Ok(generator)
    }

    /// A `version` wins, then a `go-mod`, the output's header and the nearest `go.mod`.
    fn go_program(&self, files: &Files, package: &str, versions: Versions<'_>) -> Result<GoProgram> {
        let known = self.known();
        let recorded = versions.recorded.filter(|_| versions.pinned.is_none());
        let go_mod = versions.pinned.or(versions.nearest);
        let module = known.map(|known| known.module.as_str());
        let mut program = match (self.version.clone().or(recorded), &go_mod) {
            (Some(version), _) => Some(GoProgram::at_version(package, module, &version, go_mod.as_deref())?),
            (None, Some(go_mod)) => GoProgram::pinned_in(files, go_mod, package)?,
            (None, None) => None,
        };
        if let Some(known) = known {
            // google.golang.org/grpc starts the path of its plugin, but does not hold it.
            program = program.filter(|program| program.is_local || program.module() == Some(&known.module));
            // The older plugins use golang/protobuf too, whose release must suit that of protobuf-go.
            let libraries: &[&str] = if known.is_protogen {
                &[PROTOBUF_MODULE]
            } else {
                &[PROTOBUF_MODULE, "github.com/golang/protobuf"]
            };
            program = program.map(|program| program.depending_only_on(libraries));
        }
        let Some(mut program) = program else {
            let place =
                go_mod.map_or("no go.mod".to_owned(), |path| format!("nothing in {}", paths::shown(&path)));
            let help = format!(
                "run `go get -tool {package}` in that module, \
                 or give the plugin a `version` in protowarden.toml"
            );
            bail!(Problem::new(format!("{place} pins a version of {package}")).help(help));
        };
        for entry in &self.with {
            let Some((module, version)) = entry.split_once('@') else {
                bail!(
                    Problem::new(format!("`{entry}` has no version")).help("write it like \"a.b/c@v1.2.3\"")
                );
            };
            program = program.requiring(module, version);
        }
        Ok(program)
    }
}

fn no_single_kind() -> Problem {
    Problem::new("a plugin needs a `name`, a `package`, a `program`, a `builtin` or a `remote`")
        .help("give it just one of them")
}

/// For a plugin of the Buf registry that the catalogue lacks. Its name alone would be a guess.
fn in_place_of(reference: &str) -> Generator {
    let (name, Some(version)) = catalogue::split_remote(reference) else {
        return Generator::Absent(
            Problem::new("it is not known which program that is")
                .help("install the plugin, and list it as `local`"),
        );
    };
    let cure = "install that plugin at that version, and if it has another name, list it as `local`";
    Generator::Program(Program {
        version: Some(version.to_owned()),
        cure: Some(cure.to_owned()),
        ..Program::named(&format!("protoc-gen-{}", name.rsplit('/').next().unwrap_or(name)))
    })
}
