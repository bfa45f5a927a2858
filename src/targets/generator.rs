//! What runs for a plugin.

use crate::base::problem::Problem;
use crate::toolchain::{GoProgram, Package};
use crate::workspace::catalogue;

pub enum Generator {
    Go(GoProgram),
    /// A program of this name in a package of npm or PyPI.
    Packaged(Package, String),
    Program(Program),
    Builtin(Builtin),
    Prost,
    Tonic,
    /// Why nothing here can stand for it.
    Absent(Problem),
}

/// One that must be installed.
pub struct Program {
    pub name: String,
    pub version: Option<String>,
    /// How to install it, where that is known.
    pub cure: Option<String>,
    /// What runs if it is not installed.
    pub otherwise: Option<Box<Generator>>,
}

/// A language that protoc writes itself.
#[derive(Debug)]
pub struct Builtin {
    pub language: String,
    /// The package with the protoc to run. `None` for the pinned one.
    pub wheel: Option<Package>,
    /// How that protoc's version stands in its code, and how the recorded one does.
    pub stamps: Vec<[String; 2]>,
}

impl Program {
    pub fn named(name: &str) -> Self {
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let known = catalogue::non_go::all().iter().find(|plugin| plugin.program == file_name);
        let cure = known.and_then(|known| known.install_line()).map(|line| format!("run `{line}`"));
        Self { name: name.to_owned(), version: None, cure, otherwise: None }
    }
}

impl Builtin {
    pub fn pinned(language: &str) -> Self {
        Self { language: language.to_owned(), wheel: None, stamps: Vec::new() }
    }
}
