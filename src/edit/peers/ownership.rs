//! Who else can see a message. A peer is a copy of the old field's value, so it is right only while nothing
//! changes that value; and a change matters only while some code can still look at the message.

use std::collections::HashSet;

use super::uses::Use;
use crate::base::source::Location;
use crate::edit::go::route::{Part, overlap, parts};
use crate::edit::go::{Code, End, Model, Sharing, Snapshot};
use crate::golang::go_name;
use crate::golang::ir::{Index, OpId, OpKind, Place, Root, RoutineId, Step, Target, VariableId, library};
use crate::golang::typed::{GoType, TypeName};
use crate::schema::{ProtoFile, Schema};

pub struct Ownership<'f> {
    pub schema: &'f Schema,
    pub model: &'f Model<'f>,
    /// Of the files that can touch a message. It is built when it is first asked for.
    pub index: &'f dyn Fn() -> &'f Index<'f>,
    /// The Go names of the RPCs.
    rpcs: HashSet<String>,
}

impl<'f> Ownership<'f> {
    pub fn new(schema: &'f Schema, model: &'f Model<'f>, index: &'f dyn Fn() -> &'f Index<'f>) -> Self {
        let methods = schema.files().flat_map(ProtoFile::methods);
        Self { schema, model, index, rpcs: methods.map(|method| go_name(method.name.last())).collect() }
    }

    /// A place that may change `value` after `write` has put it in a message, and before that is sent.
    pub fn change_after(&self, code: Code<'f>, write: &Use<'f>, value: OpId) -> Option<Location> {
        let end: End = self.last_uses(code, write).unwrap_or(End::Never);
        let sharing = Sharing { index: self.index, only_reads: &|code, call| self.sends(code, call) };
        sharing.change_behind(code, Snapshot { value, start: write.start(code), end })
    }

    /// A place that may change the field through what one of `reads` gives, while the message can still be
    /// seen. The reads share one decoded copy.
    pub fn change_through(&self, code: Code<'f>, reads: &[&Use<'f>]) -> Option<Location> {
        if self.is_last_look(code, reads) {
            return None;
        }
        let sharing = Sharing { index: self.index, only_reads: &|code, call| self.sends(code, call) };
        reads.iter().find_map(|read| sharing.change_through(code, read.op, read.field.steps.len()))
    }

    /// Whether `op` calls an RPC, a stream's `Send`, or an encoder.
    pub fn sends(&self, code: Code<'_>, op: OpId) -> bool {
        self.is_rpc(code, op, &["Send", "SendAndClose"])
            || code.called(op).is_some_and(|(package, name)| library::encodes(package, name))
    }

    /// Whether `op` calls an RPC, or one of `stream_methods` on the stream of one.
    fn is_rpc(&self, code: Code<'_>, op: OpId, stream_methods: &[&str]) -> bool {
        let Some((call, name)) = code.call(op).zip(code.called_name(op)) else { return false };
        // grpc-go's generator calls the streams of `Watch` `Service_WatchServer` and `Service_WatchClient`.
        let is_stream = |ty: &TypeName| {
            let end: Option<&str> = ty.name.rsplit_once('_').map(|(_, end)| end);
            let rpc: Option<&str> =
                end.and_then(|end| end.strip_suffix("Server").or(end.strip_suffix("Client")));
            *ty.package == *"google.golang.org/grpc" || rpc.is_some_and(|rpc| self.rpcs.contains(rpc))
        };
        let is_on_stream = |receiver: OpId| {
            code.underlying(receiver).name().or(code.ir[receiver].ty.name()).is_some_and(is_stream)
        };
        (matches!(call.target, Target::Interface { .. }) && self.rpcs.contains(name))
            || (stream_methods.contains(&name) && code.receiver(op).is_some_and(is_on_stream))
    }

    /// Whether `op` is in a method that serves an RPC, whose request is its own and whose response is sent at once.
    fn is_in_handler(&self, code: Code<'_>, op: OpId) -> bool {
        let Some(method) = self.model.program.function(code.ir.id) else { return false };
        let GoType::Function(signature) = self.model.program.signature(method) else { return false };
        let first: Option<&TypeName> = signature.parameters.first().and_then(GoType::name);
        code.ir.routine_of(op) == RoutineId::FUNCTION
            && method.function.receiver.is_some()
            && self.rpcs.contains(code.ir.text(&method.function.name))
            && first.is_some_and(|ty| ty.is("context", "Context"))
    }

    /// `None` unless the function makes the message of `write`, and only fills it, looks at it and sends it.
    fn last_uses(&self, code: Code<'f>, write: &Use<'f>) -> Option<End> {
        let (made, ends): (OpId, Vec<(OpId, OpId)>) = match code.literal_of(write.op) {
            Some(literal) => (literal, code.destinations(literal)),
            None => {
                let variable: VariableId = new_message(code, write)?;
                (code.declaration(variable)?, code.destinations_from(variable))
            }
        };
        let keeps_nothing = |user: OpId| {
            matches!(code.kind(user), OpKind::Compute { .. } | OpKind::Presence(_))
                || code.call(user).is_some_and(|call| matches!(call.target, Target::Builtin(_)))
        };
        let stays_here = |&(op, operand): &(OpId, OpId)| match code.kind(op) {
            _ if [op, made].iter().any(|it| code.ir.routine_of(*it) != code.ir.routine_of(write.op)) => false,
            OpKind::Store(_, stored) => *stored != operand,
            OpKind::Load(_) => code.is_flat(op) || code.users(op).all(keeps_nothing),
            OpKind::Return(_) => self.is_in_handler(code, op),
            _ => keeps_nothing(op) || (self.sends(code, op) && !code.is_put_off(op)),
        };
        let uses = ends.iter().map(|(op, _)| *op).chain([write.op]).collect();
        ends.iter().all(stays_here).then_some(End::Uses { made, uses })
    }

    /// Whether the function alone has the message, and looks at the field only through `reads` from then on.
    fn is_last_look(&self, code: Code<'f>, reads: &[&Use<'f>]) -> bool {
        let Some(first) = reads.first() else { return false };
        let mut looks: Vec<OpId> = reads.iter().map(|read| read.op).collect();
        let (mut root, mut route): (&Root, Vec<Part<'_>>) =
            (&first.field.root, parts(&first.field.steps).collect());
        // From `item` in `for _, item := range request.Items`, back to `request`.
        loop {
            let origin: OpId = match *root {
                Root::Variable(variable) if is_left_alone(code, variable, &route, &looks) => {
                    let Some(initial) = code.initial(variable) else {
                        return self.is_in_handler(code, first.op);
                    };
                    if code.made(initial).is_some() {
                        return is_only_decoded(code, variable);
                    }
                    initial
                }
                Root::Value(value) => value,
                _ => return false,
            };
            match code.kind(origin) {
                OpKind::Load(place) | OpKind::Address { of: place, .. } => {
                    (root, route) = (&place.root, parts(&place.steps).chain(route).collect());
                    looks.push(origin);
                }
                OpKind::Result(call, _) => return self.is_rpc(code, *call, &["Recv"]),
                _ => return self.is_rpc(code, origin, &["Recv"]),
            }
        }
    }
}

