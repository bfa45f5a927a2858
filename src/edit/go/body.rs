//! One function as it is written: where a node stands in it, and whether code can be put in front of it.

use std::cell::RefCell;
use std::collections::HashMap;

use super::ancestry::Ancestry;
use super::code::{Code, Model};
use super::locals::{Local, Locals};
use super::tree;
use crate::base::source::{Location, Span};
use crate::golang::ir::{OpId, VariableId};
use crate::golang::syntax::{
    Block, CaseClause, Expr, ExprKind, Function, GoFile, Node, Operator, Signature, Stmt, StmtKind,
};
use crate::golang::typed::{Callable, GoType, Member, PackageFile, Program, Typing, Unit};

/// A function, or the values of a package's variables.
pub struct Body<'f> {
    pub code: Code<'f>,
    pub program: &'f Program<'f>,
    pub home: &'f PackageFile,
    pub file: &'f GoFile,
    pub function: Option<&'f Function>,
    pub typing: Typing<'f>,
    pub locals: Locals<'f>,
    roots: Vec<Node<'f>>,
    /// The names that edits have given to new variables, each with the blocks that have one.
    pub(super) new_names: RefCell<HashMap<String, Vec<Span>>>,
}

impl<'f> Body<'f> {
    pub fn of(model: &'f Model<'f>, unit: Unit<'f>) -> Self {
        let (program, home, file) = (model.program, unit.file(), &*unit.file().syntax);
        let (function, roots): (Option<&Function>, Vec<Node<'f>>) = match unit {
            Unit::Function(Callable { function, .. }) => {
                let statements = file.body(function).into_iter().flat_map(|body| &body.statements);
                (Some(function), statements.map(Node::Stmt).collect())
            }
            Unit::Values(_, spec) => (None, spec.values.iter().map(Node::Expr).collect()),
        };
        let typing: Typing<'f> = unit.check(program);
        let code = Code { model, ir: model.bodies.of_checked(program, unit, &typing) };
        let locals = Locals::new(file, &roots, &typing, code.ir);
        Self { code, program, home, file, function, typing, locals, roots, new_names: RefCell::default() }
    }

    /// The one that `location` is in, which must be in a file that the program has read.
    pub fn around(model: &'f Model<'f>, location: &Location) -> Option<Self> {
        Some(Self::of(model, Unit::around(model.program.file(location.path())?, location.span.start)?))
    }

    /// The operation that gives the value of `expr`. The `m` of `m.Size` has none, as it is a part of a place.
    pub fn op(&self, expr: &Expr) -> Option<OpId> {
        self.code.ir.op_at(&expr.span).or_else(|| self.code.ir.op_at(&expr.bare().span))
    }

