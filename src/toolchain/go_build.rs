//! Has Go compile packages and their tests as a change would leave them, and writes nothing to the project.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::{env, fmt, fs};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::Toolchain;
use super::go::stay_offline;
use super::go_sandbox::Sandbox;
use crate::base::change::Change;
use crate::base::files::Files;
use crate::base::process::{self, Failure};
use crate::base::scratch::Scratch;
use crate::base::{limits, paths};
use crate::golang::modules::{Modules, go_setting};

#[derive(Default)]
pub struct Build {
    /// The packages that compiled. A package with its tests counts as another.
    pub built: HashSet<String>,
    pub errors: Vec<GoError>,
}

#[derive(Clone)]
pub struct GoError {
    pub package: String,
    /// The file and the line.
    pub place: Option<(Utf8PathBuf, usize)>,
    pub message: String,
}

/// What `go list` prints for a package.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    import_path: String,
    export: Option<String>,
    error: Option<ListedError>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ListedError {
    pos: String,
    err: String,
}

impl Toolchain {
    /// Compiles `folders`, which are in the module of `go_mod`. `None` if Go is not installed.
    pub fn go_build(
        &self,
        go_mod: &Utf8Path,
        folders: &[&Utf8Path],
        change: &Change,
    ) -> Result<Option<Build>> {
        let project = Modules::read(&Files::default(), go_mod)?;
        let (root, sandbox) = (project.main.folder(), Sandbox::inside(&project, &project.main.module)?);
        let overlay = Overlay::of(change)?;
        // Unlike `go build`, this takes tests too, and links nothing.
        let mut command =
            sandbox.go(&["list", "-e", "-export", "-deps", "-test", "-buildvcs=false", "-gcflags=-e"]);
        command.args(["-json=ImportPath,Export,Error", &format!("-overlay={}", overlay.index)]);
        // The project must build with the `go.mod` that it has.
        command.args(sandbox.modfile.as_ref().map(|_| "-mod=readonly"));
        // With the user's own settings, Go finds their dependencies in its cache.
        command.args(go_setting("GOFLAGS").filter(|flags| flags.contains("-trimpath")).map(|_| "-trimpath"));
        command.env("CGO_ENABLED", env::var_os("CGO_ENABLED").unwrap_or_default());
        command.args(folders.iter().map(|folder| format!("./{}", paths::relative(folder, root))));
        if self.offline {
            stay_offline(&mut command);
        }
        let listing: Vec<u8> = match process::run(&mut command, Vec::new(), limits::BUILD_TIME) {
            Ok(finished) => finished.stdout,
            Err(Failure::NotFound) => return Ok(None),
            // The module itself could not be loaded.
            Err(Failure::Exited { stderr, .. }) => {
                let error = GoError { package: project.main.module.clone(), place: None, message: stderr };
                return Ok(Some(Build { errors: vec![error], ..Build::default() }));
            }
            Err(failure) => {
                return Err(failure).context("cannot check the edit with `go`; --no-verify skips that");
            }
        };
        let mut build = Build::default();
        for listed in serde_json::Deserializer::from_slice(&listing).into_iter() {
            let Listed { import_path, export, error } =
                listed.context("cannot read what `go list` printed")?;
            build.errors.extend(error.iter().flat_map(|error| error.split(&import_path, root, &overlay)));
            build.built.extend(export.map(|_| import_path));
        }
        Ok(Some(build))
    }
}

/// The changed Go files in a scratch folder, and the index that tells Go to read them from there.
struct Overlay {
    _scratch: Scratch,
    index: Utf8PathBuf,
    /// The file that each copy stands in for.
    originals: HashMap<Utf8PathBuf, Utf8PathBuf>,
}

impl Overlay {
    fn of(change: &Change) -> Result<Self> {
        let scratch = Scratch::new()?;
        let write = |path: &Utf8Path, bytes: &[u8]| {
            fs::write(path, bytes).with_context(|| format!("cannot write {path}"))
        };
        let mut copies: BTreeMap<&Utf8Path, Utf8PathBuf> = BTreeMap::new();
        for file in change.files().iter().filter(|file| file.path.extension() == Some("go")) {
            // An empty path stands for a deleted file.
            let mut copy = Utf8PathBuf::new();
            if let Some(new) = &file.new {
                copy = scratch.path().join(format!("{}.go", copies.len()));
                write(&copy, new)?;
            }
            copies.insert(&file.path, copy);
        }
        let index: Utf8PathBuf = scratch.path().join("overlay.json");
        write(&index, serde_json::json!({ "Replace": copies }).to_string().as_bytes())?;
        let originals = copies.into_iter().map(|(original, copy)| (copy, original.to_owned())).collect();
        Ok(Self { _scratch: scratch, index, originals })
    }
}

impl ListedError {
    /// The compiler's errors come as one text, with a line `path.go:LINE:COLUMN: message` for each.
    fn split(&self, package: &str, root: &Utf8Path, overlay: &Overlay) -> Vec<GoError> {
        let placed = |line: &str| {
            let (stem, rest) = line.split_once(".go:").filter(|_| !line.starts_with('\t'))?;
            let (position, message) = rest.split_once(": ")?;
            let path: Utf8PathBuf = paths::join(root, format!("{stem}.go"));
            let path: Utf8PathBuf = overlay.originals.get(&path).cloned().unwrap_or(path);
            let place = Some((path, position.split(':').next()?.parse().ok()?));
            Some(GoError { package: package.to_owned(), place, message: message.to_owned() })
        };
        let errors: Vec<GoError> = self.err.lines().filter_map(placed).collect();
        if !errors.is_empty() {
            return errors;
        }
        let message: String = self.err.split_whitespace().collect::<Vec<&str>>().join(" ");
        let error = placed(&format!("{}: {message}", self.pos));
        vec![error.unwrap_or(GoError { package: package.to_owned(), place: None, message })]
    }
}

impl GoError {
    pub fn is_at(&self, path: &Utf8Path, line: usize) -> bool {
        self.place.as_ref().is_some_and(|place| place.0 == path && place.1 == line)
    }
}

impl fmt::Display for GoError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some((path, line)) => write!(formatter, "{}:{line}: {}", paths::shown(path), self.message),
            None => formatter.write_str(&self.message),
        }
    }
}
