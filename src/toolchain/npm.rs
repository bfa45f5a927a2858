//! Installs a package of npm. None of its scripts runs.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::Deserialize;

use super::Toolchain;
use super::package::{Launcher, Package};
use crate::base::paths;

#[derive(Deserialize)]
struct Manifest {
    bin: Scripts,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Scripts {
    Only(String),
    ByName(HashMap<String, String>),
}

impl Toolchain {
    pub fn npm_program(&self, package: &Package, program: &str) -> Result<Launcher> {
        let folder = self.install_package(package, package.identity(), |folder| {
            let mut command = Command::new(package.needs("npm")?);
            fs::write(folder.join("package.json"), "{}\n")?;
            // A link to a script would not survive every way to copy a cache.
            command.args(["install", "--ignore-scripts", "--no-bin-links", "--no-audit", "--no-fund"]);
            command.args(["--no-update-notifier", "--loglevel=error", "--prefix", folder.as_str()]);
            command.arg(package.at_its_version(&package.name)).args(&package.with);
            Ok(command)
        })?;
        let home = folder.join("node_modules").join(&package.name);
        let script =
            script_of(&home, program).with_context(|| format!("{package} has no program `{program}`"))?;
        Ok(Launcher::of(&package.needs("node")?).arg(paths::join(&home, script)))
    }
}

fn script_of(package: &Utf8Path, program: &str) -> Option<String> {
    let manifest: Manifest = serde_json::from_slice(&fs::read(package.join("package.json")).ok()?).ok()?;
    match manifest.bin {
        Scripts::Only(script) => Some(script),
        Scripts::ByName(mut scripts) => scripts.remove(program),
    }
}