    /// The expression that `op` was lowered from.
    pub fn expr(&self, op: OpId) -> Option<&'f Expr> {
        self.ancestry_of(self.code.span(op)).expr(0)
    }

    /// The local name that `expr` is.
    pub fn local(&self, expr: &Expr) -> Option<&Local<'f>> {
        let Expr { kind: ExprKind::Name, span } = expr.bare() else { return None };
        self.locals.declared_at(self.typing.variable(span)?)
    }

    pub fn variable(&self, expr: &Expr) -> Option<VariableId> {
        self.local(expr)?.variable
    }

    /// Where `local` is loaded or stored, after its declaration.
    pub fn uses_of(&self, local: &Local<'_>) -> impl Iterator<Item = &'f Span> + use<'f> {
        let code: Code<'f> = self.code;
        local
            .variable
            .into_iter()
            .flat_map(move |variable| code.accesses(variable))
            .map(move |op| code.span(op))
    }

    /// Whether each name in `expr` would mean the same at `offset`.
    pub fn names_mean_the_same(&self, expr: &Expr, offset: usize) -> bool {
        let declaration = |local: Option<&Local<'_>>| local.map(|local| local.name.start);
        let means_the_same = |name: &Expr| {
            declaration(self.local(name)) == declaration(self.locals.visible(self.text(&name.span), offset))
        };
        tree::names_in(Node::Expr(expr)).into_iter().all(means_the_same)
    }

    /// Whether `literal` is of a message's builder, and not of the message.
    pub fn is_builder(&self, literal: &Expr) -> bool {
        let build = self.program.select(self.typing.type_of(literal), "Build");
        build.is_some_and(|selection| matches!(selection.member, Member::Build))
    }

    pub fn underlying(&self, expr: &Expr) -> GoType {
        self.program.underlying(self.typing.type_of(expr))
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

    /// Calls `visit` for each node in the order of the text.
    pub fn walk(&self, visit: &mut dyn FnMut(&Ancestry<'f>)) {
        Ancestry::walk(&self.roots, visit);
    }

    /// The innermost node that covers `span`.
    pub fn ancestry_of(&self, span: &Span) -> Ancestry<'f> {
        let covers = |node: &Node<'f>| node.span().start <= span.start && span.end <= node.span().end;
        let first: usize = self.roots.partition_point(|root| root.span().end < span.end);
        let mut path: Vec<Node<'f>> = Vec::new();
        let mut next: Option<Node<'f>> = self.roots.get(first).copied().filter(covers);
        while let Some(node) = next.take() {
            path.push(node);
            // A literal may have thousands of elements.
            if let Node::Expr(literal) = node
                && let Some(element) = tree::element_at(literal, span.start)
            {
                next = element.key.iter().chain([&element.value]).map(Node::Expr).find(covers);
            } else {
                node.children(&mut |child| next = next.or(Some(child).filter(covers)));
            }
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
    pub evaluation: Evaluation,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Evaluation {
    Always,
    /// After an `&&` or an `||`, in an `else if`, or as a `case`.
    Sometimes,
    /// In the header of a loop, or where no statement can go in front.
    Unprepared,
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
                anchor = Some(Anchor {
                    statement,
                    scope,
                    siblings,
                    function: function?,
                    evaluation: Evaluation::Always,
                });
            }
            if let Node::Expr(Expr { kind: ExprKind::Closure(closure), .. }) = node {
                function = Some((&closure.signature, &closure.body));
            }
            if let Some(anchor) = &mut anchor {
                anchor.evaluation = anchor.evaluation.max(evaluation(body.file, *node, offset, anchor));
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
fn evaluation(file: &GoFile, node: Node<'_>, offset: usize, anchor: &Anchor<'_>) -> Evaluation {
    let is_labelled = || {
        anchor.siblings[..anchor.index()].last().is_some_and(|last| matches!(last.kind, StmtKind::Label(_)))
    };
    let always_if = |is_first: bool| if is_first { Evaluation::Always } else { Evaluation::Sometimes };
    match node {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Binary { first, rest }
                if matches!(rest.first(), Some((Operator::And | Operator::Or, _))) =>
            {
                always_if(first.span.contains(&offset))
            }
            _ => Evaluation::Always,
        },
        Node::Stmt(_) if is_labelled() => Evaluation::Unprepared,
        // The send or receive of a `select`.
        Node::Stmt(_) if file.text(&(anchor.scope.start..anchor.statement.span.start)).trim() == "case" => {
            Evaluation::Unprepared
        }
        Node::Stmt(statement) => match &statement.kind {
            StmtKind::If { arms, .. } => always_if(arms.first().is_some_and(|first| offset < first.span.end)),
            StmtKind::Switch(switch) => {
                always_if(switch.cases.first().is_none_or(|first| offset < first.span.start))
            }
            StmtKind::For(plain)
                if !plain.init.as_ref().is_some_and(|init| init.span.contains(&offset))
                    && offset != statement.span.start =>
            {
                Evaluation::Unprepared
            }
            _ => Evaluation::Always,
        },
    }
}
