//! Decoding or merging into a message that already holds something is a write of each of its fields, and
//! one that no edit can follow with a write of the peer.

use std::collections::{HashMap, HashSet};
use std::ptr;

use super::ownership::Ownership;
use crate::base::source::{Location, Span};
use crate::edit::go::{Body, Called, Local, tree};
use crate::golang::syntax::{Expr, ExprKind, Function};
use crate::golang::typed::{Callable, GoType, Program, TypeName};
use crate::schema::{FullName, Message, Schema};

/// The generated methods that write to their message without emptying it first, or let reflection do so.
const MERGING_METHODS: [&str; 7] = [
    "ProtoReflect",
    "Unmarshal",
    "UnmarshalJSON",
    "UnmarshalVT",
    "UnmarshalVTUnsafe",
    "XXX_Merge",
    "XXX_Unmarshal",
];

/// For each message, the first call in the checkout's code that may merge into one.
pub fn find(ownership: &Ownership<'_>) -> HashMap<FullName, Location> {
    let mut merges: HashMap<FullName, Location> = HashMap::new();
    for body in ownership.callers.all_bodies().filter(|body| !body.is_test()) {
        body.walk(&mut |at| {
            let Some(call) = at.expr(0).filter(|it| matches!(it.kind, ExprKind::Call { .. })) else { return };
            for target in targets(ownership, &body, call) {
                for message in messages_behind(&body, ownership.schema, target) {
                    merges.entry(message.name.clone()).or_insert_with(|| body.file.at(&call.span));
                }
            }
        });
    }
    merges
}

/// The receiver and the arguments of `call` that hold messages which it may merge into.
fn targets<'f>(ownership: &Ownership<'f>, body: &Body<'f>, call: &'f Expr) -> Vec<&'f Expr> {
    let ExprKind::Call { arguments, .. } = &call.kind else { return Vec::new() };
    let mut targets: Vec<&'f Expr> = Vec::new();
    if let Some(receiver) = body.receiver_of(call)
        && tree::call(body.file, call).is_some_and(|call| MERGING_METHODS.contains(&call.name))
        && !matches!(body.called(call), Some(Called::Function(_)))
    {
        targets.push(receiver);
    }
    for (index, argument) in arguments.iter().enumerate() {
        let is_pointer = matches!(body.underlying(uncovered(body, argument)), GoType::Pointer(_));
        if is_pointer
            && !messages_behind(body, ownership.schema, argument).is_empty()
            && (Search { ownership, entered: HashSet::new() }).may_merge(body, call, index)
        {
            targets.push(argument);
        }
    }
    targets.retain(|target| !is_empty(body, target));
    targets
}

struct Search<'o, 'f> {
    ownership: &'o Ownership<'f>,
    /// The variables that it has followed a value into.
    entered: HashSet<(*const Function, usize)>,
}

impl<'f> Search<'_, 'f> {
    /// A function of the checkout that takes the message by its own type is searched in its turn.
    fn may_merge(&mut self, body: &Body<'f>, call: &'f Expr, index: usize) -> bool {
        let ExprKind::Call { callee, .. } = &call.kind else { return false };
        match (body.called(call), body.underlying(callee)) {
            (Some(Called::Conversion | Called::Builtin(_) | Called::Accessor(_)), _) => false,
            (Some(Called::Function(callable)), _) => self.may_merge_within(callable, index),
            _ if self.ownership.sends(body, call) => false,
            // A method of an interface, or a function value. One that takes any number of values prints them.
            (Some(Called::Unknown), GoType::Function(signature)) => {
                let is_variadic = signature.is_variadic && index + 1 >= signature.parameters.len();
                !is_variadic && signature.parameters.get(index).is_some_and(|ty| hides_type(body.program, ty))
            }
            _ => body.library_may_merge(call, index),
        }
    }

    fn may_merge_within(&mut self, callable: Callable<'f>, index: usize) -> bool {
        let names: Vec<Option<&Span>> =
            tree::parameter_names(&callable.function.signature.parameters).collect();
        let Some(name) = names.get(index).or(names.last()).copied().flatten() else { return false };
        let body = self.ownership.callers.body(callable);
        hides_type(body.program, body.typing.type_at(name))
            && body.locals.at(name.start).is_some_and(|parameter| self.may_merge_by(&body, parameter))
    }

    /// Whether `local`, whose type does not show the message, is handed to a call that may merge into it.
    fn may_merge_by(&mut self, body: &Body<'f>, local: &Local<'f>) -> bool {
        if !self.entered.insert((body.function.map_or(ptr::null(), ptr::from_ref), local.name.start)) {
            return false;
        }
        local.mentions.iter().any(|mention| {
            let mut at = body.ancestry_of(&mention.span);
            while at.expr(1).is_some_and(|outer| {
                matches!(outer.kind, ExprKind::Paren(_) | ExprKind::Assert { .. } | ExprKind::Index { .. })
                    || tree::addressed(outer).is_some()
            }) {
                at = at.parent();
            }
            match (at.expr(0), at.expr(1)) {
                (Some(value), Some(call @ Expr { kind: ExprKind::Call { arguments, .. }, .. })) => {
                    let index: Option<usize> = arguments.iter().position(|it| ptr::eq(it, value));
                    index.is_some_and(|index| self.may_merge(body, call, index))
                }
                (_, Some(Expr { kind: ExprKind::Selector { name, .. }, .. })) => {
                    MERGING_METHODS.contains(&body.text(name))
                }
                // The variables that its statement declares may take it over.
                _ => body.locals.all().any(|other| {
                    other.statement.zip(at.stmt(1)).is_some_and(|(one, two)| ptr::eq(one, two))
                        && self.may_merge_by(body, other)
                }),
            }
        })
    }
}

