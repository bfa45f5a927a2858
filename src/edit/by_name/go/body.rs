//! One unit with its types: what its calls call, and where its values come from.

use std::collections::HashMap;
use std::sync::Arc;

use super::checkout::roots;
use crate::base::limits;
use crate::base::source::Span;
use crate::edit::by_name::{NameUse, Way};
use crate::edit::go::{Ancestry, tree};
use crate::golang::ir::library::Role;
use crate::golang::syntax::{Declaration, Expr, ExprKind, Node, Stmt, StmtKind};
use crate::golang::typed::{Callee, Program, TypeName, Typing, Unit};

pub struct Body<'p> {
    pub program: &'p Program<'p>,
    pub unit: Unit<'p>,
    pub typing: Typing<'p>,
    /// The first value of each local variable, by where it is declared.
    first_values: HashMap<usize, &'p Expr>,
}

impl<'p> Body<'p> {
    pub fn new(program: &'p Program<'p>, unit: Unit<'p>) -> Self {
        let typing: Typing<'p> = unit.check(program);
        let mut first_values: HashMap<usize, &'p Expr> = HashMap::new();
        Ancestry::walk(&roots(unit), &mut |at| {
            for (name, value) in at.stmt(0).into_iter().flat_map(bindings) {
                if let Some(declaration) = typing.variable(name) {
                    first_values.entry(declaration.start).or_insert(value);
                }
            }
        });
        Self { program, unit, typing, first_values }
    }

    pub fn text(&self, span: &Span) -> &'p str {
        self.unit.file().syntax.text(span)
    }

    pub fn found(&self, span: &Span, way: Way) -> NameUse {
        NameUse { location: self.unit.file().syntax.at(span), way }
    }

    /// The value, type or function of a package that `expr` names.
    pub fn package_member(&self, expr: &Expr) -> Option<&TypeName> {
        match self.typing.callee(expr) {
            Some(Callee::External(name)) => Some(name),
            _ => self.typing.package_value(expr),
        }
    }

    /// The declaration of the package's variable or constant that `expr` names.
    pub fn package_value(&self, expr: &Expr) -> Option<Unit<'p>> {
        let (file, spec) = self.program.value(self.typing.package_value(expr)?)?;
        Some(Unit::Values(file, spec))
    }

    pub fn first_value(&self, variable: &Expr) -> Option<&'p Expr> {
        self.first_values.get(&self.typing.variable(&variable.span)?.start).copied()
    }

    /// A method belongs to the package that its receiver came from, as `Encode` in `json.NewEncoder(w).Encode`.
    pub fn role_of(&self, callee: &Expr) -> Option<Role> {
        let (ExprKind::Selector { name, .. }, package) =
            (&callee.kind, self.package_behind(callee, limits::GO_TYPE_DEPTH)?)
        else {
            return None;
        };
        Role::of(&package, self.text(name))
    }

    /// Whether `at` is within the arguments of a call that writes for people.
    pub fn is_for_people(&self, at: &Ancestry<'p>) -> bool {
        let around =
            at.0.iter().rev().map_while(|node| if let Node::Expr(expr) = node { Some(expr) } else { None });
        around.into_iter().any(|expr| {
            matches!(&expr.kind, ExprKind::Call { callee, .. } if self.role_of(callee) == Some(Role::Logging))
        })
    }

    fn package_behind(&self, expr: &Expr, steps_left: usize) -> Option<Arc<str>> {
        let (expr, steps_left): (&Expr, usize) = (expr.bare(), steps_left.checked_sub(1)?);
        match self.typing.callee(expr) {
            Some(Callee::External(name)) => return Some(Arc::clone(&name.package)),
            Some(Callee::Function(function)) => return Some(Arc::clone(&function.file.package)),
            _ => {}
        }
        if let Some(name) = self.program.name_of(self.typing.type_of(expr)) {
            return Some(name.package);
        }
        if let Some(unit @ Unit::Values(_, spec)) = self.package_value(expr) {
            return Self::new(self.program, unit).package_behind(spec.values.first()?, steps_left);
        }
        match &expr.kind {
            ExprKind::Name => self.package_behind(self.first_value(expr)?, steps_left),
            ExprKind::Call { callee: inner, .. } | ExprKind::Selector { operand: inner, .. } => {
                self.package_behind(inner, steps_left)
            }
            _ => None,
        }
    }
}

/// The variables that a statement gives a value, or a part of one: `a` and `b` in `a, b.c = f()`.
pub fn bindings<'s>(statement: &'s Stmt) -> Vec<(&'s Span, &'s Expr)> {
    fn paired<'e>(
        names: impl Iterator<Item = Option<&'e Span>>,
        values: &'e [Expr],
    ) -> Vec<(&'e Span, &'e Expr)> {
        // Of several results, the first is the value and the others say how it went.
        names.zip(values).filter_map(|(name, value)| Some((name?, value))).collect()
    }
    fn variable(target: &Expr) -> Option<&Span> {
        tree::root(target).map(|root| &root.span)
    }
    match &statement.kind {
        StmtKind::Define { targets, values } | StmtKind::Assign { targets, values, .. } => {
            paired(targets.iter().map(variable), values)
        }
        StmtKind::Range(range) => {
            range.targets.last().and_then(variable).map(|it| (it, &range.subject)).into_iter().collect()
        }
        StmtKind::Declare(declarations) => {
            let of_spec = |declaration: &'s Declaration| match declaration {
                Declaration::Value(spec) => paired(spec.names.iter().map(Some), &spec.values),
                Declaration::Type(_) => Vec::new(),
            };
            declarations.iter().flat_map(of_spec).collect()
        }
        _ => Vec::new(),
    }
}
