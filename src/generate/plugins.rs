//! Runs the plugins of a batch, side by side.

use std::collections::HashMap;
use std::process::Command;
use std::sync::Mutex;
use std::{env, thread};

use anyhow::{Context, Result, anyhow, bail};
use camino::{Utf8Path, Utf8PathBuf};
use prost::Message;

use super::batch::Batch;
use super::protocol::{
    FEATURE_EDITIONS, FEATURE_PROTO3_OPTIONAL, Request, Response, ResponseFile, edition_number,
};
use super::rust;
use crate::base::digest::Digest;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};
use crate::base::{limits, paths, source};
use crate::golang;
use crate::schema::{Label, ProtoFile, Syntax};
use crate::targets::{Generator, GoPlugin, Plugin, Target};
use crate::toolchain::{GoProgram, Toolchain};

pub struct Runners<'a> {
    toolchain: &'a Toolchain,
    /// Each program is built, or checked in the cache, once for the whole run.
    built: HashMap<&'a GoProgram, Mutex<Option<Utf8PathBuf>>>,
    digests: Mutex<HashMap<Utf8PathBuf, Digest>>,
}

impl<'a> Runners<'a> {
    pub fn new(targets: &'a [Target], toolchain: &'a Toolchain) -> Self {
        let programs =
            targets.iter().flat_map(|target| &target.plugins).filter_map(|plugin| match &plugin.generator {
                Generator::Go(program) => Some((program, Mutex::default())),
                _ => None,
            });
        Self { toolchain, built: programs.collect(), digests: Mutex::default() }
    }

    /// Changes whenever the code that `plugin` runs does.
    pub fn fingerprint(&self, plugin: &Plugin, root: &Utf8Path) -> Result<Digest> {
        match &plugin.generator {
            Generator::Go(program) if program.is_local => self.digest_of(&self.built(program)?),
            Generator::Go(program) => Ok(program.identity()),
            Generator::Program { program, args } => {
                // With an interpreter, the code is in the file that an argument names.
                let scripts = args.iter().map(|arg| root.join(arg)).filter(|path| path.is_file());
                let files = [find_program(program, root)?]
                    .into_iter()
                    .chain(scripts)
                    .map(|path| self.digest_of(&path));
                Ok(Digest::of_parts(
                    args.iter().map(|arg| Ok(Digest::of(arg))).chain(files).collect::<Result<Vec<_>>>()?,
                ))
            }
            Generator::Prost | Generator::Tonic => Ok(Digest::of(&plugin.name)),
        }
    }

    pub fn run<'b>(
        &self,
        batch: &Batch<'b>,
        request: &Request,
    ) -> Result<Vec<(&'b Plugin, Vec<ResponseFile>)>> {
        let plugins = batch
            .target
            .plugins
            .iter()
            .filter(|plugin| plugin.known != Some(GoPlugin::Grpc) || batch.has_services());
        thread::scope(|scope| {
            let start = |plugin: &'b Plugin| {
                let run = move || {
                    self.run_one(plugin, batch, request)
                        .with_context(|| format!("target `{}`", batch.target.name))
                };
                Ok((plugin, thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, run)?))
            };
            let running: Vec<(&Plugin, _)> = plugins.map(start).collect::<Result<_>>()?;
            let finished: Vec<_> =
                running.into_iter().map(|(plugin, thread)| (plugin, thread.join())).collect();
            let files = |(plugin, outcome): (&'b Plugin, thread::Result<Result<_>>)| {
                Ok((
                    plugin,
                    outcome.map_err(|_| {
                        anyhow!("the plugin `{}` cannot handle target `{}`", plugin.name, batch.target.name)
                    })??,
                ))
            };
            finished.into_iter().map(files).collect()
        })
    }

    fn run_one(&self, plugin: &Plugin, batch: &Batch<'_>, request: &Request) -> Result<Vec<ResponseFile>> {
        let root = &batch.target.root;
        let mut command = match &plugin.generator {
            Generator::Prost | Generator::Tonic => return rust::generate(plugin, batch, request),
            Generator::Go(program) => Command::new(self.built(program)?),
            Generator::Program { program, .. } => Command::new(find_program(program, root)?),
        };
        if let Generator::Program { args, .. } = &plugin.generator {
            command.args(args);
        }
        // These two spend much of their short life collecting garbage that their exit would free.
        if plugin.known.is_some() && env::var_os("GOGC").is_none() {
            command.env("GOGC", "400");
        }

        let parameter = (!plugin.options.is_empty()).then(|| plugin.options.join(","));
        let request = Request { parameter, ..request.clone() }.encode_to_vec();
        let problem = |what: &str| Problem::new(format!("the plugin `{}` {what}", plugin.name));
        let finished =
            process::run(command.current_dir(root), request, plugin.timeout).map_err(|failure| {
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
        Ok(response.file)
    }

    fn built(&self, program: &GoProgram) -> Result<Utf8PathBuf> {
        let mut slot = self
            .built
            .get(program)
            .and_then(|slot| slot.lock().ok())
            .context("a plugin build was cut short")?;
        if let Some(path) = &*slot {
            return Ok(path.clone());
        }
        Ok(slot.insert(self.toolchain.go_program(program, golang::module_cache())?).clone())
    }

    fn digest_of(&self, path: &Utf8Path) -> Result<Digest> {
        let mut digests = self.digests.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(digest) = digests.get(path) {
            return Ok(*digest);
        }
        let bytes = source::read_bytes(path, limits::OUTPUT_BYTES)
            .with_context(|| format!("cannot read {}", paths::shown(path)))?;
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
            .any(|(_, field)| field.label == Label::Optional)
            .then(|| "proto3 optional fields".to_owned()),
        _ => None,
    }
}
