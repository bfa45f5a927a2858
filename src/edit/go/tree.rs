//! Small questions about Go syntax that the edits share.

use std::sync::Arc;

use crate::base::source::Location;
use crate::golang::syntax::{Element, Expr, ExprKind, GoFile, IfArm, Node, Operator, Stmt, StmtKind};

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

/// Whether `is_sought` accepts one of `roots`, or a node under one.
pub fn has_node<'f>(roots: impl IntoIterator<Item = Node<'f>>, is_sought: impl Fn(Node<'f>) -> bool) -> bool {
    let mut is_found = false;
    for root in roots {
        root.walk(&mut |node| {
            is_found |= is_sought(node);
            !is_found
        });
    }
    is_found
}

/// Whether `node` is a raw string of several lines, which another indentation would change.
pub fn is_raw_lines(file: &GoFile, node: Node<'_>) -> bool {
    matches!(node, Node::Expr(Expr { kind: ExprKind::Literal, span }) if file.text(span).contains('\n'))
}

/// A call of a function or a method.
pub struct Call<'f> {
    /// What stands before the dot.
    pub operand: Option<&'f Expr>,
    pub arguments: &'f [Expr],
}

pub fn call(expr: &Expr) -> Option<Call<'_>> {
    let ExprKind::Call { callee, arguments, .. } = &expr.bare().kind else { return None };
    let operand = if let ExprKind::Selector { operand, .. } = &callee.kind { Some(&**operand) } else { None };
    Some(Call { operand, arguments })
}

/// The `x` of `&x`.
pub fn addressed(expr: &Expr) -> Option<&Expr> {
    match &expr.bare().kind {
        ExprKind::Unary { operator: Operator::Ampersand, operand } => Some(operand),
        _ => None,
    }
}

/// The element of `literal` that `offset` is in.
pub fn element_at(literal: &Expr, offset: usize) -> Option<&Element> {
    let ExprKind::Composite { elements, .. } = &literal.kind else { return None };
    let next: usize = elements.partition_point(|element| element.value.span.end <= offset);
    elements.get(next).filter(|element| element.span().start <= offset)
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

/// The function that `location` is in, by its text from `func` to its name.
pub fn function_at(location: &Location) -> Option<String> {
    let file = GoFile::outline(Arc::clone(&location.source)).ok()?;
    let function = file.functions.iter().find(|function| function.span.contains(&location.span.start))?;
    Some(file.text(&(function.span.start..function.name.end)).to_owned())
}
