//! The Go names that change with a declaration's, and their new spelling at each use.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};

use super::renaming::Renaming;
use crate::base::fix::{Patch, TextEdit};
use crate::edit::by_name::NameUse;
use crate::edit::go::EditedFiles;
use crate::edit::subject;
use crate::edit::uses::{Target, Use};
use crate::golang::{GoCode, go_identifiers, go_members, go_name};
use crate::schema::{Declaration, Element, FullName, ProtoFile, Schema};

/// For each declaration, its old Go names with the new ones.
type Spellings = BTreeMap<FullName, HashMap<String, String>>;

#[derive(Default)]
pub struct GoNames<'a> {
    /// The declarations whose Go names change. The three lists match one for one.
    pub before: Vec<Target<'a>>,
    pub after: Vec<Target<'a>>,
    spellings: Vec<HashMap<String, String>>,
}

impl<'a> GoNames<'a> {
    /// `renamed` is the schema afterwards, beside its new generated code.
    pub fn between(renaming: &Renaming<'a>, renamed: &'a Schema) -> Result<Self> {
        let mut names = Self::default();
        for target in &renaming.targets {
            let Some(file) = renamed.files().find(|file| file.path() == target.file.path()) else { continue };
            let mut spellings: Spellings = spellings(target, file);
            for (before, after) in target.file.all_declarations().zip(file.all_declarations()) {
                let name: FullName = subject::full_name(&before);
                let Some(own) = spellings.remove(&name) else { continue };
                if renaming.applied_to(&name) == name {
                    let refusal = renaming.refusal("the Go name of this would change too", before.at_name());
                    bail!(refusal.help("choose another name"));
                }
                names.before.push(before);
                names.after.push(after);
                names.spellings.push(own);
            }
        }
        Ok(names)
    }

    fn new_name(&self, found: &Use) -> Option<&String> {
        self.spellings.get(found.target)?.get(found.location.source.slice(&found.location.span))
    }

    /// For a use of one of `before`.
    pub fn changes(&self, found: &Use) -> bool {
        self.new_name(found).is_some()
    }

    /// For a use of one of `after`.
    pub fn is_new(&self, found: &Use) -> bool {
        let name: &str = found.location.source.slice(&found.location.span);
        self.spellings.get(found.target).is_some_and(|own| own.values().any(|new| new == name))
    }

    /// Respells `uses`, and makes the edits of `strings` too.
    pub fn in_go(&self, uses: &[&Use], strings: Vec<Patch>) -> Result<EditedFiles> {
        let patch = |found: &&Use| {
            let edit = TextEdit::new(found.location.span.clone(), self.new_name(found)?);
            Some(Patch::new(&found.location.source, vec![edit]))
        };
        let mut files = EditedFiles::default();
        files.apply(&uses.iter().filter_map(patch).chain(strings).collect::<Vec<Patch>>())?;
        Ok(files)
    }
}

impl Renaming<'_> {
    /// The new name at those of `references` that are in Go's strings.
    pub fn in_go_strings(&self, references: &[NameUse]) -> Vec<Patch> {
        let in_go = references.iter().map(|it| &it.location).filter(|it| it.path().extension() == Some("go"));
        in_go
            .map(|it| Patch::new(&it.source, vec![TextEdit::new(it.span.clone(), self.new.last())]))
            .collect()
    }
}

fn spellings(target: &Declaration<'_>, renamed: &ProtoFile) -> Spellings {
    let mut all = Spellings::new();
    let mut add = |owner: &FullName, old: String, new: String| {
        if old != new {
            all.entry(owner.clone()).or_default().entry(old).or_insert(new);
        }
    };
    for ((owner, old), (_, new)) in go_identifiers(target.file).into_iter().zip(go_identifiers(renamed)) {
        add(&owner, old, new);
    }
    let members =
        |file: &ProtoFile| file.message(target.owner).map(|it| go_members(file, &GoCode::of(file), it));
    if matches!(target.element, Element::Field | Element::Oneof)
        && let Some((old, new)) = members(target.file).zip(members(renamed))
    {
        for ((owner, old, _), (_, new, _)) in old.into_iter().zip(new) {
            add(&owner, old, new);
        }
    }
    for (old, new) in target.file.methods().zip(renamed.methods()) {
        add(&old.name, go_name(old.name.last()), go_name(new.name.last()));
    }
    all
}
