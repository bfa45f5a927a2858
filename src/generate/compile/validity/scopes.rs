//! Names that the two compilers may resolve differently. protoc looks for an option, an extended message
//! or a method's type among everything in scope, and protox only among things of the right kind.

use std::collections::HashSet;

use prost_reflect::MessageDescriptor;

use super::Subject;
use crate::base::source::Span;
use crate::schema::{ProtoFile, TypeRef};

pub fn has_hidden_name(Subject { file, descriptor, .. }: &Subject<'_>) -> bool {
    let uses = bare_names(file);
    let uses_within = |scope: &Span| -> &[&TypeRef] {
        let index_of = |offset: usize| uses.partition_point(|used| used.span.start < offset);
        &uses[index_of(scope.start)..index_of(scope.end)]
    };

    let is_hidden_in_message = file.messages.iter().any(|message| {
        let uses = uses_within(&message.body);
        let compiled = || descriptor.parent_pool().get_message_by_name(message.name.as_str());
        !uses.is_empty() && compiled().is_some_and(|compiled| names_any(uses, &members(&compiled)))
    });
    let is_hidden_in_service = file.services.iter().any(|service| {
        let methods = service.methods.iter().map(|method| method.name.last().to_owned()).collect();
        names_any(uses_within(&service.statement), &methods)
    });
    // A message may be named `int32`, but protoc takes that word for the scalar.
    is_hidden_in_message || is_hidden_in_service || uses.iter().any(|used| used.is_scalar())
}

/// The names that have no dot, in the order of the file.
fn bare_names(file: &ProtoFile) -> Vec<&TypeRef> {
    let payloads = file.methods().flat_map(|method| [&method.request.ty, &method.response.ty]);
    let extendees = file.extends.iter().map(|extend| &extend.extendee);
    let all = payloads.chain(extendees).chain(&file.option_names);
    let mut bare: Vec<&TypeRef> = all.filter(|used| !used.written.contains('.')).collect();
    bare.sort_by_key(|used| used.span.start);
    bare
}

/// What a message declares, apart from types.
fn members(message: &MessageDescriptor) -> HashSet<String> {
    let declared = message.descriptor_proto();
    let fields = declared.field.iter().chain(&declared.extension).map(|field| field.name());
    let oneofs = declared.oneof_decl.iter().map(|oneof| oneof.name());
    let values = declared.enum_type.iter().flat_map(|nested| &nested.value).map(|value| value.name());
    fields.chain(oneofs).chain(values).map(str::to_owned).collect()
}

fn names_any(uses: &[&TypeRef], members: &HashSet<String>) -> bool {
    uses.iter().any(|used| members.contains(&used.written))
}
