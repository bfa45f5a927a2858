//! Where values go within one function.
//!
//! A node is a variable or an expression. A pointer stands for its target, a list, map or channel for its
//! elements, and a struct for those that it embeds. A closure is a part of the function around it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::source::Span;
use crate::golang::ir::{Body, Field, MessageId, OpId, OpKind, Owner};
use crate::golang::syntax::Parameter;
use crate::golang::typed::{Callable, GoType, TypeName};

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct Node(pub usize);

/// With the values, to where they are read, or against them, to where they are set.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum Way {
    Forward,
    Backward,
}

/// What a value is stored in or loaded from.
#[derive(Clone, Eq, Hash, PartialEq)]
pub(super) enum Slot {
    Field(Field),
    /// A variable of a package.
    Variable(TypeName),
}

pub(super) struct Graph<'p> {
    pub body: &'p Body,
    /// `None` for the values of a package's variables.
    pub function: Option<Callable<'p>>,
    pub ports: Vec<(Port, Node)>,
    /// The parameters through which a caller sees what the function stores.
    pub references: Vec<Node>,
    pub accesses: Vec<Access>,
    /// In the order of their operations.
    pub calls: Vec<Call<'p>>,
    /// Nodes that code which the graph does not show can read or fill, such as a closure's parameters.
    pub exposed: FxHashSet<Node>,
    /// Each with the type of the value that passes along it.
    edges: FxHashMap<(Node, Way), Vec<(Edge, &'p GoType)>>,
    accesses_by_name: FxHashMap<Arc<str>, Vec<usize>>,
    accesses_by_slot: FxHashMap<Slot, Vec<usize>>,
    accesses_by_owner: FxHashMap<Node, Vec<usize>>,
    accesses_by_value: FxHashMap<Node, usize>,
}

/// Where the value of a node goes, or comes from.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    /// To another node, by that operation.
    Move(Node, OpId),
    /// Into the call with that index.
    Call(usize, Port),
}

/// The receiver is the first parameter.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum Port {
    Parameter(usize),
    Result(usize),
}

/// `value = owner.slot`, or `owner.slot = value`.
pub(super) struct Access {
    pub kind: AccessKind,
    pub owner: Node,
    pub slot: Slot,
    pub value: Node,
    pub op: OpId,
    /// Of the slot's name.
    pub span: Span,
    /// In `A{Size: int64(b.Size)}`, each of the two accesses has the index of the other.
    pub namesake: Option<usize>,
    /// It is a side of `a.Size == b.Size`, which comes out the same if both have lost the field.
    pub is_compared_alike: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum AccessKind {
    Load,
    Store,
    /// A store that gives the slot no value of its own: that of a zero, or what `f(x.Pointer)` may do.
    WriteBack,
}

pub(super) struct Call<'p> {
    pub target: Target<'p>,
    pub op: OpId,
    /// The operation by which the arguments have their values. A function value may be called at any time.
    pub arguments_at: Option<OpId>,
    /// The arguments.
    pub given: Vec<(Port, Node)>,
    /// The results, and the arguments that the callee can fill.
    pub taken: Vec<(Port, Node)>,
}

