//! Runs the plugins of a batch, side by side.

use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, bail};
use camino::{Utf8Path, Utf8PathBuf};
use prost::Message;

use super::batch::Batch;
use super::protocol::{
    FEATURE_EDITIONS, FEATURE_PROTO3_OPTIONAL, Request, Response, ResponseFile, edition_number,
};
use super::{copy_of, local_plugin, rust};
use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};
use crate::base::{limits, paths};
use crate::golang::{self, GoMod, Header};
use crate::schema::{Label, ProtoFile, Syntax};
use crate::targets::{Generator, Plugin, Target};
use crate::toolchain::{GoProgram, Toolchain};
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

pub type Answer<'a> = (&'a Plugin, Result<Vec<ResponseFile>, Fault>);

#[derive(Default)]
struct Build {
    fingerprint: OnceLock<Result<Digest>>,
    program: OnceLock<Result<Utf8PathBuf, Arc<anyhow::Error>>>,
}

pub struct Runners<'a> {
    targets: &'a [Target],
    toolchain: &'a Toolchain,
    /// Each program is built, or checked in the cache, once for the whole run.
    builds: HashMap<&'a GoProgram, Build>,
    digests: Mutex<HashMap<Utf8PathBuf, Digest>>,
}

impl<'a> Runners<'a> {
    pub fn new(targets: &'a [Target], toolchain: &'a Toolchain) -> Self {
        let plugins =
            targets.iter().flat_map(|target| &target.plugins).filter_map(|plugin| match &plugin.generator {
                Generator::Go(program) => Some(program),
                _ => None,
            });
        let programs = plugins.chain(targets.iter().flat_map(|target| &target.formatter));
        Self {
            targets,
            toolchain,
            builds: programs.map(|program| (program, Build::default())).collect(),
            digests: Mutex::default(),
        }
    }

    /// Changes whenever the code that `plugin` runs does, or a file that it is told to read.
    pub fn fingerprint(&self, plugin: &Plugin) -> Result<Digest> {
        let (code, args): (Digest, &[String]) = match &plugin.generator {
            Generator::Go(program) => (self.source_digest(program)?, &[]),
            Generator::Program { program, args } => {
                (self.digest_of(&find_program(program, &plugin.cwd)?)?, args)
            }
            Generator::Prost | Generator::Tonic => (Digest::of(&plugin.name), &[]),
        };
        // An interpreter's script, `--config=FILE`, or an option's value.
        let words = args
            .iter()
            .chain(&plugin.options)
            .flat_map(|word| [word.as_str()].into_iter().chain(word.split(['=', ','])));
        let files = words
            .map(|word| plugin.cwd.join(word))
            .filter(|path| path.is_file())
            .map(|path| self.digest_of(&path));
        Ok(Digest::of_parts(
            [Ok(code), Ok(Digest::of_parts(args)), Ok(Digest::of(plugin.with_imports.to_string()))]
                .into_iter()
                .chain(files)
                .collect::<Result<Vec<_>>>()?,
        ))
    }

    pub fn run<'b>(&self, batch: &Batch<'b>, request: &Request) -> Result<Vec<Answer<'b>>> {
        let plugins =
            batch.target.plugins.iter().filter(|plugin| !plugin.needs_services() || batch.has_services());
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

    /// `code` as `formatter` lays it out for the module of `path`.
    pub fn format(
        &self,
        files: &Files,
        formatter: &GoProgram,
        path: &Utf8Path,
        code: &[u8],
    ) -> Result<Vec<u8>> {
        let mut command = Command::new(self.built(formatter).map_err(|error| copy_of(&error))?);
        // Told neither, it would start `go` to ask.
        let go_mod = GoMod::nearest(files, path)
            .map(|path| GoMod::read(files, &path))
            .transpose()?
            .unwrap_or_default();
        let [major, minor, _] = golang::gomod::go_release(go_mod.go.as_deref().unwrap_or("1.16"));
        command.args([format!("-lang=go{major}.{minor}"), format!("-modpath={}", go_mod.module)]);
        let failed = |failure: Failure| {
            Problem::new(format!("cannot format {}: {} {failure}", paths::shown(path), formatter.name()))
                .help("no file was changed")
        };
        Ok(process::run(&mut command, code.to_vec(), limits::PLUGIN_TIME).map_err(failed)?.stdout)
    }

    fn answer_of(
        &self,
        plugin: &Plugin,
        batch: &Batch<'_>,
        request: &Request,
    ) -> Result<Vec<ResponseFile>, Fault> {
        let in_target =
            |error: anyhow::Error| Arc::new(error.context(format!("target `{}`", batch.target.name)));
        let command = match &plugin.generator {
            Generator::Prost | Generator::Tonic => {
                return rust::generate(plugin, batch, request).map_err(in_target).map_err(Fault::Failed);
            }
            Generator::Go(program) => Command::new(self.built(program).map_err(|error| {
                let is_unusable =
                    !program.is_local && UNUSABLE_VERSION.iter().any(|sign| error.to_string().contains(sign));
                let error = in_target(copy_of(&error).into());
                if is_unusable { Fault::Unusable(error) } else { Fault::Unbuilt(error) }
            })?),
            Generator::Program { program, args } => {
                let mut command = Command::new(
                    find_program(program, &plugin.cwd).map_err(in_target).map_err(Fault::Unbuilt)?,
                );
                command.args(args);
                command
            }
        };
        self.converse(command, plugin, batch, request).map_err(in_target).map_err(Fault::Failed)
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
        if !finished.stderr.is_empty() {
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
            batch.written().filter(|input| plugin.with_imports && !own.contains(input.name.as_str()));
        imports.filter(|input| is_generated(input.file.path())).map(|input| input.name.clone()).collect()
    }

    fn source_digest(&self, program: &GoProgram) -> Result<Digest> {
        match self.builds.get(program).filter(|_| program.is_local) {
            Some(build) => Ok(*build
                .fingerprint
                .get_or_init(|| local_plugin::fingerprint(program))
                .as_ref()
                .map_err(copy_of)?),
            None => Ok(program.identity()),
        }
    }

    fn built(&self, program: &GoProgram) -> Result<Utf8PathBuf, Arc<anyhow::Error>> {
        let build = || self.build(program).map_err(Arc::new);
        self.builds.get(program).map_or_else(build, |known| known.program.get_or_init(build).clone())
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

/// A name is looked up on the PATH, and a path from the target's root.
fn find_program(program: &str, root: &Utf8Path) -> Result<Utf8PathBuf> {
    let found = which::which_in(program, env::var_os("PATH"), root).map_err(|_| {
        Problem::new(format!("the plugin `{program}` was not found, or is not executable"))
            .help(format!("put it on the PATH, or give `program` as a path from {}", paths::shown(root)))
    })?;
    Ok(std::path::absolute(found)?.try_into()?)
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
