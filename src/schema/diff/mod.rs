//! Every change between two revisions of a schema, safe ones too. Comments, layout and order are none.

mod details;
mod outline;

use camino::Utf8Path;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

pub use self::details::Detail;
use self::details::details;
use self::outline::{Node, facets_of_file};
use super::history::pairs;
use super::{Declaration, Element, ProtoFile, Schema};
use crate::base::finding::Subject;
use crate::base::paths;
use crate::base::source::Location;

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Removed,
    Renamed,
    Changed,
    Deprecated,
}

pub struct Difference {
    pub kind: Kind,
    /// `None` for a file.
    pub element: Option<Element>,
    pub subject: Subject,
    /// What the subject was called, if that has changed.
    pub was: Option<Subject>,
    /// The service, message, enum or file that it is listed under, such as `message shop.Order`.
    pub group: String,
    /// As it is declared, without options and body: `repeated string tags = 4`.
    pub signature: String,
    /// The comment on what was added or deprecated.
    pub comment: String,
    pub details: Vec<Detail>,
    /// In the old revision, if it was removed.
    pub location: Location,
}

/// A difference, with the old declarations that code may use and that it touches.
pub type Traced<'a> = (Difference, Vec<Declaration<'a>>);

type NodePair<'n, 'a> = (&'n Node<'a>, &'n Node<'a>);

pub fn differences<'a>(old: &'a Schema, new: &'a Schema) -> Vec<Traced<'a>> {
    let (old_files, new_files) = (edited(old, new), edited(new, old));
    let outlines = |files: &[&'a ProtoFile]| files.par_iter().flat_map_iter(|it| Node::all_in(it)).collect();
    let (before, after): (Vec<Node<'a>>, Vec<Node<'a>>) = (outlines(&old_files), outlines(&new_files));
    let mut paired = pairs(&before, &after, |node| (node.name.as_str(), node.declared.file));
    paired.retain(|(old, new)| old.declared.element == new.declared.element);
    pair_rest(&before, &after, &mut paired, Node::shape);

    let mut found: Vec<Traced<'a>> = Vec::new();
    let successors = successors(&old_files, &new_files, &paired);
    found.extend(old_files.iter().filter_map(|old| of_file(old, successors.get(old.path()).copied())));
    found.extend(unpaired(&before, &after, &paired, None));
    found.par_extend(paired.par_iter().flat_map_iter(|&(old, new)| {
        let (from, to) = (old.declared.file.path(), new.declared.file.path());
        let has_moved = successors.get(from).is_none_or(|file| file.path() != to);
        let moved = has_moved.then(|| Detail::new("file", Some(paths::shown(from)), Some(paths::shown(to))));
        of_pair(old, new, moved)
    }));
    found
}

/// The files of `one` that `other` does not have letter for letter.
pub fn edited<'a>(one: &'a Schema, other: &Schema) -> Vec<&'a ProtoFile> {
    let texts: FxHashMap<&str, &str> =
        other.own_files().iter().map(|file| (file.path().as_str(), file.source.text.as_str())).collect();
    one.own_files()
        .iter()
        .filter(|file| texts.get(file.path().as_str()) != Some(&&*file.source.text))
        .collect()
}

/// What each old file has become: the one at its path, else the new one that took its first declaration.
fn successors<'a>(
    old: &[&'a ProtoFile],
    new: &[&'a ProtoFile],
    paired: &[NodePair<'_, 'a>],
) -> FxHashMap<&'a Utf8Path, &'a ProtoFile> {
    let old_paths: FxHashSet<&Utf8Path> = old.iter().map(|file| file.path()).collect();
    let mut successors: FxHashMap<&Utf8Path, &ProtoFile> = new.iter().map(|it| (it.path(), *it)).collect();
    for (old, new) in paired.iter().filter(|(_, new)| !old_paths.contains(new.declared.file.path())) {
        successors.entry(old.declared.file.path()).or_insert(new.declared.file);
    }
    successors
}

/// Of the nodes that have no partner yet, pairs those that alone share a key.
fn pair_rest<'n, 'a, K: Eq + std::hash::Hash>(
    old: &'n [Node<'a>],
    new: &'n [Node<'a>],
    paired: &mut Vec<NodePair<'n, 'a>>,
    key: impl Fn(&'n Node<'a>) -> Option<K>,
) {
    let mut candidates: FxHashMap<K, [Vec<&Node<'_>>; 2]> = FxHashMap::default();
    for (side, nodes) in without_partner(old, new, paired).into_iter().enumerate() {
        for node in nodes {
            if let Some(key) = key(node) {
                candidates.entry(key).or_default()[side].push(node);
            }
        }
    }
    let alone = candidates.into_values().filter(|sides| sides.iter().all(|nodes| nodes.len() == 1));
    paired.extend(alone.map(|[old, new]| (old[0], new[0])));
}

fn without_partner<'n, 'a>(
    old: &'n [Node<'a>],
    new: &'n [Node<'a>],
    paired: &[NodePair<'n, 'a>],
) -> [Vec<&'n Node<'a>>; 2] {
    let taken: FxHashSet<*const Node<'_>> =
        paired.iter().flat_map(|&(old, new)| [old, new]).map(std::ptr::from_ref).collect();
    [old, new].map(|nodes| nodes.iter().filter(|node| !taken.contains(&std::ptr::from_ref(*node))).collect())
}

