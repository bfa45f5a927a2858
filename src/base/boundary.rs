//! The edge of a checkout. A link can be committed like any file, so none is followed across it.

use std::io;
use std::sync::{PoisonError, RwLock};

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;

use super::paths;

pub struct Boundary {
    top: Utf8PathBuf,
    /// `top` with no link in it.
    real_top: Utf8PathBuf,
    /// The folders that were found to be inside, as resolving one costs a system call for each part.
    inner_folders: RwLock<FxHashSet<String>>,
}

impl Boundary {
    /// That of the repository which `root` is in, or else of `root`.
    pub fn around(root: &Utf8Path) -> Self {
        let top: &Utf8Path = paths::repository_root(root).unwrap_or(root);
        // Reading from a folder that cannot be resolved says what is wrong with it.
        let real_top: Utf8PathBuf = top.canonicalize_utf8().unwrap_or_else(|_| top.to_owned());
        Self { top: top.to_owned(), real_top, inner_folders: RwLock::default() }
    }

    pub fn real_top(&self) -> &Utf8Path {
        &self.real_top
    }

    /// Where `path` is, or would be created, with no link in it. It may name a place outside, as in the
    /// module cache, but no link may lead there. Git's own folder, which can hold a token, is outside.
    pub fn resolve(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        let existing: &Utf8Path = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(path);
        let rest: &Utf8Path = path.strip_prefix(existing).map_err(io::Error::other)?;
        let real: Utf8PathBuf = paths::join(&existing.canonicalize_utf8()?, rest);
        if is_in_work_tree(&paths::join(&self.top, path), &self.top)
            && !is_in_work_tree(&real, &self.real_top)
        {
            return Err(io::Error::other(
                "a link leads from there out of the checkout; put a copy in the place of the link, or list it \
                 under `exclude` in protowarden.toml",
            ));
        }
        Ok(real)
    }

    /// Fails where [`Self::resolve`] does, and is quicker.
    pub fn check(&self, path: &Utf8Path) -> io::Result<()> {
        if !path.starts_with(&self.top) {
            return Ok(());
        }
        if path == self.top || path.is_symlink() {
            return self.resolve(path).map(drop);
        }
        let folder: &Utf8Path = paths::folder_of(path);
        if !self.inner_folders.read().unwrap_or_else(PoisonError::into_inner).contains(folder.as_str()) {
            self.resolve(folder)?;
            self.inner_folders.write().unwrap_or_else(PoisonError::into_inner).insert(folder.to_string());
        }
        Ok(())
    }
}

fn is_in_work_tree(path: &Utf8Path, top: &Utf8Path) -> bool {
    path.strip_prefix(top).is_ok_and(|inside| inside.iter().all(|part| part != ".git"))
}
