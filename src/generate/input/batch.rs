//! Splits a target into units, which are cached on their own, and joins units into batches, which run together.

use std::collections::{BTreeMap, HashMap, HashSet};

use camino::Utf8Path;

use super::sources::{Input, Inputs};
use crate::base::paths;
use crate::schema::FullName;
use crate::targets::Target;
use crate::workspace::catalogue::Reads;
use crate::workspace::config::generate::Scope;

/// Enough files that starting the plugins costs little beside running them.
const FILES_PER_BATCH: usize = 25;

/// The fewest files that the target's plugins can be run on: one, a folder's, or all.
pub struct Unit<'a> {
    pub inputs: &'a Inputs<'a>,
    slots: Vec<usize>,
}

impl<'a> Unit<'a> {
    pub fn all_of(inputs: &'a Inputs<'a>) -> Vec<Self> {
        let scope = inputs.target.scope();
        let mut units: BTreeMap<(&Utf8Path, Option<&str>), Vec<usize>> = BTreeMap::new();
        for (slot, input) in inputs.own().filter(|(_, input)| input.obstacle.is_none()) {
            let path = input.file.path();
            let key = match scope {
                Scope::File => (path, None),
                // The plugins that work by folder refuse two Go packages in one run.
                Scope::Folder => (paths::folder_of(path), input.go_package()),
                Scope::All => (Utf8Path::new(""), None),
            };
            units.entry(key).or_default().push(slot);
        }
        units.into_values().map(|slots| Self { inputs, slots }).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &'a Input> {
        self.slots.iter().map(|&slot| &self.inputs.files[slot])
    }

    /// Its files and all that they import.
    pub fn closure(&self) -> Vec<&'a Input> {
        Batch::of(&[self]).map(|batch| batch.all).unwrap_or_default()
    }

    /// Tells it from the target's other units.
    pub fn key(&self) -> &'a str {
        self.files().next().map_or("", |input| &input.name)
    }
}

pub struct Batch<'a> {
    pub target: &'a Target,
    /// The files to generate code for.
    pub own: Vec<&'a Input>,
    /// Those and all that they import, each after its imports.
    pub all: Vec<&'a Input>,
    /// It is run for a proof, so what its tools say is of no use to the user.
    pub is_trial: bool,
}

impl<'a> Batch<'a> {
    /// `None` for no units.
    pub fn of(units: &[&Unit<'a>]) -> Option<Self> {
        let inputs = units.first()?.inputs;
        let (mut seen, mut order) = (HashSet::new(), Vec::new());
        for &slot in units.iter().flat_map(|unit| &unit.slots) {
            inputs.visit(slot, &mut seen, &mut order);
        }
        Some(Self {
            target: inputs.target,
            is_trial: inputs.is_trial,
            own: units.iter().flat_map(|unit| unit.files()).collect(),
            all: order.into_iter().map(|slot| &inputs.files[slot]).collect(),
        })
    }

    /// The units of one target, in the groups that make a batch each.
    pub fn groups<'u>(units: &'u [Unit<'a>]) -> Vec<Vec<&'u Unit<'a>>> {
        let mut groups: Vec<Vec<&Unit<'_>>> = Vec::new();
        let (mut seen, mut order) = (HashSet::new(), Vec::new());
        let mut homes: HashMap<&FullName, &Utf8Path> = HashMap::new();
        for unit in units {
            // Folders that share a package may never have been compiled together, and may clash.
            let mut places =
                unit.files().map(|input| (&input.file.package, paths::folder_of(input.file.path())));
            let may_clash =
                places.any(|(package, folder)| homes.get(package).is_some_and(|home| *home != folder));
            // Imports are compiled again for each batch, so a batch grows until they are its lesser half.
            let has_room =
                |group: &&mut Vec<&Unit<'_>>| group.len() < FILES_PER_BATCH || 2 * group.len() < order.len();
            match groups
                .last_mut()
                .filter(has_room)
                .filter(|_| !may_clash && unit.inputs.target.scope() == Scope::File)
            {
                Some(group) => group.push(unit),
                None => {
                    groups.push(vec![unit]);
                    (seen, order, homes) = (HashSet::new(), Vec::new(), HashMap::new());
                }
            }
            homes
                .extend(unit.files().map(|input| (&input.file.package, paths::folder_of(input.file.path()))));
            for &slot in &unit.slots {
                unit.inputs.visit(slot, &mut seen, &mut order);
            }
        }
        groups
    }

    pub fn own_names(&self) -> HashSet<&'a str> {
        self.own.iter().map(|input| input.name.as_str()).collect()
    }

    /// The files that were written as text, not taken from Go code.
    pub fn written(&self) -> impl Iterator<Item = &'a Input> {
        self.all.iter().copied().filter(|input| input.descriptor.is_none())
    }

    /// The files whose comments, defaults and options can reach the output.
    pub fn read_in_full(&self) -> Vec<&'a Input> {
        let skims_imports = self.target.plugins.iter().all(|plugin| plugin.reads == Reads::Names);
        let mut names = self.own_names();
        // protoc-gen-go copies from a public import.
        let imports = self.all.iter().flat_map(|input| &input.file.imports);
        names.extend(imports.filter(|import| import.is_public).map(|import| import.name.as_str()));
        self.written().filter(|input| !skims_imports || names.contains(input.name.as_str())).collect()
    }

    pub fn has_services(&self) -> bool {
        self.own.iter().any(|input| !input.file.services.is_empty())
    }
}
