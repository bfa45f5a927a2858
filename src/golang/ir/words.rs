//! What the checkout's Go files show without being parsed: where a name occurs, and what each imports.

use std::hash::BuildHasher;
use std::sync::Arc;

use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::base::paths;
use crate::base::source::Source;
use crate::golang::{self, typed::Locator};

/// Each file of the checkout, with the hashes of its exported names, sorted.
pub struct Words {
    files: Vec<(Arc<Source>, Vec<u32>)>,
    by_package: FxHashMap<String, Vec<usize>>,
    commands: FxHashSet<String>,
    /// The commands, and all that they import.
    in_programs: FxHashSet<String>,
}

impl Words {
    pub(super) fn new(sources: impl ParallelIterator<Item = Arc<Source>>, locator: &dyn Locator) -> Self {
        let indexed = |source: Arc<Source>| {
            let hashes = exported_names(source.text.as_bytes());
            (source, hashes)
        };
        let files: Vec<(Arc<Source>, Vec<u32>)> = sources.map(indexed).collect();
        let mut by_folder: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, (source, _)) in files.iter().enumerate() {
            by_folder.entry(paths::folder_of(&source.path).as_str()).or_default().push(index);
        }
        let named =
            |indices: Vec<usize>| Some((locator.package_of(&files[*indices.first()?].0.path), indices));
        let by_package: FxHashMap<String, Vec<usize>> = by_folder.into_values().filter_map(named).collect();

        let texts =
            |package: &str| by_package.get(package).into_iter().flatten().map(|index| &files[*index].0.text);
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
        Self { files, by_package, commands, in_programs }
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
        let sources = self.files.par_iter().map(|(source, _)| source);
        sources.filter(|source| finder.find(source.text.as_bytes()).is_some()).collect()
    }

    /// The files that have `name` as a whole word, each with where. `package` is the one that declares it.
    pub(super) fn find(&self, name: &str, package: &str) -> Vec<(&Arc<Source>, Vec<usize>)> {
        let sources: Vec<&Arc<Source>> = if name.starts_with(|letter: char| letter.is_ascii_uppercase()) {
            let wanted = hash(name.as_bytes());
            let holders = self.files.iter().filter(|(_, hashes)| hashes.binary_search(&wanted).is_ok());
            holders.map(|(source, _)| source).collect()
        } else {
            self.by_package.get(package).into_iter().flatten().map(|index| &self.files[*index].0).collect()
        };
        let finder = memmem::Finder::new(name);
        let offsets = |text: &[u8]| -> Vec<usize> {
            let is_whole = |start: &usize| {
                !text[..*start].last().is_some_and(is_in_name)
                    && !text.get(start + name.len()).is_some_and(is_in_name)
            };
            finder.find_iter(text).filter(is_whole).collect()
        };
        let found = sources.into_iter().map(|source| (source, offsets(source.text.as_bytes())));
        found.filter(|(_, offsets)| !offsets.is_empty()).collect()
    }
}

fn package_clause(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("package ")?.split_whitespace().next())
}

fn exported_names(text: &[u8]) -> Vec<u32> {
    let words = text.split(|byte| !is_in_name(byte));
    let mut hashes: Vec<u32> =
        words.filter(|word| word.first().is_some_and(u8::is_ascii_uppercase)).map(hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.shrink_to_fit();
    hashes
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

fn hash(word: &[u8]) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}
