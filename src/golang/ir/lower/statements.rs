//! Lowers assignments, declarations and returns.

use super::Lowering;
use crate::base::source::Span;
use crate::golang::ir::{Constant, OpId, OpKind, Place, Root, Step, Target, Timing, VariableId};
use crate::golang::syntax::{Declaration, Expr, Operator, Range, Stmt, StmtKind, ValueSpec};
use crate::golang::typed::{Builtin, GoType};

impl<'p> Lowering<'_, 'p> {
    pub(super) fn statements(&mut self, statements: impl IntoIterator<Item = &'p Stmt>) {
        let mut label: Option<&'p str> = None;
        for statement in statements {
            self.statement(statement, label);
            label = if let StmtKind::Label(name) = &statement.kind { Some(self.text(name)) } else { None };
        }
    }

    fn statement(&mut self, Stmt { span, kind }: &'p Stmt, label: Option<&'p str>) {
        match kind {
            StmtKind::Expr(expr) => {
                let op: OpId = self.effect(expr);
                if matches!(&self.body[op].kind, OpKind::Call(call) if matches!(call.target, Target::Builtin(Builtin::Panic)))
                {
                    self.cursor.block = None;
                }
            }
            StmtKind::Go(expr) | StmtKind::Defer(expr) => {
                let op: OpId = self.effect(expr);
                if let OpKind::Call(call) = &mut self.body.ops[op.0].kind {
                    call.timing = Timing::Later;
                }
            }
            StmtKind::Define { targets, values } | StmtKind::Assign { targets, values, operator: None } => {
                let places: Vec<Option<Place>> = targets.iter().map(|target| self.target(target)).collect();
                for (place, value) in places.into_iter().zip(self.values(values, targets.len())) {
                    if let Some(place) = place {
                        self.store(place, value, span);
                    }
                }
            }
            StmtKind::Assign { targets, values, operator: Some(operator) } => {
                for (target, operand) in targets.iter().zip(values) {
                    let operand: OpId = self.value(operand);
                    self.update(target, *operator, operand, span);
                }
            }
            StmtKind::Step(target) => {
                let one: OpId = self.add(OpKind::Constant(Constant::Number(1.0)), span, GoType::Unknown);
                let operator = if self.text(span).ends_with('+') { Operator::Plus } else { Operator::Minus };
                self.update(target, operator, one, span);
            }
            StmtKind::Send { channel, value } => {
                let (channel, value): (Place, OpId) = (self.place(channel), self.value(value));
                self.store(channel.then(Step::IN_CHANNEL), value, span);
            }
            StmtKind::Declare(declarations) => {
                for declaration in declarations {
                    if let Declaration::Value(spec) = declaration {
                        self.declare(spec);
                    }
                }
            }
            StmtKind::Return(values) => self.return_statement(values, span),
            StmtKind::Jump(jump, target) => self.jump(*jump, target.as_ref()),
            StmtKind::Label(name) => self.label(name),
            StmtKind::Block(block) => self.statements(&block.statements),
            StmtKind::If { arms, otherwise } => self.if_statement(arms, otherwise.as_ref()),
            StmtKind::Switch(switch) => self.switch(switch, label),
            StmtKind::Select(cases) => self.select(cases, label),
            StmtKind::For(plain) => self.for_statement(plain, label),
            StmtKind::Range(range) => self.range(range, label),
        }
    }

    /// `None` for `_`.
    fn target(&mut self, target: &'p Expr) -> Option<Place> {
        (self.text(&target.span) != "_").then(|| self.place(target))
    }

    /// `target += operand`
    fn update(&mut self, target: &'p Expr, operator: Operator, operand: OpId, statement: &Span) {
        let place: Place = self.place(target);
        let old: OpId = self.value_of(target, OpKind::Load(place.clone()));
        let compute = OpKind::Compute { operands: vec![old, operand], operators: vec![operator] };
        let new: OpId =
            self.add(compute, &self.body[operand].span.clone(), self.typing.type_of(target).clone());
        self.store(place, new, statement);
    }

    fn declare(&mut self, spec: &'p ValueSpec) {
        if spec.values.is_empty() {
            spec.names.iter().for_each(|name| _ = self.declare_as_zero(name));
        }
        for (name, value) in spec.names.iter().zip(self.values(&spec.values, spec.names.len())) {
            let variable: VariableId = self.variable(name);
            self.store(Place::of(Root::Variable(variable)), value, &spec.span);
        }
    }

    fn return_statement(&mut self, expressions: &'p [Expr], span: &Span) {
        let routine = &self.body[self.cursor.routine];
        let (count, named): (usize, Vec<VariableId>) = (routine.result_count, routine.named_results.clone());
        let values: Vec<OpId> = if expressions.is_empty() {
            let load = |variable: VariableId| {
                let ty: GoType = self.body[variable].ty.clone();
                self.add(OpKind::Load(Place::of(Root::Variable(variable))), span, ty)
            };
            named.into_iter().map(load).collect()
        } else {
            self.values(expressions, count)
        };
        self.add(OpKind::Return(values), span, GoType::Unknown);
        self.cursor.block = None;
    }

    /// A channel and an iterator give elements where a list gives its index and a map its key.
    pub(super) fn assign_range_targets(&mut self, range: &'p Range, subject: OpId) {
        let ty: GoType = self.program.underlying(&self.body[subject].ty);
        for (index, target) in range.targets.iter().enumerate() {
            let kind: OpKind = match (index, &ty) {
                (0, GoType::List(_) | GoType::Basic(_)) => OpKind::Constant(Constant::Other),
                (0, GoType::Map(..)) => OpKind::Key(subject),
                (_, GoType::Channel(_) | GoType::Function(_)) => {
                    OpKind::Load(Place::of(Root::Value(subject)).then(Step::IN_CHANNEL))
                }
                _ => OpKind::Load(Place::of(Root::Value(subject)).then(Step::ANY_ELEMENT)),
            };
            let value: OpId = self.add(kind, &range.subject.span, self.typing.type_of(target).clone());
            if let Some(place) = self.target(target) {
                self.store(place, value, &target.span);
            }
        }
    }
}
