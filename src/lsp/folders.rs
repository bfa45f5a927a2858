//! Which project a file belongs to.

use camino::{Utf8Path, Utf8PathBuf};
use gen_lsp_types::Uri;
use serde_json::Value;

use super::documents;
use crate::base::paths;
use crate::workspace::Workspace;

/// The folders that the editor has open.
pub struct Folders {
    pub open: Vec<Utf8PathBuf>,
    /// That of `--config`, which makes all files one project.
    only_root: Option<Utf8PathBuf>,
}

impl Folders {
    /// `params` are those of `initialize`.
    pub fn of(params: &Value, config_file: Option<&Utf8Path>) -> Self {
        let listed = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = listed.chain([&params["rootUri"]]).filter_map(Value::as_str);
        let mut open: Vec<Utf8PathBuf> = uris.filter_map(|uri| documents::path_of(&Uri::from(uri))).collect();
        open.dedup();
        Self { open, only_root: config_file.map(|file| paths::folder_of(file).to_owned()) }
    }

    pub fn roots(&self) -> Vec<Utf8PathBuf> {
        paths::sorted(self.open.iter().map(|folder| self.root_of_folder(folder, folder)))
    }

    /// The root that a command would find from the file's folder. A file that is in none of the editor's
    /// checkouts, as one of the module cache, is read as the first folder's project sees it.
    pub fn root_of(&self, file: &Utf8Path) -> Utf8PathBuf {
        let here: &Utf8Path = paths::folder_of(file);
        let is_around =
            |folder: &&Utf8PathBuf| file.starts_with(paths::repository_root(folder).unwrap_or(folder));
        match (
            self.open.iter().filter(is_around).max_by_key(|it| paths::shared_depth(it, file)),
            self.open.first(),
        ) {
            (Some(folder), _) => self.root_of_folder(here, folder),
            (None, Some(first)) => self.root_of_folder(first, first),
            (None, None) => self.root_of_folder(here, here),
        }
    }

    fn root_of_folder(&self, folder: &Utf8Path, otherwise: &Utf8Path) -> Utf8PathBuf {
        self.only_root.as_deref().or_else(|| Workspace::marked_root(folder)).unwrap_or(otherwise).to_owned()
    }
}