/// An interface or a type parameter, or a list of them.
fn hides_type(program: &Program<'_>, ty: &GoType) -> bool {
    if ty.core_name().is_some_and(|name| program.generated.declares(name)) {
        return false;
    }
    match program.underlying(ty) {
        GoType::List(inner) | GoType::Pointer(inner) => hides_type(program, &inner),
        GoType::Interface(_) | GoType::Parameter(_) | GoType::Named(..) | GoType::Unknown => true,
        _ => false,
    }
}

/// The pointer that `value` is, also behind `any(…)` or a variable of an interface type.
fn uncovered<'f>(body: &Body<'f>, value: &'f Expr) -> &'f Expr {
    let inner: Option<&Expr> = match (&value.bare().kind, body.called(value)) {
        _ if matches!(body.underlying(value), GoType::Pointer(_)) => None,
        (ExprKind::Call { arguments, .. }, Some(Called::Conversion)) => arguments.first(),
        _ => body.locals.named_by(value).and_then(|local| local.value),
    };
    inner.map_or(value, |inner| uncovered(body, inner))
}

/// Whether `value` is a new, empty one that nothing has seen yet.
fn is_empty<'f>(body: &Body<'f>, value: &'f Expr) -> bool {
    let is_new = |made: &'f Expr| {
        body.calls(made, "", "new") || tree::is_zero(body.file, tree::addressed(made).unwrap_or(made))
    };
    let Some((name, local)) = tree::root(value).and_then(|name| Some((name, body.locals.named_by(name)?)))
    else {
        return is_new(value);
    };
    let at = body.ancestry_of(&name.span);
    (local.starts_as_zero || local.value.is_some_and(is_new))
        && local.mentions.first().is_some_and(|first| first.span == name.span)
        && at.loop_without(local.name.start).is_none()
        && at.closure().is_none_or(|closure| closure.contains(&local.name.start))
}

/// The messages that reflection can reach from `value`.
fn messages_behind<'f>(body: &Body<'f>, schema: &'f Schema, value: &'f Expr) -> Vec<&'f Message> {
    let mut types: Vec<GoType> = vec![body.typing.type_of(uncovered(body, value)).clone()];
    let (mut seen, mut messages): (HashSet<TypeName>, Vec<&'f Message>) = Default::default();
    while let Some(ty) = types.pop() {
        match ty {
            GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) => {
                types.push((*inner).clone())
            }
            GoType::Struct(owner) => {
                let open = owner.fields.iter().filter(|field| field.is_exported() || field.is_embedded);
                types.extend(open.map(|field| field.ty.clone()));
            }
            GoType::Named(ref name, _) if seen.insert(name.clone()) => {
                match body.program.generated.message(name) {
                    Some((_, message)) => messages.push(message),
                    None => types.extend([body.program.unaliased(&ty), body.program.underlying(&ty)]),
                }
            }
            _ => {}
        }
    }
    let mut next: usize = 0;
    while let Some(&outer) = messages.get(next) {
        for (_, inner) in outer.fields.iter().filter_map(|field| schema.message_of(&field.ty)) {
            if !messages.iter().any(|known| ptr::eq(*known, inner)) {
                messages.push(inner);
            }
        }
        next += 1;
    }
    messages
}
