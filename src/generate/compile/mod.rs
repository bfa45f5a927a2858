//! Makes the request that protoc would send to a plugin. protox does it where it is exact, and protoc elsewhere.

mod comments;
mod fidelity;
mod protoc;
mod protox;
mod repair;
mod validity;

use std::collections::HashSet;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use prost::bytes::Bytes;
use prost_types::compiler::Version;

use self::protox::Refusal;
use super::batch::Batch;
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
    protoc: Mutex<Option<Utf8PathBuf>>,
    /// The targets for which a line has said why protoc is used.
    explained: Mutex<HashSet<String>>,
}

impl<'a> Compilers<'a> {
    pub fn new(choice: Compiler, pin: &'a ProtocPin, toolchain: &'a Toolchain) -> Self {
        Self { choice, pin, toolchain, protoc: Mutex::default(), explained: Mutex::default() }
    }

    pub fn fingerprint(&self) -> String {
        format!("{:?} {}", self.choice, self.pin.release())
    }

    pub fn compile(&self, batch: &Batch<'_>) -> Result<Request> {
        let files = match self.choice {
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

        let own = batch.own_names();
        let is_own = |file: &&Compiled| own.contains(file.name.as_str());
        Ok(Request {
            file_to_generate: batch.own.iter().map(|input| input.name.clone()).collect(),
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
        if self.explained.lock().is_ok_and(|mut explained| explained.insert(name.clone())) {
            self.toolchain
                .progress
                .step(&format!("target `{name}` goes to protoc {}: {reason}", self.pin.release()));
        }
        protoc::compile(batch, &self.protoc()?)
    }

    fn protoc(&self) -> Result<Utf8PathBuf> {
        let mut slot = self.protoc.lock().ok().context("the search for protoc was cut short")?;
        if let Some(path) = &*slot {
            return Ok(path.clone());
        }
        Ok(slot.insert(self.toolchain.protoc(self.pin)?).clone())
    }
}
