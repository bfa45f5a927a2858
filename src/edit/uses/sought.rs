//! The Go names of the declarations that a search is for.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aho_corasick::AhoCorasick;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::handlers::Rpc;
use crate::edit::subject::full_name;
use crate::golang::typed::Access;
use crate::golang::{GoCode, go_identifiers, go_members, go_name};
use crate::schema::{Declaration, Element, FullName, Message, ProtoFile, Schema};
use crate::workspace::{GoTree, Workspace};

pub struct Sought<'a> {
    pub targets: &'a [Declaration<'a>],
    /// For each target, the import paths that its generated code may have.
    homes: Vec<Vec<String>>,
    /// By their Go names, each with its target: what a package declares, a message's members, and RPCs.
    identifiers: HashMap<String, Vec<usize>>,
    members: HashMap<String, Vec<(usize, Access)>>,
    rpcs: HashMap<String, Vec<(usize, Rpc<'a>)>>,
    /// Several targets have one name where files repeat it.
    by_name: HashMap<FullName, Vec<usize>>,
    spellings: AhoCorasick,
}

impl<'a> Sought<'a> {
    pub fn new(
        workspace: &Workspace,
        schema: &'a Schema,
        targets: &'a [Declaration<'a>],
        tree: &GoTree<'_>,
    ) -> Result<Self> {
        let has_stubs: bool = targets.iter().any(|it| matches!(it.element, Element::Service | Element::Rpc));
        Self::in_packages(schema, targets, &|file| {
            let stubs: Vec<String> = if has_stubs { packages_of_stubs(workspace, file) } else { Vec::new() };
            [tree.generated_packages(file), stubs].concat()
        })
    }

    /// `packages_of` gives the import paths that the code of a file may have.
    pub fn in_packages(
        schema: &'a Schema,
        targets: &'a [Declaration<'a>],
        packages_of: &dyn Fn(&ProtoFile) -> Vec<String>,
    ) -> Result<Self> {
        let mut by_file: BTreeMap<&Utf8Path, HashMap<FullName, usize>> = BTreeMap::new();
        let mut by_name: HashMap<FullName, Vec<usize>> = HashMap::new();
        for (index, target) in targets.iter().enumerate() {
            by_file.entry(target.file.path()).or_default().insert(full_name(target), index);
            by_name.entry(full_name(target)).or_default().push(index);
        }
        let mut homes: Vec<Vec<String>> = vec![Vec::new(); targets.len()];
        let (mut identifiers, mut members): (HashMap<_, Vec<usize>>, HashMap<_, Vec<_>>) = Default::default();
        let mut rpcs: HashMap<String, Vec<(usize, Rpc<'a>)>> = HashMap::new();
        for wanted in by_file.values() {
            let Some(file) = wanted.values().next().map(|index| targets[*index].file) else { continue };
            let packages: Vec<String> = packages_of(file);
            for index in wanted.values() {
                homes[*index].clone_from(&packages);
            }
            for (name, identifier) in go_identifiers(file) {
                if let Some(index) = wanted.get(&name) {
                    identifiers.entry(identifier).or_default().push(*index);
                }
            }
            let code = GoCode::of(file);
            let has_target = |message: &&Message| {
                message.fields.iter().any(|field| wanted.contains_key(&field.full_name))
                    || message.oneofs.iter().any(|oneof| wanted.contains_key(&message.name.join(&oneof.name)))
            };
            let messages = file.messages.iter().filter(has_target);
            for (owner, name, access) in messages.flat_map(|message| go_members(file, &code, message)) {
                if let Some(&index) = wanted.get(&owner) {
                    members.entry(name).or_default().push((index, access));
                }
            }
            for method in file.methods() {
                if let Some(&index) = wanted.get(&method.name) {
                    let rpc = Rpc::new(schema, method);
                    rpcs.entry(go_name(method.name.last())).or_default().push((index, rpc));
                }
            }
        }
        let spellings = AhoCorasick::new(identifiers.keys().chain(members.keys()).chain(rpcs.keys()))?;
        Ok(Self { targets, homes, identifiers, members, rpcs, by_name, spellings })
    }

    pub fn identifiers(&self, name: &str) -> &[usize] {
        self.identifiers.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn members(&self, name: &str) -> &[(usize, Access)] {
        self.members.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn rpcs(&self, name: &str) -> &[(usize, Rpc<'a>)] {
        self.rpcs.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn packages(&self) -> Vec<String> {
        let mut packages: Vec<String> = self.homes.concat();
        packages.sort_unstable();
        packages.dedup();
        packages
    }

    pub fn is_spelled_in(&self, text: &str) -> bool {
        self.spellings.is_match(text)
    }

    /// The target that is the member `name` of `message`.
    pub fn member_of(&self, message: &Message, name: &str) -> Option<usize> {
        let is_in_message = |index: &&usize| {
            let owner: Option<&Message> = self.targets[**index].file.message(message.name.as_str());
            owner.is_some_and(|owner| owner.id == message.id)
        };
        self.by_name.get(&message.name.join(name))?.iter().find(is_in_message).copied()
    }

    pub fn is_home(&self, target: usize, package: &str) -> bool {
        self.homes[target].iter().any(|home| home == package)
    }

    pub fn is(&self, target: usize, element: Element) -> bool {
        self.targets[target].element == element
    }
}

/// The names that Go code knows `target` by.
pub fn go_spellings(target: &Declaration<'_>) -> Vec<String> {
    let own: FullName = full_name(target);
    let identifiers = go_identifiers(target.file).into_iter().filter(|(owner, _)| *owner == own);
    identifiers.map(|(_, name)| name).chain(members_for(target).map(|(name, _)| name)).collect()
}

/// The methods that its message has for a field or a oneof.
pub fn go_accessors(target: &Declaration<'_>) -> BTreeSet<String> {
    members_for(target).filter(|(_, access)| *access != Access::Field).map(|(name, _)| name).collect()
}

fn members_for(target: &Declaration<'_>) -> impl Iterator<Item = (String, Access)> {
    let (file, own): (&ProtoFile, FullName) = (target.file, full_name(target));
    let members = file.message(target.owner).map(|message| go_members(file, &GoCode::of(file), message));
    members
        .into_iter()
        .flatten()
        .filter(move |(owner, ..)| *owner == own)
        .map(|(_, name, access)| (name, access))
}

/// A plugin may put a service's code in a package of its own, as connect-go does.
fn packages_of_stubs(workspace: &Workspace, file: &ProtoFile) -> Vec<String> {
    let (index, stem): (_, &str) = (workspace.generated(), file.path().file_stem().unwrap_or_default());
    let is_namesake = |path: &&Utf8PathBuf| path.file_name().is_some_and(|name| name.starts_with(stem));
    let outputs = index.named_like_outputs().filter(is_namesake).filter_map(|path| index.file(path));
    let own =
        outputs.filter(|output| index.source_of(output).is_some_and(|source| source.path == file.path()));
    own.filter_map(|output| index.go_import_path(&output.path)).collect()
}
