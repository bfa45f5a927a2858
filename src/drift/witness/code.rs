//! The checkout's functions as graphs, and the ways between them. Each is worked out when a search first needs
//! it, and serves all later ones.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::by_type::{ByType, PossibleTypes};
use super::graph::{Access, AccessKind, Edge, Graph, Node, Port, Slot, Target, Way};
use crate::base::source::Location;
use crate::golang::ir::{Body, Field, Index, OpId, Owner};
use crate::golang::typed::{Callable, GoType, TypeName, Unit, UnitId};

#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(super) struct GraphId(usize);

/// An access or a call, by its graph and its index there.
type Item = (GraphId, usize);

/// All that decides which functions may name a slot.
#[derive(Eq, Hash, PartialEq)]
enum Spelling {
    InMessage(Arc<str>),
    Exported(Arc<str>),
    Unexported(TypeName),
    Variable(TypeName),
}

type ItemsBySlot = FxHashMap<Slot, Rc<[Item]>>;

/// Where a search comes out when it leaves a function through one port.
pub(super) struct Callers {
    /// Each call, with the caller's node for that port.
    pub nodes: ByType<(Item, Node)>,
    pub is_called: bool,
    /// The function is also taken as a value, so it may have other callers.
    pub is_used_as_value: bool,
}

pub(super) struct Code<'p> {
    pub index: Index<'p>,
    graphs: FrozenVec<Box<Graph<'p>>>,
    ids: RefCell<FxHashMap<UnitId, GraphId>>,
    edges: Memo<(GraphId, Node, Way), ByType<Edge>>,
    accesses: Memo<(Spelling, Way), ItemsBySlot>,
    accesses_anywhere: Memo<(Slot, Way), ByType<Item>>,
    callers: Memo<(UnitId, Port, Way), Callers>,
    receivers: Memo<(UnitId, OpId), ByType<Callable<'p>>>,
}

struct Memo<K, V>(RefCell<FxHashMap<K, Rc<V>>>);

impl<'p> std::ops::Index<GraphId> for Code<'p> {
    type Output = Graph<'p>;

    fn index(&self, id: GraphId) -> &Graph<'p> {
        &self.graphs[id.0]
    }
}

impl<'p> Code<'p> {
    pub fn new(index: Index<'p>) -> Self {
        let (graphs, ids, edges, accesses, accesses_anywhere, callers, receivers) = Default::default();
        Self { index, graphs, ids, edges, accesses, accesses_anywhere, callers, receivers }
    }

    /// False for a field of another module's struct, which that module may set and read.
    pub fn has_all_uses_in_checkout(&self, slot: &Slot) -> bool {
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

    pub fn edges(&self, graph: GraphId, node: Node, way: Way) -> Rc<ByType<Edge>> {
        self.edges.get((graph, node, way), || {
            self[graph].edges(node, way).iter().map(|(edge, ty)| (*edge, self.possible_types(ty))).collect()
        })
    }

    /// Every load of `slot` for a search that goes forward, and else every store.
    pub fn accesses_anywhere(&self, slot: &Slot, way: Way) -> Rc<ByType<Item>> {
        self.accesses_anywhere.get((slot.clone(), way), || {
            let with_types = |&(graph, index): &Item| {
                ((graph, index), self.types_wanted_in(graph, self[graph].accesses[index].value, way))
            };
            self.accesses(slot, way).iter().map(with_types).collect()
        })
    }

    /// Whether any code loads the slot, or stores a value in it, other than to copy it to the same slot.
    pub fn is_used(&self, slot: &Slot, way: Way) -> bool {
        self.has_access(slot, way, |copied| copied == slot)
    }

    /// Whether any code gives the slot a value that comes neither from a message nor from the same slot.
    pub fn has_origin_in_code(&self, slot: &Slot) -> bool {
        self.has_access(slot, Way::Backward, |copied| copied == slot || copied.message().is_some())
    }

    /// A copy from or to a namesake does not count if that one `hands_on`.
    fn has_access(&self, slot: &Slot, way: Way, hands_on: impl Fn(&Slot) -> bool) -> bool {
        self.accesses(slot, way).iter().any(|&(graph, index)| {
            let accesses: &[Access] = &self[graph].accesses;
            accesses[index].kind != AccessKind::WriteBack
                && !accesses[index].namesake.is_some_and(|other| hands_on(&accesses[other].slot))
        })
    }

    /// Those of all slots of one name are found at once, as they are in the same functions.
    fn accesses(&self, slot: &Slot, way: Way) -> Rc<[Item]> {
        let by_slot = self.accesses.get((Spelling::of(slot), way), || {
            let units: Vec<Unit<'p>> = match (slot, way) {
                (Slot::Field(field), Way::Forward) => self.index.loading(field),
                (Slot::Field(field), Way::Backward) => self.index.storing(field),
                (Slot::Variable(name), _) => self.index.naming(name),
            };
            let mut by_slot: FxHashMap<&Slot, Vec<Item>> = FxHashMap::default();
            for id in units.into_iter().map(|unit| self.graph(unit)) {
                for &index in self[id].indices_named(slot.name()) {
                    let access: &Access = &self[id].accesses[index];
                    if access.unwraps(way) {
                        by_slot.entry(&access.slot).or_default().push((id, index));
                    }
                }
            }
            by_slot.into_iter().map(|(slot, items)| (slot.clone(), items.into())).collect()
        });
        by_slot.get(slot).cloned().unwrap_or_default()
    }

