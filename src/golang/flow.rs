//! How the values of one Go file derive from each other, and which are stored into struct fields.

use std::collections::BTreeMap;

use super::types::TypeName;
use crate::base::source::Location;

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct ValueId(pub(super) usize);

/// Pointers, indexing and ranging are looked through: a list stands for its elements.
#[derive(Debug)]
pub enum Value {
    /// A parameter, a literal, a cast or an operation.
    Made { ty: Option<TypeName>, inputs: Vec<ValueId> },
    /// The result of a function that is not a method.
    Returned { ty: Option<TypeName>, arguments: Vec<ValueId> },
    /// `of.name`, or with arguments `of.name(…)`.
    Member { of: ValueId, name: String, arguments: Option<Vec<ValueId>> },
    /// A variable after branches that set it differently.
    Either(Vec<Guarded>),
}

/// A value, and the conditions that were looked at on the way to it.
#[derive(Clone, Debug)]
pub struct Guarded {
    pub value: ValueId,
    pub guards: Vec<ValueId>,
}

/// All that is stored into the fields of one value.
#[derive(Debug)]
pub struct Construction {
    /// Of the literal's type, else of the variable.
    pub location: Location,
    pub function: String,
    /// It starts out as zero, so a field that is not assigned stays zero.
    pub is_fresh: bool,
    /// Its literal lists values without keys, and so sets every field.
    pub is_positional: bool,
    /// How it is written where its fields are assigned one by one.
    pub variable: Option<String>,
    pub assignments: Vec<Assignment>,
    /// The calls that get a pointer to it, and so may set more.
    pub escapes: Vec<Escape>,
}

#[derive(Debug)]
pub struct Assignment {
    pub field: String,
    pub source: Guarded,
    pub location: Location,
}

#[derive(Debug)]
pub struct Escape {
    pub callee: String,
    pub other_arguments: Vec<ValueId>,
}

/// One place where a member is read or written.
#[derive(Debug)]
pub struct Mention {
    pub of: ValueId,
    /// How `of` is written there.
    pub operand: Location,
    pub name: Location,
}

#[derive(Debug, Default)]
pub struct Flow {
    pub(super) values: Vec<Value>,
    pub constructions: BTreeMap<ValueId, Construction>,
    pub mentions: Vec<Mention>,
}

impl Flow {
    /// A getter does not count, as it only reads a field.
    pub fn is_call_result(&self, value: ValueId) -> bool {
        match &self[value] {
            Value::Returned { .. } => true,
            Value::Member { arguments, .. } => {
                arguments.as_ref().is_some_and(|arguments| !arguments.is_empty())
            }
            _ => false,
        }
    }
}

impl std::ops::Index<ValueId> for Flow {
    type Output = Value;

    fn index(&self, id: ValueId) -> &Value {
        &self.values[id.0]
    }
}
