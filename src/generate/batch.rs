//! Splits a target into batches, which compile, run and are cached on their own.

use std::collections::{HashMap, HashSet};

use camino::Utf8Path;

use super::inputs::{Input, Inputs};
use crate::base::paths;
use crate::schema::FullName;
use crate::targets::Target;

/// Enough files that starting the plugins costs little beside running them.
const FILES_PER_BATCH: usize = 25;

pub struct Batch<'a> {
    pub target: &'a Target,
    /// The files to generate code for.
    pub own: Vec<&'a Input>,
    /// Those and all that they import, each after its imports.
    pub all: Vec<&'a Input>,
}

impl<'a> Batch<'a> {
    pub fn split(inputs: &'a Inputs<'a>) -> Vec<Self> {
        let target = inputs.target;
        // Any other plugin may write one file for all of its input.
        let is_divisible = target.plugins.iter().all(|plugin| plugin.known.is_some());
        let mut batches = Vec::new();
        let mut slots = (0..target.files.len()).peekable();
        while slots.peek().is_some() {
            let (mut own, mut seen, mut order) = (Vec::new(), HashSet::new(), Vec::new());
            let mut homes: HashMap<&FullName, &Utf8Path> = HashMap::new();
            while let Some(slot) = slots.next_if(|&slot| {
                let file = &inputs.files[slot].file;
                // Imports are compiled again for each batch, so a batch grows until they are its lesser half.
                let is_full = own.len() >= FILES_PER_BATCH && 2 * own.len() >= order.len();
                // Folders that share a package may never have been compiled together, and may clash.
                let folder = paths::folder_of(file.path());
                !is_divisible || (!is_full && *homes.entry(&file.package).or_insert(folder) == folder)
            }) {
                own.push(&inputs.files[slot]);
                inputs.visit(slot, &mut seen, &mut order);
            }
            batches.push(Self {
                target,
                own,
                all: order.into_iter().map(|slot| &inputs.files[slot]).collect(),
            });
        }
        batches
    }

    pub fn own_names(&self) -> HashSet<&'a str> {
        self.own.iter().map(|input| input.name.as_str()).collect()
    }

    /// Whether the plugins read no more of an imported file than its names and its Go package.
    fn skims_imports(&self) -> bool {
        self.target.plugins.iter().all(|plugin| plugin.known.is_some())
    }

    /// The files whose comments, defaults and options can reach the output.
    pub fn read_in_full(&self) -> Vec<&'a Input> {
        let mut names = self.own_names();
        // protoc-gen-go copies from a public import.
        let imports = self.all.iter().flat_map(|input| &input.file.imports);
        names.extend(imports.filter(|import| import.is_public).map(|import| import.name.as_str()));
        self.all
            .iter()
            .copied()
            .filter(|input| !self.skims_imports() || names.contains(input.name.as_str()))
            .collect()
    }

    pub fn has_services(&self) -> bool {
        self.own.iter().any(|input| !input.file.services.is_empty())
    }
}
