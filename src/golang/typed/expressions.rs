//! Gives each expression its type.

use std::sync::Arc;

use super::checker::Checker;
use super::program::Item;
use super::resolve::builtin_type;
use super::selection::Member;
use super::types::{Basic, FunctionType, GoType, TypeName};
use super::typing::{Builtin, Callee};
use crate::base::source::Span;
use crate::golang::syntax::{Element, Expr, ExprKind, Operator};

/// An expression's type, and what it stands for if it is not a plain value.
pub(super) type Meaning<'p> = (GoType, Option<Callee<'p>>);

impl<'p> Checker<'p> {
    pub fn visit(&mut self, expressions: impl IntoIterator<Item = &'p Expr>) {
        for expr in expressions {
            self.value(expr);
        }
    }

    pub fn value(&mut self, expr: &'p Expr) -> GoType {
        self.meaning(expr, &GoType::Unknown).0
    }

    /// `implied` is the type of a literal that leaves its own out.
    pub fn meaning(&mut self, expr: &'p Expr, implied: &GoType) -> Meaning<'p> {
        let (ty, callee) = self.infer(expr, implied);
        if !ty.is_unknown() {
            self.typing.types.insert(expr.span.clone(), ty.clone());
        }
        if let Some(callee) = &callee {
            self.typing.callees.insert(expr.span.clone(), callee.clone());
        }
        (ty, callee)
    }

    fn infer(&mut self, expr: &'p Expr, implied: &GoType) -> Meaning<'p> {
        let ty = match &expr.kind {
            ExprKind::Name => return self.name(&expr.span),
            ExprKind::Paren(inner) => return self.meaning(inner, implied),
            ExprKind::Selector { operand, name } => return self.selector(operand, name),
            ExprKind::Index { operand, indices } => return self.index(expr, operand, indices),
            ExprKind::Unary { operator, operand } => return self.unary(*operator, operand),
            ExprKind::Literal => GoType::Unknown,
            ExprKind::Composite { ty, elements } => {
                let ty = ty.as_ref().map_or_else(|| implied.clone(), |ty| self.written_type(ty));
                self.elements(&ty, elements);
                ty
            }
            ExprKind::Closure(closure) => {
                self.function(None, &closure.signature, &closure.body);
                self.scope().signature(&closure.signature)
            }
            ExprKind::Slice { operand, bounds } => {
                self.visit(bounds);
                self.value(operand)
            }
            ExprKind::Assert { operand, ty } => {
                let interface = self.value(operand);
                ty.as_ref().map_or(interface, |ty| self.written_type(ty))
            }
            ExprKind::Call { callee, arguments, is_spread } => self.call(callee, arguments, *is_spread),
            ExprKind::Binary { first, rest } => self.binary(first, rest),
            _ => return (self.scope().type_of(expr), Some(Callee::Type)),
        };
        (ty, None)
    }

    fn name(&mut self, span: &Span) -> Meaning<'p> {
        let name = self.text(span);
        if let Some(variable) = self.variable(name) {
            let (declaration, ty) = (variable.declaration.clone(), variable.ty.clone());
            self.typing.variables.insert(span.start, declaration);
            return (ty, None);
        }
        if let Some((_, ty)) = self.local_types.iter().rfind(|(local, _)| **local == *name) {
            return (ty.clone(), Some(Callee::Type));
        }
        match name {
            "nil" | "_" | "iota" => (GoType::Unknown, None),
            "true" | "false" => (GoType::Basic(Basic::Bool), None),
            _ => match (self.program.home_of(self.file, name), builtin_type(name)) {
                (Some(package), _) => self.declared_in(package, span),
                (None, Some(ty)) => (ty, Some(Callee::Type)),
                (None, None) => (GoType::Unknown, Builtin::named(name).map(Callee::Builtin)),
            },
        }
    }

    fn declared_in(&mut self, package: Arc<str>, span: &Span) -> Meaning<'p> {
        let name = self.text(span);
        let item = self.program.item(&package, name);
        let full_name = TypeName::new(package, name);
        match item {
            Some(Item::Function(function)) => {
                (self.program.signature(function), Some(Callee::Function(function)))
            }
            Some(Item::Value(file, spec)) => {
                self.typing.package_values.insert(span.end, full_name);
                (self.program.value_type(file, spec, name), None)
            }
            None if !self.program.generated.declares(&full_name) => {
                (GoType::Unknown, Some(Callee::External(full_name)))
            }
            _ => (GoType::named(full_name), Some(Callee::Type)),
        }
    }