/// `owner` is what they were members of, as it is now.
fn unpaired<'a>(
    old: &[Node<'a>],
    new: &[Node<'a>],
    paired: &[NodePair<'_, 'a>],
    owner: Option<&Node<'a>>,
) -> Vec<Traced<'a>> {
    let [gone, come] = without_partner(old, new, paired);
    let removed = gone.into_iter().map(|node| {
        let reserved = owner.and_then(|owner| owner.reservation_for(node));
        let details = node.listed_members(Kind::Removed).chain(reserved).collect();
        (node.difference(Kind::Removed, details), node.declarations())
    });
    let added = come.into_iter().map(|node| {
        let details = details(&Default::default(), &node.options()).into_iter();
        (node.difference(Kind::Added, details.chain(node.listed_members(Kind::Added)).collect()), Vec::new())
    });
    removed.chain(added).collect()
}

fn of_pair<'a>(old: &Node<'a>, new: &Node<'a>, moved: Option<Detail>) -> Vec<Traced<'a>> {
    let is_renamed = old.declared.name != new.declared.name;
    let is_untouched = !old.children.is_empty() && old.text() == new.text();
    let mut found: Vec<Traced<'a>> = Vec::new();
    let mut changes: Vec<Detail> = Vec::from_iter(moved);
    if !is_untouched {
        let (before, after, mut paired) = (&old.children, &new.children, Vec::new());
        pair_rest(before, after, &mut paired, |it| Some((it.declared.element as u8, it.declared.name)));
        pair_rest(before, after, &mut paired, Node::number);
        pair_rest(before, after, &mut paired, Node::shape);
        found = unpaired(before, after, &paired, Some(new));
        let [gone, _] = without_partner(before, after, &paired);
        changes.extend(details(&old.facets(&[]), &new.facets(&gone)));
        found.extend(paired.into_iter().flat_map(|(old, new)| of_pair(old, new, None)));
    }
    let was = (old.name != new.name).then(|| old.declared.subject());
    let traced = |kind, details| {
        (Difference { was: was.clone(), ..new.difference(kind, details) }, vec![old.declared])
    };
    let deprecation = changes.extract_if(.., |it| it.is_deprecation()).count();
    if is_renamed || (was.is_some() && old.is_top_level()) {
        found.push(traced(Kind::Renamed, changes));
    } else if !changes.is_empty() {
        found.push(traced(Kind::Changed, changes));
    }
    found.extend((deprecation > 0).then(|| traced(Kind::Deprecated, Vec::new())));
    found
}

/// A new file is no change by itself, as nothing can depend on it. What it declares is.
fn of_file<'a>(old: &ProtoFile, new: Option<&ProtoFile>) -> Option<Traced<'a>> {
    let details = new.map(|new| details(&facets_of_file(old), &facets_of_file(new))).unwrap_or_default();
    let kind = match new {
        None => Kind::Removed,
        Some(new) if new.path() != old.path() => Kind::Renamed,
        Some(_) if details.is_empty() => return None,
        Some(_) if details.iter().all(Detail::is_deprecation) => Kind::Deprecated,
        Some(_) => Kind::Changed,
    };
    let file = new.unwrap_or(old);
    let was = (kind == Kind::Renamed).then(|| Subject::File(old.path().to_owned()));
    let whole = Difference::bare(kind, Subject::File(file.path().to_owned()), file.at_package());
    Some((Difference { was, details, ..whole }, Vec::new()))
}

impl Difference {
    /// One that is listed under its file.
    pub fn bare(kind: Kind, subject: Subject, location: Location) -> Self {
        Self {
            kind,
            element: None,
            signature: subject.to_string(),
            subject,
            was: None,
            group: format!("file {}", paths::shown(location.path())),
            comment: String::new(),
            details: Vec::new(),
            location,
        }
    }
}

impl Node<'_> {
    fn difference(&self, kind: Kind, details: Vec<Detail>) -> Difference {
        let Declaration { file, element, owner, statement, .. } = self.declared;
        let bare = Difference::bare(kind, self.declared.subject(), self.declared.at_name());
        let group = match element {
            Element::Message | Element::Enum | Element::Service => format!("{element} {}", self.name),
            Element::Field | Element::Oneof => format!("message {owner}"),
            Element::EnumValue => format!("enum {owner}"),
            Element::Rpc => format!("service {owner}"),
            Element::Extension => bare.group.clone(),
        };
        let lines = matches!(kind, Kind::Added | Kind::Deprecated)
            .then(|| file.leading_comment(statement.start))
            .into_iter()
            .flatten();
        let first_paragraph = lines.skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty());
        let comment = first_paragraph.collect::<Vec<_>>().join(" ");
        Difference { element: Some(element), group, signature: self.signature(), comment, details, ..bare }
    }

    /// The members that come or go with it.
    fn listed_members(&self, kind: Kind) -> impl Iterator<Item = Detail> {
        self.children.iter().map(move |member| {
            let signature = Some(member.signature());
            if kind == Kind::Added {
                Detail::new("member", None, signature)
            } else {
                Detail::new("member", signature, None)
            }
        })
    }

    fn is_top_level(&self) -> bool {
        self.declared.file.package.as_str() == self.declared.owner
    }
}
