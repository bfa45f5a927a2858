//! Finds a program on this machine: on the PATH, or where npm puts those of a project.

use std::env;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use crate::base::files::Files;
use crate::base::problem::Problem;
use crate::base::{limits, paths, process};
use crate::targets::Program;
use crate::workspace::repository_root;

/// A path starts from `cwd`. A web client may have its own `node_modules` around `out`.
pub fn find(program: &Program, cwd: &Utf8Path, out: &Utf8Path) -> Result<Utf8PathBuf, Problem> {
    let top = repository_root(cwd).unwrap_or(cwd);
    let folders = cwd.ancestors().chain(out.ancestors()).filter(|folder| folder.starts_with(top));
    let of_npm = folders.map(|folder| Some(folder.join("node_modules/.bin").into_os_string()));
    let places = [env::var_os("PATH")].into_iter().chain(of_npm);
    let found = places.filter_map(|place| which::which_in(&program.name, place, cwd).ok());
    let found: Vec<Utf8PathBuf> =
        found.filter_map(|path| std::path::absolute(path).ok()?.try_into().ok()).collect();

    let has_version =
        |path: &&Utf8PathBuf| program.version.as_ref().is_none_or(|version| is_at(path, version));
    found.iter().find(has_version).cloned().ok_or_else(|| {
        let what = match &program.version {
            Some(version) if !found.is_empty() => format!("is installed, but not at {version}"),
            _ => "was not found, or is not executable".to_owned(),
        };
        let usual = || format!("put it on the PATH, or give it as a path from {}", paths::shown(cwd));
        Problem::new(format!("the program `{}` {what}", program.name))
            .help(program.cure.clone().unwrap_or_else(usual))
    })
}

/// The `package.json` of the npm package that `program` is a link into.
pub fn npm_manifest(program: &Utf8Path) -> Option<Utf8PathBuf> {
    let file = program.canonicalize_utf8().ok()?;
    let in_package = file.ancestors().take_while(|folder| folder.iter().any(|part| part == "node_modules"));
    in_package.map(|folder| folder.join("package.json")).find(|manifest| manifest.is_file())
}

fn is_at(program: &Utf8Path, version: &str) -> bool {
    #[derive(Deserialize)]
    struct Manifest {
        version: String,
    }
    let in_manifest = || {
        let bytes = Files::default().bytes(&npm_manifest(program)?).ok()?;
        Some(serde_json::from_slice::<Manifest>(&bytes).ok()?.version)
    };
    let as_it_says = || {
        let said =
            process::run(Command::new(program).arg("--version"), Vec::new(), limits::PLUGIN_TIME).ok()?;
        Some(String::from_utf8_lossy(&said.stdout).into_owned())
    };
    let is_wanted = |word: &str| word.trim_matches(['v', ',']) == version.trim_start_matches('v');
    in_manifest().or_else(as_it_says).is_some_and(|text| text.split_whitespace().any(is_wanted))
}
