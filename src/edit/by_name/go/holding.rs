//! Which expressions of one function hold the message, also after it has lost its type.

use std::collections::HashMap;

use super::body::{Body, bindings};
use super::carriers::Carriers;
use super::library::REFLECTING_METHODS;
use super::masks;
use crate::base::source::Span;
use crate::golang::ir::library::Role;
use crate::golang::syntax::{Expr, ExprKind, Stmt};
use crate::golang::typed::{Callee, GoType};

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Hold {
    /// Its type shows that it holds the message.
    Typed,
    /// It was given the message, as an interface or within something else.
    Untyped,
    /// It leads to the message's members by their names: a reflected value, a descriptor or a field mask.
    Names,
}

pub struct Holding<'b, 'p> {
    body: &'b Body<'p>,
    carriers: &'b Carriers<'p>,
    /// By where they are declared.
    variables: HashMap<usize, Hold>,
}

impl<'b, 'p> Holding<'b, 'p> {
    pub fn new(body: &'b Body<'p>, carriers: &'b Carriers<'p>, parameters: &[(Span, Hold)]) -> Self {
        Self {
            body,
            carriers,
            variables: parameters.iter().map(|(name, hold)| (name.start, *hold)).collect(),
        }
    }

    /// Notes the variables that `statement` gives the message to.
    pub fn pass(&mut self, statement: &Stmt) {
        for (name, value) in bindings(statement) {
            let Some((declaration, hold)) = self.body.typing.variable(name).zip(self.of(value)) else {
                continue;
            };
            let ty: &GoType = self.body.typing.type_at(declaration);
            if hold == Hold::Names || self.can_hold_anything(ty) {
                self.variables.insert(declaration.start, hold.max(Hold::Untyped));
            }
        }
    }

    pub fn of(&self, expr: &Expr) -> Option<Hold> {
        let (expr, typing): (&Expr, _) = (expr.bare(), &self.body.typing);
        if masks::is_mask(self.body, expr) {
            return Some(Hold::Names);
        }
        if self.carriers.include(typing.type_of(expr)) {
            return Some(Hold::Typed);
        }
        match &expr.kind {
            ExprKind::Name => self.variables.get(&typing.variable(&expr.span)?.start).copied(),
            ExprKind::Composite { elements, .. } => {
                let inner: Hold = elements.iter().filter_map(|element| self.of(&element.value)).max()?;
                self.can_hold_anything(typing.type_of(expr)).then_some(inner.max(Hold::Untyped))
            }
            ExprKind::Call { callee, arguments, .. } => self.of_result(callee, arguments),
            ExprKind::Selector { operand, .. }
            | ExprKind::Index { operand, .. }
            | ExprKind::Slice { operand, .. }
            | ExprKind::Assert { operand, .. }
            | ExprKind::Unary { operand, .. } => match self.of(operand)? {
                Hold::Names => Some(Hold::Names),
                Hold::Untyped if self.can_hold_anything(typing.type_of(expr)) => Some(Hold::Untyped),
                _ => None,
            },
            _ => None,
        }
    }

    fn of_result(&self, callee: &Expr, arguments: &[Expr]) -> Option<Hold> {
        let given = || arguments.iter().filter_map(|argument| self.of(argument)).max();
        match (self.body.typing.callee(callee), &callee.kind) {
            (Some(Callee::Type | Callee::Builtin(_)), _) => {
                let is_open = !matches!(
                    self.body.program.underlying(self.body.typing.type_of(callee)),
                    GoType::Basic(_)
                );
                if is_open { Some(given()?.max(Hold::Untyped)) } else { None }
            }
            (None, ExprKind::Selector { operand, name }) => match self.of(operand)? {
                Hold::Names => Some(Hold::Names),
                _ if REFLECTING_METHODS.contains(&self.body.text(name)) => Some(Hold::Names),
                // As `request.Any()` in an interceptor.
                Hold::Untyped if self.body.typing.selection(callee).is_none() => Some(Hold::Untyped),
                _ => None,
            },
            (_, ExprKind::Selector { operand, name })
                if REFLECTING_METHODS.contains(&self.body.text(name)) =>
            {
                self.of(operand).map(|_| Hold::Names)
            }
            _ if self.body.role_of(callee) == Some(Role::Reflection) => given().map(|_| Hold::Names),
            _ => None,
        }
    }

    /// An interface, a type that is not at hand, or something with one in a field that an encoder sees.
    pub fn can_hold_anything(&self, ty: &GoType) -> bool {
        let is_open = |ty: &GoType| {
            let mut ty: GoType = self.body.program.underlying(ty);
            while let GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) = &ty {
                ty = GoType::clone(inner);
            }
            match self.body.program.underlying(&ty) {
                GoType::Named(name, _) => !self.body.program.generated.declares(&name),
                other => matches!(other, GoType::Unknown | GoType::Interface(_) | GoType::Parameter(_)),
            }
        };
        match self.body.program.underlying(ty.pointee()) {
            GoType::Struct(members) => {
                members.fields.iter().any(|field| field.is_exported() && is_open(&field.ty))
            }
            _ => is_open(ty),
        }
    }
}
