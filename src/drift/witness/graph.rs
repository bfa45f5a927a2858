//! Where values go within one function.
//!
//! A node is a variable or an expression. A pointer stands for its target, a list, map or channel for its
//! elements, and a struct for those that it embeds. A closure is a part of the function around it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::order::Order;
use crate::base::source::{Location, Span};
use crate::drift::transfer::MessageId;
use crate::golang::syntax::Parameter;
use crate::golang::typed::{Callable, GoType, PackageFile, TypeName};

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct Node(pub usize);

/// With the values, to where they are read, or against them, to where they are set.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum Way {
    Forward,
    Backward,
}

/// What a value is stored in or loaded from.
#[derive(Clone, Eq, PartialEq)]
pub(super) enum Slot {
    /// With the struct that declares it, if that is known and has a name.
    StructField(Option<TypeName>, Arc<str>),
    /// By its name in the schema.
    MessageField(MessageId, Arc<str>),
    /// A variable of a package.
    Variable(TypeName),
}

pub(super) struct Graph<'p> {
    pub file: &'p PackageFile,
    /// `None` for the values of a package's variables.
    pub function: Option<Callable<'p>>,
    pub ports: Vec<(Port, Node)>,
    /// The parameters through which a caller sees what the function stores.
    pub references: Vec<Node>,
    pub moves: Vec<Move>,
    pub accesses: Vec<Access>,
    pub calls: Vec<Call<'p>>,
    /// Nodes that code which the graph does not show can read or fill, such as a closure's parameters.
    pub exposed: Vec<Node>,
    pub order: Order,
}

/// The receiver is the first parameter.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum Port {
    Parameter(usize),
    Result(usize),
}

/// `to = from`
pub(super) struct Move {
    pub from: Node,
    pub to: Node,
    pub offset: usize,
}

/// `value = owner.slot`, or `owner.slot = value`.
pub(super) struct Access {
    pub kind: AccessKind,
    pub owner: Node,
    pub slot: Slot,
    pub value: Node,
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
    /// Of the name that is called.
    pub span: Span,
    /// The offset by which the arguments have their values.
    pub end: usize,
    /// The arguments.
    pub given: Vec<(Port, Node)>,
    /// The results, and the arguments that the callee can fill.
    pub taken: Vec<(Port, Node)>,
}

pub(super) enum Target<'p> {
    Function(Callable<'p>),
    /// A function that is used as a value. It may have other callers.
    FunctionValue(Callable<'p>),
    /// With the interface, and the type of the method.
    InterfaceMethod(GoType, GoType),
    /// A function or method whose declaration is not at hand.
    Outside,
    /// A variable or a field that holds a function.
    Unknown,
}

impl Graph<'_> {
    pub fn at(&self, span: &Span) -> Location {
        self.file.syntax.at(span)
    }

    /// In `copy.List = make([]T, len(job.List))`, each of the two accesses gives the other, also if they are
    /// statements apart.
    pub fn cloned_by(&self, access: &Access) -> Option<&Access> {
        let is_returned = |node: Node| {
            let is_result = |to: Node| {
                self.ports.iter().any(|port| matches!(port, (Port::Result(_), result) if *result == to))
            };
            self.moves.iter().any(|moved| moved.from == node && is_result(moved.to))
        };
        self.accesses.iter().find(|other| {
            let (load, store) =
                if access.kind == AccessKind::Load { (access, *other) } else { (*other, access) };
            (load.kind, store.kind) == (AccessKind::Load, AccessKind::Store)
                && load.slot == store.slot
                && load.owner != store.owner
                && self.ports.contains(&(Port::Parameter(0), load.owner))
                && is_returned(store.owner)
        })
    }

    /// How much a search has to look through at each node.
    pub fn size(&self) -> usize {
        1 + self.moves.len() + self.accesses.len() + self.calls.len()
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
}

impl Slot {
    pub fn name(&self) -> &str {
        match self {
            Self::StructField(_, name)
            | Self::MessageField(_, name)
            | Self::Variable(TypeName { name, .. }) => name,
        }
    }

    /// Whether the two may be the same. A field of a value of unknown type is known by its name alone.
    pub fn may_be(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::StructField(None, one), Self::StructField(_, other))
            | (Self::StructField(_, one), Self::StructField(None, other)) => one == other,
            _ => self == other,
        }
    }

    /// Whether it is taken to be one place for all values of its type. An unexported field mostly holds
    /// the state of an object that lives long, and that no search could follow around.
    pub fn is_shared(&self) -> bool {
        match self {
            Self::StructField(_, name) => !name.starts_with(char::is_uppercase),
            Self::MessageField(..) => false,
            Self::Variable(_) => true,
        }
    }
}

/// Slots of one name rarely differ, and an owner is long to hash.
impl Hash for Slot {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}