    fn selector(&mut self, operand: &'p Expr, name: &Span) -> Meaning<'p> {
        let (qualifier, member) = (self.text(&operand.span), self.text(name));
        if matches!(operand.kind, ExprKind::Name)
            && self.variable(qualifier).is_none()
            && self.program.item(&self.file.package, qualifier).is_none()
            && let Some(package) = self.program.import_called(self.file, qualifier)
        {
            return self.declared_in(package, name);
        }
        let (owner, callee) = self.meaning(operand, &GoType::Unknown);
        let Some(selection) = self.program.select(self.constrained(&owner), member) else {
            return (GoType::Unknown, None);
        };
        let meaning = match (callee, &selection.member, &selection.ty) {
            // `T.Method` takes its receiver as the first argument.
            (Some(Callee::Type), member, GoType::Function(method)) => {
                let parameters = [std::slice::from_ref(&owner), &method.parameters].concat();
                let ty = FunctionType { parameters, results: method.results.clone(), ..**method };
                let callee =
                    if let Member::Method(method) = member { Some(Callee::Function(*method)) } else { None };
                (GoType::Function(Arc::new(ty)), callee)
            }
            _ => (selection.ty.clone(), None),
        };
        self.typing.selections.insert(name.start, selection);
        meaning
    }

    fn index(&mut self, whole: &'p Expr, operand: &'p Expr, indices: &'p [Expr]) -> Meaning<'p> {
        let (ty, callee) = self.meaning(operand, &GoType::Unknown);
        match callee {
            Some(Callee::Type) => (self.scope().type_of(whole), callee),
            Some(Callee::Function(function)) => {
                let parameters = function.type_parameters().into_iter().map(|(name, _)| name);
                let arguments = indices.iter().map(|index| self.written_type(index));
                (ty.bound(&parameters.zip(arguments).collect()), callee)
            }
            _ => {
                self.visit(indices);
                match self.program.underlying(self.program.underlying(self.constrained(&ty)).pointee()) {
                    GoType::List(element) | GoType::Map(_, element) => ((*element).clone(), None),
                    _ => (GoType::Unknown, None),
                }
            }
        }
    }

    fn unary(&mut self, operator: Operator, operand: &'p Expr) -> Meaning<'p> {
        let (ty, callee) = self.meaning(operand, &GoType::Unknown);
        let ty = match (operator, callee) {
            (Operator::Star, Some(Callee::Type)) => return (ty.pointer(), Some(Callee::Type)),
            (Operator::Ampersand, _) => ty.pointer(),
            (Operator::Star | Operator::Arrow, _) => match self.program.underlying(&ty) {
                GoType::Pointer(inner) | GoType::Channel(inner) => (*inner).clone(),
                _ => GoType::Unknown,
            },
            _ => ty,
        };
        (ty, None)
    }

    fn binary(&mut self, first: &'p Expr, rest: &'p [(Operator, Expr)]) -> GoType {
        let mut ty = self.value(first);
        for (operator, operand) in rest {
            let other = self.value(operand);
            match operator {
                Operator::Equal | Operator::NotEqual | Operator::Order => ty = GoType::Basic(Basic::Bool),
                Operator::Shift => {}
                _ if ty.is_unknown() => ty = other,
                _ => {}
            }
        }
        ty
    }

    fn elements(&mut self, ty: &GoType, elements: &'p [Element]) {
        let underlying = self.program.underlying(ty.pointee());
        let (key_type, element_type): (Option<&GoType>, &GoType) = match &underlying {
            GoType::List(element) => (Some(&GoType::Unknown), element),
            GoType::Map(key, value) => (Some(key), value),
            _ => (None, &GoType::Unknown),
        };
        for (index, element) in elements.iter().enumerate() {
            let field_name: Option<&str> = match (&element.key, key_type, &underlying) {
                (Some(Expr { kind: ExprKind::Name, span }), None, _) => Some(self.text(span)),
                (Some(key), ..) => {
                    self.meaning(key, key_type.unwrap_or(&GoType::Unknown));
                    None
                }
                (None, _, GoType::Struct(inner)) => inner.fields.get(index).map(|field| &*field.name),
                (None, ..) => None,
            };
            if let Some(selection) = field_name.and_then(|name| self.program.select(ty, name)) {
                self.typing.selections.insert(element.span().start, selection);
            }
            self.meaning(&element.value, element_type);
        }
    }
}
