//! Which packages import which, and the cycles among them.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::link::Schema;
use super::model::ProtoFile;
use super::name::FullName;

/// Each package with those that it imports. One that leads into no cycle is left out.
pub struct PackageGraph<'a>(FxHashMap<&'a str, BTreeSet<&'a str>>);

impl Schema {
    /// The graph of `files` and of all that they import.
    pub fn package_graph<'a>(&'a self, files: impl Iterator<Item = &'a ProtoFile>) -> PackageGraph<'a> {
        let mut graph = PackageGraph(FxHashMap::default());
        let mut pending: Vec<&ProtoFile> = files.collect();
        let mut seen: FxHashSet<&str> = pending.iter().map(|file| file.path().as_str()).collect();
        while let Some(file) = pending.pop() {
            for imported in file.imports.iter().filter_map(|import| self.file_of(import)) {
                let (from, to) = (file.package.as_str(), imported.package.as_str());
                if from != to && !from.is_empty() && !to.is_empty() {
                    graph.0.entry(from).or_default().insert(to);
                }
                if seen.insert(imported.path().as_str()) {
                    pending.push(imported);
                }
            }
        }
        graph.drop_dead_ends();
        graph
    }
}

impl<'a> PackageGraph<'a> {
    /// The shortest chain of imports from `imported` to `importer`, with both ends.
    pub fn way_back(&self, importer: &FullName, imported: &FullName) -> Option<Vec<&'a str>> {
        if importer == imported {
            return None;
        }
        let (&start, _) = self.0.get_key_value(imported.as_str())?;
        let (&goal, _) = self.0.get_key_value(importer.as_str())?;
        let mut reached_from: FxHashMap<&str, Option<&str>> = FxHashMap::from_iter([(start, None)]);
        let mut pending: VecDeque<&str> = VecDeque::from([start]);
        while !reached_from.contains_key(goal) {
            let package = pending.pop_front()?;
            for &next in self.0.get(package).into_iter().flatten() {
                reached_from.entry(next).or_insert_with(|| {
                    pending.push_back(next);
                    Some(package)
                });
            }
        }
        let mut way: Vec<&str> =
            std::iter::successors(Some(goal), |package| *reached_from.get(package)?).collect();
        way.reverse();
        Some(way)
    }

    /// Removes the packages that lead into no cycle, so a schema without one has an empty graph.
    fn drop_dead_ends(&mut self) {
        let mut importers: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for (&importer, imported) in &self.0 {
            for &package in imported {
                importers.entry(package).or_default().push(importer);
            }
        }
        let mut dead_ends: Vec<&str> =
            importers.keys().copied().filter(|it| !self.0.contains_key(it)).collect();
        while let Some(dead_end) = dead_ends.pop() {
            for importer in importers.remove(dead_end).unwrap_or_default() {
                let Some(imported) = self.0.get_mut(importer) else { continue };
                imported.remove(dead_end);
                if imported.is_empty() {
                    self.0.remove(importer);
                    dead_ends.push(importer);
                }
            }
        }
    }
}
