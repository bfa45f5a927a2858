//! Where in a value the field of a search is, as in `.Results.Packages.Label`.

use rustc_hash::FxHashMap;

use super::graph::Slot;

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct Path(usize);

/// Each path is its outermost slot and the path within that slot, and is kept once.
#[derive(Default)]
pub(super) struct Paths<'s> {
    parts: Vec<(&'s Slot, Option<Path>)>,
    known: FxHashMap<(&'s Slot, Option<Path>), Path>,
}

impl<'s> Paths<'s> {
    pub fn join(&mut self, outer: &'s Slot, inner: Option<Path>) -> Path {
        *self.known.entry((outer, inner)).or_insert_with(|| {
            self.parts.push((outer, inner));
            Path(self.parts.len() - 1)
        })
    }

    pub fn split(&self, path: Path) -> (&'s Slot, Option<Path>) {
        self.parts[path.0]
    }

    /// `path` and those within it, each with its outermost slot.
    pub fn inwards(&self, path: Path) -> impl Iterator<Item = (Path, &'s Slot)> {
        std::iter::successors(Some(path), |path| self.split(*path).1).map(|path| (path, self.split(path).0))
    }

    /// The innermost slot, which is the field that is searched for.
    pub fn field(&self, path: Path) -> &'s Slot {
        self.inwards(path).last().map_or(self.split(path).0, |(_, field)| field)
    }
}
