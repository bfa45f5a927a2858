//! The required Go modules whose version has changed, as the descriptors in their generated code show them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::{GoImports, Lookup, Workspace, checkout, inventory};
use crate::base::paths;
use crate::golang::{Modules, Origin};
use crate::schema::Schema;
use crate::toolchain::Toolchain;

pub struct Update {
    /// Such as `example.com/api v1.2.0 → v1.3.0`.
    pub title: String,
    pub old: Schema,
    pub new: Schema,
}

/// One module at one revision.
struct Side<'a> {
    workspace: &'a Workspace,
    imports: GoImports<'a>,
}

impl Workspace {
    /// Those that have a schema. One that cannot be read does not keep the others from being compared.
    pub fn updates_since(&self, earlier: &Self, toolchain: &Toolchain) -> Vec<Result<Update>> {
        let (mut changed, mut updates) = (BTreeMap::new(), Vec::new());
        for go_mod in &self.inventory().go_mods {
            match self.changed_requirements(earlier, go_mod) {
                Ok(found) => changed.extend(found.into_iter().map(|it| (it, go_mod))),
                Err(problem) => {
                    updates.push(Err(problem.context(format!("the modules of {}", paths::shown(go_mod)))))
                }
            }
        }
        for ((module, title), go_mod) in changed {
            let schemas = self.schemas_of(&module, go_mod, earlier, toolchain).context(title.clone());
            updates.extend(schemas.transpose().map(|it| it.map(|[old, new]| Update { title, old, new })));
        }
        updates
    }

    /// Each direct requirement that has other files now, with the title of its update.
    fn changed_requirements(&self, earlier: &Self, go_mod: &Utf8Path) -> Result<Vec<(String, String)>> {
        if !earlier.files.is_file(go_mod) || earlier.files.bytes(go_mod)? == self.files.bytes(go_mod)? {
            return Ok(Vec::new());
        }
        let (old, new) = (Modules::read(&earlier.files, go_mod)?, Modules::read(&self.files, go_mod)?);
        let version = |origin: &Origin| match origin {
            Origin::Published(module) => module.version.clone(),
            Origin::Folder(folder) => paths::shown(folder),
        };
        let direct = new.main.requirements.iter().filter(|it| !it.is_indirect());
        let changed = direct.filter_map(|required| {
            let path = &required.module.path;
            let (before, after) =
                (old.replaced(&old.main.requirement(path)?.module), new.replaced(&required.module));
            (before != after)
                .then(|| (path.clone(), format!("{path} {} → {}", version(&before), version(&after))))
        });
        Ok(changed.collect())
    }

    /// Of the packages that the checkout imports, and those that they import in turn.
    fn schemas_of(
        &self,
        module: &str,
        go_mod: &Utf8Path,
        earlier: &Self,
        toolchain: &Toolchain,
    ) -> Result<Option<[Schema; 2]>> {
        let (old, new) = (Side::new(earlier, go_mod, toolchain)?, Side::new(self, go_mod, toolchain)?);
        let mut pending: Vec<String> = self.imports_below(module);
        // A module that no code imports is required for its schema.
        if pending.is_empty() {
            pending = new.packages_of(module)?;
            pending.extend(if pending.is_empty() { Vec::new() } else { old.packages_of(module)? });
        }
        let (mut seen, mut before, mut after) = (BTreeSet::new(), Vec::new(), Vec::new());
        while let Some(package) = pending.pop() {
            if new.imports.module_of(&package).as_deref() != Some(module) || !seen.insert(package.clone()) {
                continue;
            }
            let now = new.descriptors(&package, &mut pending)?;
            // Most updates are of plain Go, whose old version need not be fetched.
            if now.as_ref().is_none_or(|descriptors| !descriptors.is_empty()) {
                after.extend(now.into_iter().flatten());
                before.extend(old.descriptors(&package, &mut pending)?.into_iter().flatten());
            }
        }
        if before == after {
            return Ok(None);
        }
        let folder = paths::folder_of(go_mod).join(module);
        let open = |descriptors| Schema::of_descriptors(&folder, descriptors)?.complete();
        Ok(Some([open(&before)?, open(&after)?]))
    }

    /// The import paths in the checkout's Go code that start with `module`.
    fn imports_below(&self, module: &str) -> Vec<String> {
        let inventory = self.inventory();
        let files = inventory.go_files.par_iter().chain(&inventory.generated).chain(&inventory.go_tests);
        // A file that cannot be read is reported by the search for uses.
        let sections = files.filter_map(|path| str::from_utf8(self.import_sections.of(path).ok()?).ok());
        let quoted = sections.flat_map_iter(|section| section.split(['"', '`']));
        let packages: BTreeSet<&str> = quoted.filter(|it| paths::below(it, module).is_some()).collect();
        packages.into_iter().map(str::to_owned).collect()
    }
}

impl<'a> Side<'a> {
    fn new(workspace: &'a Workspace, go_mod: &Utf8Path, toolchain: &'a Toolchain) -> Result<Self> {
        Ok(Self { workspace, imports: GoImports::new(&workspace.files, &[go_mod.to_owned()], toolchain)? })
    }

    /// Those with generated code that another module may import.
    fn packages_of(&self, module: &str) -> Result<Vec<String>> {
        let Lookup::Found(root) = self.imports.find(module)? else { return Ok(Vec::new()) };
        let files = checkout::walk(&root).filter_map(|path| Utf8PathBuf::try_from(path).ok());
        let generated =
            files.filter(|it| it.as_str().ends_with(".pb.go") && !inventory::is_hidden_from_go(&root, it));
        let folders = generated.map(|file| paths::relative(paths::folder_of(&file), &root));
        let public = folders.filter(|folder| folder.split('/').all(|part| part != "internal"));
        Ok(public.map(|folder| paths::slashed(module, &folder)).collect())
    }

    /// `None` if there is no such package. What its generated code imports is added to `imported`.
    fn descriptors(&self, package: &str, imported: &mut Vec<String>) -> Result<Option<Vec<Vec<u8>>>> {
        let Lookup::Found(folder) = self.imports.find(package)? else { return Ok(None) };
        let Workspace { files, .. } = self.workspace;
        // Where a commit has the folder, as under vendor/, a file that only the disk has came later.
        let committed: Vec<Utf8PathBuf> = files.laid_below(&folder).collect();
        let listed =
            files.list(&folder).into_iter().filter(|it| committed.is_empty() || committed.contains(it));
        let go = listed.filter(|path| path.extension() == Some("go"));
        let generated = go.filter_map(|path| self.workspace.generated().file(&path));
        let described: Vec<_> = generated.filter(|file| !file.descriptor.is_empty()).collect();
        imported.extend(described.iter().flat_map(|file| &file.imports).cloned());
        Ok(Some(described.iter().map(|file| file.descriptor.clone()).collect()))
    }
}
