//! The local variables of one function: where each is declared, seen, read and changed.

use std::collections::{HashMap, HashSet};

use super::tree;
use crate::base::source::Span;
use crate::golang::syntax::{
    Block, Declaration, Expr, ExprKind, Function, GoFile, Node, Parameter, Signature, Stmt, StmtKind,
};

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Role {
    Read,
    /// `x = …`, or a `:=` that has it among its targets again.
    Assigned,
    /// `x[key] = …` or `x.field = …`.
    Filled,
}

pub struct Mention<'f> {
    pub span: Span,
    pub role: Role,
    /// The innermost one around it.
    pub statement: Option<&'f Stmt>,
}

pub struct Local<'f> {
    pub name: Span,
    /// The block, or the statement with a header, that it is declared in.
    pub block: Span,
    /// The part of that in which it can be used.
    pub scope: Span,
    /// `None` for a parameter.
    pub statement: Option<&'f Stmt>,
    pub ty: Option<&'f Expr>,
    /// What it starts as, if an expression is its alone.
    pub value: Option<&'f Expr>,
    pub mentions: Vec<Mention<'f>>,
}

impl<'f> Local<'f> {
    pub fn mentions_as(&self, role: Role) -> impl Iterator<Item = &Mention<'f>> {
        self.mentions.iter().filter(move |mention| mention.role == role)
    }

    pub fn is_changed_after(&self, offset: usize) -> bool {
        self.mentions.iter().any(|mention| mention.role != Role::Read && mention.span.start > offset)
    }

    /// What it starts as, if nothing changes that.
    pub fn constant_value(&self) -> Option<&'f Expr> {
        self.value.filter(|_| !self.is_changed_after(0))
    }
}

pub struct Locals<'f> {
    file: &'f GoFile,
    by_name: HashMap<&'f str, Vec<Local<'f>>>,
    /// Every name that is mentioned, local or not.
    names: HashSet<&'f str>,
    statement: Option<&'f Stmt>,
}

impl<'f> Locals<'f> {
    pub fn of_function(file: &'f GoFile, function: &'f Function) -> Self {
        let mut locals = Self::new(file);
        if let Some(body) = file.body(function) {
            locals.parameters(function.receiver.iter(), body);
            locals.function(&function.signature, body);
        }
        locals
    }

    /// Those of the closures in the value of a package's variable.
    pub fn of_value(file: &'f GoFile, value: &'f Expr) -> Self {
        let mut locals = Self::new(file);
        locals.expression(value);
        locals
    }

    fn new(file: &'f GoFile) -> Self {
        Self { file, by_name: HashMap::new(), names: HashSet::new(), statement: None }
    }

