//! What the checkout's Go files show without being parsed: where a name occurs, and what each imports.

use std::sync::{Arc, OnceLock};

use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file_words::{self, FileWords};
use crate::base::paths;
use crate::base::source::Source;
use crate::golang::{self, typed::Locator};

pub struct Words {
    files: Vec<FileWords>,
    /// Those of each file. A search for a name that is not exported needs none.
    exported_names: OnceLock<Vec<Vec<u32>>>,
    by_package: FxHashMap<String, Vec<usize>>,
    commands: FxHashSet<String>,
    /// The commands, and all that they import.
    in_programs: FxHashSet<String>,
}

impl Words {
    pub(super) fn new(sources: impl ParallelIterator<Item = Arc<Source>>, locator: &dyn Locator) -> Self {
        let files: Vec<FileWords> = sources.map(FileWords::new).collect();
        let mut by_folder: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, FileWords { source, .. }) in files.iter().enumerate() {
            by_folder.entry(paths::folder_of(&source.path).as_str()).or_default().push(index);
        }
        let named =
            |indices: Vec<usize>| Some((locator.package_of(&files[*indices.first()?].source.path), indices));
        let by_package: FxHashMap<String, Vec<usize>> = by_folder.into_values().filter_map(named).collect();

        let texts = |package: &str| {
            by_package.get(package).into_iter().flatten().map(|index| &files[*index].source.text)
        };
        let is_command = |package: &&String| texts(package).any(|text| package_clause(text) == Some("main"));
        let commands: FxHashSet<String> = by_package.keys().filter(is_command).cloned().collect();
        let mut in_programs: FxHashSet<String> = commands.clone();
        let mut pending: Vec<&str> = commands.iter().map(String::as_str).collect();
        while let Some(package) = pending.pop() {
            let imports =
                texts(package).flat_map(|text| golang::quoted_paths(golang::import_section(text.as_bytes())));
            pending.extend(
                imports.filter(|import| {
                    !in_programs.contains(*import) && in_programs.insert((*import).to_owned())
                }),
            );
        }
        Self { files, exported_names: OnceLock::new(), by_package, commands, in_programs }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.files.iter().map(|file| &file.source)
    }

    /// Whether a package of the checkout is one that other modules can import.
    pub fn is_importable(&self, package: &str) -> bool {
        self.has_package(package)
            && !self.commands.contains(package)
            && !package.split('/').any(|part| part == "internal")
    }

    /// False for a package that only a library has.
    pub fn is_in_program(&self, package: &str) -> bool {
        self.in_programs.contains(package)
    }

    pub fn has_package(&self, package: &str) -> bool {
        self.by_package.contains_key(package)
    }

    /// The files that have `text` anywhere.
    pub(super) fn files_with(&self, text: &str) -> Vec<&Arc<Source>> {
        let finder = memmem::Finder::new(text);
        let sources = self.files.par_iter().map(|file| &file.source);
        sources.filter(|source| finder.find(source.text.as_bytes()).is_some()).collect()
    }

    /// The files that have `name` as a whole word, each with where. `package` is the one that declares it.
    pub(super) fn find(&self, name: &str, package: &str) -> Vec<(&Arc<Source>, Vec<usize>)> {
        let files: Vec<&FileWords> = if name.starts_with(|letter: char| letter.is_ascii_uppercase()) {
            let wanted: u32 = file_words::hash(name.as_bytes());
            let names: &[Vec<u32>] = self
                .exported_names
                .get_or_init(|| self.files.par_iter().map(FileWords::exported_names).collect());
            let holders =
                self.files.iter().zip(names).filter(|(_, names)| names.binary_search(&wanted).is_ok());
            holders.map(|(file, _)| file).collect()
        } else {
            // The external tests of a package are in its folder.
            let folder =
                self.by_package.get(package).or_else(|| self.by_package.get(package.strip_suffix("_test")?));
            folder.into_iter().flatten().map(|index| &self.files[*index]).collect()
        };
        let found = files.into_iter().map(|file| (&file.source, file.find(name.as_bytes())));
        found.filter(|(_, offsets)| !offsets.is_empty()).collect()
    }
}

fn package_clause(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("package ")?.split_whitespace().next())
}
