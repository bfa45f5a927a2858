//! Adds calls to a graph: casts, built-in functions, accessors, closures and the rest.

use super::builder::Builder;
use super::graph::{AccessKind, Call, Node, Port, Slot, Target};
use crate::base::source::Span;
use crate::golang::syntax::{Expr, ExprKind, Operator};
use crate::golang::typed::{Access, Builtin, Callable, Callee, GoType, Member};

impl<'p> Builder<'_, 'p> {
    /// The first `count` results of the call `expr`.
    pub fn call(&mut self, expr: &'p Expr, count: usize) -> Vec<Option<Node>> {
        let ExprKind::Call { callee, arguments, .. } = &expr.kind else { return Vec::new() };
        let (typing, callee) = (self.typing, callee.bare());
        let (receiver, name) = match &callee.kind {
            ExprKind::Selector { operand, name } => (Some(&**operand), name),
            _ => (None, &callee.span),
        };
        let target = match (typing.callee(callee), arguments.as_slice()) {
            (Some(Callee::Builtin(Builtin::Copy)), [target, source]) => {
                self.assign(target, source);
                return Vec::new();
            }
            (Some(Callee::Type | Callee::Builtin(_)), _) => return vec![Some(self.union(arguments))],
            // The declarations of `slices.Collect` and its like have no body.
            (Some(Callee::Function(known)), _) if known.function.body.is_none() => {
                return vec![Some(self.union(arguments))];
            }
            (Some(Callee::Function(function)), _) => Target::Function(*function),
            (Some(Callee::External(_)), _) => Target::Outside,
            (None, _) => match receiver {
                Some(receiver) => return self.method(callee, receiver, name, arguments, count),
                None => return self.call_value(callee, arguments, count),
            },
        };
        self.add_call(target, name, arguments.iter(), count)
    }

    fn union(&mut self, expressions: &'p [Expr]) -> Node {
        let all = self.node();
        for expr in expressions {
            let value = self.value(expr);
            self.connect(value, Some(all), &expr.span);
        }
        all
    }

    fn method(
        &mut self,
        selector: &'p Expr,
        receiver: &'p Expr,
        name: &Span,
        arguments: &'p [Expr],
        count: usize,
    ) -> Vec<Option<Node>> {
        let (selection, receiver_type) = (self.typing.selection(selector), self.typing.type_of(receiver));
        let target = match (selection.map(|selection| (&selection.member, selection)), arguments) {
            (Some((Member::Message(field), _)), [value]) if field.access == Access::Set => {
                let slot = self.slot(selection, receiver_type, name);
                self.store(value, |builder, kind| builder.member(kind, receiver, slot, name));
                return Vec::new();
            }
            (Some((Member::Message(_) | Member::Oneof(_) | Member::Build, _)), _) => {
                let slot = self.slot(selection, receiver_type, name);
                return vec![self.member(AccessKind::Load, receiver, slot, name)];
            }
            (Some((Member::Method(_), _)), [])
                if let Some(field) = self.field_of_getter(receiver_type, name) =>
            {
                return vec![self.member(AccessKind::Load, receiver, Some(field), name)];
            }
            (Some((Member::Method(method), _)), _) => Target::Function(*method),
            (Some((Member::InterfaceMethod, selection)), _) => {
                let is_interface = matches!(self.program.underlying(receiver_type), GoType::Interface(_));
                let declaring = selection.owner.clone().filter(|_| !is_interface).map(GoType::named);
                Target::InterfaceMethod(
                    declaring.unwrap_or_else(|| receiver_type.clone()),
                    selection.ty.clone(),
                )
            }
            (Some((Member::Field { .. }, _)), _) => return self.call_value(selector, arguments, count),
            (None, _) if self.typing.package_value(selector).is_some() => {
                return self.call_value(selector, arguments, count);
            }
            (None, _) => Target::Outside,
        };
        self.add_call(target, name, std::iter::once(receiver).chain(arguments), count)
    }

    /// `x.GetSize()` is taken for `x.Size`, so that a getter is no reader by itself.
    fn field_of_getter(&self, owner: &GoType, getter: &Span) -> Option<Slot> {
        let field = self.program.select(owner, self.text(getter).strip_prefix("Get")?)?;
        self.slot(Some(&field), owner, getter)
    }

    /// A closure of this function is entered at once. Any other function value is not known.
    fn call_value(&mut self, callee: &'p Expr, arguments: &'p [Expr], count: usize) -> Vec<Option<Node>> {
        let ports = match &callee.kind {
            ExprKind::Closure(closure) => Some(self.closure(closure)),
            _ => self.local(callee).and_then(|variable| self.closures.get(&variable.start)).cloned(),
        };
        let Some(ports) = ports else {
            self.value(callee);
            return self.add_call(Target::Unknown, &callee.span, arguments.iter(), count);
        };
        let at = |port: Port| ports.iter().find(|(known, _)| *known == port).map(|(_, node)| *node);
        for (index, argument) in arguments.iter().enumerate() {
            let value = self.value(argument);
            self.connect(value, at(Port::Parameter(index)), &argument.span);
        }
        (0..count).map(|index| at(Port::Result(index))).collect()
    }

    /// In `Map(list, convert)`, `convert` is taken to get the other arguments, and to give the results.
    fn add_call(
        &mut self,
        target: Target<'p>,
        name: &Span,
        arguments: impl Iterator<Item = &'p Expr>,
        count: usize,
    ) -> Vec<Option<Node>> {
        let results: Vec<Node> = (0..count).map(|_| self.node()).collect();
        let returned: Vec<(Port, Node)> = (0..).map(Port::Result).zip(results.iter().copied()).collect();
        let mut call =
            Call { target, span: name.clone(), end: name.end, given: Vec::new(), taken: returned.clone() };
        let mut closure_ports: Vec<(Port, Node)> = Vec::new();
        let mut function_values: Vec<(usize, usize)> = Vec::new();
        for (index, argument) in arguments.map(Expr::bare).enumerate() {
            call.end = call.end.max(argument.span.end);
            if let ExprKind::Closure(closure) = &argument.kind {
                closure_ports.extend(self.closure(closure));
            } else if let Some(function_value) = self.note_function_value(argument) {
                function_values.push(function_value);
            } else {
                self.add_argument(&mut call, index, argument);
            }
        }
        for (port, node) in closure_ports {
            match port {
                Port::Result(index) => self.connect(Some(node), results.get(index).copied(), name),
                Port::Parameter(_) => {
                    call.given.iter().for_each(|(_, given)| self.connect(Some(*given), Some(node), name));
                }
            }
        }
        for (index, first) in function_values {
            let ports = [first, first + 1].map(Port::Parameter);
            let given = call.given.iter().flat_map(|(_, node)| ports.map(|port| (port, *node)));
            (self.graph.calls[index].given, self.graph.calls[index].taken) =
                (given.collect(), returned.clone());
        }
        self.graph.calls.push(call);
        results.into_iter().map(Some).collect()
    }

    fn add_argument(&mut self, call: &mut Call<'p>, index: usize, argument: &'p Expr) {
        // `f(g())` spreads the results of `g`.
        if let GoType::Tuple(results) = self.typing.type_of(argument) {
            let given = self.call(argument, results.len()).into_iter().zip(index..);
            call.given.extend(given.filter_map(|(node, index)| Some((Port::Parameter(index), node?))));
            return;
        }
        let port = Port::Parameter(index);
        let value = self.value(argument);
        call.given.extend(value.map(|node| (port, node)));

        let has_pointer_receiver = |callee: Callable<'_>| {
            let receiver = callee.function.receiver.as_ref();
            receiver.is_some_and(|receiver| matches!(receiver.ty.kind, ExprKind::Unary { .. }))
        };
        let is_addressed =
            index == 0 && matches!(call.target, Target::Function(callee) if has_pointer_receiver(callee));
        let filled = match &argument.kind {
            // As in `flag.IntVar(&options.Size, …)`.
            ExprKind::Unary { operator: Operator::Ampersand, operand } => {
                self.container(operand, AccessKind::Store)
            }
            _ if value.is_some() && (is_addressed || self.is_reference(self.typing.type_of(argument))) => {
                self.container(argument, AccessKind::WriteBack)
            }
            _ => None,
        };
        call.taken.extend(filled.map(|node| (port, node)));
    }

    /// If `expr` names a function or a method without calling it, adds a call that has no arguments yet.
    /// Returns its index, and that of the first parameter after any receiver.
    pub fn note_function_value(&mut self, expr: &'p Expr) -> Option<(usize, usize)> {
        let (function, first) = match (self.typing.callee(expr), self.typing.selection(expr)) {
            (Some(Callee::Function(function)), _) => (*function, 0),
            (None, Some(selection)) if let Member::Method(method) = selection.member => (method, 1),
            _ => return None,
        };
        let (target, span) = (Target::FunctionValue(function), expr.span.clone());
        self.graph.calls.push(Call { target, end: usize::MAX, span, given: Vec::new(), taken: Vec::new() });
        Some((self.graph.calls.len() - 1, first))
    }
}