    pub fn all(&self) -> impl Iterator<Item = &Local<'f>> {
        self.by_name.values().flatten()
    }

    pub fn called(&self, name: &str) -> &[Local<'f>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn mentions_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The variable that `name` means at `offset`.
    pub fn visible(&self, name: &str, offset: usize) -> Option<&Local<'f>> {
        self.called(name).iter().rfind(|local| local.scope.contains(&offset) || local.name.start == offset)
    }

    /// The variable that `expr` is.
    pub fn named_by(&self, expr: &Expr) -> Option<&Local<'f>> {
        let name: &Expr = Some(expr.bare()).filter(|name| matches!(name.kind, ExprKind::Name))?;
        self.visible(self.file.text(&name.span), name.span.start)
    }

    /// The variables that `node` mentions.
    pub fn within(&self, node: Node<'_>) -> Vec<&Local<'f>> {
        tree::names_in(node).into_iter().filter_map(|name| self.named_by(name)).collect()
    }

    fn function(&mut self, signature: &'f Signature, body: &'f Block) {
        self.parameters(signature.parameters.iter().chain(&signature.results), body);
        self.block(body);
    }

    fn parameters(&mut self, parameters: impl Iterator<Item = &'f Parameter>, body: &Block) {
        let around: Option<&Stmt> = self.statement.take();
        for parameter in parameters {
            for name in &parameter.names {
                self.declare(name, &body.span, body.span.start, Some(&parameter.ty), None);
            }
        }
        self.statement = around;
    }

    fn block(&mut self, block: &'f Block) {
        self.statements(&block.statements, &block.span);
    }

    fn statements(&mut self, statements: impl IntoIterator<Item = &'f Stmt>, block: &Span) {
        for statement in statements {
            let around: Option<&Stmt> = self.statement.replace(statement);
            self.one_statement(statement, block);
            self.statement = around;
        }
    }

    fn one_statement(&mut self, statement: &'f Stmt, block: &Span) {
        let whole: &Span = &statement.span;
        match &statement.kind {
            StmtKind::Define { targets, values } => {
                self.expressions(values);
                for (index, target) in targets.iter().enumerate() {
                    if self.named_by(target).is_some_and(|earlier| earlier.block == *block) {
                        self.target(target);
                    } else {
                        let value = values.get(index).filter(|_| values.len() == targets.len());
                        self.declare(&target.span, block, whole.end, None, value);
                    }
                }
            }
            StmtKind::Declare(declarations) => {
                for declaration in declarations {
                    let Declaration::Value(spec) = declaration else { continue };
                    self.expressions(spec.ty.iter().chain(&spec.values));
                    for (index, name) in spec.names.iter().enumerate().filter(|_| !spec.is_constant) {
                        let value = spec.values.get(index).filter(|_| spec.values.len() == spec.names.len());
                        self.declare(name, block, spec.span.end, spec.ty.as_ref(), value);
                    }
                }
            }
            StmtKind::Assign { targets, values, .. } => {
                self.expressions(values);
                for target in targets {
                    self.target(target);
                }
            }
            StmtKind::Step(target) => self.target(target),
            StmtKind::Block(inner) => self.block(inner),
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    self.statements(arm.init.as_deref(), &(arm.span.start..whole.end));
                    self.expression(&arm.condition);
                    self.block(&arm.body);
                }
                if let Some(otherwise) = otherwise {
                    self.block(otherwise);
                }
            }
            StmtKind::Switch(switch) => {
                self.statements(&switch.init, whole);
                self.expressions(&switch.subject);
                if let Some((binding, subject)) = switch.binding.as_ref().zip(switch.subject.as_ref()) {
                    self.declare(binding, whole, subject.span.end, None, None);
                }
                for case in &switch.cases {
                    self.expressions(&case.values);
                    self.statements(&case.statements, &case.span);
                }
            }
            StmtKind::Select(cases) => {
                for case in cases {
                    self.statements(&case.statements, &case.span);
                }
            }
            StmtKind::For(plain) => {
                self.statements(&plain.init, whole);
                self.expressions(&plain.condition);
                self.statements(&plain.post, whole);
                self.block(&plain.body);
            }
            StmtKind::Range(range) => {
                self.expression(&range.subject);
                for target in &range.targets {
                    if range.defines {
                        self.declare(&target.span, whole, range.body.span.start, None, None);
                    } else {
                        self.target(target);
                    }
                }
                self.block(&range.body);
            }
            _ => Node::Stmt(statement).children(&mut |child| self.node(child)),
        }
    }

    fn declare(
        &mut self,
        name: &Span,
        block: &Span,
        from: usize,
        ty: Option<&'f Expr>,
        value: Option<&'f Expr>,
    ) {
        let text: &str = self.file.text(name);
        if text != "_" {
            let local = Local {
                name: name.clone(),
                block: block.clone(),
                scope: from..block.end,
                statement: self.statement,
                ty,
                value,
                mentions: Vec::new(),
            };
            self.names.insert(text);
            self.by_name.entry(text).or_default().push(local);
        }
    }

    fn target(&mut self, target: &'f Expr) {
        let role = if matches!(target.kind, ExprKind::Name) { Role::Assigned } else { Role::Filled };
        let root: Option<usize> = tree::root(target).map(|root| root.span.start);
        for name in tree::names_in(Node::Expr(target)) {
            self.mention(&name.span, if Some(name.span.start) == root { role } else { Role::Read });
        }
    }

    fn node(&mut self, node: Node<'f>) {
        if let Node::Expr(expr) = node {
            self.expression(expr);
        }
    }

    fn expressions(&mut self, expressions: impl IntoIterator<Item = &'f Expr>) {
        for expr in expressions {
            self.expression(expr);
        }
    }

    fn expression(&mut self, expr: &'f Expr) {
        match &expr.kind {
            ExprKind::Name => self.mention(&expr.span, Role::Read),
            ExprKind::Closure(closure) => self.function(&closure.signature, &closure.body),
            // The keys of a struct's literal are fields, not variables.
            ExprKind::Composite { ty: Some(ty), elements }
                if !matches!(ty.kind, ExprKind::MapType { .. }) =>
            {
                self.expression(ty);
                for element in elements {
                    self.expressions(element.key.iter().filter(|key| !matches!(key.kind, ExprKind::Name)));
                    self.expression(&element.value);
                }
            }
            _ => Node::Expr(expr).children(&mut |child| self.node(child)),
        }
    }

    fn mention(&mut self, span: &Span, role: Role) {
        let name: &str = self.file.text(span);
        self.names.insert(name);
        let candidates: &mut [Local<'f>] = self.by_name.get_mut(name).map_or(&mut [], Vec::as_mut_slice);
        if let Some(local) = candidates.iter_mut().rfind(|local| local.scope.contains(&span.start)) {
            local.mentions.push(Mention { span: span.clone(), role, statement: self.statement });
        }
    }
}
