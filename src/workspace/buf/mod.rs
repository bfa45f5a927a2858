//! The modules that a checkout's `buf.yaml` and `buf.work.yaml` files describe.

mod files;
mod module;
mod reader;
pub mod yaml;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

pub use self::files::Version;
pub use self::module::{Module, RuleName, Selection, StyleOptions};
use self::reader::Reader;
use super::{Workspace, checkout, inventory, repository_root};
use crate::base::files::Files;
use crate::base::paths;
use crate::schema::{NamedFile, ProtoFile};

pub const MODULE_FILE: &str = "buf.yaml";
pub const WORKSPACE_FILE: &str = "buf.work.yaml";

#[derive(Debug, Default)]
pub struct BufModules {
    /// Those of outer folders come first.
    pub modules: Vec<Module>,
    /// Why some are missing. Only a job that follows buf's configuration reports them.
    pub problems: Vec<anyhow::Error>,
}

impl Workspace {
    pub fn buf_modules(&self) -> BufModules {
        let inventory = self.inventory();
        let inside = inventory.data_files.iter().filter(|file| is_config(file)).cloned();
        let configs: Vec<Utf8PathBuf> = self.buf_configs_above().chain(inside).collect();
        let mut found =
            BufModules::read(&self.root, &configs, &self.files, |config| self.may_be_bufs(config));
        found.modules.retain(|module| {
            module.workspace.starts_with(&self.root) || inventory.protos.iter().any(|file| module.holds(file))
        });
        found
    }

    /// A workflow may be called `buf.yaml` too. buf reads its files at the root, or on the way to a schema.
    pub fn may_be_bufs(&self, config: &Utf8Path) -> bool {
        let folder = paths::folder_of(config);
        self.root.starts_with(folder) || self.inventory().all_protos().any(|file| file.starts_with(folder))
    }

    /// A `protowarden.toml` may lie deeper in its repository than the `buf.yaml` that covers its schemas.
    fn buf_configs_above(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let top = repository_root(&self.root).unwrap_or(&self.root);
        let folders = self.root.ancestors().skip(1).take_while(move |folder| folder.starts_with(top));
        let candidates = folders.flat_map(|folder| [folder.join(MODULE_FILE), folder.join(WORKSPACE_FILE)]);
        candidates.filter(|file| self.files.is_file(file))
    }

    /// Whether `file` is in `vendor/` or `third_party/`, and buf's configuration names a module there.
    pub(super) fn is_in_borrowed_module(&self, modules: &BufModules, file: &Utf8Path) -> bool {
        let is_borrowed = |module: &Module| inventory::is_borrowed(&self.root, &module.folder);
        modules.holder(file).is_some_and(is_borrowed) && !self.exclude.covers(file)
    }

    /// All such files. Only buf's rules examine them.
    pub(super) fn files_of_borrowed_modules(&self, modules: &BufModules) -> Vec<Utf8PathBuf> {
        let borrowed =
            modules.modules.iter().filter(|module| inventory::is_borrowed(&self.root, &module.folder));
        let files = borrowed.flat_map(|module| {
            let on_disk = checkout::walk(&module.folder).filter_map(|path| Utf8PathBuf::try_from(path).ok());
            on_disk.chain(self.files.laid_below(&module.folder))
        });
        let protos = files.filter(|file| file.extension() == Some("proto") && self.files.is_file(file));
        paths::sorted(protos.filter(|file| self.is_in_borrowed_module(modules, file)))
    }
}

impl BufModules {
    /// Reads buf's files among `listed`, but for those of test data and of other projects.
    fn read(
        root: &Utf8Path,
        listed: &[Utf8PathBuf],
        files: &Files,
        may_be_bufs: impl Fn(&Utf8Path) -> bool,
    ) -> Self {
        let mut configs: Vec<&Utf8Path> = listed
            .iter()
            .map(Utf8PathBuf::as_path)
            .filter(|file| is_config(file))
            .filter(|file| !inventory::is_test_data(root, file) && !inventory::is_borrowed(root, file))
            .collect();
        configs.sort_by_key(|file| (file.components().count(), !file.ends_with(WORKSPACE_FILE), *file));

        let mut found = Self::default();
        let mut in_workspaces: Vec<Utf8PathBuf> = Vec::new();
        for config in configs {
            let modules = if config.ends_with(WORKSPACE_FILE) {
                read_workspace(config, &mut in_workspaces, files)
            } else if in_workspaces.iter().any(|folder| folder == paths::folder_of(config)) {
                continue;
            } else {
                read_modules(config, files)
            };
            match modules {
                Ok(modules) => found.modules.extend(modules),
                Err(problem) => found.problems.extend(may_be_bufs(config).then_some(problem)),
            }
        }
        found
    }

