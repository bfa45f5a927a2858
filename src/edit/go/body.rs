//! One function with its names resolved: where a node stands in it, and whether code can be put in front of it.

use std::cell::RefCell;
use std::collections::HashMap;

use super::ancestry::Ancestry;
use super::locals::{Local, Locals};
use crate::base::source::{Location, Span};
use crate::golang::syntax::{
    Block, CaseClause, Declaration, Expr, ExprKind, Function, GoFile, Node, Operator, Signature, Stmt,
    StmtKind,
};
use crate::golang::typed::{Callable, GoType, PackageFile, Program, Typing};

/// A function, or the values of a package's variables.
pub struct Body<'f> {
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
    pub fn of_function(program: &'f Program<'f>, callable: Callable<'f>) -> Self {
        let Callable { file, function } = callable;
        let statements = file.syntax.body(function).into_iter().flat_map(|body| &body.statements);
        let roots: Vec<Node<'f>> = statements.map(Node::Stmt).collect();
        Self { function: Some(function), ..Self::new(program, file, roots, program.check(callable)) }
    }

    /// Those of `file` whose text `matters`.
    pub fn all_in(
        program: &'f Program<'f>,
        file: &'f PackageFile,
        matters: impl Fn(&Span) -> bool,
    ) -> Vec<Self> {
        let functions = file.syntax.functions.iter().filter(|function| matters(&function.span));
        let values = file.syntax.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Value(spec) if matters(&spec.span) => Some(Self::new(
                program,
                file,
                spec.values.iter().map(Node::Expr).collect(),
                program.check_values(file, spec),
            )),
            _ => None,
        });
        functions
            .map(|function| Self::of_function(program, Callable { file, function }))
            .chain(values)
            .collect()
    }

    /// The one that `location` is in, which must be in a file that `program` has read.
    pub fn around(program: &'f Program<'f>, location: &Location) -> Option<Self> {
        let (file, offset) = (program.file(location.path())?, location.span.start);
        let functions: &[Function] = &file.syntax.functions;
        match functions.get(functions.partition_point(|function| function.span.end <= offset)) {
            Some(function) if function.span.contains(&offset) => {
                Some(Self::of_function(program, Callable { file, function }))
            }
            _ => Self::all_in(program, file, |span| span.contains(&offset)).pop(),
        }
    }

    fn new(
        program: &'f Program<'f>,
        home: &'f PackageFile,
        roots: Vec<Node<'f>>,
        typing: Typing<'f>,
    ) -> Self {
        let (file, locals) = (&home.syntax, Locals::new(&home.syntax, &roots, &typing));
        Self { program, home, file, function: None, typing, locals, roots, new_names: RefCell::default() }
    }

    pub fn span(&self) -> Span {
        let ends = self.roots.first().zip(self.roots.last());
        ends.map_or(0..0, |(first, last)| first.span().start..last.span().end)
    }

    /// Whether `local` is a named result of the function.
    pub fn is_result(&self, local: &Local<'_>) -> bool {
        let mut results = self.function.iter().flat_map(|function| &function.signature.results);
        results.any(|group| group.names.contains(&local.name))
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

    /// Calls `visit` for each node that has a part in `range`.
    pub fn walk_within(&self, range: &Span, visit: &mut dyn FnMut(Node<'f>)) {
        let first: usize = self.roots.partition_point(|root| root.span().end <= range.start);
        for root in self.roots[first..].iter().take_while(|root| root.span().start < range.end) {
            root.walk(&mut |node| {
                let is_within = range.start < node.span().end && node.span().start < range.end;
                if is_within {
                    visit(node);
                }
                is_within
            });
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
    let is_labelled = || {
        anchor.siblings[..anchor.index()].last().is_some_and(|last| matches!(last.kind, StmtKind::Label(_)))
    };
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
