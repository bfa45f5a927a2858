//! Decoding or merging into a message that already holds something is a write of each of its fields, and
//! one that no edit can follow with a write of the peer.

use std::collections::{HashMap, HashSet};

use super::ownership::Ownership;
use crate::base::source::Location;
use crate::edit::go::Code;
use crate::golang::Header;
use crate::golang::ir::library::{self, Fact};
use crate::golang::ir::{Call, OpId, OpKind, Root, Target, VariableId};
use crate::golang::typed::{GoType, Program, TypeName, Unit, UnitId};
use crate::schema::{FullName, Message, Schema};

/// For each message, the first call in the checkout's code that may merge into one.
pub fn find(ownership: &Ownership<'_>) -> HashMap<FullName, Location> {
    let program: &Program<'_> = ownership.model.program;
    let sources = (ownership.index)().words.sources();
    let written: Vec<_> = sources
        .filter(|it| !it.path.as_str().ends_with("_test.go") && Header::parse(&it.text).is_none())
        .collect();
    program.adopt_outlines(written.iter().copied());
    let mut merges: HashMap<FullName, Location> = HashMap::new();
    for unit in written.iter().filter_map(|source| program.file(&source.path)).flat_map(Unit::all_in) {
        let code: Code<'_> = ownership.model.code(unit);
        for (op, call) in code.ops().filter_map(|op| Some((op, code.call(op)?))) {
            for (position, argument) in call.arguments.iter().enumerate() {
                let target: OpId = behind_interface(code, *argument);
                let is_pointer: bool = matches!(code.underlying(target), GoType::Pointer(_));
                if (is_pointer || code.receiver(op) == Some(*argument))
                    && may_merge(ownership, code, op, position)
                    && !is_empty(code, *argument)
                {
                    for message in messages_in(program, ownership.schema, &code.ir[target].ty) {
                        merges.entry(message.name.clone()).or_insert_with(|| code.at(op));
                    }
                }
            }
        }
    }
    merges
}

/// Whether `call` may merge into its argument at `position`. That is followed into the functions whose parameter
/// hides its type. One that takes it by its own type is searched in its turn.
fn may_merge<'f>(ownership: &Ownership<'f>, code: Code<'f>, call: OpId, position: usize) -> bool {
    let mut pending: Vec<(Code<'f>, OpId, usize)> = vec![(code, call, position)];
    let mut entered: HashSet<(UnitId, VariableId)> = HashSet::new();
    while let Some((code, op, position)) = pending.pop() {
        let Some(call) = code.call(op) else { continue };
        let Some(callee) = code.callee(op) else {
            if !ownership.sends(code, op) && unread_call_may_merge(code, op, call, position) {
                return true;
            }
            continue;
        };
        if let Some((parameter, _)) = callee.parameter_for(call, position)
            && hides_type(code.model.program, &callee.ir[parameter].ty)
            && entered.insert((callee.ir.id, parameter))
        {
            for (end, operand) in callee.destinations_from(parameter) {
                let position =
                    callee.call(end).and_then(|call| call.arguments.iter().position(|it| *it == operand));
                pending.extend(position.map(|position| (callee, end, position)));
            }
        }
    }
    false
}

fn unread_call_may_merge(code: Code<'_>, op: OpId, call: &Call, position: usize) -> bool {
    let Some(position) = position.checked_sub(usize::from(call.has_receiver)) else {
        return library::is_merging_method(code.ir.text(&call.name));
    };
    let signature: GoType = match &call.target {
        Target::Builtin(_) => return false,
        Target::Interface { signature, .. } => signature.clone(),
        Target::Value(function) => code.underlying(*function),
        Target::Function(_) | Target::External => GoType::Unknown,
    };
    if let GoType::Function(signature) = signature {
        // One that takes any number of values prints them.
        let is_variadic: bool = signature.is_variadic && position + 1 >= signature.parameters.len();
        return !is_variadic
            && signature.parameters.get(position).is_some_and(|ty| hides_type(code.model.program, ty));
    }
    // `proto.UnmarshalOptions` has a `Merge`, which only a literal shows to be unset.
    let lacks_merge = |options: OpId| {
        matches!(code.kind(options), OpKind::Make(_))
            && code
                .elements(options)
                .all(|(place, _)| place.fields().any(|(field, _)| *field.name != *"Merge"))
    };
    let has_options: bool = code.has_fact(op, Fact::Is(library::Role::Wire));
    let never_merges: bool =
        code.has_fact(op, Fact::NeverMerges) && (!has_options || code.receiver(op).is_none_or(lacks_merge));
    let is_source: bool = position > 0 && code.has_fact(op, Fact::MergesIntoFirst);
    !never_merges && !is_source && code.listed_effect(op).is_none()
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
fn behind_interface(code: Code<'_>, value: OpId) -> OpId {
    let inner = |op: &OpId| match code.kind(*op) {
        _ if matches!(code.underlying(*op), GoType::Pointer(_)) => None,
        OpKind::Convert(inner) => Some(*inner),
        _ => code.initial(code.loaded_variable(*op)?),
    };
    std::iter::successors(Some(value), inner).last().unwrap_or(value)
}

/// Whether `value` is a new, empty one that nothing has seen yet.
fn is_empty(code: Code<'_>, value: OpId) -> bool {
    let is_blank = |op: OpId| code.made(op).is_some_and(|made| code.elements(made).next().is_none());
    match code.place(value).map(|place| &place.root) {
        Some(&Root::Variable(variable)) => {
            code.initial(variable).is_some_and(is_blank)
                && code.accesses_before(variable, value).next().is_none()
        }
        _ => is_blank(value),
    }
}

/// The messages that reflection can reach from a value of the type `start`.
fn messages_in<'f>(program: &Program<'f>, schema: &'f Schema, start: &GoType) -> Vec<&'f Message> {
    let mut types: Vec<GoType> = vec![start.clone()];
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
                match program.generated.message(name) {
                    Some((_, message)) => messages.push(message),
                    None => types.extend([program.unaliased(&ty), program.underlying(&ty)]),
                }
            }
            _ => {}
        }
    }
    let mut next: usize = 0;
    while let Some(&outer) = messages.get(next) {
        for (_, inner) in outer.fields.iter().filter_map(|field| schema.message_of(&field.ty)) {
            if messages.iter().all(|known| known.name != inner.name) {
                messages.push(inner);
            }
        }
        next += 1;
    }
    messages
}
