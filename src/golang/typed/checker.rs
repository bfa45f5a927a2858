//! Walks the statements of a function, and keeps track of the names in scope.

use rustc_hash::FxHashMap;

use super::package::{Callable, PackageFile};
use super::program::Program;
use super::resolve::TypeScope;
use super::types::{Bindings, GoType};
use super::typing::Typing;
use crate::base::source::Span;
use crate::golang::syntax::{
    Block, Declaration, Expr, ExprKind, Parameter, Range, Signature, Stmt, StmtKind, Switch, ValueSpec,
};

/// How many of a package's variables may take their type from the next. Each nests a whole check.
const LONGEST_CHAIN: usize = 4;
/// A guess, which saves the table of types from growing step by step.
const BYTES_PER_EXPRESSION: usize = 24;

pub(super) struct Checker<'p> {
    pub program: &'p Program<'p>,
    pub file: &'p PackageFile,
    pub typing: Typing<'p>,
    pub local_types: Bindings,
    /// What each type parameter must be.
    constraints: Bindings,
    /// For each name, its variables from the outermost scope inwards.
    variables: FxHashMap<&'p str, Vec<Variable>>,
    /// The names that the open scopes declared, in order.
    declared: Vec<&'p str>,
    depth: usize,
    /// The text that the innermost scope covers.
    block: Span,
}

pub(super) struct Variable {
    pub declaration: Span,
    pub ty: GoType,
    depth: usize,
}

impl Program<'_> {
    pub fn check<'p>(&'p self, callable: Callable<'p>) -> Typing<'p> {
        let Callable { file, function } = callable;
        let mut checker = Checker::new(self, file, callable.type_parameters());
        checker.constraints = self.constraints(callable);
        checker.typing.types.reserve(function.span.len() / BYTES_PER_EXPRESSION);
        if let Some(body) = file.syntax.body_as_typed(function) {
            checker.function(function.receiver.as_ref(), &function.signature, body);
        }
        checker.typing
    }

    /// Checks the values of a `var` at the top level of `file`.
    pub fn check_values<'p>(&'p self, file: &'p PackageFile, spec: &'p ValueSpec) -> Typing<'p> {
        let mut checker = Checker::new(self, file, Vec::new());
        checker.value_spec(spec);
        checker.typing
    }

    /// The type of a variable or constant at the top level of a package.
    pub(super) fn value_type(&self, file: &PackageFile, spec: &ValueSpec, name: &str) -> GoType {
        let Some(name) = spec.names.iter().find(|span| file.syntax.text(span) == name) else {
            return GoType::Unknown;
        };
        let (key, waiting) = ((file.id, name.start), self.waiting_variables.get());
        if let Some(known) = self.value_types.borrow().get(&key) {
            return known.clone();
        }
        // A variable that depends on itself then finds this.
        self.value_types.borrow_mut().insert(key, GoType::Unknown);
        self.waiting_variables.set(waiting + 1);
        let ty = match &spec.ty {
            Some(ty) => TypeScope { program: self, file, local: &[] }.type_of(ty),
            None if waiting < LONGEST_CHAIN => self.check_values(file, spec).type_at(name).clone(),
            None => GoType::Unknown,
        };
        self.waiting_variables.set(waiting);
        self.value_types.borrow_mut().insert(key, ty.clone());
        ty
    }
}

impl<'p> Checker<'p> {
    fn new(program: &'p Program<'p>, file: &'p PackageFile, local_types: Bindings) -> Self {
        let (typing, variables) = (Typing::default(), FxHashMap::default());
        Self {
            program,
            file,
            typing,
            local_types,
            constraints: Vec::new(),
            variables,
            declared: Vec::new(),
            depth: 0,
            block: 0..0,
        }
    }

