//! How one conversion sets the members of its target.

use std::collections::HashSet;

use crate::base::source::Span;
use crate::drift::{Conversion, Copying};
use crate::edit::go::{Ancestry, Anchor, Body, tree};
use crate::golang::syntax::{self, Expr, ExprKind, Node, Stmt, StmtKind};
use crate::golang::typed::Access;

pub enum Style<'f> {
    Literal {
        place: Ancestry<'f>,
        elements: &'f [syntax::Element],
    },
    /// `variable.X = …`, or with setters. `block` holds them all. A merge sets each only if it is set.
    Statements {
        variable: String,
        block: Option<&'f Span>,
        has_setters: bool,
        is_merge: bool,
    },
}

impl<'f> Style<'f> {
    pub fn of(body: &Body<'f>, conversion: &Conversion) -> Self {
        let (site, copies) = (&conversion.site, &conversion.copies);
        let literal = site.literal.as_ref().map(|literal| body.ancestry_of(literal));
        match literal.as_ref().and_then(|place| Some((place, place.expr(0)?))) {
            Some((place, Expr { kind: ExprKind::Composite { elements, .. }, .. })) => {
                Style::Literal { place: place.clone(), elements }
            }
            _ => {
                let variable: String = site.variable.clone().unwrap_or_else(|| "to".to_owned());
                let block: Option<&Span> = common_block(body, conversion);
                let is_guarded = |span: &Span| {
                    body.ancestry_of(span).anchor(body).is_some_and(|anchor| Some(anchor.scope) != block)
                };
                let is_setter = |span: &Span| {
                    let place = body.code.ir.op_at(span).and_then(|store| body.code.place(store));
                    let last = place
                        .and_then(|place| body.typing.message_field(&place.fields().next_back()?.1.name));
                    last.is_some_and(|member| member.access == Access::Set)
                };
                Style::Statements {
                    has_setters: copies.iter().any(|copy| is_setter(&copy.statement)),
                    is_merge: !copies.is_empty() && copies.iter().all(|copy| is_guarded(&copy.statement)),
                    variable,
                    block,
                }
            }
        }
    }

    /// The statement that a new copy goes in or after, given the copy that it is to follow. If the function
    /// may be done before that one, it is the last copy that is always reached.
    pub fn anchor(
        &self,
        body: &Body<'f>,
        copies: &[Copying],
        neighbour: Option<&Span>,
    ) -> Option<Anchor<'f>> {
        let block: Option<&Span> = match self {
            Style::Literal { place, .. } => return place.anchor(body),
            Style::Statements { block, .. } => *block,
        };
        let in_block =
            |span: &Span| anchors_around(body, span).into_iter().find(|it| Some(it.scope) == block);
        let wanted: Anchor<'f> = in_block(neighbour?)?;
        let start: usize = copies.first()?.statement.start;
        let passed = wanted.siblings.iter().take_while(|it| it.span.start <= wanted.statement.span.start);
        match passed.filter(|it| it.span.end > start).find(|it| may_end_well(body, it)) {
            Some(exit) => {
                in_block(&copies.iter().rfind(|copy| copy.statement.end <= exit.span.start)?.statement)
            }
            None => Some(wanted),
        }
    }
}

/// Whether `statement` may leave its block other than with an error.
fn may_end_well(body: &Body<'_>, statement: &Stmt) -> bool {
    let mut may_end = false;
    Ancestry::walk(&[Node::Stmt(statement)], &mut |at| {
        let Some(inner) = at.stmt(0) else { return };
        let is_within = |is_kind: fn(&StmtKind) -> bool| at.statements().any(|outer| is_kind(&outer.kind));
        let is_in_loop = || is_within(|kind| matches!(kind, StmtKind::For(_) | StmtKind::Range(_)));
        may_end |= at.closure().is_none()
            && match (&inner.kind, body.text(&inner.span)) {
                (StmtKind::Return(_), _) => {
                    !body.code.ir.ops_within(&inner.span).last().is_some_and(|op| body.code.is_failure(*op))
                }
                (StmtKind::Jump(..), "fallthrough") => false,
                (StmtKind::Jump(..), "break") => {
                    !is_in_loop()
                        && !is_within(|kind| matches!(kind, StmtKind::Switch(_) | StmtKind::Select(_)))
                }
                (StmtKind::Jump(..), "continue") => !is_in_loop(),
                (StmtKind::Jump(..), _) => true,
                _ => false,
            };
    });
    may_end
}

/// The statements in blocks that hold `span`, the innermost first.
fn anchors_around<'f>(body: &Body<'f>, span: &Span) -> Vec<Anchor<'f>> {
    let outer = |anchor: &Anchor<'f>| {
        body.ancestry_of(&anchor.statement.span).enclosing(anchor.statement).anchor(body)
    };
    std::iter::successors(body.ancestry_of(span).anchor(body), outer).collect()
}

/// The innermost block that holds every copy, and is no test of one member of the source.
fn common_block<'f>(body: &Body<'f>, conversion: &Conversion) -> Option<&'f Span> {
    let (first, last) = (&conversion.copies.first()?.statement, &conversion.copies.last()?.statement);
    let member = format!("{}.", conversion.site.source.as_deref().unwrap_or_default());
    let is_test_of_member = |anchor: &Anchor<'f>| match body
        .ancestry_of(&anchor.statement.span)
        .enclosing(anchor.statement)
        .above(0)
    {
        Some(Node::Stmt(outer)) => body.text(&(outer.span.start..anchor.scope.start)).contains(&member),
        _ => false,
    };
    let around: Vec<Anchor<'f>> = anchors_around(body, first);
    around
        .iter()
        .find(|anchor| anchor.scope.contains(&last.start) && !is_test_of_member(anchor))
        .map(|anchor| anchor.scope)
}

/// The members of the target that the function has its own use for.
pub fn set_members<'f>(body: &Body<'f>, conversion: &Conversion) -> HashSet<&'f str> {
    let site = &conversion.site;
    let is_target = |expr: &Expr| site.variable.as_deref() == Some(body.text(&expr.span));
    let mut members: HashSet<&str> = HashSet::new();
    body.walk(&mut |at| match at.above(0) {
        Some(Node::Expr(Expr { kind: ExprKind::Composite { elements, .. }, span })) => {
            let start = at.0.iter().rev().find_map(|node| match node {
                Node::Stmt(statement) => tree::definition(statement).or(tree::assignment(statement)),
                Node::Expr(_) => None,
            });
            let is_start =
                start.is_some_and(|(target, value)| is_target(target) && value.span.end == span.end);
            if is_start || site.literal.as_ref() == Some(span) {
                members.extend(
                    elements
                        .iter()
                        .filter_map(|element| element.key.as_ref())
                        .map(|key| body.text(&key.span)),
                );
            }
        }
        Some(Node::Expr(Expr { kind: ExprKind::Selector { operand, name }, .. })) if is_target(operand) => {
            let is_setter =
                body.typing.message_field(name).is_some_and(|member| member.access == Access::Set);
            members.insert(&body.text(name)[if is_setter { "Set".len() } else { 0 }..]);
        }
        _ => {}
    });
    members
}
