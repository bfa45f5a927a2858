//! What there is to work on: the checkout's root, its files and its configuration.

mod base;
pub mod buf;
pub mod catalogue;
mod checkout;
mod commit;
pub mod config;
mod foreign;
pub mod generated;
mod go_imports;
mod go_tree;
mod import_names;
pub mod inventory;
mod patterns;
mod preset;
pub mod revision;
mod schema;
mod servers;
mod submodules;
mod updates;
mod vendor;

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;

pub use self::base::Base;
use self::commit::Commit;
use self::config::Config;
pub use self::foreign::ForeignSchema;
use self::generated::Index;
pub use self::go_imports::{GoImports, Lookup};
pub use self::go_tree::{GoTree, Tests};
pub use self::import_names::ImportNames;
use self::inventory::Inventory;
pub use self::patterns::Patterns;
use self::preset::Preset;
pub use self::servers::Server;
pub use self::vendor::is_vendored;
use crate::base::change::{Change, Replacement};
use crate::base::files::Files;
use crate::base::paths;
use crate::base::source::Source;
use crate::golang::syntax::Parses;
use crate::golang::{self, Header, ImportSections};
use crate::toolchain::Toolchain;
use crate::toolchain::git::Revision;
pub use crate::toolchain::git::repository_root;

/// A snapshot of the checkout: as it is, as a commit has it, or as it will be after an edit. It owns all that it
/// has read, and shares that with the snapshots that are made from it. A clone is cheap.
#[derive(Clone)]
pub struct Workspace {
    /// The folder of the configuration file, else the top of the checkout.
    pub root: Utf8PathBuf,
    pub files: Files,
    pub config: Arc<Config>,
    /// Empty when there is no configuration file.
    pub config_source: Arc<Source>,
    pub preset: Option<Arc<Preset>>,
    /// What [`GoTree::foreign_schema`] gave, kept for as long as findings may point into it.
    pub foreign_schema: Arc<OnceLock<ForeignSchema>>,
    /// Those of the files on disk.
    import_sections: Arc<ImportSections>,
    parses: Arc<Parses>,
    exclude: Patterns,
    inventory: Arc<OnceLock<Arc<Inventory>>>,
    generated: Arc<OnceLock<Arc<Index>>>,
    /// The commit whose files these are. `None` for the work tree.
    pub revision: Option<Revision>,
    /// Those whose old side git could not give, so that they show as they are today.
    unread_submodules: Vec<Revision>,
    base: Arc<OnceLock<Option<Workspace>>>,
}

impl Workspace {
    pub fn find(here: &Utf8Path, config_file: Option<&Utf8Path>) -> Result<Self> {
        let nearest = || {
            up_to_repository_root(here)
                .map(|folder| folder.join(config::FILE_NAME))
                .find(|file| file.is_file())
        };
        let config_source = match config_file.map(|file| paths::join(here, file)).or_else(nearest) {
            Some(file) => Files::of_checkout(paths::folder_of(&file)).source(&file)?,
            None => Source::new(top_of_checkout(here)?.join(config::FILE_NAME), String::new()),
        };
        Self::configured_by(config_source)
    }

    /// As if `root` had no configuration file.
    pub fn unconfigured(root: &Utf8Path) -> Result<Self> {
        Self::configured_by(Source::new(root.join(config::FILE_NAME), String::new()))
    }

    /// The root that [`Self::find`] gives, if a configuration, git or a `go.mod` marks one.
    pub fn marked_root(here: &Utf8Path) -> Option<&Utf8Path> {
        let configured = up_to_repository_root(here).find(|folder| folder.join(config::FILE_NAME).is_file());
        let is_marked =
            |top: &&Utf8Path| *top != here || [".git", "go.mod"].iter().any(|it| top.join(it).exists());
        configured.or_else(|| top_of_checkout(here).ok().filter(is_marked))
    }

    fn configured_by(config_source: Arc<Source>) -> Result<Self> {
        let root = paths::folder_of(&config_source.path).to_owned();
        let config = Config::parse(&config_source)?;
        let exclude = Patterns::new(&root, &config.exclude)?;
        Ok(Self {
            preset: Preset::at(&root)?.map(Arc::new),
            files: Files::of_checkout(&root),
            root,
            config: Arc::new(config),
            config_source,
            foreign_schema: Arc::default(),
            import_sections: Arc::default(),
            parses: Arc::default(),
            exclude,
            inventory: Arc::default(),
            generated: Arc::default(),
            revision: None,
            unread_submodules: Vec::new(),
            base: Arc::default(),
        })
    }

    /// The disk as it is now. Files whose text is the same are not parsed again.
    pub fn reread(&self) -> Result<Self> {
        let config_file: &Utf8Path = &self.config_source.path;
        let found = Self::find(&self.root, config_file.is_file().then_some(config_file))?;
        Ok(Self { parses: Arc::clone(&self.parses), ..found })
    }

