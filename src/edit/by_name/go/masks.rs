//! Field masks, and the paths in them that can be resolved.

use rustc_hash::FxHashMap;

use super::Search;
use super::calls::role_of;
use crate::base::source::Span;
use crate::edit::by_name::spelling::offset_in_path;
use crate::golang::ir::library::Role;
use crate::golang::ir::{self, Body, MessageId, OpId, OpKind, Owner, Place, Root, Step};
use crate::schema::{Field, Message, Schema};

/// The fields that hold a mask. Each has the message that its paths start from, if there is just one beside it.
pub struct Masks<'p>(FxHashMap<ir::Field, Option<&'p Message>>);

/// A string that is a path from a known message.
pub struct Path {
    pub text: OpId,
    /// Where it goes through the target.
    pub name: Option<Span>,
}

impl<'p> Masks<'p> {
    pub fn of(schema: &'p Schema) -> Self {
        let mut masks: FxHashMap<ir::Field, Option<&'p Message>> = FxHashMap::default();
        for (_, message) in schema.messages() {
            let is_mask = |field: &&Field| field.ty.name.as_str() == "google.protobuf.FieldMask";
            for mask in message.fields.iter().filter(is_mask) {
                let others = message.fields.iter().filter(|field| !is_mask(field));
                let others: Vec<_> = others.filter_map(|field| schema.message_of(&field.ty)).collect();
                let (owner, name) = (Owner::Message(MessageId::of(message)), mask.name().into());
                let subject = if let [(_, only)] = others[..] { Some(only) } else { None };
                masks.insert(ir::Field { owner, name, is_transparent: false }, subject);
            }
        }
        Self(masks)
    }

    pub fn has(&self, field: &ir::Field) -> bool {
        self.0.contains_key(field)
    }

    /// The paths of `fieldmaskpb.New(message, "a.b")`, and of a mask's literal that is put in a request.
    pub fn paths_at(&self, search: &Search<'_, 'p>, body: &Body, op: OpId) -> Vec<Path> {
        let program = search.index.program;
        let (message, values): (&Message, &[OpId]) = match &body[op].kind {
            OpKind::Call(call)
                if role_of(body, call) == Some(Role::Mask)
                    && let [first, paths @ ..] = call.written_arguments()
                    && let Some(name) = program.name_of(&body[*first].ty)
                    && let Some((_, message)) = program.generated.message(&name) =>
            {
                (message, paths)
            }
            OpKind::Store(place, mask)
                if let Some(Step::Field(field, _)) = place.steps.last()
                    && let Some(Some(message)) = self.0.get(field) =>
            {
                (message, std::slice::from_ref(mask))
            }
            _ => return Vec::new(),
        };
        let resolved = |text: OpId| {
            let content: Span = body.string_at(text)?;
            let path: &str = body.text(&content);
            message.field(path.split('.').next()?)?;
            let offset: Option<usize> = offset_in_path(search.schema, message, path, search.target);
            let start: Option<usize> = offset.map(|offset| content.start + offset);
            Some(Path { text, name: start.map(|start| start..start + search.target.name.len()) })
        };
        values.iter().flat_map(|value| leaves(body, *value)).filter_map(resolved).collect()
    }
}

/// The values within a literal at any depth, or else `value` itself.
fn leaves(body: &Body, value: OpId) -> Vec<OpId> {
    match &body[value].kind {
        OpKind::Address { of: Place { root: Root::Value(literal), .. }, .. } => leaves(body, *literal),
        OpKind::Make(_) => body.elements_of(value).flat_map(|(_, element)| leaves(body, element)).collect(),
        _ => vec![value],
    }
}
