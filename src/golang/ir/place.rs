//! Where a value is kept: a variable, and the way into it. `m.GetA().B` and `(*m).A.B` are one place.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::ids::{OpId, VariableId};
use crate::base::source::Span;
use crate::golang::typed::TypeName;
use crate::schema::MessageId;

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

#[derive(Clone, Eq, Hash, PartialEq)]
pub enum Root {
    Variable(VariableId),
    /// A variable or a constant of a package. Of a package that is not at hand, it may be a function too.
    Global(TypeName),
    /// What an operation gave, as in `load().Size`.
    Value(OpId),
}

#[derive(Clone)]
pub enum Step {
    Field(Field, Selector),
    /// Of a list, a map or a channel. A `range`, `copy` and a channel name no index.
    Element {
        index: Option<OpId>,
        container: Container,
    },
    /// `*pointer`
    Pointee,
    /// `list[low:high]`, with at least one bound.
    Slice,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Container {
    List,
    /// Also a value whose type is not known.
    Map,
    /// Also an iterator. To take an element of either lets other code run.
    Channel,
}

/// A field of a struct or of a message.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Field {
    pub owner: Owner,
    /// In a message, the name in the schema.
    pub name: Arc<str>,
    /// An embedded struct or a oneof, whose members count as its owner's.
    pub is_transparent: bool,
}

/// The type that has a field.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Owner {
    Message(MessageId),
    Struct(TypeName),
    /// A struct without a name, or a type whose declaration is not at hand.
    Unknown,
}

/// Where `operand.name` is written. In a literal, the two are its type and the element's key.
#[derive(Clone)]
pub struct Selector {
    pub operand: Span,
    pub name: Span,
}

impl Place {
    pub fn of(root: Root) -> Self {
        Self { root, steps: Vec::new() }
    }

    pub fn then(mut self, step: Step) -> Self {
        // Most places have one step, and steps are large.
        self.steps.reserve_exact(1);
        self.steps.push(step);
        self
    }

    /// The variable, if the place is all of one.
    pub fn variable(&self) -> Option<VariableId> {
        if let (Root::Variable(variable), []) = (&self.root, &self.steps[..]) {
            Some(*variable)
        } else {
            None
        }
    }

    /// The variable or constant of a package, if the place is all of one.
    pub fn global(&self) -> Option<&TypeName> {
        if let (Root::Global(name), []) = (&self.root, &self.steps[..]) { Some(name) } else { None }
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = (&Field, &Selector)> {
        self.steps.iter().filter_map(|step| match step {
            Step::Field(field, selector) => Some((field, selector)),
            _ => None,
        })
    }
}

impl Step {
    /// Whether it is the step of a `range` or of `copy`, which take all elements.
    pub fn is_any_element(&self) -> bool {
        matches!(self, Self::Element { index: None, container: Container::List })
    }

    pub fn index(&self) -> Option<OpId> {
        if let Self::Element { index, .. } = self { *index } else { None }
    }
}

impl Owner {
    pub fn is_message(&self) -> bool {
        matches!(self, Self::Message(_))
    }

    pub fn of_struct(name: Option<&TypeName>) -> Self {
        name.cloned().map_or(Self::Unknown, Self::Struct)
    }
}

impl Field {
    pub fn is_in_message(&self) -> bool {
        self.owner.is_message()
    }
}

/// An import path is long to hash, and the other names tell nearly all fields apart.
impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
        match &self.owner {
            Owner::Message(message) => message.hash(state),
            Owner::Struct(owner) => owner.name.hash(state),
            Owner::Unknown => {}
        }
    }
}
