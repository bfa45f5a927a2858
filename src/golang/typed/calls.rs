//! The types of calls, with type arguments inferred from the arguments.

use super::checker::Checker;
use super::expressions::Meaning;
use super::types::{Basic, Bindings, FunctionType, GoType};
use super::typing::{Builtin, Callee};
use crate::base::limits;
use crate::golang::syntax::Expr;

impl<'p> Checker<'p> {
    pub fn call(&mut self, callee: &'p Expr, arguments: &'p [Expr], is_spread: bool) -> GoType {
        let (ty, callee) = self.meaning(callee, &GoType::Unknown);
        let given: Vec<Meaning<'p>> =
            arguments.iter().map(|argument| self.meaning(argument, &GoType::Unknown)).collect();
        let first = || match given.first() {
            Some((_, Some(Callee::External(name)))) => GoType::named(name.clone()),
            Some((ty, _)) => ty.clone(),
            None => GoType::Unknown,
        };
        match callee {
            Some(Callee::Type) => return ty,
            Some(Callee::Builtin(Builtin::New)) => return first().pointer(),
            Some(Callee::Builtin(Builtin::Make | Builtin::Append | Builtin::Extreme)) => return first(),
            Some(Callee::Builtin(Builtin::Length)) => {
                return GoType::Basic(Basic::Integer { bits: None, is_signed: true });
            }
            _ => {}
        }
        let GoType::Function(function) = self.program.underlying(&ty) else { return GoType::Unknown };
        let mut bindings = Bindings::new();
        if matches!(callee, Some(Callee::Function(generic)) if !generic.function.type_parameters.is_empty()) {
            for (index, (argument, _)) in given.iter().enumerate() {
                if let Some(parameter) = parameter_type(&function, index, is_spread) {
                    self.unify(parameter, argument, &mut bindings);
                }
            }
        }
        match function.results.as_slice() {
            [only] => only.bound(&bindings),
            results => GoType::Tuple(results.iter().map(|result| result.bound(&bindings)).collect()),
        }
    }

    /// Binds the type parameters in `pattern` to what stands at their places in `actual`.
    fn unify(&self, pattern: &GoType, actual: &GoType, bindings: &mut Bindings) {
        let mut all = |patterns: &[GoType], actuals: &[GoType]| {
            for (pattern, actual) in patterns.iter().zip(actuals) {
                self.unify(pattern, actual, bindings);
            }
        };
        match (pattern, actual) {
            (_, GoType::Unknown) => {}
            (GoType::Parameter(name), _) if is_small(actual, &mut { limits::GO_TYPE_DEPTH }) => {
                bindings.push((name.clone(), actual.clone()));
            }
            (GoType::Named(_, patterns), GoType::Named(_, actuals)) => all(patterns, actuals),
            _ => match (pattern, &self.program.underlying(actual)) {
                (GoType::Pointer(pattern), GoType::Pointer(actual))
                | (GoType::List(pattern), GoType::List(actual))
                | (GoType::Channel(pattern), GoType::Channel(actual)) => {
                    self.unify(pattern, actual, bindings)
                }
                (GoType::Map(key, value), GoType::Map(actual_key, actual_value)) => {
                    self.unify(key, actual_key, bindings);
                    self.unify(value, actual_value, bindings);
                }
                (GoType::Function(pattern), GoType::Function(actual)) => {
                    all(&pattern.parameters, &actual.parameters);
                    all(&pattern.results, &actual.results);
                }
                _ => {}
            },
        }
    }
}

fn parameter_type(function: &FunctionType, index: usize, is_spread: bool) -> Option<&GoType> {
    let is_gathered = function.is_variadic && !is_spread && index + 1 >= function.parameters.len();
    match function.parameters.last() {
        Some(GoType::List(element)) if is_gathered => Some(element),
        _ => function.parameters.get(index),
    }
}

/// Keeps a run of generic calls from building a type that doubles with each.
fn is_small(ty: &GoType, parts_left: &mut usize) -> bool {
    let Some(rest) = parts_left.checked_sub(1) else { return false };
    *parts_left = rest;
    match ty {
        GoType::Named(_, parts) | GoType::Tuple(parts) => parts.iter().all(|part| is_small(part, parts_left)),
        GoType::Pointer(inner) | GoType::List(inner) | GoType::Channel(inner) => is_small(inner, parts_left),
        GoType::Map(key, value) => is_small(key, parts_left) && is_small(value, parts_left),
        GoType::Function(function) => {
            function.parameters.iter().chain(&function.results).all(|part| is_small(part, parts_left))
        }
        GoType::Struct(inner) | GoType::Interface(inner) => {
            inner.fields.iter().all(|field| is_small(&field.ty, parts_left))
        }
        GoType::Unknown | GoType::Basic(_) | GoType::Parameter(_) => true,
    }
}
