//! What there is to work on: the checkout's root, its files and its configuration.

pub mod buf;
mod checkout;
mod committed;
pub mod config;
mod go_imports;
pub mod inventory;
mod patterns;
mod preset;
pub mod revision;
mod schema;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use self::config::Config;
pub use self::go_imports::{GoImports, Lookup};
use self::inventory::Inventory;
pub use self::patterns::Patterns;
use self::preset::Preset;
use crate::base::paths;
use crate::base::source::Source;
use crate::golang::ImportSections;
pub use crate::toolchain::git::repository_root;

pub struct Workspace {
    /// The folder of the configuration file, else the top of the checkout.
    pub root: Utf8PathBuf,
    pub config: Config,
    /// Empty when there is no configuration file.
    pub config_source: Arc<Source>,
    pub preset: Option<Preset>,
    pub import_sections: ImportSections,
    exclude: Patterns,
    inventory: OnceLock<Inventory>,
}

impl Workspace {
    pub fn find(here: &Utf8Path, config_file: Option<&Utf8Path>) -> Result<Self> {
        let nearest = || {
            up_to_repository_root(here)
                .map(|folder| folder.join(config::FILE_NAME))
                .find(|file| file.is_file())
        };
        let config_source = match config_file.map(|file| paths::join(here, file)).or_else(nearest) {
            Some(file) => Source::read(&file)?,
            None => Source::new(top_of_checkout(here)?.join(config::FILE_NAME), String::new()),
        };
        let root = paths::folder_of(&config_source.path).to_owned();
        let config = Config::parse(&config_source)?;
        let exclude = Patterns::new(&root, &config.exclude)?;
        Ok(Self {
            preset: Preset::at(&root)?,
            root,
            config,
            config_source,
            import_sections: ImportSections::default(),
            exclude,
            inventory: OnceLock::new(),
        })
    }

    pub fn inventory(&self) -> &Inventory {
        self.inventory.get_or_init(|| Inventory::of(&self.root, &self.exclude))
    }

    /// Whether a path is one that the walk would list among the project's own.
    pub fn owns(&self, file: &Utf8Path) -> bool {
        !inventory::is_borrowed(&self.root, file) && !self.exclude.covers(file)
    }
}

/// The repository's root. An unpacked archive has none, so there the preset or a `go.mod` tells.
fn top_of_checkout(here: &Utf8Path) -> Result<&Utf8Path> {
    for folder in up_to_repository_root(here) {
        if Preset::at(folder)?.is_some() {
            return Ok(folder);
        }
    }
    let module = || here.ancestors().find(|folder| folder.join("go.mod").is_file());
    Ok(repository_root(here).or_else(module).unwrap_or(here))
}

/// What lies above a repository is another's, as around a submodule or a nested worktree.
fn up_to_repository_root(here: &Utf8Path) -> impl Iterator<Item = &Utf8Path> {
    let repository = repository_root(here);
    here.ancestors().take_while(move |folder| repository.is_none_or(|root| folder.starts_with(root)))
}
