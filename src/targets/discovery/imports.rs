//! What a target's imports need beyond its root: other import roots, and `M` options.

use std::collections::{BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::output::Output;
use super::recipe::ImportRoot;
use super::source::{Candidate, Candidates};
use crate::base::paths;
use crate::schema::well_known;
use crate::workspace::GoImports;

/// The needs of all the files under one import root.
#[derive(Default)]
pub struct Needs<'a> {
    pub includes: BTreeSet<Utf8PathBuf>,
    /// `Mname=path;package`, by name.
    pub mappings: BTreeSet<String>,
    /// The files that cannot be compiled from this checkout, and why.
    pub obstacles: HashMap<&'a Utf8Path, String>,
}

pub struct Survey<'a> {
    pub root: &'a ImportRoot,
    pub candidates: &'a Candidates<'a>,
    /// Where protoc-gen-go wrote each file's code, or that of the neighbour whose target it joined.
    pub outputs: &'a HashMap<&'a Utf8Path, &'a Output>,
    pub modules: GoImports<'a>,
}

impl<'a> Survey<'a> {
    pub fn needs(&self, files: &[&'a Candidate]) -> Needs<'a> {
        let mut needs = Needs::default();
        let mut importers: HashMap<&Utf8Path, Vec<&'a Utf8Path>> = HashMap::new();
        let mut seen: HashSet<&Utf8Path> = files.iter().map(|file| file.path.as_path()).collect();
        let mut pending: Vec<(String, &'a Candidate)> =
            files.iter().map(|file| (self.root.name_of(&file.path), *file)).collect();
        while let Some((name, file)) = pending.pop() {
            self.map_if_unplaced(&name, file, &mut needs);
            for import in file.imports.iter().filter(|import| !well_known::is_file(import)) {
                match self.find(file, import, &mut needs) {
                    Some(imported) => {
                        self.map_if_overridden(file, import, imported, &mut needs);
                        importers.entry(&imported.path).or_default().push(&file.path);
                        pending.extend(seen.insert(&imported.path).then(|| (import.clone(), imported)));
                    }
                    None if self.lives_elsewhere(file, import) => {
                        needs.obstacles.insert(
                            &file.path,
                            format!("it needs `{import}`, which is not in the checkout or in a Go module"),
                        );
                    }
                    None => {}
                }
            }
        }

        let mut blocked: Vec<(&Utf8Path, String)> = needs.obstacles.clone().into_iter().collect();
        blocked.sort();
        while let Some((file, reason)) = blocked.pop() {
            for importer in importers.remove(file).unwrap_or_default() {
                blocked.push((
                    importer,
                    needs.obstacles.entry(importer).or_insert_with(|| reason.clone()).clone(),
                ));
            }
        }
        needs
    }

    fn find(&self, importer: &Candidate, import: &str, needs: &mut Needs<'_>) -> Option<&'a Candidate> {
        let names = paths::below(import, &self.root.prefix).into_iter().chain([import]);
        names.into_iter().find_map(|name| self.candidates.get(&paths::join(&self.root.folder, name))).or_else(
            || {
                let found = self.candidates.index.find(&importer.path, import)?;
                if found.ends_with(import) {
                    needs.includes.extend(
                        found
                            .ancestors()
                            .nth(Utf8Path::new(import).components().count())
                            .map(Utf8Path::to_owned),
                    );
                }
                self.candidates.get(found)
            },
        )
    }

    /// An import that the last generation had is someone else's file. A new one may be a typing mistake.
    fn lives_elsewhere(&self, importer: &Candidate, import: &str) -> bool {
        let is_in_module = self.modules.module_of(import).is_some();
        let was_there = |output: &&Output| {
            output.descriptor().is_some_and(|old| old.dependency.iter().any(|name| name == import))
        };
        !is_in_module
            && !self.root.folder.join(import).is_file()
            && self.outputs.get(importer.path.as_path()).is_some_and(was_there)
    }

    /// For a file whose `go_package` is absent, or was overruled when its code was generated.
    fn map_if_unplaced(&self, name: &str, file: &'a Candidate, needs: &mut Needs<'a>) {
        let output = self.outputs.get(file.path.as_path());
        match (output, &file.go_package_name) {
            _ if !file.is_parsed => {}
            (None, None) => drop(needs.obstacles.insert(
                &file.path,
                format!("`{name}` has no `go_package`, and no code that shows its package"),
            )),
            (Some(output), None) => needs.mappings.extend(self.mapping(name, output)),
            (Some(output), Some(package)) if *package != output.header.package => {
                let recorded = output.descriptor().and_then(|old| old.options?.go_package);
                let is_unchanged = recorded.is_some_and(|old| {
                    old.split(';').next() == file.go_import_path.as_deref() && !old.contains(';')
                });
                needs.mappings.extend(self.mapping(name, output).filter(|_| is_unchanged));
            }
            _ => {}
        }
    }

    /// For an import whose Go code the importer takes from where it lies, not from its `go_package`.
    fn map_if_overridden(
        &self,
        importer: &Candidate,
        name: &str,
        imported: &Candidate,
        needs: &mut Needs<'_>,
    ) {
        let (Some(user), Some(used)) =
            (self.outputs.get(importer.path.as_path()), self.outputs.get(imported.path.as_path()))
        else {
            return;
        };
        let actual = self.candidates.go_import_path(&used.path);
        if actual != imported.go_import_path && actual.is_some_and(|path| user.imports(&path)) {
            needs.mappings.extend(self.mapping(name, used));
        }
    }

    fn mapping(&self, name: &str, output: &Output) -> Option<String> {
        Some(format!("M{name}={};{}", self.candidates.go_import_path(&output.path)?, output.header.package))
    }
}
