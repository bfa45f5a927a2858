//! What the checker found out about one function: types, variables, members and callees.

use rustc_hash::FxHashMap;

use super::package::Callable;
use super::selection::{Member, MessageField, Selection};
use super::types::{GoType, TypeName};
use crate::base::source::Span;
use crate::golang::syntax::{Element, Expr, ExprKind};

#[derive(Default)]
pub struct Typing<'p> {
    pub(super) types: FxHashMap<Span, GoType>,
    /// By where a name starts: the name that declares it.
    pub(super) variables: FxHashMap<usize, Span>,
    pub(super) declarations: Vec<(Span, Span)>,
    /// By where the member's name starts, or a literal's element.
    pub(super) selections: FxHashMap<usize, Selection<'p>>,
    pub(super) callees: FxHashMap<Span, Callee<'p>>,
    /// By where the name ends.
    pub(super) package_values: FxHashMap<usize, TypeName>,
}

/// What an expression stands for, where it is not a plain value.
#[derive(Clone)]
pub enum Callee<'p> {
    /// Calling it converts.
    Type,
    Builtin(Builtin),
    /// A function, or a method that takes its receiver as the first argument.
    Function(Callable<'p>),
    /// A name in a package that is not at hand.
    External(TypeName),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Builtin {
    Append,
    Copy,
    /// `len` or `cap`.
    Length,
    Make,
    New,
    /// `min` or `max`.
    Extreme,
    Panic,
    /// One that gives no value of interest, as `delete`.
    Other,
}

impl<'p> Typing<'p> {
    /// For an expression that is a type, that type.
    pub fn type_of(&self, expr: &Expr) -> &GoType {
        self.type_at(&expr.span)
    }

    /// Also knows the names of parameters, results and variables where they are declared.
    pub fn type_at(&self, span: &Span) -> &GoType {
        self.types.get(span).unwrap_or(&GoType::Unknown)
    }

    /// The types of all expressions.
    pub fn types(&self) -> impl Iterator<Item = &GoType> {
        self.types.values()
    }

    /// Where the local variable that `name` stands for is declared. A declaration stands for itself.
    pub fn variable(&self, name: &Span) -> Option<&Span> {
        self.variables.get(&name.start).filter(|declaration| declaration.len() == name.len())
    }

    /// The name of each local variable, with the block, or the statement with a header, that declares it.
    pub fn declarations(&self) -> &[(Span, Span)] {
        &self.declarations
    }

    /// The variable or constant of a package that `name` or `package.Name` stands for.
    pub fn package_value(&self, expr: &Expr) -> Option<&TypeName> {
        self.package_values
            .get(&expr.span.end)
            .filter(|_| matches!(expr.kind, ExprKind::Name | ExprKind::Selector { .. }))
    }

    /// The member that a selector names.
    pub fn selection(&self, selector: &Expr) -> Option<&Selection<'p>> {
        let ExprKind::Selector { name, .. } = &selector.kind else { return None };
        self.selections.get(&name.start)
    }

    /// The field that an element of a struct's literal sets, with or without a key.
    pub fn element(&self, element: &Element) -> Option<&Selection<'p>> {
        self.selections.get(&element.span().start)
    }

    pub fn selections(&self) -> impl Iterator<Item = &Selection<'p>> {
        self.selections.values()
    }

    /// The field of a message that the selector's name or the literal's key at `name` stands for.
    pub fn message_field(&self, name: &Span) -> Option<MessageField<'p>> {
        if let Member::Message(field) = self.selections.get(&name.start)?.member { Some(field) } else { None }
    }

    pub fn callee(&self, expr: &Expr) -> Option<&Callee<'p>> {
        self.callees.get(&expr.span)
    }
}

impl Builtin {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "append" => Self::Append,
            "copy" => Self::Copy,
            "len" | "cap" => Self::Length,
            "make" => Self::Make,
            "new" => Self::New,
            "min" | "max" => Self::Extreme,
            "panic" => Self::Panic,
            "clear" | "close" | "delete" | "print" | "println" | "recover" => Self::Other,
            _ => return None,
        })
    }
}
