//! The RPCs, routes and fields that a file's code handles, beside those of its schema.

use std::collections::{BTreeSet, HashSet};

use crate::golang::generated::Handled;
use crate::golang::go_type;
use crate::schema::{FullName, Message, Method, ProtoFile, Setting};
use crate::workspace::catalogue::Trigger;

pub fn difference(code: &Handled<'_>, writes_for: Trigger, schema: &ProtoFile) -> Option<String> {
    let handled = handled_rpcs(code, schema);
    lacking_rpc(&handled, writes_for, schema)
        .or_else(|| removed_rpc(code, writes_for, schema))
        .or_else(|| lacking_route(code, &handled).filter(|_| writes_for == Trigger::HttpRules))
        .or_else(|| schema.messages.iter().find_map(|message| other_fields(code, schema, message)))
        .or_else(|| lacking_message(code, schema).filter(|_| writes_for == Trigger::Messages))
}

fn handled_rpcs<'a>(code: &Handled<'_>, schema: &'a ProtoFile) -> Vec<&'a Method> {
    let mut handled: Vec<&Method> = Vec::new();
    for service in &schema.services {
        let names = code.rpcs_among(service.name.last(), service.methods.iter().map(|it| it.name.last()));
        handled.extend(service.methods.iter().filter(|method| names.contains(method.name.last())));
    }
    handled
}

/// A plugin that we do not know may pick RPCs by their options and their streams, so there an RPC
/// is due only if one of its kind is handled.
fn lacking_rpc(handled: &[&Method], writes_for: Trigger, schema: &ProtoFile) -> Option<String> {
    let names: HashSet<&FullName> = handled.iter().map(|method| &method.name).collect();
    let kinds: HashSet<Kind<'_>> = handled.iter().map(|method| Kind::of(method)).collect();
    let is_due = |method: &&Method| match writes_for {
        Trigger::Services => !handled.is_empty(),
        Trigger::HttpRules => !handled.is_empty() && http_rules(method).next().is_some(),
        Trigger::Files | Trigger::Messages => kinds.contains(&Kind::of(method)),
    };
    let lacking = schema.methods().filter(is_due).find(|method| !names.contains(&method.name))?;
    Some(format!("it lacks the RPC `{}`", lacking.name))
}

#[derive(Eq, Hash, PartialEq)]
struct Kind<'a> {
    streams: [bool; 2],
    custom_options: BTreeSet<&'a str>,
}

impl<'a> Kind<'a> {
    fn of(method: &'a Method) -> Self {
        let extensions = method.options.0.iter().filter_map(|option| Some(option.name.split_once(')')?.0));
        Self {
            streams: [method.request.is_stream, method.response.is_stream],
            custom_options: extensions.collect(),
        }
    }
}

/// Only a plugin that we know is sure to hold no service of another file.
fn removed_rpc(code: &Handled<'_>, writes_for: Trigger, schema: &ProtoFile) -> Option<String> {
    let is_removed = |(service, method): &(&str, &str)| match schema
        .services
        .iter()
        .find(|known| known.name.as_str() == *service)
    {
        Some(known) => known.methods.iter().all(|other| other.name.last() != *method),
        None => writes_for == Trigger::Services,
    };
    let (service, method) = code.rpc_paths().filter(is_removed).min()?;
    Some(format!("it still has the RPC `{service}.{method}`"))
}

/// Every release of a gateway keeps the fixed parts of a route as strings.
fn lacking_route(code: &Handled<'_>, handled: &[&Method]) -> Option<String> {
    let is_served = |route: &&str| {
        let mut parts =
            route.split(['/', ':']).filter(|part| !part.is_empty() && !part.contains(['{', '}', '*']));
        parts.all(|part| code.strings.contains(part))
    };
    let mut routes = handled.iter().flat_map(|method| http_rules(method)).flat_map(routes);
    routes.find(|route| !is_served(route)).map(|route| format!("it lacks the route `{route}`"))
}

fn http_rules(method: &Method) -> impl Iterator<Item = &Setting> {
    method.options.0.iter().filter(|option| option.name.contains("api.http)"))
}

/// The paths in a rule, at any depth.
fn routes(rule: &Setting) -> Vec<&str> {
    let (mut routes, mut pending) = (Vec::new(), vec![&rule.value]);
    while let Some(value) = pending.pop() {
        routes.extend(value.plain().filter(|text| text.starts_with('/')));
        pending.extend(value.entries().into_iter().flat_map(|entries| &entries.0).map(|(_, inner)| inner));
    }
    routes
}

/// A struct or a decoder that knows one field of a message must know all.
fn other_fields(code: &Handled<'_>, schema: &ProtoFile, message: &Message) -> Option<String> {
    let name = go_type(schema, message);
    let knows_any =
        |numbers: &&BTreeSet<i32>| message.fields.iter().any(|field| numbers.contains(&field.number));
    let tagged = code.tagged.get(name.as_str()).filter(knows_any);
    let decoded = code.decoded.get(name.as_str()).filter(knows_any);
    let lacking = message.fields.iter().find(|field| {
        // The fields of a oneof have structs of their own.
        let lists = decoded.into_iter().chain(tagged.filter(|_| field.oneof.is_none()));
        lists.into_iter().any(|numbers| !numbers.contains(&field.number))
    });
    let removed =
        || tagged?.iter().find(|number| message.fields.iter().all(|field| field.number != **number));
    match lacking {
        Some(field) => Some(format!("it lacks the field `{}`", field.full_name)),
        None => removed().map(|number| format!("it still has field {number} of `{}`", message.name)),
    }
}

fn lacking_message(code: &Handled<'_>, schema: &ProtoFile) -> Option<String> {
    let is_handled = |message: &&Message| code.has_methods_of(&go_type(schema, message));
    schema.messages.iter().find(is_handled)?;
    let lacking = schema.messages.iter().find(|message| !is_handled(message))?;
    Some(format!("it lacks the message `{}`", lacking.name))
}
