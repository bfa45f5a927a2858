//! Runs the plugins of a batch, side by side.

use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, bail};
use camino::{Utf8Path, Utf8PathBuf};
use elsa::sync::FrozenMap;
use prost::Message;

use super::builtin;
use super::installed;
use super::local_plugin;
use super::rust;
use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};
use crate::base::{limits, paths};
use crate::generate::compile::Compilers;
use crate::generate::copy_of;
use crate::generate::input::batch::Batch;
use crate::generate::protocol::{
    FEATURE_EDITIONS, FEATURE_PROTO3_OPTIONAL, Request, Response, ResponseFile, edition_number,
};
use crate::golang::Header;
use crate::schema::{Label, ProtoFile, Syntax};
use crate::targets::{Builtin, Generator, Plugin, Program, Target};
use crate::toolchain::{GoProgram, Launcher, Package, Registry, Toolchain};
use crate::workspace::catalogue::Reads;

/// What Go says when a module proxy has no such version, or when a published package does not compile.
const UNUSABLE_VERSION: [&str; 6] =
    ["invalid version", "unknown revision", "404 Not Found", "410 Gone", "403 Forbidden", "\n# "];

/// Why a plugin gave no files.
#[derive(Clone)]
pub enum Fault {
    Unusable(Arc<anyhow::Error>),
    Unbuilt(Arc<anyhow::Error>),
    Failed(Arc<anyhow::Error>),
}

impl Fault {
    pub fn error(&self) -> &anyhow::Error {
        let (Self::Unusable(error) | Self::Unbuilt(error) | Self::Failed(error)) = self;
        error
    }
}

pub type Answer<'a> = (&'a Plugin, Result<Vec<ResponseFile>, Fault>);

#[derive(Default)]
struct Build {
    fingerprint: OnceLock<Result<Digest>>,
    program: OnceLock<Result<Utf8PathBuf, Arc<anyhow::Error>>>,
}

pub struct Runners<'a> {
    targets: &'a [Target],
    toolchain: &'a Toolchain,
    compilers: &'a Compilers<'a>,
    /// Each program is built, or checked in the cache, once for the whole run.
    builds: FrozenMap<GoProgram, Box<Build>>,
    /// Each program is looked for once.
    found: FrozenMap<String, Box<Result<Utf8PathBuf, Problem>>>,
    /// Each program of a package is installed, or checked in the cache, once.
    launchers: FrozenMap<(Package, String), Box<OnceLock<Result<Launcher>>>>,
    digests: Mutex<HashMap<Utf8PathBuf, Digest>>,
}

impl<'a> Runners<'a> {
    pub fn new(targets: &'a [Target], compilers: &'a Compilers<'a>, toolchain: &'a Toolchain) -> Self {
        let (builds, found, launchers) = (FrozenMap::new(), FrozenMap::new(), FrozenMap::new());
        Self { targets, toolchain, compilers, builds, found, launchers, digests: Mutex::default() }
    }

    /// Why an optional plugin is left out: it is not installed, or not at its version.
    pub fn absence<'p>(&'p self, plugin: &'p Plugin) -> Option<&'p Problem> {
        match self.generator_of(plugin) {
            Generator::Program(program) if plugin.is_optional => self.find(program, plugin).err(),
            Generator::Absent(problem) if plugin.is_optional => Some(problem),
            _ => None,
        }
    }

