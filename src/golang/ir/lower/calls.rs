//! Lowers what is written as a call. A cast, a generated accessor, `new` and `copy` turn out to be none.

use std::sync::Arc;

use super::Lowering;
use crate::base::source::Span;
use crate::golang::ir::{Call, Constant, Make, OpId, OpKind, Place, Root, Selector, Step, Target, Timing};
use crate::golang::syntax::{Expr, ExprKind};
use crate::golang::typed::{Access, Builtin, Callable, Callee, GoType, Member, Selection, TypeName};

/// What is called, with its receiver and its package.
type Called = (Target, Option<OpId>, Option<Arc<str>>);

impl<'p> Lowering<'_, 'p> {
    pub(super) fn call(&mut self, expr: &'p Expr, result_count: usize) -> OpId {
        let ExprKind::Call { callee, arguments, is_spread } = &expr.kind else { return self.value(expr) };
        let callee: &'p Expr = callee.bare();
        if let Some(op) = self.in_place_of_call(expr, callee, arguments) {
            return op;
        }
        let (target, receiver, package): Called = self.called(callee);
        // `f(g())` spreads the results of `g`.
        let count: usize = match arguments.first().map(|first| self.typing.type_of(first)) {
            Some(GoType::Tuple(results)) => results.len(),
            _ => 1,
        };
        let arguments: Vec<OpId> = receiver.into_iter().chain(self.values(arguments, count)).collect();
        let (name, has_receiver): (Span, bool) = (name_of(callee).clone(), receiver.is_some());
        let callee: Span = callee.span.clone();
        let (is_spread, timing): (bool, Timing) = (*is_spread, Timing::Now);
        let call =
            Call { target, name, callee, arguments, has_receiver, is_spread, timing, result_count, package };
        self.value_of(expr, OpKind::Call(Box::new(call)))
    }

    fn in_place_of_call(&mut self, expr: &'p Expr, callee: &'p Expr, arguments: &'p [Expr]) -> Option<OpId> {
        let is_type =
            |expr: &Expr| matches!(self.typing.callee(expr), Some(Callee::Type | Callee::External(_)));
        let kind: OpKind = match (self.typing.callee(callee), arguments) {
            (Some(Callee::Type), [value]) => OpKind::Convert(self.value(value)),
            (Some(Callee::Builtin(Builtin::New)), [value]) if !is_type(value) => {
                OpKind::Address { of: Place::of(Root::Value(self.value(value))), is_implied: false }
            }
            (Some(Callee::Builtin(Builtin::New | Builtin::Make)), [_, sizes @ ..]) => {
                self.values(sizes, 1);
                OpKind::Make(Make::Allocation)
            }
            (Some(Callee::Builtin(Builtin::Copy)), [target, source]) => {
                let (target, source): (Place, OpId) = (self.place(target), self.value(source));
                return Some(self.store(target.then(Step::ANY_ELEMENT), source, &expr.span));
            }
            (None, _) => return self.accessor(expr, callee, arguments),
            _ => return None,
        };
        Some(self.value_of(expr, kind))
    }

    fn accessor(&mut self, expr: &'p Expr, callee: &'p Expr, arguments: &'p [Expr]) -> Option<OpId> {
        let access: Access = match self.typing.selection(callee)?.member {
            Member::Message(field) => field.access,
            Member::Oneof(_) | Member::Build => Access::Get,
            _ => return None,
        };
        let place: Place = self.selected(callee)?;
        Some(match (access, arguments) {
            (Access::Set, [argument]) => {
                let value: OpId = self.value(argument);
                self.store(place, value, &expr.span)
            }
            (Access::Clear, _) => {
                let nil: OpId = self.add(OpKind::Constant(Constant::Nil), &expr.span, GoType::Unknown);
                self.store(place, nil, &expr.span)
            }
            (Access::Has, _) => {
                let value: OpId = self.add(OpKind::Load(place), &expr.span, GoType::Unknown);
                self.value_of(expr, OpKind::Presence(value))
            }
            _ => self.value_of(expr, OpKind::Load(place)),
        })
    }

    fn called(&mut self, callee: &'p Expr) -> Called {
        let selection: Option<&Selection<'p>> = self.typing.selection(callee);
        let is_variable: bool = self.typing.package_value(callee).is_some()
            || matches!(selection, Some(Selection { member: Member::Field { .. }, .. }));
        match (self.typing.callee(callee), &callee.kind) {
            (Some(Callee::Builtin(builtin)), _) => (Target::Builtin(*builtin), None, None),
            (Some(Callee::Function(function)), _) => declared(*function, None),
            (Some(Callee::External(name)), _) => (Target::External, None, Some(Arc::clone(&name.package))),
            (None, ExprKind::Selector { operand, name }) if !is_variable => {
                self.method(operand, name, selection)
            }
            _ => (Target::Value(self.value(callee)), None, None),
        }
    }

    fn method(&mut self, operand: &'p Expr, name: &Span, selection: Option<&Selection<'p>>) -> Called {
        let Some(selection) = selection else {
            let receiver: OpId = self.value(operand);
            return (Target::External, Some(receiver), self.package_behind(receiver));
        };
        let ty: &GoType = self.typing.type_of(operand);
        let (whole, written) =
            (self.place(operand), Selector { operand: operand.span.clone(), name: name.clone() });
        let place: Place = self.select_field(whole, Some(selection), ty, written);
        if let Member::Method(method) = selection.member {
            let takes_pointer = method
                .function
                .receiver
                .as_ref()
                .is_some_and(|it| matches!(it.ty.kind, ExprKind::Unary { .. }));
            let kind: OpKind = if takes_pointer && !matches!(ty, GoType::Pointer(_)) {
                OpKind::Address { of: place, is_implied: true }
            } else {
                OpKind::Load(place)
            };
            return declared(method, Some(self.value_of(operand, kind)));
        }
        // A struct has the methods of an interface that it embeds.
        let interface: GoType = match (self.program.underlying(ty), &selection.owner) {
            (GoType::Interface(_), _) | (_, None) => ty.clone(),
            (_, Some(owner)) => GoType::named(owner.clone()),
        };
        let package: Option<Arc<str>> = selection.owner.as_ref().map(|owner| Arc::clone(&owner.package));
        let receiver: OpId = self.value_of(operand, OpKind::Load(place));
        (Target::Interface { interface, signature: selection.ty.clone() }, Some(receiver), package)
    }

    /// That of the value's type or, where that is unknown, the one that the value came from.
    pub(super) fn package_behind(&self, mut value: OpId) -> Option<Arc<str>> {
        loop {
            let op = &self.body[value];
            if let Some(name) = self.program.name_of(&op.ty) {
                return Some(name.package);
            }
            value = match (&op.kind, op.kind.place().map(|place| &place.root)) {
                (OpKind::Call(call), _) => return call.package.clone(),
                (_, Some(Root::Variable(variable))) => return self.origins.get(variable).cloned(),
                (_, Some(Root::Global(name))) => return self.package_behind_global(name),
                (OpKind::Result(earlier, _), _) | (_, Some(Root::Value(earlier))) => *earlier,
                _ => return None,
            };
        }
    }

    /// It is `text/template` for `var page = template.Must(…)`.
    fn package_behind_global(&self, name: &TypeName) -> Option<Arc<str>> {
        let Some((file, spec)) = self.program.value(name) else { return Some(Arc::clone(&name.package)) };
        let mut start: &Expr = spec.values.first()?;
        while let ExprKind::Call { callee: inner, .. } | ExprKind::Selector { operand: inner, .. } =
            &start.kind
        {
            start = inner;
        }
        self.program.import_called(file, file.syntax.text(&start.span))
    }
}

fn declared(function: Callable<'_>, receiver: Option<OpId>) -> Called {
    (Target::Function(function.id()), receiver, Some(Arc::clone(&function.file.package)))
}

/// `Name` in `package.Name[T]`.
fn name_of(callee: &Expr) -> &Span {
    match &callee.kind {
        ExprKind::Selector { name, .. } => name,
        ExprKind::Index { operand, .. } => name_of(operand),
        _ => &callee.span,
    }
}