/// Whether, after the first of `looks`, no other operation comes to `route` in `variable`.
fn is_left_alone(code: Code<'_>, variable: VariableId, route: &[Part<'_>], looks: &[OpId]) -> bool {
    let (ir, first, declaration) = (code.ir, looks[0], code.declaration(variable));
    let later: HashSet<OpId> =
        ir.paths().after(first, |op| Some(op) == declaration).passed.into_iter().collect();
    let is_harmless = |op: OpId| {
        looks.contains(&op)
            || (ir.routine_of(op) == ir.routine_of(first) && !later.contains(&op))
            || code.place(op).is_some_and(|place| !overlap(parts(&place.steps), route.iter().copied()))
            || code.test_of(op).is_some()
    };
    // A loop over the message's own list comes to each element once.
    let repeats: bool = later.contains(&first) && !route.contains(&Part::Element);
    ir[variable].routine == ir.routine_of(first)
        && !repeats
        && !code.is_reassigned(variable)
        && code.accesses(variable).all(is_harmless)
}

/// Whether a decoder fills `variable`, and nothing else gets all of it.
fn is_only_decoded(code: Code<'_>, variable: VariableId) -> bool {
    let decodes = |op: OpId| code.called(op).is_some_and(|(package, name)| library::decodes(package, name));
    let ends: Vec<(OpId, OpId)> = code.destinations_from(variable);
    ends.iter().any(|(op, _)| decodes(*op)) && ends.iter().all(|(op, operand)| decodes(*op) || op == operand)
}

/// The variable that is the message of `write`, if that was made here.
fn new_message(code: Code<'_>, write: &Use<'_>) -> Option<VariableId> {
    match write.message {
        Place { root: Root::Variable(variable), ref steps } if parts(steps).next().is_none() => {
            (code.is_made_here(variable) && !code.is_reassigned(variable)).then_some(variable)
        }
        _ => None,
    }
}

/// Whether `write` is to a message that this function made, and that no other code can have filled.
pub fn is_on_new_message(code: Code<'_>, write: &Use<'_>) -> bool {
    let is_to_member = |op: OpId| {
        let first: Option<&Step> = code.place(op).and_then(|place| place.steps.first());
        matches!(first, Some(Step::Field(field, _)) if field.is_in_message())
    };
    write.receiver.is_none()
        || new_message(code, write)
            .is_some_and(|variable| code.accesses_before(variable, write.op).all(is_to_member))
}
