//! Where a node stands in its function, and whether code can be put in front of it.

use std::cell::RefCell;
use std::collections::HashMap;

use super::ancestry::Ancestry;
use super::locals::Locals;
use crate::base::source::Span;
use crate::golang::syntax::{
    Block, CaseClause, Expr, ExprKind, Function, GoFile, Node, Operator, Signature, Stmt, StmtKind,
};

/// A function, or the value of a package's variable.
pub struct Body<'f> {
    pub file: &'f GoFile,
    pub function: Option<&'f Function>,
    pub locals: Locals<'f>,
    roots: Vec<Node<'f>>,
    /// The names that edits have given to new variables, each with the blocks that have one.
    pub(super) new_names: RefCell<HashMap<String, Vec<Span>>>,
}

impl<'f> Body<'f> {
    pub fn of_function(file: &'f GoFile, function: &'f Function) -> Self {
        let statements = file.body(function).into_iter().flat_map(|body| &body.statements);
        let (roots, locals) = (statements.map(Node::Stmt).collect(), Locals::of_function(file, function));
        Self { file, function: Some(function), locals, roots, new_names: RefCell::default() }
    }

    pub fn of_value(file: &'f GoFile, value: &'f Expr) -> Self {
        let (roots, locals) = (vec![Node::Expr(value)], Locals::of_value(file, value));
        Self { file, function: None, locals, roots, new_names: RefCell::default() }
    }

    pub fn text(&self, span: &Span) -> &'f str {
        self.file.text(span)
    }

    pub fn name(&self) -> Option<&'f str> {
        self.function.map(|function| self.text(&function.name))
    }

    pub fn is_test(&self) -> bool {
        self.file.source.path.as_str().ends_with("_test.go")
    }

    /// Calls `visit` for each node in the order of the text, with the nodes around it and itself last.
    pub fn walk(&self, visit: &mut dyn FnMut(&[Node<'f>])) {
        fn descend<'f>(path: &mut Vec<Node<'f>>, node: Node<'f>, visit: &mut dyn FnMut(&[Node<'f>])) {
            path.push(node);
            visit(path);
            node.children(&mut |child| descend(path, child, visit));
            path.pop();
        }
        for root in &self.roots {
            descend(&mut Vec::new(), *root, visit);
        }
    }

    /// The innermost node that covers `span`.
    pub fn ancestry_of(&self, span: &Span) -> Ancestry<'f> {
        let covers = |node: &Node<'f>| node.span().start <= span.start && span.end <= node.span().end;
        let first: usize = self.roots.partition_point(|root| root.span().end < span.end);
        let mut path: Vec<Node<'f>> = Vec::new();
        let mut next: Option<Node<'f>> = self.roots.get(first).copied().filter(covers);
        while let Some(node) = next.take() {
            path.push(node);
            node.children(&mut |child| next = next.or(Some(child).filter(covers)));
        }
        Ancestry(path)
    }
}

/// A statement that stands in a block, so that others can be put beside it.
#[derive(Clone)]
pub struct Anchor<'f> {
    pub statement: &'f Stmt,
    /// The block or the case.
    pub scope: &'f Span,
    pub siblings: &'f [Stmt],
    /// The signature and the body of the innermost function or closure.
    pub function: (&'f Signature, &'f Block),
    /// When the statement evaluates the node that the anchor was asked for.
    pub timing: Timing,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Timing {
    Once,
    /// After an `&&` or an `||`, in an `else if`, or as a `case`.
    Perhaps,
    /// In the header of a loop, or where no statement can go in front.
    Never,
}

impl<'f> Ancestry<'f> {
    pub fn anchor(&self, body: &Body<'f>) -> Option<Anchor<'f>> {
        let offset: usize = self.above(0)?.span().start;
        let mut function =
            body.function.and_then(|function| Some((&function.signature, body.file.body(function)?)));
        let mut lists: Vec<(&Span, &[Stmt])> = function.iter().map(|(_, block)| list_of(block)).collect();
        let mut anchor: Option<Anchor<'f>> = None;
        for node in &self.0 {
            if let Node::Stmt(statement) = *node
                && let Some(&(scope, siblings)) =
                    lists.iter().find(|(scope, _)| scope.contains(&statement.span.start))
            {
                anchor =
                    Some(Anchor { statement, scope, siblings, function: function?, timing: Timing::Once });
            }
            if let Node::Expr(Expr { kind: ExprKind::Closure(closure), .. }) = node {
                function = Some((&closure.signature, &closure.body));
            }
            if let Some(anchor) = &mut anchor {
                anchor.timing = anchor.timing.max(timing(body.file, *node, offset, anchor));
            }
            lists = lists_in(*node);
        }
        anchor
    }
}

impl<'f> Anchor<'f> {
    /// The statement and those after it in its block.
    pub fn rest(&self) -> &'f [Stmt] {
        &self.siblings[self.index()..]
    }

    fn index(&self) -> usize {
        self.siblings.partition_point(|other| other.span.start < self.statement.span.start)
    }
}

fn list_of(block: &Block) -> (&Span, &[Stmt]) {
    (&block.span, &block.statements)
}

fn lists_in(node: Node<'_>) -> Vec<(&Span, &[Stmt])> {
    fn of_cases(cases: &[CaseClause]) -> Vec<(&Span, &[Stmt])> {
        cases.iter().map(|case| (&case.span, case.statements.as_slice())).collect()
    }
    match node {
        Node::Expr(Expr { kind: ExprKind::Closure(closure), .. }) => vec![list_of(&closure.body)],
        Node::Expr(_) => Vec::new(),
        Node::Stmt(statement) => match &statement.kind {
            StmtKind::Block(block) => vec![list_of(block)],
            StmtKind::If { arms, otherwise } => {
                arms.iter().map(|arm| &arm.body).chain(otherwise).map(list_of).collect()
            }
            StmtKind::Switch(switch) => of_cases(&switch.cases),
            StmtKind::Select(cases) => of_cases(cases),
            StmtKind::For(plain) => vec![list_of(&plain.body)],
            StmtKind::Range(range) => vec![list_of(&range.body)],
            _ => Vec::new(),
        },
    }
}

/// When `node` evaluates what it has at `offset`.
fn timing(file: &GoFile, node: Node<'_>, offset: usize, anchor: &Anchor<'_>) -> Timing {
    let is_labelled =
        || anchor.siblings[..anchor.index()].last().is_some_and(|last| matches!(last.kind, StmtKind::Label));
    let once_if = |is_first: bool| if is_first { Timing::Once } else { Timing::Perhaps };
    match node {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Binary { first, rest }
                if matches!(rest.first(), Some((Operator::And | Operator::Or, _))) =>
            {
                once_if(first.span.contains(&offset))
            }
            _ => Timing::Once,
        },
        Node::Stmt(_) if is_labelled() => Timing::Never,
        // The send or receive of a `select`.
        Node::Stmt(_) if file.text(&(anchor.scope.start..anchor.statement.span.start)).trim() == "case" => {
            Timing::Never
        }
        Node::Stmt(statement) => match &statement.kind {
            StmtKind::If { arms, .. } => once_if(arms.first().is_some_and(|first| offset < first.span.end)),
            StmtKind::Switch(switch) => {
                once_if(switch.cases.first().is_none_or(|first| offset < first.span.start))
            }
            StmtKind::For(plain)
                if !plain.init.as_ref().is_some_and(|init| init.span.contains(&offset))
                    && offset != statement.span.start =>
            {
                Timing::Never
            }
            _ => Timing::Once,
        },
    }
}
