//! The Go modules of a checkout, and the import paths that they give its folders.

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::paths;
use crate::schema::ImportPrefix;

/// A Go module in the checkout. Its files can be imported by its path.
#[derive(Clone)]
pub struct ModuleRoot {
    pub path: String,
    pub folder: Utf8PathBuf,
}

impl ModuleRoot {
    pub fn import_prefix(&self) -> ImportPrefix {
        ImportPrefix { prefix: self.path.clone(), folder: self.folder.clone() }
    }

    /// The innermost of `modules` that holds `file`.
    pub fn around<'a>(modules: &'a [Self], file: &Utf8Path) -> Option<&'a Self> {
        modules
            .iter()
            .filter(|module| file.starts_with(&module.folder))
            .max_by_key(|module| module.folder.as_str().len())
    }

    /// The Go import path of the package that `file` is in.
    pub fn import_path(&self, file: &Utf8Path) -> String {
        paths::slashed(&self.path, &paths::relative(paths::folder_of(file), &self.folder))
    }
}
