//! The checkout's functions as graphs, each made when a search first needs it.

use std::cell::RefCell;
use std::rc::Rc;

use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use super::graph::{AccessKind, Graph, Slot, Way};
use crate::base::source::Location;
use crate::golang::ir::{Field, Index, Owner, Site};
use crate::golang::typed::{Callable, GoType, Unit, UnitId};

#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(super) struct GraphId(usize);

/// Accesses or calls, each by its graph and its index there.
type Found = Rc<[(GraphId, usize)]>;

pub(super) struct Code<'p> {
    pub index: Index<'p>,
    graphs: FrozenVec<Box<Graph<'p>>>,
    ids: RefCell<FxHashMap<UnitId, GraphId>>,
    accesses: RefCell<FxHashMap<(Slot, Way), Found>>,
}

impl<'p> std::ops::Index<GraphId> for Code<'p> {
    type Output = Graph<'p>;

    fn index(&self, id: GraphId) -> &Graph<'p> {
        &self.graphs[id.0]
    }
}

impl<'p> Code<'p> {
    pub fn new(index: Index<'p>) -> Self {
        let (graphs, ids, accesses) = Default::default();
        Self { index, graphs, ids, accesses }
    }

    /// False for a field of another module's struct, which that module may set and read.
    pub fn sees_all_uses(&self, slot: &Slot) -> bool {
        match slot {
            Slot::Field(Field { owner: Owner::Struct(owner), .. }) => {
                self.index.words.has_package(&owner.package)
            }
            Slot::Field(Field { owner: Owner::Unknown, .. }) => false,
            _ => true,
        }
    }

    pub fn graph_of(&self, callable: Callable<'p>) -> GraphId {
        self.graph(Unit::Function(callable))
    }

    /// The graph of the function, or of the package's variable, that `location` is in.
    pub fn graph_at(&self, location: &Location) -> Option<GraphId> {
        Some(self.graph(Unit::around(self.index.program.file(location.path())?, location.span.start)?))
    }

    fn graph(&self, unit: Unit<'p>) -> GraphId {
        *self.ids.borrow_mut().entry(unit.id()).or_insert_with(|| {
            self.graphs.push(Box::new(Graph::of(&self.index, unit)));
            GraphId(self.graphs.len() - 1)
        })
    }

    /// Every load of `slot` for a search that goes forward, and else every store.
    pub fn accesses(&self, slot: &Slot, way: Way) -> Found {
        let key: (Slot, Way) = (slot.clone(), way);
        if let Some(known) = self.accesses.borrow().get(&key) {
            return Rc::clone(known);
        }
        let units: Vec<Unit<'p>> = match (slot, way) {
            (Slot::Field(field), Way::Forward) => self.index.loading(field),
            (Slot::Field(field), Way::Backward) => self.index.storing(field),
            (Slot::Variable(name), _) => self.index.naming(name),
        };
        let in_unit = |unit: Unit<'p>| {
            let id: GraphId = self.graph(unit);
            let fits = move |index: &&usize| {
                let access = &self[id].accesses[**index];
                access.unwraps(way) && access.slot == *slot
            };
            self[id].indices_named(slot.name()).iter().filter(fits).map(move |index| (id, *index))
        };
        let found: Found = units.into_iter().flat_map(in_unit).collect();
        self.accesses.borrow_mut().insert(key, Rc::clone(&found));
        found
    }

    /// Whether any code loads the slot, or stores a value in it, other than to copy it to the same slot.
    pub fn is_used(&self, slot: &Slot, way: Way) -> bool {
        self.accesses(slot, way).iter().any(|&(graph, index)| {
            let accesses = &self[graph].accesses;
            let is_cloned = accesses[index].namesake.is_some_and(|other| accesses[other].slot == *slot);
            accesses[index].kind != AccessKind::WriteBack && !is_cloned
        })
    }

    pub fn callers(&self, function: Callable<'p>) -> Found {
        let in_graph = |&(unit, op): &Site<'p>| {
            let id: GraphId = self.graph(unit);
            Some((id, self[id].calls.binary_search_by_key(&op, |call| call.op).ok()?))
        };
        self.index.callers(function).iter().filter_map(in_graph).collect()
    }

    /// The tags of a struct's field, as they are written.
    pub fn tags(&self, slot: &Slot) -> String {
        let Slot::Field(Field { owner: Owner::Struct(owner), name, .. }) = slot else { return String::new() };
        let GoType::Struct(fields) = self.index.program.underlying(&GoType::named(owner.clone())) else {
            return String::new();
        };
        fields.field(name).map(|field| field.tags().to_owned()).unwrap_or_default()
    }
}
