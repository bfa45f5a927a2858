//! Runs calls: built-in functions, and functions that are followed or not.

use super::conditions::{is_duration, scale_of_method};
use super::frame::Frame;
use super::heap::Root;
use super::summary::{Argument, Call};
use super::value::{Part, Read, Value};
use crate::drift::transfer::Role;
use crate::golang::ir::{self, Constant, Op, OpId, OpKind, Target, library};
use crate::golang::syntax::Function;
use crate::golang::typed::{Basic, Builtin, Callable, GoType, Program};

impl<'p> Frame<'_, 'p> {
    /// Returns its results.
    pub fn call(&mut self, op: &'p Op, call: &'p ir::Call) -> Vec<Value<'p>> {
        let (body, count): (_, usize) = (self.body, call.result_count);
        let lone_receiver: Option<OpId> = match call.arguments[..] {
            [receiver] if call.has_receiver => Some(receiver),
            _ => None,
        };
        if let Some(duration) = lone_receiver.filter(|receiver| is_duration(&body[*receiver].ty)) {
            return vec![self.value(duration).scaled(scale_of_method(body.text(&call.name)))];
        }
        let arguments: Vec<Argument<'p>> = self.arguments(call);
        match call.target {
            Target::Builtin(builtin) => vec![self.builtin(builtin, &call.arguments)],
            Target::Function(id) if let Some(function) = self.tracer.program.function(id) => {
                let results: Vec<Value<'p>> = self.follow(function, op, arguments, count);
                let Some(receiver) = lone_receiver else { return results };
                // What a getter reads is read here.
                let read = Some(Read { body, operand: &body[receiver].span, name: &call.name });
                results.iter().map(|result| result.map(|part| Part { read, ..part })).collect()
            }
            Target::Value(callee) => self.call_value(
                Call { callee: self.value(callee), arguments, results: Vec::new(), order: 0 },
                op,
                count,
            ),
            _ => self.untraced(&arguments, count),
        }
    }

    /// A call that prints fills only what is passed with `&`. One that starts with a text is taken to print.
    fn arguments(&self, call: &ir::Call) -> Vec<Argument<'p>> {
        let (package, name) = (call.package.as_deref().unwrap_or_default(), self.body.text(&call.name));
        let first: Option<&OpId> = call.arguments.get(usize::from(call.has_receiver));
        let only_prints: bool = first
            .is_some_and(|it| matches!(self.body[*it].kind, OpKind::Constant(Constant::Text { .. })))
            || library::prints(package, name);
        let is_codec: bool = library::encodes(package, name) || library::decodes(package, name);
        let argument = |(index, id): (usize, &OpId)| {
            let may_be_filled: bool = match &self.body[*id] {
                _ if index == 0 && call.has_receiver => !matches!(call.target, Target::Interface { .. }),
                Op { kind: OpKind::Address { .. }, .. } => true,
                Op { ty, .. } => {
                    !only_prints
                        && matches!(self.tracer.program.underlying(ty), GoType::Pointer(_) | GoType::Map(..))
                }
            };
            let value: Value<'p> =
                self.value(*id).map(|part| Part { is_serialised: part.is_serialised || is_codec, ..part });
            Argument { value, may_be_filled }
        };
        call.arguments.iter().enumerate().map(argument).collect()
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[OpId]) -> Value<'p> {
        let mut all = Value::default();
        for argument in arguments {
            all.merge(&self.value(*argument));
            all = self.heap.bounded(all);
        }
        match builtin {
            Builtin::Append => all,
            Builtin::Extreme => all.scaled(Some(1.0)),
            Builtin::Length => all.weakened(Role::Tested),
            _ => Value::default(),
        }
    }

    pub fn follow(
        &mut self,
        function: Callable<'p>,
        call: &'p Op,
        arguments: Vec<Argument<'p>>,
        count: usize,
    ) -> Vec<Value<'p>> {
        let given: usize = arguments.iter().filter(|argument| !argument.value.is_constant()).count();
        let is_worth_following: bool = call_can_carry_values(self.tracer.program, function, given);
        let summary = if is_worth_following { self.tracer.summary(function) } else { None };
        let results = summary.and_then(|summary| self.replay(&summary, None, &arguments, call));
        results.unwrap_or_else(|| self.untraced(&arguments, count))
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

/// Whether any call of `function` can take part in a conversion.
pub fn can_carry_values(program: &Program<'_>, callable: Callable<'_>) -> bool {
    let Function { receiver, signature, .. } = callable.function;
    // One parameter may be variadic.
    let most_given: usize =
        if signature.parameters.is_empty() { receiver.iter().count() } else { usize::MAX };
    call_can_carry_values(program, callable, most_given)
}

/// It can only if it returns data, or is given a value to fill and one to fill it from.
fn call_can_carry_values(program: &Program<'_>, function: Callable<'_>, given: usize) -> bool {
    let GoType::Function(signature) = program.signature(function) else { return false };
    let is_data = |result: &GoType| !matches!(result, GoType::Basic(Basic::Error));
    signature.results.iter().any(is_data) || given > 1
}