    fn generator_of<'p>(&self, plugin: &'p Plugin) -> &'p Generator {
        match &plugin.generator {
            Generator::Program(program @ Program { otherwise: Some(guess), .. })
                if self.find(program, plugin).is_err() =>
            {
                guess
            }
            generator => generator,
        }
    }

    fn find(&self, program: &Program, plugin: &Plugin) -> Result<&Utf8PathBuf, &Problem> {
        let key = format!("{} {:?} {} {}", program.name, program.version, plugin.cwd, plugin.out);
        let search = || Box::new(installed::find(program, &plugin.cwd, &plugin.out));
        self.found.get(&key).unwrap_or_else(|| self.found.insert(key, search())).as_ref()
    }

    /// Changes whenever the code that `plugin` runs does, or a file that it is told to read.
    pub fn fingerprint(&self, plugin: &Plugin) -> Result<Digest> {
        let code: Digest = match self.generator_of(plugin) {
            Generator::Go(program) => self.source_digest(program)?,
            _ if self.absence(plugin).is_some() => Digest::of("absent"),
            Generator::Absent(problem) => bail!(problem.clone()),
            Generator::Program(program) => {
                self.program_digest(self.find(program, plugin).map_err(Problem::clone)?)?
            }
            Generator::Packaged(package, _) => package.identity(),
            Generator::Builtin(builtin) => Digest::of(format!("{builtin:?}")),
            Generator::Prost | Generator::Tonic => Digest::of(&plugin.name),
        };
        let words: Vec<&String> = plugin.args.iter().chain(&plugin.options).collect();
        Ok(Digest::of_parts([
            code,
            self.words_digest(&words, &plugin.cwd)?,
            Digest::of(plugin.with_imports.to_string()),
        ]))
    }

    /// A script of npm stays the same from one version of its package to the next.
    pub fn program_digest(&self, program: &Utf8Path) -> Result<Digest> {
        let files = [Some(program.to_owned()), installed::npm_manifest(program)].into_iter().flatten();
        Ok(Digest::of_parts(files.map(|file| self.digest_of(&file)).collect::<Result<Vec<_>>>()?))
    }

    /// Of the words and the files that they name: an interpreter's script, `--config=FILE`, or an option's value.
    pub fn words_digest(&self, words: &[&String], cwd: &Utf8Path) -> Result<Digest> {
        let parts = words.iter().flat_map(|word| [word.as_str()].into_iter().chain(word.split(['=', ','])));
        let files = parts.map(|part| cwd.join(part)).filter(|path| path.is_file());
        let digests = files.map(|path| self.digest_of(&path)).chain([Ok(Digest::of_parts(words))]);
        Ok(Digest::of_parts(digests.collect::<Result<Vec<_>>>()?))
    }

    pub fn run<'b>(&self, batch: &Batch<'b>, request: &Request) -> Result<Vec<Answer<'b>>> {
        let plugins = batch.target.plugins.iter().filter(|plugin| self.absence(plugin).is_none());
        let plugins = plugins.filter(|plugin| !plugin.needs_services() || batch.has_services());
        thread::scope(|scope| {
            let start = |plugin: &'b Plugin| {
                let run = move || self.answer_of(plugin, batch, request);
                Ok((plugin, thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, run)?))
            };
            let running: Vec<(&Plugin, _)> = plugins.map(start).collect::<Result<_>>()?;
            let finished: Vec<_> =
                running.into_iter().map(|(plugin, thread)| (plugin, thread.join())).collect();
            let answers = finished.into_iter().map(|(plugin, outcome)| match outcome {
                Ok(answer) => Ok((plugin, answer)),
                Err(_) => {
                    Err(anyhow!("the plugin `{}` cannot handle target `{}`", plugin.name, batch.target.name))
                }
            });
            answers.collect()
        })
    }

    fn answer_of(
        &self,
        plugin: &Plugin,
        batch: &Batch<'_>,
        request: &Request,
    ) -> Result<Vec<ResponseFile>, Fault> {
        let in_target =
            |error: anyhow::Error| Arc::new(error.context(format!("target `{}`", batch.target.name)));
        let unbuilt = |error: anyhow::Error| Fault::Unbuilt(in_target(error));
        let mut command = match self.generator_of(plugin) {
            Generator::Prost | Generator::Tonic => {
                return rust::generate(plugin, batch, request).map_err(in_target).map_err(Fault::Failed);
            }
            Generator::Absent(problem) => return Err(unbuilt(problem.clone().into())),
            Generator::Builtin(builtin) => {
                let protoc = self.protoc_for(builtin).map_err(unbuilt)?;
                let written = builtin::generate(protoc, builtin, plugin, batch, request);
                return written.map_err(in_target).map_err(Fault::Failed);
            }
            Generator::Packaged(package, program) => {
                self.packaged(package, program, plugin).map_err(unbuilt)?
            }
            Generator::Go(program) => Command::new(self.built(program).map_err(|error| {
                let is_unusable =
                    !program.is_local && UNUSABLE_VERSION.iter().any(|sign| error.to_string().contains(sign));
                let error = in_target(copy_of(&error).into());
                if is_unusable { Fault::Unusable(error) } else { Fault::Unbuilt(error) }
            })?),
            Generator::Program(program) => {
                Command::new(self.find(program, plugin).map_err(|problem| unbuilt(problem.clone().into()))?)
            }
        };
        command.args(&plugin.args);
        self.converse(command, plugin, batch, request).map_err(in_target).map_err(Fault::Failed)
    }

    /// A copy at that version that the machine or the project has spares the download.
    fn packaged(&self, package: &Package, program: &str, plugin: &Plugin) -> Result<Command> {
        let at_version = Program { version: Some(package.version.clone()), ..Program::named(program) };
        if let Ok(path) = self.find(&at_version, plugin) {
            return Ok(Command::new(path));
        }
        self.launched(package, program, || match package.registry {
            Registry::Npm => self.toolchain.npm_program(package, program),
            Registry::Pypi => self.toolchain.python_program(package, program),
        })
    }

    fn protoc_for(&self, builtin: &Builtin) -> Result<Command> {
        match &builtin.wheel {
            Some(package) => self.launched(package, "protoc", || self.toolchain.python_protoc(package)),
            None => self.compilers.protoc().map(Command::new),
        }
    }

    fn launched(
        &self,
        package: &Package,
        program: &str,
        install: impl FnOnce() -> Result<Launcher>,
    ) -> Result<Command> {
        let launcher = self.launchers.insert((package.clone(), program.to_owned()), Box::default());
        Ok(launcher.get_or_init(install).as_ref().map_err(copy_of)?.command())
    }

    fn converse(
        &self,
        mut command: Command,
        plugin: &Plugin,
        batch: &Batch<'_>,
        request: &Request,
    ) -> Result<Vec<ResponseFile>> {
        // Those of the catalogue spend much of their short life collecting garbage that their exit would free.
        if plugin.reads != Reads::Everything && env::var_os("GOGC").is_none() {
            command.env("GOGC", "400");
        }

        let parameter = (!plugin.options.is_empty()).then(|| plugin.options.join(","));
        let companions = self.companions(plugin, batch);
        let mut request = Request { parameter, ..request.clone() };
        request.file_to_generate.extend(companions.iter().cloned());
        let request = request.encode_to_vec();
        let problem = |what: &str| Problem::new(format!("the plugin `{}` {what}", plugin.name));
        let finished =
            process::run(command.current_dir(&plugin.cwd), request, plugin.timeout).map_err(|failure| {
                problem(&failure.to_string()).help(match failure {
                    Failure::TimedOut(_) => "if it needs longer, raise its `timeout` in protowarden.toml",
                    _ => "check the plugin and its `options`; no file was changed",
                })
            })?;
        if !finished.stderr.is_empty() && !batch.is_trial {
            self.toolchain.progress.step(&format!("{}: {}", plugin.name, finished.stderr));
        }

        let response = Response::decode(finished.stdout.as_slice()).map_err(|_| {
            problem("did not answer as a protoc plugin does")
                .help("it must print a CodeGeneratorResponse and nothing else")
        })?;
        if let Some(error) = response.error.as_ref().filter(|error| !error.is_empty()) {
            bail!(
                problem(&format!("reported an error: {error}"))
                    .help("correct the schema or the plugin's `options`; no file was changed")
            );
        }
        for input in &batch.own {
            if let Some(feature) = unsupported_feature(&input.file, &response) {
                let what =
                    format!("does not support {feature}, which {} uses", paths::shown(input.file.path()));
                // buf only warns of optional fields.
                if batch.target.is_run_as_buf() && input.file.syntax == Syntax::Proto3 {
                    if !batch.is_trial {
                        self.toolchain.progress.step(&problem(&what).to_string());
                    }
                    continue;
                }
                bail!(problem(&what).help("use a later version of the plugin"));
            }
        }
        let is_companions = |file: &ResponseFile| {
            let source =
                Header::parse(&String::from_utf8_lossy(&file.content)).and_then(|header| header.source);
            source.is_some_and(|source| companions.contains(&source))
        };
        Ok(response.file.into_iter().filter(|file| companions.is_empty() || !is_companions(file)).collect())
    }

    /// The imports that `plugin` is asked for too, though their code comes from another batch.
    fn companions(&self, plugin: &Plugin, batch: &Batch<'_>) -> Vec<String> {
        let has_plugin = |target: &&Target| target.plugins.iter().any(|other| other.name == plugin.name);
        let is_generated = |path: &Utf8Path| {
            self.targets
                .iter()
                .filter(has_plugin)
                .any(|target| target.files.binary_search_by(|file| file.as_path().cmp(path)).is_ok())
        };
        let own = batch.own_names();
        let imports =
            batch.all.iter().filter(|input| plugin.with_imports && !own.contains(input.name.as_str()));
        imports.filter(|input| is_generated(input.file.path())).map(|input| input.name.clone()).collect()
    }

    fn build_of(&self, program: &GoProgram) -> &Build {
        self.builds.get(program).unwrap_or_else(|| self.builds.insert(program.clone(), Box::default()))
    }

    pub fn source_digest(&self, program: &GoProgram) -> Result<Digest> {
        if !program.is_local {
            return Ok(program.identity());
        }
        let fingerprint =
            self.build_of(program).fingerprint.get_or_init(|| local_plugin::fingerprint(program));
        Ok(*fingerprint.as_ref().map_err(copy_of)?)
    }

    pub fn built(&self, program: &GoProgram) -> Result<Utf8PathBuf, Arc<anyhow::Error>> {
        self.build_of(program).program.get_or_init(|| self.build(program).map_err(Arc::new)).clone()
    }

    fn build(&self, program: &GoProgram) -> Result<Utf8PathBuf> {
        let build = || self.toolchain.go_program(program);
        if !program.is_local {
            return build();
        }
        let file = format!("{}{}", program.name(), env::consts::EXE_SUFFIX);
        let entry = format!("plugins/local-{}", self.source_digest(program)?.short());
        Ok(self
            .toolchain
            .cache
            .install(&entry, |folder| Ok(fs::copy(build()?, folder.join(&file)).map(drop)?))?
            .join(file))
    }

    fn digest_of(&self, path: &Utf8Path) -> Result<Digest> {
        let mut digests = self.digests.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(digest) = digests.get(path) {
            return Ok(*digest);
        }
        let bytes =
            Files::default().bytes(path).with_context(|| format!("cannot read {}", paths::shown(path)))?;
        Ok(*digests.entry(path.to_owned()).or_insert(Digest::of(bytes)))
    }
}

/// A plugin that does not declare these would silently write wrong code, so protoc refuses it too.
fn unsupported_feature(file: &ProtoFile, response: &Response) -> Option<String> {
    let lacks = |feature: u64| response.supported_features & feature == 0;
    match file.syntax {
        Syntax::Editions(year) => {
            let is_in_range =
                (response.minimum_edition..=response.maximum_edition).contains(&edition_number(year));
            (lacks(FEATURE_EDITIONS) || !is_in_range).then(|| format!("edition {year}"))
        }
        Syntax::Proto3 if lacks(FEATURE_PROTO3_OPTIONAL) => file
            .fields()
            .any(|(message, field)| message.is_some() && field.label == Label::Optional)
            .then(|| "proto3 optional fields".to_owned()),
        _ => None,
    }
}
