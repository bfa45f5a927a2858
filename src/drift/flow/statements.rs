//! Runs statements: assignments, branches and returns.

use super::frame::Frame;
use super::heap::{Purpose, Subject};
use super::value::Value;
use crate::base::source::Span;
use crate::drift::transfer::Role;
use crate::golang::syntax::{
    Block, Declaration, Expr, ExprKind, IfArm, Operator, Range, Stmt, StmtKind, Switch, ValueSpec,
};
use crate::golang::typed::GoType;

impl<'p> Frame<'_, 'p> {
    pub fn statements(&mut self, statements: impl IntoIterator<Item = &'p Stmt>) {
        for statement in statements {
            self.deeper(|frame| frame.run_statement(statement));
            if !matches!(statement.kind, StmtKind::Assign { .. } | StmtKind::Define { .. }) {
                self.straight_since = self.heap.effect_count;
            }
        }
    }

    fn run_statement(&mut self, statement: &'p Stmt) {
        match &statement.kind {
            StmtKind::Jump | StmtKind::Label | StmtKind::Step(_) => {}
            StmtKind::Expr(expr) | StmtKind::Later(expr) => _ = self.value(expr),
            StmtKind::Define { targets, values } | StmtKind::Assign { targets, values, operator: None } => {
                let given = self.values(values, targets.len());
                for (index, (target, value)) in targets.iter().zip(given).enumerate() {
                    let written = values.get(index).or(values.first()).unwrap_or(target);
                    self.assign(target, value, &statement.span, &written.span);
                }
            }
            StmtKind::Assign { targets, values, operator: Some(operator) } => {
                for (target, operand) in targets.iter().zip(values) {
                    let old = self.value(target);
                    let new = self.operation(old, self.number(target), *operator, operand);
                    self.assign(target, new, &statement.span, &operand.span);
                }
            }
            StmtKind::Send { channel, value } => {
                let (channel, sent) = (self.value(channel), self.value(value));
                self.store(&channel, sent, &self.statement(&statement.span, &value.span, Subject::None));
            }
            StmtKind::Declare(declarations) => {
                for declaration in declarations {
                    if let Declaration::Value(spec) = declaration {
                        self.declare(spec);
                    }
                }
            }
            StmtKind::Return(values) => self.return_values(values),
            StmtKind::Block(block) => self.statements(&block.statements),
            StmtKind::If { arms, otherwise } => self.if_statement(arms, otherwise.as_ref()),
            StmtKind::Switch(switch) => self.switch(switch),
            StmtKind::Select(cases) => {
                for case in cases {
                    self.branch(|frame| frame.statements(&case.statements));
                }
            }
            StmtKind::For(plain) => {
                self.statements(&plain.init);
                self.branch(|frame| frame.statements(plain.body.statements.iter().chain(&plain.post)));
            }
            StmtKind::Range(range) => self.range(range),
        }
    }

    pub fn declare(&mut self, spec: &'p ValueSpec) {
        let given = self.values(&spec.values, spec.names.len());
        for (name, value) in spec.names.iter().zip(given) {
            let value = if spec.values.is_empty() { self.zero(name) } else { value };
            self.set_variable(name.start, value);
        }
    }

    /// What `expressions` give to `count` targets.
    pub fn values(&mut self, expressions: &'p [Expr], count: usize) -> Vec<Value<'p>> {
        let mut values: Vec<Value<'p>> = match expressions {
            [only] if count > 1 => match &only.bare().kind {
                ExprKind::Call { .. } => self.call(only.bare(), count),
                // The `ok` of `v, ok := m[k]` depends on the same.
                _ => {
                    let value = self.value(only);
                    vec![value.clone(), value.weakened(Role::Tested)]
                }
            },
            _ => expressions.iter().map(|expr| self.value(expr)).collect(),
        };
        values.resize(count, Value::default());
        values
    }

    fn assign(&mut self, target: &'p Expr, mut value: Value<'p>, statement: &Span, written: &Span) {
        let target = target.bare();
        if let Some(declaration) = self.local(target) {
            return self.set_variable(declaration.start, value);
        }
        let places = match &target.kind {
            ExprKind::Selector { .. } => self.selector(target, Purpose::Write),
            ExprKind::Unary { operator: Operator::Star, operand } => self.pointee(operand),
            ExprKind::Index { operand, indices } => {
                if self.may_be_map(operand) {
                    value.merge(&self.union(indices).weakened(Role::Derived));
                }
                self.target(operand)
            }
            _ => return,
        };
        if let ([only], ExprKind::Selector { .. }, true) = (places.parts(), &target.kind, value.is_constant())
        {
            self.overwrite(only.place);
        }
        let subject = match &target.kind {
            ExprKind::Selector { operand, .. } => self.subject(operand),
            _ => Subject::None,
        };
        self.store(&places, value, &self.statement(statement, written, subject));
    }

    /// A pointer that is kept in a field points to what was stored there, if that is known.
    fn pointee(&mut self, pointer: &'p Expr) -> Value<'p> {
        let places = self.target(pointer);
        let fields = places.places().filter(|_| matches!(pointer.bare().kind, ExprKind::Selector { .. }));
        let held = fields.flat_map(|field| self.heap.held(field).take(1)).filter(|held| held.is_same());
        let held: Value<'p> = held.copied().collect();
        if held.is_constant() { places } else { held }
    }

    pub fn subject(&self, operand: &'p Expr) -> Subject<'p> {
        Subject::Variable(operand, self.local(operand).unwrap_or(&operand.span).clone())
    }

    fn return_values(&mut self, expressions: &'p [Expr]) {
        let values: Vec<Value<'p>> = if expressions.is_empty() {
            self.named_results.clone().into_iter().map(|name| self.variable(name.start)).collect()
        } else {
            self.values(expressions, self.results.len())
        };
        for (index, value) in values.into_iter().enumerate() {
            let mut either = self.guarded(value);
            either.merge(&self.results[index]);
            self.results[index] = self.heap.bounded(either);
        }
    }

    fn if_statement(&mut self, arms: &'p [IfArm], otherwise: Option<&'p Block>) {
        let (outer, was_in_else) = (self.guards.len(), self.is_in_else);
        let mut after = Value::default();
        for arm in arms {
            self.statements(arm.init.as_deref());
            let guard = self.condition(&arm.condition);
            let last = arm.body.statements.last().map(|last| &last.kind);
            if let Some(StmtKind::Return(_) | StmtKind::Jump) = last {
                after = guard.weakened(Role::Tested);
            }
            self.guards.push(guard);
            self.branch(|frame| frame.statements(&arm.body.statements));
            if let Some(StmtKind::Return(values)) = last {
                self.note_early_return(&arm.condition, values);
            }
            self.is_in_else = true;
        }
        if let Some(block) = otherwise {
            self.branch(|frame| frame.statements(&block.statements));
        }
        self.guards.truncate(outer);
        self.is_in_else = was_in_else;
        // The rest of the block runs only if the arm that leaves it did not.
        if !after.is_constant() {
            self.guards.push(after);
        }
    }

    fn switch(&mut self, switch: &'p Switch) {
        self.statements(&switch.init);
        let subject: Option<Value<'p>> = switch.subject.as_ref().map(|subject| self.value(subject));
        if let Some((binding, subject)) = switch.binding.as_ref().zip(subject.clone()) {
            self.set_variable(binding.start, subject);
        }
        for case in &switch.cases {
            self.branch(|frame| {
                let mut guard =
                    subject.as_ref().map(|subject| subject.weakened(Role::Chooses)).unwrap_or_default();
                for value in &case.values {
                    guard.merge(&frame.condition(value));
                }
                frame.guards.push(guard);
                frame.statements(&case.statements);
            });
        }
    }

    fn range(&mut self, range: &'p Range) {
        let subject = self.value(&range.subject);
        let first = match self.tracer.program.underlying(self.typing.type_of(&range.subject)) {
            GoType::List(_) | GoType::Basic(_) => Value::default(),
            GoType::Map(..) => subject.weakened(Role::Derived),
            _ => subject.clone(),
        };
        let guard = subject.weakened(Role::Tested);
        self.branch(|frame| {
            for (target, value) in range.targets.iter().zip([first, subject]) {
                frame.assign(target, value, &target.span, &range.subject.span);
            }
            frame.guards.push(guard);
            frame.statements(&range.body.statements);
        });
    }
}