    /// The modules, if every file could be read.
    pub fn complete(mut self) -> Result<Self> {
        if self.problems.is_empty() { Ok(self) } else { Err(self.problems.swap_remove(0)) }
    }

    /// The outermost module that holds `file`, which is the one that buf uses from the checkout's root.
    pub fn holder(&self, file: &Utf8Path) -> Option<&Module> {
        self.modules.iter().find(|module| module.holds(file))
    }

    /// Each module with those of `files` that it holds, under their import names.
    pub fn share_out<'a>(
        &'a self,
        files: impl IntoIterator<Item = &'a ProtoFile>,
    ) -> Vec<(&'a Module, Vec<NamedFile<'a>>)> {
        let mut shares: Vec<_> = self.modules.iter().map(|module| (module, Vec::new())).collect();
        for file in files {
            for (module, share) in &mut shares {
                if let Some(name) = module.import_name(file.path()) {
                    share.push(NamedFile { name, file });
                    break;
                }
            }
        }
        shares
    }

    /// For each module, the index of the one that it has become in `later`: that with its name, else
    /// with its folder, else the next that is new.
    pub fn successors_in(&self, later: &Self) -> Vec<Option<usize>> {
        let kinships: [fn(&Module, &Module) -> bool; 3] = [
            |old, new| old.name.is_some() && old.name == new.name,
            |old, new| old.folder == new.folder,
            |_, _| true,
        ];
        let mut successors: Vec<Option<usize>> = vec![None; self.modules.len()];
        let mut free: Vec<(usize, &Module)> = later.modules.iter().enumerate().collect();
        for is_kin in kinships {
            for (old, successor) in self.modules.iter().zip(&mut successors).filter(|(_, it)| it.is_none()) {
                let found = free.iter().position(|(_, new)| is_kin(old, new));
                *successor = found.map(|position| free.remove(position).0);
            }
        }
        successors
    }

    /// With no `buf.yaml`, buf takes the folder that it runs in for one module.
    pub fn or_whole(mut self, root: &Utf8Path) -> Self {
        if self.modules.is_empty() && self.problems.is_empty() {
            self.modules.push(Module::plain(root, Version::V1));
        }
        self
    }

    /// The import roots of each `buf.work.yaml` or `buf.yaml`.
    pub fn root_sets(&self) -> Vec<Vec<&Utf8Path>> {
        let workspaces = self.modules.chunk_by(|one, other| one.workspace == other.workspace);
        let roots = workspaces.map(|modules| modules.iter().flat_map(|module| &module.roots));
        roots.map(|roots| roots.map(Utf8PathBuf::as_path).collect()).collect()
    }

    /// The modules whose files `module` can import, itself among them.
    pub fn beside<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = &'a Module> {
        self.modules.iter().filter(|other| other.workspace == module.workspace)
    }
}

fn is_config(file: &Utf8Path) -> bool {
    matches!(file.file_name(), Some(MODULE_FILE | WORKSPACE_FILE))
}

fn read_modules(config: &Utf8Path, files: &Files) -> Result<Vec<Module>> {
    Ok(Reader(&files.source(config)?).modules()?)
}

/// Adds the workspace's folders to `listed`.
fn read_workspace(config: &Utf8Path, listed: &mut Vec<Utf8PathBuf>, files: &Files) -> Result<Vec<Module>> {
    let folders = Reader(&files.source(config)?).directories()?;
    listed.extend(folders.iter().cloned());
    let mut modules: Vec<Module> = Vec::new();
    for folder in folders {
        let own = folder.join(MODULE_FILE);
        if files.is_file(&own) {
            modules.extend(read_modules(&own, files)?);
        } else {
            modules.push(Module::plain(&folder, Version::V1));
        }
    }
    let workspace = paths::folder_of(config);
    Ok(modules.into_iter().map(|module| Module { workspace: workspace.to_owned(), ..module }).collect())
}
