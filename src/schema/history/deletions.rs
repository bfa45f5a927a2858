//! The declarations that have left their file or their package.

use rustc_hash::{FxHashMap, FxHashSet};

use super::History;
use crate::base::finding::Finding;
use crate::base::source::{Location, Span};
use crate::schema::{Element, FullName, ProtoFile};

pub struct Deletion<'a> {
    element: Element,
    /// Its name within its package.
    name: String,
    name_span: &'a Span,
    old_file: &'a ProtoFile,
    /// What that file has become, if it is still there.
    new_file: Option<&'a ProtoFile>,
}

impl<'a> History<'a> {
    /// Deletions from files that still exist.
    pub fn deleted_from_files(&self, element: Element) -> Vec<Deletion<'a>> {
        let mut deletions = Vec::new();
        for (old, new) in self.changed_files() {
            let Some(new) = new else { continue };
            let kept: FxHashSet<String> = names_in(new, element).map(|(name, _)| name).collect();
            deletions.extend(missing(old, Some(new), element, &kept));
        }
        deletions
    }

    /// As in buf, a package that has no message, enum or extension left is not searched for one.
    pub fn deleted_from_packages(&self, element: Element) -> Vec<Deletion<'a>> {
        let changed: FxHashSet<&FullName> = self.changed_files().map(|(old, _)| &old.package).collect();
        let mut kept: FxHashMap<&FullName, FxHashSet<String>> = FxHashMap::default();
        for file in self.new_files().filter(|file| changed.contains(&file.package)) {
            kept.entry(&file.package).or_default().extend(names_in(file, element).map(|(name, _)| name));
        }
        kept.retain(|_, names| element == Element::Service || !names.is_empty());
        let searched =
            self.changed_files().filter_map(|(old, new)| Some((old, new, kept.get(&old.package)?)));
        searched.flat_map(|(old, new, kept)| missing(old, new, element, kept)).collect()
    }

    fn changed_files(&self) -> impl Iterator<Item = (&'a ProtoFile, Option<&'a ProtoFile>)> {
        let edited = self.files.iter().filter(|(old, new)| old.source.text != new.source.text);
        edited.map(|&(old, new)| (old, Some(new))).chain(self.deleted_files.iter().map(|&old| (old, None)))
    }
}

impl Deletion<'_> {
    /// `place` is what it was deleted from.
    pub fn finding(&self, place: &str) -> Finding {
        let message = format!("{} `{}` was deleted from {place}", self.element, self.name);
        Finding::new(&self.old_file.package.join(&self.name), self.location(), message)
    }

    pub fn package(&self) -> &FullName {
        &self.old_file.package
    }

    /// The innermost message that is left around it, else its file's package, else where it used to be.
    fn location(&self) -> Location {
        let Some(file) = self.new_file else { return self.old_file.at(self.name_span) };
        let name = file.package.join(&self.name);
        let around = name.scopes().skip(1).find_map(|scope| file.message(scope));
        around.map_or_else(|| file.at_package(), |message| file.at(&message.name_span))
    }
}

fn missing<'a>(
    old_file: &'a ProtoFile,
    new_file: Option<&'a ProtoFile>,
    element: Element,
    kept: &FxHashSet<String>,
) -> impl Iterator<Item = Deletion<'a>> {
    let gone = names_in(old_file, element).filter(|(name, _)| !kept.contains(name));
    gone.map(move |(name, name_span)| Deletion { element, name, name_span, old_file, new_file })
}

/// Names within the package. The entries of a map count as a message.
fn names_in(file: &ProtoFile, element: Element) -> impl Iterator<Item = (String, &Span)> {
    let declared = file.declarations(element).into_iter();
    let declared = declared.map(|it| (FullName::inside(it.owner, it.name), it.name_span));
    let maps = file.fields().filter(move |(_, field)| element == Element::Message && field.map_key.is_some());
    let entries = maps.map(|(_, field)| (field.entry_name(), &field.name_span));
    declared
        .chain(entries)
        .filter_map(|(name, span)| Some((name.within(file.package.as_str())?.to_owned(), span)))
}
