//! Reads what `go list` says of the packages that it compiled.

use std::fmt;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::go_overlay::Overlay;
use crate::base::{paths, secrets};

/// The flag that asks for the fields of [`Listed`].
pub const FIELDS: &str = "-json=ImportPath,Dir,IgnoredGoFiles,Module,Error";

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct GoError {
    /// The file and the line.
    pub place: Option<(Utf8PathBuf, usize)>,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Listed {
    pub import_path: String,
    dir: Utf8PathBuf,
    ignored_go_files: Vec<String>,
    module: Module,
    error: Option<ListedError>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Module {
    version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct ListedError {
    pos: String,
    err: String,
}

impl Listed {
    pub fn all_in(listing: &[u8]) -> Result<Vec<Self>> {
        let packages = serde_json::Deserializer::from_slice(listing).into_iter();
        packages.collect::<Result<_, _>>().context("cannot read what `go list` printed")
    }

    /// Stands for the packages of a module that Go could not load at all.
    pub fn unloaded(err: String) -> Self {
        Self { error: Some(ListedError { err, ..ListedError::default() }), ..Self::default() }
    }

    /// Whether Go did not find its source, as when `go.mod`, `go.sum` or `vendor/` lacks it.
    pub fn is_missing(&self) -> bool {
        self.error.is_some() && self.dir.as_str().is_empty()
    }

    /// Its argument to `go get`, if it is from a module with a version.
    pub fn at_version(&self) -> Option<String> {
        Some(format!("{}@{}", self.import_path, self.module.version.as_ref()?))
    }

    /// The files of its folder that the build constraints left out.
    pub fn left_out(&self) -> impl Iterator<Item = Utf8PathBuf> {
        self.ignored_go_files.iter().map(|name| self.dir.join(name))
    }

    /// The compiler's errors come as one text, with a line `path.go:LINE:COLUMN: message` for each.
    pub fn errors(&self, root: &Utf8Path, overlay: &Overlay) -> Vec<GoError> {
        let Some(ListedError { pos, err }) = &self.error else { return Vec::new() };
        let err: String = secrets::hidden(err);
        let placed = |line: &str| {
            let (stem, rest) = line.split_once(".go:")?;
            let (position, message) = rest.split_once(": ")?;
            let path: Utf8PathBuf = overlay.original(paths::join(root, format!("{stem}.go")));
            let place = Some((path, position.split(':').next()?.parse().ok()?));
            Some(GoError { place, message: message.to_owned() })
        };
        // An indented line goes on with the error above it.
        let errors: Vec<GoError> =
            err.lines().filter(|line| !line.starts_with('\t')).filter_map(placed).collect();
        if !errors.is_empty() {
            return errors;
        }
        let message: String = err.split_whitespace().collect::<Vec<&str>>().join(" ");
        vec![placed(&format!("{pos}: {message}")).unwrap_or(GoError { place: None, message })]
    }
}

impl GoError {
    /// About a whole file.
    pub fn in_file(path: &Utf8Path, message: &str) -> Self {
        Self { place: Some((path.to_owned(), 1)), message: message.to_owned() }
    }

    pub fn path(&self) -> Option<&Utf8Path> {
        self.place.as_ref().map(|(path, _)| path.as_path())
    }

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
