//! Gives each expression its value.

use std::rc::Rc;

use super::frame::Frame;
use super::heap::{Purpose, Root, Subject};
use super::summary::capture_step;
use super::value::{Part, Value};
use crate::base::source::Span;
use crate::drift::transfer::{MessageId, Owner, Role, Step};
use crate::golang::syntax::{Closure, Element, Expr, ExprKind, Operator};
use crate::golang::typed::{Basic, Callee, GoType, Member, Selection, TypeName};

impl<'t, 'p> Frame<'t, 'p> {
    pub fn value(&mut self, expr: &'p Expr) -> Value<'p> {
        let value = self.evaluate(expr.bare(), Purpose::Read);
        // These go everywhere, and carry none of the data that is converted.
        match self.typing.type_of(expr) {
            GoType::Basic(Basic::Error) => Value::default(),
            GoType::Named(name, _) if name.is("context", "Context") => Value::default(),
            _ => value,
        }
    }

    /// The value of an expression that is stored into, or whose member is.
    pub fn target(&mut self, expr: &'p Expr) -> Value<'p> {
        self.evaluate(expr.bare(), Purpose::Write)
    }

    pub fn union(&mut self, expressions: &'p [Expr]) -> Value<'p> {
        let mut all = Value::default();
        for expr in expressions {
            all.merge(&self.value(expr));
            all = self.heap.bounded(all);
        }
        all
    }

    /// Where the variable that `expr` names is declared, if it is one of this function.
    pub fn local(&self, expr: &Expr) -> Option<&'t Span> {
        self.typing.variable(&expr.span).filter(|_| matches!(expr.kind, ExprKind::Name))
    }

    pub fn may_be_map(&self, expr: &Expr) -> bool {
        !matches!(self.tracer.program.underlying(self.typing.type_of(expr)), GoType::List(_))
    }

    fn evaluate(&mut self, expr: &'p Expr, purpose: Purpose) -> Value<'p> {
        self.deeper(|frame| frame.by_kind(expr, purpose))
    }

    fn by_kind(&mut self, expr: &'p Expr, purpose: Purpose) -> Value<'p> {
        if let Some(Callee::Function(function)) = self.typing.callee(expr) {
            return Value::of(self.heap.add_root(Root::Function(*function)));
        }
        match &expr.kind {
            ExprKind::Name => match self.local(expr) {
                Some(declaration) => self.variable(declaration.start),
                None => self.global(expr),
            },
            ExprKind::Selector { .. } => self.selector(expr, purpose),
            ExprKind::Composite { elements, .. } => self.composite(expr, elements),
            ExprKind::Closure(closure) => self.closure(expr, closure),
            ExprKind::Call { .. } => self.call(expr, 1).into_iter().next().unwrap_or_default(),
            ExprKind::Index { operand, indices } => self.element(operand, indices, purpose),
            ExprKind::Unary { operator: Operator::Ampersand, operand } => self.address(operand.bare()),
            ExprKind::Unary { operator: Operator::Star | Operator::Arrow, operand }
            | ExprKind::Slice { operand, .. }
            | ExprKind::Assert { operand, .. } => self.evaluate(operand.bare(), purpose),
            ExprKind::Unary { operand, .. } => self.value(operand).weakened(Role::Derived),
            ExprKind::Binary { first, rest } => {
                let (mut value, mut number) = (self.value(first), self.number(first));
                for (operator, operand) in rest {
                    value = self.operation(value, number.take(), *operator, operand);
                }
                value
            }
            _ => Value::default(),
        }
    }

    fn global(&mut self, expr: &Expr) -> Value<'p> {
        let program = self.tracer.program;
        if matches!(program.underlying(self.typing.type_of(expr).pointee()), GoType::Struct(_)) {
            return Value::of(self.heap.add_root(Root::Global));
        }
        Value::default()
    }

    fn address(&mut self, operand: &'p Expr) -> Value<'p> {
        match self.local(operand) {
            Some(declaration) if !self.is_struct(self.typing.type_of(operand)) => {
                self.shared_variable(declaration.start)
            }
            _ => self.value(operand),
        }
    }

    /// An element of a table of constants is chosen by its key.
    fn element(&mut self, operand: &'p Expr, indices: &'p [Expr], purpose: Purpose) -> Value<'p> {
        let mut value = self.evaluate(operand.bare(), purpose);
        let is_table = value.places().all(|place| !self.heap.is_callers(place));
        let role = if is_table { Role::Chooses } else { Role::Possible };
        if value.is_constant() || self.may_be_map(operand) {
            value.merge(&self.union(indices).weakened(role));
        }
        value
    }

    pub fn selector(&mut self, expr: &'p Expr, purpose: Purpose) -> Value<'p> {
        let ExprKind::Selector { operand, name } = &expr.kind else { return Value::default() };
        let selection = self.typing.selection(expr);
        let owner = self.owner_of_member(operand, selection, purpose);
        if owner.is_constant() {
            return if selection.is_none() { self.global(expr) } else { owner };
        }
        let step = match selection.map(|selection| (&selection.member, selection)) {
            // The cases of a oneof are read as members of its message.
            Some((Member::Oneof(_), _)) if purpose == Purpose::Read => return owner,
            Some((Member::Method(_) | Member::InterfaceMethod, _)) => return owner.weakened(Role::Derived),
            _ => self.step(selection, self.typing.type_of(operand), name),
        };
        let read = Some((self.scope.file, expr));
        self.heap
            .select(&owner, &step, purpose)
            .map(|part| if part.is_same() { Part { read, ..part } } else { part })
    }

    /// The value of `operand`, or of the struct embedded in it that has the selected member.
    pub fn owner_of_member(
        &mut self,
        operand: &'p Expr,
        selection: Option<&Selection<'p>>,
        purpose: Purpose,
    ) -> Value<'p> {
        let mut value = if purpose == Purpose::Read { self.value(operand) } else { self.target(operand) };
        for (owner, name) in selection.iter().flat_map(|selection| &selection.through) {
            let step = Step { owner: struct_owner(owner), name: name.clone(), is_transparent: true };
            value = self.heap.select(&value, &step, purpose);
        }
        value
    }

    fn step(&self, selection: Option<&Selection<'p>>, owner: &GoType, name: &Span) -> Step {
        let (owner, name, is_transparent) =
            match selection.map(|selection| (&selection.member, &selection.owner)) {
                Some((Member::Message(member), _)) => {
                    (Owner::Message(MessageId::of(member.message)), member.field.name().into(), false)
                }
                Some((Member::Oneof(message), _)) => {
                    (Owner::Message(MessageId::of(message)), self.text(name).into(), true)
                }
                Some((Member::Field { name, is_embedded }, owner)) => {
                    (struct_owner(owner), name.clone(), *is_embedded)
                }
                _ => (struct_owner(&owner.name().cloned()), self.text(name).into(), false),
            };
        Step { owner, name, is_transparent }
    }

    fn composite(&mut self, literal: &'p Expr, elements: &'p [Element]) -> Value<'p> {
        let (program, ty) = (self.tracer.program, self.typing.type_of(literal));
        let is_container = matches!(program.underlying(ty), GoType::List(_) | GoType::Map(..));
        let root = match ty.name() {
            Some(name) if program.generated.is_wrapper(name) => Root::Wrapper,
            _ if is_container => Root::Cell,
            _ => Root::Made,
        };
        let made = self.heap.add_root(root);
        self.heap[made].guards = self.innermost_guards();
        for element in elements {
            let mut value = self.value(&element.value);
            let selection = self.typing.element(element);
            let key = element.key.as_ref().filter(|key| !is_container && matches!(key.kind, ExprKind::Name));
            if selection.is_none() && key.is_none() {
                value.merge(&self.union(element.key.as_slice()).weakened(Role::Derived));
                self.heap.add_inputs(made, &value);
                continue;
            }
            let member =
                self.heap.member(made, &self.step(selection, ty, &key.unwrap_or(&element.value).span));
            let statement = self.statement(&element.span(), &element.value.span, Subject::Literal(literal));
            self.store(&Value::of(member), value, &statement);
        }
        Value::of(made)
    }

    fn closure(&mut self, expr: &'p Expr, closure: &'p Closure) -> Value<'p> {
        let summary = Rc::new(self.run_closure(expr, closure));
        let place = self.heap.add_root(Root::Closure(self.tracer.closures.len()));
        self.tracer.closures.push(Rc::clone(&summary));
        for capture in &summary.captures {
            let value = if capture.is_assigned {
                self.shared_variable(capture.declaration)
            } else {
                self.variable(capture.declaration)
            };
            let member = self.heap.member(place, &capture_step(capture.declaration));
            self.heap.add_inputs(member, &value);
        }
        Value::of(place)
    }
}

fn struct_owner(name: &Option<TypeName>) -> Owner {
    name.clone().map_or(Owner::Unknown, Owner::Struct)
}