pub(super) enum Target<'p> {
    Function(Callable<'p>),
    /// A function that is used as a value. It may have other callers.
    FunctionValue(Callable<'p>),
    /// With the interface.
    InterfaceMethod(&'p GoType),
    /// A function or method whose declaration is not at hand.
    Outside,
    /// A variable or a field that holds a function.
    Unknown,
}

impl<'p> Graph<'p> {
    pub fn empty(body: &'p Body, function: Option<Callable<'p>>) -> Self {
        let (ports, references, accesses, calls, exposed) = Default::default();
        let (edges, accesses_by_name, accesses_by_slot, accesses_by_owner, accesses_by_value) =
            Default::default();
        Self {
            body,
            function,
            ports,
            references,
            accesses,
            calls,
            exposed,
            edges,
            accesses_by_name,
            accesses_by_slot,
            accesses_by_owner,
            accesses_by_value,
        }
    }

    /// `to = from`
    pub fn add_move(&mut self, from: Node, to: Node, op: OpId, ty: &'p GoType) {
        self.edges.entry((from, Way::Forward)).or_default().push((Edge::Move(to, op), ty));
        self.edges.entry((to, Way::Backward)).or_default().push((Edge::Move(from, op), ty));
    }

    pub fn add_access(&mut self, access: Access) {
        let index: usize = self.accesses.len();
        self.accesses_by_name.entry(Arc::clone(access.slot.name())).or_default().push(index);
        self.accesses_by_slot.entry(access.slot.clone()).or_default().push(index);
        self.accesses_by_owner.entry(access.owner).or_default().push(index);
        self.accesses_by_value.insert(access.value, index);
        self.accesses.push(access);
    }

    /// Once all calls have their arguments.
    pub fn index_calls(&mut self) {
        for (index, call) in self.calls.iter().enumerate() {
            for way in [Way::Forward, Way::Backward] {
                for &(port, node) in call.entries(way) {
                    let edge = (Edge::Call(index, port), call.type_at(self.body, port));
                    self.edges.entry((node, way)).or_default().push(edge);
                }
            }
        }
    }

    pub fn edges(&self, node: Node, way: Way) -> &[(Edge, &'p GoType)] {
        self.edges.get(&(node, way)).map_or(&[], Vec::as_slice)
    }

    /// Whether a search can go on from `node` other than by an edge or into a field.
    pub fn passes_on_anything(&self, node: Node, way: Way) -> bool {
        self.exposed.contains(&node)
            || self.ports.iter().any(|(_, port)| *port == node)
            || self.access_of_value(node).is_some_and(|access| !access.unwraps(way))
    }

    /// The fields that are loaded from `node` or stored in it.
    pub fn slots_of(&self, node: Node) -> impl Iterator<Item = &Slot> {
        self.accesses_by_owner.get(&node).into_iter().flatten().map(|index| &self.accesses[*index].slot)
    }

    pub fn indices_named(&self, name: &str) -> &[usize] {
        self.accesses_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn accesses_of(&self, slot: &Slot) -> impl Iterator<Item = &Access> + use<'_, 'p> {
        self.accesses_by_slot.get(slot).into_iter().flatten().map(|index| &self.accesses[*index])
    }

    /// A field of a value of unknown type is known by its name alone, so it may be any struct's.
    pub fn accesses_that_may_be(&self, slot: &Slot) -> Vec<&Access> {
        match slot {
            Slot::Field(Field { owner: Owner::Unknown, name, .. }) => {
                let named = self.indices_named(name).iter().map(|index| &self.accesses[*index]);
                named.filter(|it| matches!(&it.slot, Slot::Field(field) if !field.is_in_message())).collect()
            }
            Slot::Field(Field { owner: Owner::Struct(_), name, .. }) => {
                let untyped = Slot::field(Owner::Unknown, Arc::clone(name));
                self.accesses_of(slot).chain(self.accesses_of(&untyped)).collect()
            }
            _ => self.accesses_of(slot).collect(),
        }
    }

    pub fn access_of_value(&self, node: Node) -> Option<&Access> {
        self.accesses.get(*self.accesses_by_value.get(&node)?)
    }

    /// In `copy.List = make([]T, len(job.List))`, each of the two accesses gives the other, also if they are
    /// statements apart.
    pub fn cloned_by(&self, access: &Access) -> Option<&Access> {
        let is_returned = |node: Node| {
            let is_result = |to: Node| {
                self.ports.iter().any(|port| matches!(port, (Port::Result(_), result) if *result == to))
            };
            self.edges(node, Way::Forward)
                .iter()
                .any(|edge| matches!(edge, (Edge::Move(to, _), _) if is_result(*to)))
        };
        self.accesses_of(&access.slot).find(|other| {
            let (load, store) =
                if access.kind == AccessKind::Load { (access, *other) } else { (*other, access) };
            (load.kind, store.kind) == (AccessKind::Load, AccessKind::Store)
                && load.owner != store.owner
                && self.ports.contains(&(Port::Parameter(0), load.owner))
                && is_returned(store.owner)
        })
    }
}

impl Way {
    pub fn pick<T>(self, forward: T, backward: T) -> T {
        if self == Self::Forward { forward } else { backward }
    }

    pub fn opposite(self) -> Self {
        self.pick(Self::Backward, Self::Forward)
    }
}

impl Port {
    /// The arguments at the end of a variadic call all go to its last parameter.
    pub fn declared_by(self, Callable { function, .. }: Callable<'_>) -> Self {
        let (Self::Parameter(index), true) = (self, function.signature.is_variadic()) else { return self };
        let parameters =
            function.receiver.iter().chain(&function.signature.parameters).flat_map(Parameter::each);
        Self::Parameter(index.min(parameters.count().saturating_sub(1)))
    }
}

impl Access {
    /// Whether a search goes from the owner to the value here: forward in a load, and backward in a store.
    pub fn unwraps(&self, way: Way) -> bool {
        (self.kind == AccessKind::Load) == (way == Way::Forward)
    }
}

impl Call<'_> {
    /// Where a search goes into the callee.
    pub fn entries(&self, way: Way) -> &[(Port, Node)] {
        way.pick(&self.given, &self.taken)
    }

    /// That of the argument at `port`, if the call is written out.
    pub fn type_at<'b>(&self, body: &'b Body, port: Port) -> &'b GoType {
        match (&body[self.op].kind, port) {
            (OpKind::Call(call), Port::Parameter(index)) => &body[call.arguments[index]].ty,
            _ => &GoType::Unknown,
        }
    }
}

impl Slot {
    pub fn field(owner: Owner, name: Arc<str>) -> Self {
        Self::Field(Field { owner, name, is_transparent: false })
    }

    pub fn name(&self) -> &Arc<str> {
        let (Self::Field(Field { name, .. }) | Self::Variable(TypeName { name, .. })) = self;
        name
    }

    /// The message that it is a field of.
    pub fn message(&self) -> Option<MessageId> {
        if let Self::Field(Field { owner: Owner::Message(message), .. }) = self {
            Some(*message)
        } else {
            None
        }
    }

    /// Whether the search takes it for one place in all values of its type. An unexported field mostly holds
    /// the state of an object that lives long, and that no search could follow around.
    pub fn is_one_place(&self) -> bool {
        match self {
            Self::Field(field) => !field.is_in_message() && !field.name.starts_with(char::is_uppercase),
            Self::Variable(_) => true,
        }
    }
}