    /// The files of a git revision, under today's configuration.
    pub fn at(&self, revision: &str, toolchain: &Toolchain) -> Result<Self> {
        let listed = std::thread::scope(|scope| {
            let git = scope.spawn(|| {
                let revision = toolchain.revision(&self.root, revision)?;
                revision.list().map(|entries| (revision, entries))
            });
            self.inventory();
            git.join().ok().context("reading from git was cut short")
        });
        let (revision, entries) = listed??;
        let commit = Commit::new(revision.clone(), entries, self.inventory());
        let paths = commit.files().filter_map(|name| self.listed(name)).collect();
        let mut in_submodules: Vec<Utf8PathBuf> = commit.in_submodules(self.inventory());
        in_submodules.retain(|path| !self.exclude.covers(path));
        let inventory: Inventory =
            self.inventory().with_files(&self.root, paths).with_submodule_files(in_submodules);
        let unread_submodules: Vec<Revision> = commit.unread_submodules.clone();
        let files = self.files.at(Arc::new(commit));
        Ok(Self {
            revision: Some(revision),
            unread_submodules,
            base: Arc::default(),
            ..self.with_files(files, inventory)
        })
    }

    /// The same files, under the configuration that they hold themselves.
    pub fn under_own_config(&self) -> Result<Self> {
        let path = &self.config_source.path;
        if self.files.in_layers(path).is_none() {
            return Ok(self.clone());
        }
        let is_there = self.files.is_file(path);
        let config_source =
            if is_there { self.files.source(path)? } else { Source::new(path, String::new()) };
        Ok(Self { config: Arc::new(Config::parse(&config_source)?), config_source, ..self.clone() })
    }

    /// The same files, with `base` in the place of HEAD as the commit that tells what is new.
    pub fn against(&self, base: &Base) -> Self {
        Self { base: Arc::new(Some(base.workspace.clone()).into()), ..self.clone() }
    }

    /// The commit that tells what is new. A commit is its own base. `None` without git or a commit.
    pub fn base(&self, toolchain: &Toolchain) -> Option<&Self> {
        if self.revision.is_some() {
            return Some(self);
        }
        self.base.get_or_init(|| self.at("HEAD", toolchain).ok()).as_ref()
    }

    /// The files as they will be once `change` is written.
    pub fn under(&self, change: &Change) -> Self {
        self.replacing(&change.replacements())
    }

    /// What was worked out from the other files is kept where the replacements cannot change it.
    pub fn replacing(&self, replacements: &[Replacement<'_>]) -> Self {
        let files: Files = self.files.replacing(replacements);
        if replacements.iter().all(|replacement| self.changes_only_code(*replacement)) {
            return Self { files, ..self.clone() };
        }
        let deleted: FxHashSet<&Utf8Path> =
            replacements.iter().filter(|(_, new)| new.is_none()).map(|(path, _)| *path).collect();
        let kept = self.inventory().files().filter(|path| !deleted.contains(path.as_path())).cloned();
        let written = replacements.iter().filter(|(_, new)| new.is_some());
        let written =
            written.filter_map(|(path, _)| self.listed(path.strip_prefix(&self.root).ok()?.as_str()));
        self.with_files(files, self.inventory().with_files(&self.root, kept.chain(written).collect()))
    }

    /// Whether it edits Go that people write, and leaves the imports alone.
    fn changes_only_code(&self, (path, new): Replacement<'_>) -> bool {
        let Some(new) = new else { return false };
        let is_written_by_people = |text: &[u8]| Header::parse(&String::from_utf8_lossy(text)).is_none();
        self.inventory().has_go_file(path)
            && is_written_by_people(new)
            && self.files.bytes(path).is_ok_and(|old| {
                is_written_by_people(&old)
                    && golang::quoted_paths(golang::import_section(&old))
                        .eq(golang::quoted_paths(golang::import_section(new)))
            })
    }

    fn with_files(&self, files: Files, inventory: Inventory) -> Self {
        Self {
            files,
            inventory: Arc::new(Arc::new(inventory).into()),
            generated: Arc::default(),
            foreign_schema: Arc::default(),
            ..self.clone()
        }
    }

    /// The path of the file with this name from the root, if it is one that the inventory would list.
    fn listed(&self, name: &str) -> Option<Utf8PathBuf> {
        if !checkout::matters(name.rsplit('/').next()?) {
            return None;
        }
        Some(self.root.join(name)).filter(|path| !is_vendored(&self.root, path) && !self.exclude.covers(path))
    }

    pub fn inventory(&self) -> &Arc<Inventory> {
        self.inventory.get_or_init(|| Arc::new(Inventory::of(&self.root, &self.exclude)))
    }

    pub fn generated(&self) -> &Arc<Index> {
        self.generated.get_or_init(|| Arc::new(Index::new(&self.root, &self.files, self.inventory())))
    }

    pub fn excludes(&self, file: &Utf8Path) -> bool {
        self.exclude.covers(file)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_goes_to_another_thread_with_one_file_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        let (edited, other) = (root.join("a.go"), root.join("b.go"));
        for path in [&edited, &other] {
            std::fs::write(path, "package p\n").unwrap();
        }
        let disk = Workspace::find(root, None).unwrap();
        let read_once = disk.files.source(&other).unwrap();

        let typed = disk.replacing(&[(&edited, Some(b"package p\nvar a int\n"))]);
        let typed = std::thread::spawn(move || typed).join().unwrap();
        assert_eq!(typed.files.source(&edited).unwrap().text, "package p\nvar a int\n");
        assert_eq!(disk.files.source(&edited).unwrap().text, "package p\n");
        assert!(Arc::ptr_eq(&read_once, &typed.files.source(&other).unwrap()));
        assert!(Arc::ptr_eq(disk.generated(), typed.generated()));

        let importing = typed.replacing(&[(&edited, Some(b"package p\nimport \"fmt\"\n"))]);
        assert!(!Arc::ptr_eq(disk.generated(), importing.generated()));
    }
}
