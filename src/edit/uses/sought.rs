//! The Go names of the declarations that a search is for.

use std::collections::{BTreeMap, HashMap};
use std::ptr;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use camino::Utf8Path;

use crate::edit::subject::full_name;
use crate::golang::typed::Access;
use crate::golang::{GoCode, go_identifiers, go_name};
use crate::schema::{Declaration, Element, Field, FullName, Message, Method};
use crate::workspace::GoTree;

pub struct Sought<'a> {
    pub targets: &'a [Declaration<'a>],
    /// For each target, the import paths that its generated code may have.
    homes: Vec<Vec<String>>,
    /// By their Go names, each with its target: what a package declares, a message's members, and RPCs.
    pub identifiers: HashMap<String, Vec<usize>>,
    pub members: HashMap<String, Vec<(usize, Access)>>,
    pub methods: HashMap<String, Vec<(usize, &'a Method)>>,
    /// By the address of the field, as files may repeat a full name.
    fields: HashMap<usize, usize>,
    spellings: AhoCorasick,
}

impl<'a> Sought<'a> {
    pub fn new(targets: &'a [Declaration<'a>], tree: &GoTree<'_>) -> Result<Self> {
        let mut by_file: BTreeMap<&Utf8Path, HashMap<FullName, usize>> = BTreeMap::new();
        for (index, target) in targets.iter().enumerate() {
            by_file.entry(target.file.path()).or_default().insert(full_name(target), index);
        }
        let mut homes: Vec<Vec<String>> = vec![Vec::new(); targets.len()];
        let (mut identifiers, mut members): (HashMap<_, Vec<usize>>, HashMap<_, Vec<_>>) = Default::default();
        let (mut methods, mut fields): (HashMap<_, Vec<_>>, HashMap<_, usize>) = Default::default();
        for wanted in by_file.values() {
            let Some(file) = wanted.values().next().map(|index| targets[*index].file) else { continue };
            let packages: Vec<String> = tree.generated_packages(file);
            for index in wanted.values() {
                homes[*index].clone_from(&packages);
            }
            for (name, identifier) in go_identifiers(file) {
                if let Some(index) = wanted.get(&name) {
                    identifiers.entry(identifier).or_default().push(*index);
                }
            }
            let code = GoCode::of(file);
            let has_target =
                |it: &&Message| it.fields.iter().any(|field| wanted.contains_key(&field.full_name));
            for message in file.messages.iter().filter(has_target) {
                for (field, go) in message.fields.iter().zip(code.fields(file, message).fields) {
                    let Some(&index) = wanted.get(&field.full_name) else { continue };
                    fields.insert(ptr::from_ref(field).addr(), index);
                    for (name, access) in go.names() {
                        members.entry(name).or_default().push((index, access));
                    }
                }
            }
            for method in file.methods() {
                if let Some(&index) = wanted.get(&method.name) {
                    methods.entry(go_name(method.name.last())).or_default().push((index, method));
                }
            }
        }
        let spellings = AhoCorasick::new(identifiers.keys().chain(members.keys()).chain(methods.keys()))?;
        Ok(Self { targets, homes, identifiers, members, methods, fields, spellings })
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

    pub fn target_of(&self, field: &Field) -> Option<usize> {
        self.fields.get(&ptr::from_ref(field).addr()).copied()
    }

    pub fn is_home(&self, target: usize, package: &str) -> bool {
        self.homes[target].iter().any(|home| home == package)
    }

    pub fn is(&self, target: usize, element: Element) -> bool {
        self.targets[target].element == element
    }
}