    pub fn text(&self, span: &Span) -> &'p str {
        self.file.syntax.text(span)
    }

    pub fn scope(&self) -> TypeScope<'_> {
        TypeScope { program: self.program, file: self.file, local: &self.local_types }
    }

    /// For a type parameter, its constraint: an interface, or the one type that it is made of.
    pub fn constrained<'t>(&'t self, ty: &'t GoType) -> &'t GoType {
        let GoType::Parameter(name) = ty else { return ty };
        self.constraints
            .iter()
            .find(|(parameter, _)| parameter == name)
            .map_or(ty, |(_, constraint)| constraint)
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)?.last()
    }

    pub fn function(&mut self, receiver: Option<&'p Parameter>, signature: &'p Signature, body: &'p Block) {
        self.scoped(&body.span, |checker| {
            for group in receiver.into_iter().chain(&signature.parameters).chain(&signature.results) {
                let ty = checker.written_type(&group.ty);
                for name in &group.names {
                    checker.declare(name, ty.clone());
                }
            }
            checker.statements(&body.statements);
        });
    }

    pub fn written_type(&mut self, expr: &Expr) -> GoType {
        let ty = self.scope().type_of(expr);
        self.typing.types.insert(expr.span.clone(), ty.clone());
        ty
    }

    fn scoped(&mut self, block: &Span, check: impl FnOnce(&mut Self)) {
        let (variables, types) = (self.declared.len(), self.local_types.len());
        let outer: Span = std::mem::replace(&mut self.block, block.clone());
        self.depth += 1;
        check(self);
        self.block = outer;
        self.depth -= 1;
        self.local_types.truncate(types);
        for name in self.declared.drain(variables..) {
            self.variables.get_mut(name).and_then(Vec::pop);
        }
    }

    fn declare(&mut self, declaration: &Span, ty: GoType) {
        let name = self.text(declaration);
        if name == "_" {
            return;
        }
        self.typing.variables.insert(declaration.start, declaration.clone());
        self.typing.types.insert(declaration.clone(), ty.clone());
        self.typing.declarations.push((declaration.clone(), self.block.clone()));
        let variable = Variable { declaration: declaration.clone(), ty, depth: self.depth };
        self.variables.entry(name).or_default().push(variable);
        self.declared.push(name);
    }

    /// `:=` declares only the names that are new in its scope.
    fn define(&mut self, target: &'p Expr, ty: GoType) {
        if self.variable(self.text(&target.span)).is_some_and(|known| known.depth == self.depth) {
            self.value(target);
        } else {
            self.declare(&target.span, ty);
        }
    }

    fn block(&mut self, span: &Span, statements: &'p [Stmt]) {
        self.scoped(span, |checker| checker.statements(statements));
    }

    fn statements(&mut self, statements: impl IntoIterator<Item = &'p Stmt>) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'p Stmt) {
        match &statement.kind {
            StmtKind::Jump(..) | StmtKind::Label(_) => {}
            StmtKind::Expr(expr) | StmtKind::Step(expr) | StmtKind::Go(expr) | StmtKind::Defer(expr) => {
                self.visit([expr])
            }
            StmtKind::Send { channel, value } => self.visit([&**channel, value]),
            StmtKind::Return(values) => self.visit(values),
            StmtKind::Assign { targets, values, .. } => self.visit(targets.iter().chain(values)),
            StmtKind::Define { targets, values } => {
                for (target, ty) in targets.iter().zip(self.spread(values, targets.len())) {
                    self.define(target, ty);
                }
            }
            StmtKind::Declare(declarations) => {
                for declaration in declarations {
                    self.declaration(declaration);
                }
            }
            StmtKind::Block(block) => self.block(&block.span, &block.statements),
            StmtKind::If { arms, otherwise } => self.scoped(&statement.span, |checker| {
                let depth = checker.depth;
                for arm in arms {
                    // Each `else if` opens a scope within the one before.
                    checker.depth += 1;
                    checker.statements(arm.init.as_deref());
                    checker.value(&arm.condition);
                    checker.block(&arm.body.span, &arm.body.statements);
                }
                if let Some(block) = otherwise {
                    checker.block(&block.span, &block.statements);
                }
                checker.depth = depth;
            }),
            StmtKind::Switch(switch) => self.scoped(&statement.span, |checker| checker.switch(switch)),
            StmtKind::Select(cases) => {
                for case in cases {
                    self.block(&case.span, &case.statements);
                }
            }
            StmtKind::For(plain) => self.scoped(&statement.span, |checker| {
                checker.statements(&plain.init);
                checker.visit(&plain.condition);
                checker.statements(&plain.post);
                checker.block(&plain.body.span, &plain.body.statements);
            }),
            StmtKind::Range(range) => self.scoped(&statement.span, |checker| checker.range(range)),
        }
    }

    fn declaration(&mut self, declaration: &'p Declaration) {
        match declaration {
            Declaration::Value(spec) => self.value_spec(spec),
            Declaration::Type(spec) => {
                let ty = self.written_type(&spec.ty);
                self.local_types.push((self.text(&spec.name).into(), ty));
            }
        }
    }

    fn value_spec(&mut self, spec: &'p ValueSpec) {
        let written: Option<GoType> = spec.ty.as_ref().map(|ty| self.written_type(ty));
        for (name, ty) in spec.names.iter().zip(self.spread(&spec.values, spec.names.len())) {
            self.declare(name, written.clone().unwrap_or(ty));
        }
    }

    /// The types that `values` give to `count` targets.
    fn spread(&mut self, values: &'p [Expr], count: usize) -> Vec<GoType> {
        let types: Vec<GoType> = values.iter().map(|value| self.value(value)).collect();
        let all = match types.as_slice() {
            [only] => only.clone(),
            _ => GoType::Tuple(types.into()),
        };
        (0..count).map(|index| all.result(index)).collect()
    }

    fn switch(&mut self, switch: &'p Switch) {
        self.statements(&switch.init);
        let subject = switch.subject.as_ref().map(|subject| self.value(subject)).unwrap_or_default();
        let is_on_type = matches!(switch.subject, Some(Expr { kind: ExprKind::Assert { ty: None, .. }, .. }));
        for case in &switch.cases {
            self.scoped(&self.block.clone(), |checker| {
                let mut ty = subject.clone();
                match case.values.as_slice() {
                    [only] if is_on_type => ty = checker.written_type(only),
                    values => checker.visit(values),
                }
                if let Some(binding) = &switch.binding {
                    checker.declare(binding, ty);
                }
                checker.block(&case.span, &case.statements);
            });
        }
    }

    fn range(&mut self, range: &'p Range) {
        let subject = self.value(&range.subject);
        let types: Vec<GoType> =
            match self.program.underlying(self.program.underlying(self.constrained(&subject)).pointee()) {
                GoType::List(element) => vec![GoType::Unknown, (*element).clone()],
                GoType::Map(key, value) => vec![(*key).clone(), (*value).clone()],
                GoType::Channel(element) => vec![(*element).clone()],
                GoType::Function(iterator) => match iterator.parameters.first() {
                    Some(GoType::Function(body)) => body.parameters.clone(),
                    _ => Vec::new(),
                },
                _ => Vec::new(),
            };
        for (index, target) in range.targets.iter().enumerate() {
            if range.defines {
                self.declare(&target.span, types.get(index).cloned().unwrap_or_default());
            } else {
                self.value(target);
            }
        }
        self.block(&range.body.span, &range.body.statements);
    }
}
