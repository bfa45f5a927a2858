//! Runs calls: casts, built-in functions, accessors of messages, and functions that are followed or not.

use super::conditions::{is_duration, scale_of_method};
use super::frame::Frame;
use super::heap::{Purpose, Root, Subject};
use super::summary::{Argument, Call};
use super::tracer::FunctionId;
use super::value::{Part, Value};
use crate::drift::transfer::Role;
use crate::golang::syntax::{Expr, ExprKind, Node, Operator};
use crate::golang::typed::{Access, Basic, Builtin, Callable, Callee, GoType, Member, Selection};

/// In statements and expressions.
const SHORT_FUNCTION: usize = 150;
/// Their functions only read what they are given.
const PRINTING_PACKAGES: [&str; 3] = ["fmt", "log", "log/slog"];

impl<'p> Frame<'_, 'p> {
    pub fn is_cast(&self, callee: &Expr) -> bool {
        matches!(self.typing.callee(callee), Some(Callee::Type))
    }

    /// The first `count` results of the call `expr`.
    pub fn call(&mut self, expr: &'p Expr, count: usize) -> Vec<Value<'p>> {
        let ExprKind::Call { callee, arguments, .. } = &expr.kind else { return Vec::new() };
        let (typing, callee) = (self.typing, callee.bare());
        match (typing.callee(callee), &callee.kind) {
            (Some(Callee::Type), _) => vec![self.union(arguments)],
            (Some(Callee::Builtin(builtin)), _) => vec![self.builtin(*builtin, expr, arguments)],
            (Some(Callee::Function(function)), _) => {
                let arguments = self.arguments(arguments, false);
                self.follow(*function, expr, arguments, count)
            }
            (Some(Callee::External(name)), _) => {
                let arguments = self.arguments(arguments, PRINTING_PACKAGES.contains(&&*name.package));
                self.untraced(&arguments, count)
            }
            (None, ExprKind::Selector { operand, .. })
                if !matches!(
                    typing.selection(callee),
                    Some(Selection { member: Member::Field { .. }, .. })
                ) =>
            {
                self.method(expr, callee, operand, arguments, count)
            }
            (None, _) => {
                let (callee, arguments) = (self.value(callee), self.arguments(arguments, false));
                self.call_value(Call { callee, arguments, results: Vec::new(), order: 0 }, expr, count)
            }
        }
    }

    /// A call that starts with a text is taken to print, and to fill only what is passed with `&`.
    fn arguments(&mut self, expressions: &'p [Expr], only_prints: bool) -> Vec<Argument<'p>> {
        if let [only] = expressions
            && let GoType::Tuple(results) = self.typing.type_of(only)
        {
            return self.values(expressions, results.len()).into_iter().map(Argument::read).collect();
        }
        let only_prints =
            only_prints || expressions.first().is_some_and(|first| matches!(first.kind, ExprKind::Literal));
        let argument = |expr: &'p Expr| {
            let is_address = matches!(expr.kind, ExprKind::Unary { operator: Operator::Ampersand, .. });
            let is_reference = matches!(self.typing.type_of(expr), GoType::Pointer(_) | GoType::Map(..));
            Argument { value: self.value(expr), may_be_filled: is_address || (is_reference && !only_prints) }
        };
        expressions.iter().map(argument).collect()
    }

    fn builtin(&mut self, builtin: Builtin, expr: &'p Expr, arguments: &'p [Expr]) -> Value<'p> {
        let is_type = |argument: &Expr| {
            matches!(self.typing.callee(argument), Some(Callee::Type | Callee::External(_)))
        };
        match (builtin, arguments) {
            (Builtin::New, [value]) if !is_type(value) => self.value(value),
            (Builtin::New | Builtin::Make, _) => Value::of(self.heap.add_root(Root::Made)),
            (Builtin::Append, _) => self.union(arguments),
            (Builtin::Extreme, _) => self.union(arguments).scaled(Some(1.0)),
            (Builtin::Length, _) => self.union(arguments).weakened(Role::Tested),
            (Builtin::Copy, [target, source]) => {
                let (targets, value) = (self.target(target), self.value(source));
                self.store(&targets, value, &self.statement(&expr.span, &source.span, Subject::None));
                Value::default()
            }
            _ => Value::default(),
        }
    }

    fn method(
        &mut self,
        call: &'p Expr,
        selector: &'p Expr,
        operand: &'p Expr,
        arguments: &'p [Expr],
        count: usize,
    ) -> Vec<Value<'p>> {
        let ExprKind::Selector { name, .. } = &selector.kind else { return Vec::new() };
        let selection = self.typing.selection(selector);
        let member = selection.map(|selection| &selection.member);
        match member {
            Some(Member::Build) => return vec![self.value(operand)],
            Some(Member::Oneof(_)) => return vec![self.selector(selector, Purpose::Read)],
            Some(Member::Message(field)) => {
                return vec![self.accessor(field.access, call, selector, operand, arguments)];
            }
            _ => {}
        }
        let receiver = self.owner_of_member(operand, selection, Purpose::Read);
        if is_duration(self.typing.type_of(operand)) && arguments.is_empty() {
            return vec![receiver.scaled(scale_of_method(self.text(name)))];
        }
        let may_be_filled = !matches!(member, Some(Member::InterfaceMethod));
        let mut all = vec![Argument { value: receiver, may_be_filled }];
        all.extend(self.arguments(arguments, false));
        let Some(Member::Method(method)) = member else { return self.untraced(&all, count) };
        let results = self.follow(*method, call, all, count);
        if !arguments.is_empty() {
            return results;
        }
        // What a getter reads is read here.
        let read = Some((self.scope.file, selector));
        results.iter().map(|result| result.map(|part| Part { read, ..part })).collect()
    }

    fn accessor(
        &mut self,
        access: Access,
        call: &'p Expr,
        selector: &'p Expr,
        operand: &'p Expr,
        arguments: &'p [Expr],
    ) -> Value<'p> {
        match (access, arguments) {
            (Access::Get, _) => self.selector(selector, Purpose::Read),
            (Access::Has, _) => self.selector(selector, Purpose::Read).weakened(Role::Tested),
            (Access::Set, [argument]) => {
                let (value, targets) = (self.value(argument), self.selector(selector, Purpose::Write));
                self.store(
                    &targets,
                    value,
                    &self.statement(&call.span, &argument.span, self.subject(operand)),
                );
                Value::default()
            }
            _ => Value::default(),
        }
    }

    pub fn follow(
        &mut self,
        function: Callable<'p>,
        call: &'p Expr,
        arguments: Vec<Argument<'p>>,
        count: usize,
    ) -> Vec<Value<'p>> {
        let summary =
            if self.is_worth_following(function, &arguments) { self.tracer.summary(function) } else { None };
        let results = summary.and_then(|summary| self.replay(&summary, None, &arguments, call));
        results.unwrap_or_else(|| self.untraced(&arguments, count))
    }

    /// A call can take part in a conversion only if it returns data, or gets a value to fill and one to
    /// fill it from. A long function is worth its cost only if it handles a message, a message's field
    /// or the struct of a configured pair.
    fn is_worth_following(&mut self, callable: Callable<'p>, arguments: &[Argument<'p>]) -> bool {
        let program = self.tracer.program;
        let GoType::Function(signature) = program.signature(callable) else { return false };
        let is_error = |result: &GoType| matches!(result, GoType::Basic(Basic::Error));
        let given = arguments.iter().filter(|argument| !argument.value.is_constant()).count();
        if signature.results.iter().all(is_error) && given < 2 {
            return false;
        }
        let mut names = signature.parameters.iter().chain(&signature.results).filter_map(GoType::core_name);
        let mut parts = arguments.iter().flat_map(|argument| argument.value.parts());
        names.any(|name| program.generated.declares(name) || self.tracer.wanted.structs.contains(name))
            || parts.any(|part| part.role <= Role::Derived && self.heap.is_in_message(part.place))
            || *self
                .tracer
                .is_short
                .entry(FunctionId::of(callable.function))
                .or_insert_with(|| is_short(callable))
    }

    /// Code that is not followed may make its results of any argument, and fill any that it can.
    pub fn untraced(&mut self, arguments: &[Argument<'p>], count: usize) -> Vec<Value<'p>> {
        let mut inputs = Value::default();
        for argument in arguments {
            inputs.merge(&argument.value.weakened(Role::Derived));
            inputs = self.heap.bounded(inputs);
        }
        for argument in arguments.iter().filter(|argument| argument.may_be_filled) {
            for place in argument.value.places() {
                let others = inputs.parts().iter().filter(|part| part.place != place);
                self.heap.add_inputs(place, &others.map(|part| part.weakened(Role::Possible)).collect());
            }
        }
        self.call_back(arguments);
        let result = |_| {
            let place = self.heap.add_root(Root::Unknown);
            self.heap.add_inputs(place, &inputs);
            Value::of(place)
        };
        (0..count).map(result).collect()
    }
}

fn is_short(Callable { file, function }: Callable<'_>) -> bool {
    let mut count: usize = 0;
    for statement in file.syntax.body(function).iter().flat_map(|body| &body.statements) {
        Node::Stmt(statement).walk(&mut |_| {
            count += 1;
            count <= SHORT_FUNCTION
        });
    }
    count <= SHORT_FUNCTION
}