    pub fn callers(&self, function: Callable<'p>, port: Port, way: Way) -> Rc<Callers> {
        self.callers.get((function.id(), port, way), || {
            let mut nodes: Vec<((Item, Node), PossibleTypes)> = Vec::new();
            let mut is_used_as_value: bool = false;
            let sites = self.index.callers(function);
            for &(unit, op) in sites.iter() {
                let id: GraphId = self.graph(unit);
                let Ok(index) = self[id].calls.binary_search_by_key(&op, |call| call.op) else { continue };
                let call = &self[id].calls[index];
                is_used_as_value |= matches!(call.target, Target::FunctionValue(_));
                for &(known, node) in call.entries(way.opposite()) {
                    if known.declared_by(function) == port {
                        let types: PossibleTypes = self.possible_types(call.type_at(self[id].body, known));
                        nodes.push((
                            ((id, index), node),
                            types.or_else(|| self.types_wanted_in(id, node, way)),
                        ));
                    }
                }
            }
            Callers { nodes: nodes.into_iter().collect(), is_called: !sites.is_empty(), is_used_as_value }
        })
    }

    /// The methods that a call through an interface may lead to, by what their receivers are.
    pub fn implementations(&self, body: &Body, call: OpId) -> Rc<ByType<Callable<'p>>> {
        self.receivers.get((body.id, call), || {
            let with_types = |method: &Callable<'p>| {
                let receiver = method.function.receiver.as_ref();
                let ty = receiver.map(|receiver| self.index.program.written(method.file, &receiver.ty));
                (*method, self.possible_types(&ty.unwrap_or_default()))
            };
            self.index.implementations(body, call).iter().map(with_types).collect()
        })
    }

    /// The tags of a struct's field, as they are written.
    pub fn tags(&self, slot: &Slot) -> String {
        let Slot::Field(Field { owner: Owner::Struct(owner), name, .. }) = slot else { return String::new() };
        let GoType::Struct(fields) = self.index.program.underlying(&GoType::named(owner.clone())) else {
            return String::new();
        };
        fields.field(name).map(|field| field.tags().to_owned()).unwrap_or_default()
    }

    fn possible_types(&self, ty: &GoType) -> PossibleTypes {
        PossibleTypes::of(self.index.program, ty)
    }

    /// The types that the function can use in `start`. After `v := <-events`, `v.(Job)` can use only jobs.
    fn types_wanted_in(&self, id: GraphId, start: Node, way: Way) -> PossibleTypes {
        let (graph, mut owners): (&Graph<'p>, Vec<Owner>) = (&self[id], Vec::new());
        let (mut pending, mut seen): (Vec<Node>, FxHashSet<Node>) = (vec![start], FxHashSet::default());
        while let Some(node) = pending.pop() {
            if graph.passes_on_anything(node, way) {
                return PossibleTypes::Any;
            }
            let selected = graph.slots_of(node).map(|slot| (None, PossibleTypes::of_slot(slot)));
            let passed =
                graph.edges(node, way).iter().map(|(edge, ty)| (Some(*edge), self.possible_types(ty)));
            for step in selected.chain(passed) {
                match step {
                    (_, PossibleTypes::Only(known)) => owners.extend(known.iter().cloned()),
                    (Some(Edge::Move(next, _)), PossibleTypes::Any) => {
                        pending.extend(seen.insert(next).then_some(next))
                    }
                    (_, PossibleTypes::Any) => return PossibleTypes::Any,
                }
            }
        }
        let distinct: FxHashSet<Owner> = owners.into_iter().collect();
        PossibleTypes::Only(distinct.into_iter().collect())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    fn get(&self, key: K, work_out: impl FnOnce() -> V) -> Rc<V> {
        if let Some(known) = self.0.borrow().get(&key) {
            return Rc::clone(known);
        }
        let value = Rc::new(work_out());
        self.0.borrow_mut().insert(key, Rc::clone(&value));
        value
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl Spelling {
    fn of(slot: &Slot) -> Self {
        match slot {
            Slot::Variable(name) => Self::Variable(name.clone()),
            Slot::Field(Field { owner: Owner::Message(_), name, .. }) => Self::InMessage(Arc::clone(name)),
            Slot::Field(Field { owner: Owner::Struct(owner), name, .. }) if slot.is_one_place() => {
                Self::Unexported(TypeName::new(Arc::clone(&owner.package), name))
            }
            Slot::Field(Field { name, .. }) => Self::Exported(Arc::clone(name)),
        }
    }
}
