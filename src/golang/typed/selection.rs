//! What a selector names.

use std::sync::Arc;

use super::package::Callable;
use super::types::{GoType, TypeName};
pub use crate::golang::fields::Access;
use crate::schema::{Field, Message};

#[derive(Clone)]
pub struct Selection<'p> {
    /// The embedded fields that lead to the member, each with the name of the struct that has it.
    pub through: Vec<(Option<TypeName>, Arc<str>)>,
    /// The type that declares the member, unless it has no name.
    pub owner: Option<TypeName>,
    pub member: Member<'p>,
    pub ty: GoType,
}

#[derive(Clone)]
pub enum Member<'p> {
    /// A field of a struct that people wrote.
    Field {
        name: Arc<str>,
        is_embedded: bool,
    },
    Method(Callable<'p>),
    InterfaceMethod,
    Message(MessageField<'p>),
    /// The field or getter that gives the wrapper of a oneof's case.
    Oneof(&'p Message),
    /// `Build` of a message's builder.
    Build,
}

#[derive(Clone, Copy)]
pub struct MessageField<'a> {
    pub message: &'a Message,
    pub field: &'a Field,
    pub access: Access,
}
