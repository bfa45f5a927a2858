//! Paths are absolute inside the program. This is where they are joined and shown.

use anyhow::{Context, Result};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::names;

pub fn working_folder() -> Result<Utf8PathBuf> {
    let folder = std::env::current_dir().context("cannot read the working folder")?;
    Utf8PathBuf::try_from(folder).context("the working folder's name is not UTF-8; rename it")
}

/// `base` joined with `path`, without `.` and `..` parts.
pub fn join(base: &Utf8Path, path: impl AsRef<Utf8Path>) -> Utf8PathBuf {
    let mut joined = Utf8PathBuf::new();
    for part in base.join(path).components() {
        match part {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir => drop(joined.pop()),
            other => joined.push(other),
        }
    }
    joined
}

pub fn folder_of(file: &Utf8Path) -> &Utf8Path {
    file.parent().unwrap_or(file)
}

/// The top of the checkout that `folder` is in. In a linked worktree or a submodule, `.git` is a file.
pub fn repository_root(folder: &Utf8Path) -> Option<&Utf8Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The way from `base` to `path` with forward slashes, or `.` when they are the same.
pub fn relative(path: &Utf8Path, base: &Utf8Path) -> String {
    let way = pathdiff::diff_utf8_paths(path, base).unwrap_or_else(|| path.to_owned());
    match way.as_str() {
        "" => ".".to_owned(),
        way => way.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}

/// A path as messages print it: from the working folder, unless the way leads through `/`.
pub fn shown(path: &Utf8Path) -> String {
    match working_folder() {
        Ok(here) if shared_depth(path, &here) > 1 => names::printable(&relative(path, &here)),
        _ => names::printable(path.as_str()),
    }
}

/// How many leading parts two paths have in common: the more, the nearer they are.
pub fn shared_depth(one: &Utf8Path, other: &Utf8Path) -> usize {
    let pairs = one.components().zip(other.components());
    pairs.take_while(|(one, other)| one == other).count()
}

/// Whether a name from outside (an import, a plugin's output) stays below the folder it is joined to.
pub fn stays_inside(name: &str) -> bool {
    let is_plain = |part| matches!(part, Utf8Component::Normal(_) | Utf8Component::CurDir);
    !name.is_empty() && !name.contains('\\') && Utf8Path::new(name).components().all(is_plain)
}

/// What follows `prefix` in a slash-separated `path`, if `prefix` is made of its whole parts.
pub fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    match path.strip_prefix(prefix)? {
        rest if rest.is_empty() || prefix.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// Two slash-separated paths as one. Either may be empty or `.`.
pub fn slashed(first: &str, second: &str) -> String {
    match (first, second) {
        ("" | ".", only) | (only, "" | ".") => only.to_owned(),
        _ => format!("{first}/{second}"),
    }
}

/// Each once, in the order of their text, which is git's.
pub fn sorted(paths: impl IntoIterator<Item = impl Into<Utf8PathBuf>>) -> Vec<Utf8PathBuf> {
    let mut paths: Vec<Utf8PathBuf> = paths.into_iter().map(Into::into).collect();
    paths.sort_unstable_by(|one, other| one.as_str().cmp(other.as_str()));
    paths.dedup_by(|one, other| one.as_str() == other.as_str());
    paths
}
