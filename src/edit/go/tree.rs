//! Small questions about Go syntax that the edits share.

use std::sync::Arc;

use crate::base::source::Location;
use crate::base::source::Span;
use crate::golang::syntax::{
    Block, Expr, ExprKind, GoFile, IfArm, Node, Operator, Parameter, Stmt, StmtKind,
};
use crate::golang::typed::{Basic, GoType};

/// The names that `node` mentions.
pub fn names_in(node: Node<'_>) -> Vec<&Expr> {
    let mut names: Vec<&Expr> = Vec::new();
    node.walk(&mut |node| {
        if let Node::Expr(expr @ Expr { kind: ExprKind::Name, .. }) = node {
            names.push(expr);
        }
        true
    });
    names
}

/// A call of a function or a method.
pub struct Call<'f> {
    /// What stands before the dot.
    pub operand: Option<&'f Expr>,
    pub name: &'f str,
    pub arguments: &'f [Expr],
}

pub fn call<'f>(file: &'f GoFile, expr: &'f Expr) -> Option<Call<'f>> {
    let ExprKind::Call { callee, arguments, .. } = &expr.bare().kind else { return None };
    match &callee.kind {
        ExprKind::Name => Some(Call { operand: None, name: file.text(&callee.span), arguments }),
        ExprKind::Selector { operand, name } => {
            Some(Call { operand: Some(operand), name: file.text(name), arguments })
        }
        _ => None,
    }
}

/// The `x` of `&x`.
pub fn addressed(expr: &Expr) -> Option<&Expr> {
    match &expr.bare().kind {
        ExprKind::Unary { operator: Operator::Ampersand, operand } => Some(operand),
        _ => None,
    }
}

/// The two sides of a binary expression that has only two.
pub fn sides(expr: &Expr) -> Option<(&Expr, Operator, &Expr)> {
    let ExprKind::Binary { first, rest } = &expr.bare().kind else { return None };
    let [(operator, second)] = &rest[..] else { return None };
    Some((first, *operator, second))
}

/// The target and the value of `a = b`.
pub fn assignment(statement: &Stmt) -> Option<(&Expr, &Expr)> {
    let StmtKind::Assign { targets, operator: None, values } = &statement.kind else { return None };
    one_of_each(targets, values)
}

/// The name and the value of `a := b`.
pub fn definition(statement: &Stmt) -> Option<(&Expr, &Expr)> {
    let StmtKind::Define { targets, values } = &statement.kind else { return None };
    one_of_each(targets, values)
}

/// What a statement assigns to or declares.
pub fn targets(statement: &Stmt) -> &[Expr] {
    match &statement.kind {
        StmtKind::Assign { targets, .. } | StmtKind::Define { targets, .. } => targets,
        StmtKind::Range(range) => &range.targets,
        StmtKind::Step(target) => std::slice::from_ref(target),
        _ => &[],
    }
}

/// The arms of an `if`.
pub fn arms(statement: &Stmt) -> &[IfArm] {
    if let StmtKind::If { arms, .. } = &statement.kind { arms } else { &[] }
}

/// Whether the code after `block` is never reached from within it.
pub fn leaves(block: &Block) -> bool {
    matches!(block.statements.last(), Some(Stmt { kind: StmtKind::Return(_) | StmtKind::Jump(..), .. }))
}

fn one_of_each<'f>(targets: &'f [Expr], values: &'f [Expr]) -> Option<(&'f Expr, &'f Expr)> {
    let ([target], [value]) = (targets, values) else { return None };
    Some((target, value))
}

/// The name that a chain such as `(*a).b[i].c()` starts from.
pub fn root(mut expr: &Expr) -> Option<&Expr> {
    loop {
        expr = match &expr.kind {
            ExprKind::Name => return Some(expr),
            ExprKind::Paren(inner)
            | ExprKind::Selector { operand: inner, .. }
            | ExprKind::Index { operand: inner, .. }
            | ExprKind::Unary { operand: inner, .. }
            | ExprKind::Call { callee: inner, .. } => inner,
            _ => return None,
        };
    }
}

/// `nil`, `0`, `""`, `false` or `T{}`.
pub fn is_zero(file: &GoFile, expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Composite { elements, .. } if elements.is_empty())
        || ["nil", "0", "0.0", "\"\"", "false"].contains(&file.text(&expr.span))
}

/// Whether a value of this type can share no memory that may change.
pub fn is_plain(ty: &GoType) -> bool {
    match ty {
        GoType::Basic(basic) => *basic != Basic::Error,
        GoType::Named(name, _) => name.is("time", "Time") || name.is("time", "Duration"),
        _ => false,
    }
}

/// The function that `location` is in, by its text from `func` to its name.
pub fn function_at(location: &Location) -> Option<String> {
    let file = GoFile::outline(Arc::clone(&location.source)).ok()?;
    let function = file.functions.iter().find(|function| function.span.contains(&location.span.start))?;
    Some(file.text(&(function.span.start..function.name.end)).to_owned())
}

/// One entry for each parameter, with its name if it has one.
pub fn parameter_names(parameters: &[Parameter]) -> impl Iterator<Item = Option<&Span>> {
    parameters.iter().flat_map(Parameter::each)
}
