//! Makes the request that protoc would send to a plugin. protox does it where it is exact, and protoc elsewhere.

mod comments;
mod fidelity;
mod go_order;
mod managed;
mod protoc;
mod protox;
mod repair;
mod validity;

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use prost::bytes::Bytes;
use prost_types::compiler::Version;

pub use self::protoc::stage;
use self::protox::Refusal;
use super::copy_of;
use super::input::batch::Batch;
use super::protocol::Request;
use crate::base::problem::Problem;
use crate::toolchain::{CompilerVersion, ProtocPin, Toolchain};

const CORRECT_THE_SCHEMA: &str = "correct the schema, then run the command again";

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, clap::ValueEnum)]
pub enum Compiler {
    /// protox, and the pinned protoc for what protox cannot compile exactly
    #[default]
    Auto,
    /// The built-in compiler alone
    Protox,
    /// The pinned protoc alone
    Protoc,
}

/// An encoded descriptor.
struct Compiled {
    name: String,
    whole: Bytes,
    /// Without the options that are kept only in source.
    for_runtime: Bytes,
}

pub struct Compilers<'a> {
    choice: Compiler,
    pin: &'a ProtocPin,
    toolchain: &'a Toolchain,
    protoc: OnceLock<Result<Utf8PathBuf>>,
    /// The targets for which a line has said why protoc is used.
    explained: Mutex<HashSet<String>>,
}

impl<'a> Compilers<'a> {
    pub fn new(choice: Compiler, pin: &'a ProtocPin, toolchain: &'a Toolchain) -> Self {
        Self { choice, pin, toolchain, protoc: OnceLock::new(), explained: Mutex::default() }
    }

    pub fn fingerprint(&self) -> String {
        format!("{:?} {}", self.choice, self.pin.release())
    }

    pub fn compile(&self, batch: &Batch<'_>) -> Result<Request> {
        let mut files = match self.choice {
            Compiler::Protoc => protoc::compile(batch, &self.protoc()?)?,
            Compiler::Auto | Compiler::Protox => match protox::compile(batch) {
                Ok(files) => files,
                Err(Refusal::Mistake(problem)) => bail!(problem.help(CORRECT_THE_SCHEMA)),
                Err(Refusal::Beyond(problem)) if self.choice == Compiler::Protox => {
                    bail!(problem.help("leave out --compiler, so that protoc can take this target"))
                }
                Err(Refusal::Beyond(problem)) => self.hand_to_protoc(batch, &problem)?,
            },
        };

        managed::apply(batch, &mut files)?;

        let own = batch.own_names();
        if batch.target.is_run_as_buf() && batch.target.plugins.iter().any(|plugin| plugin.known.is_none()) {
            go_order::apply(&mut files, |name| own.contains(name));
        }
        let is_own = |file: &&Compiled| own.contains(file.name.as_str());
        Ok(Request {
            // buf lists each file after its imports, and protoc as they were given.
            file_to_generate: if batch.target.is_run_as_buf() {
                files.iter().filter(is_own).map(|file| file.name.clone()).collect()
            } else {
                batch.own.iter().map(|input| input.name.clone()).collect()
            },
            parameter: None,
            compiler_version: match batch.target.compiler_version.clone() {
                CompilerVersion::Unknown => None,
                CompilerVersion::Known { major, minor, patch, suffix } => Some(Version {
                    major: Some(major),
                    minor: Some(minor),
                    patch: Some(patch),
                    suffix: Some(suffix),
                }),
            },
            proto_file: files
                .iter()
                .map(|file| if is_own(&file) { &file.for_runtime } else { &file.whole })
                .cloned()
                .collect(),
            source_file_descriptors: files.iter().filter(is_own).map(|file| file.whole.clone()).collect(),
        })
    }

    fn hand_to_protoc(&self, batch: &Batch<'_>, reason: &Problem) -> Result<Vec<Compiled>> {
        let name = &batch.target.name;
        if !batch.is_trial && self.explained.lock().is_ok_and(|mut explained| explained.insert(name.clone()))
        {
            self.toolchain
                .progress
                .step(&format!("target `{name}` goes to protoc {}: {reason}", self.pin.release()));
        }
        protoc::compile(batch, &self.protoc()?)
    }

    pub fn protoc(&self) -> Result<Utf8PathBuf> {
        Ok(self.protoc.get_or_init(|| self.toolchain.protoc(self.pin)).as_ref().map_err(copy_of)?.clone())
    }
}
