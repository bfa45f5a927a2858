//! Visits the statements and expressions under a node, in the order of the text.

use super::file::GoFile;
use super::tree::{
    CaseClause, Declaration, Expr, ExprKind, Function, Parameter, Signature, Stmt, StmtKind, TypeSpec,
    ValueSpec,
};
use crate::base::source::Span;

#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
}

impl<'a> Node<'a> {
    pub fn span(self) -> &'a Span {
        match self {
            Self::Stmt(statement) => &statement.span,
            Self::Expr(expr) => &expr.span,
        }
    }

    /// Calls `visit` on this node and, wherever it returns true, on the nodes within.
    pub fn walk(self, visit: &mut dyn FnMut(Self) -> bool) {
        if visit(self) {
            self.children(&mut |child| child.walk(visit));
        }
    }

    /// Visits `roots` and all within them, the [inner types](Self::inner_types) too. A node comes before those
    /// within it, and otherwise there is no order.
    pub fn each_under(mut roots: Vec<Self>, visit: &mut dyn FnMut(Self)) {
        while let Some(node) = roots.pop() {
            visit(node);
            node.children(&mut |child| roots.push(child));
            roots.extend(node.inner_types());
        }
    }

    /// The types in a signature, a struct or an interface, which are not among the children.
    pub fn inner_types(self) -> Vec<Self> {
        let Self::Expr(expr) = self else { return Vec::new() };
        match &expr.kind {
            ExprKind::Closure(closure) => types_in(&closure.signature).collect(),
            ExprKind::FunctionType(signature) => types_in(signature).collect(),
            ExprKind::StructType(members) | ExprKind::InterfaceType(members) => types(members).collect(),
            _ => Vec::new(),
        }
    }

    pub fn children(self, visit: &mut dyn FnMut(Self)) {
        let mut children = Children(visit);
        match self {
            Self::Stmt(statement) => children.of_statement(statement),
            Self::Expr(expr) => children.of_expression(expr),
        }
    }
}

impl GoFile {
    /// Visits every statement, expression and type, as [`Node::each_under`] does.
    pub fn each_node<'a>(&'a self, visit: &mut dyn FnMut(Node<'a>)) {
        let declared = self.declarations.iter().flat_map(|declaration| match declaration {
            Declaration::Type(spec) => spec.nodes(),
            Declaration::Value(spec) => spec.nodes(),
        });
        let in_functions = self.functions.iter().flat_map(|function| self.nodes_of(function));
        Node::each_under(declared.chain(in_functions).collect(), visit);
    }

    /// The types in a function's head, and those of its statements that parse.
    pub fn nodes_of<'a>(&self, function: &'a Function) -> Vec<Node<'a>> {
        let head = types(function.receiver.as_slice()).chain(types(&function.type_parameters));
        let statements = self.body_as_typed(function).into_iter().flat_map(|body| &body.statements);
        head.chain(types_in(&function.signature)).chain(statements.map(Node::Stmt)).collect()
    }
}

impl TypeSpec {
    pub fn nodes(&self) -> Vec<Node<'_>> {
        types(&self.type_parameters).chain([Node::Expr(&self.ty)]).collect()
    }
}

impl ValueSpec {
    pub fn nodes(&self) -> Vec<Node<'_>> {
        self.ty.iter().chain(&self.values).map(Node::Expr).collect()
    }
}

fn types(parameters: &[Parameter]) -> impl Iterator<Item = Node<'_>> {
    parameters.iter().map(|parameter| Node::Expr(&parameter.ty))
}

fn types_in(signature: &Signature) -> impl Iterator<Item = Node<'_>> {
    types(&signature.parameters).chain(types(&signature.results))
}

struct Children<'v, 'a>(&'v mut dyn FnMut(Node<'a>));

impl<'a> Children<'_, 'a> {
    fn expressions(&mut self, expressions: impl IntoIterator<Item = &'a Expr>) {
        for expr in expressions {
            self.0(Node::Expr(expr));
        }
    }

    fn statements(&mut self, statements: impl IntoIterator<Item = &'a Stmt>) {
        for statement in statements {
            self.0(Node::Stmt(statement));
        }
    }

    fn cases(&mut self, cases: &'a [CaseClause]) {
        for case in cases {
            self.expressions(&case.values);
            self.statements(&case.statements);
        }
    }

    fn of_statement(&mut self, statement: &'a Stmt) {
        match &statement.kind {
            StmtKind::Jump(..) | StmtKind::Label(_) => {}
            StmtKind::Expr(expr) | StmtKind::Step(expr) | StmtKind::Go(expr) | StmtKind::Defer(expr) => {
                self.expressions([expr])
            }
            StmtKind::Define { targets, values } | StmtKind::Assign { targets, values, .. } => {
                self.expressions(targets.iter().chain(values));
            }
            StmtKind::Send { channel, value } => self.expressions([&**channel, value]),
            StmtKind::Declare(declarations) => {
                for declaration in declarations {
                    match declaration {
                        Declaration::Type(spec) => self.expressions([&spec.ty]),
                        Declaration::Value(spec) => self.expressions(spec.ty.iter().chain(&spec.values)),
                    }
                }
            }
            StmtKind::Return(values) => self.expressions(values),
            StmtKind::Block(block) => self.statements(&block.statements),
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    self.statements(arm.init.as_deref());
                    self.expressions([&arm.condition]);
                    self.statements(&arm.body.statements);
                }
                self.statements(otherwise.iter().flat_map(|block| &block.statements));
            }
            StmtKind::Switch(switch) => {
                self.statements(&switch.init);
                self.expressions(&switch.subject);
                self.cases(&switch.cases);
            }
            StmtKind::Select(cases) => self.cases(cases),
            StmtKind::For(plain) => {
                self.statements(&plain.init);
                self.expressions(&plain.condition);
                self.statements(plain.post.iter().chain(&plain.body.statements));
            }
            StmtKind::Range(range) => {
                self.expressions(range.targets.iter().chain([&range.subject]));
                self.statements(&range.body.statements);
            }
        }
    }

    fn of_expression(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Name | ExprKind::Literal => {}
            ExprKind::FunctionType(_) | ExprKind::StructType(_) | ExprKind::InterfaceType(_) => {}
            ExprKind::Composite { ty, elements } => {
                self.expressions(ty.as_deref());
                self.expressions(
                    elements.iter().flat_map(|element| element.key.iter().chain([&element.value])),
                );
            }
            ExprKind::Closure(closure) => self.statements(&closure.body.statements),
            ExprKind::Paren(operand)
            | ExprKind::Selector { operand, .. }
            | ExprKind::Unary { operand, .. }
            | ExprKind::VariadicType(operand)
            | ExprKind::ChannelType(operand) => self.expressions([&**operand]),
            ExprKind::Index { operand, indices: rest }
            | ExprKind::Slice { operand, bounds: rest }
            | ExprKind::Call { callee: operand, arguments: rest, .. } => {
                self.expressions([&**operand].into_iter().chain(rest));
            }
            ExprKind::ListType(element, length) => {
                self.expressions(length.as_deref().into_iter().chain([&**element]))
            }
            ExprKind::Assert { operand, ty } => {
                self.expressions([&**operand].into_iter().chain(ty.as_deref()))
            }
            ExprKind::Binary { first, rest } => {
                self.expressions([&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand)));
            }
            ExprKind::MapType { key, value } => self.expressions([&**key, value]),
        }
    }
}
