//! The RPCs, routes and fields that a file's code handles, beside those of its schema.

use std::collections::{BTreeSet, HashSet};

use crate::base::names::folded;
use crate::golang::generated::Handled;
use crate::golang::{go_name, go_type};
use crate::schema::{Field, FullName, Message, Method, ProtoFile, Setting};
use crate::workspace::catalogue::Trigger;

pub fn differences(code: &Handled<'_>, writes_for: Trigger, schema: &ProtoFile) -> Vec<String> {
    let handled = handled_rpcs(code, schema);
    let mut found: Vec<String> = lacking_rpcs(&handled, writes_for, schema);
    found.extend(removed_rpcs(code, writes_for, schema));
    if writes_for == Trigger::HttpRules {
        found.extend(lacking_routes(code, &handled));
    }
    found.extend(schema.messages.iter().flat_map(|message| other_fields(code, schema, message)));
    for clause in schema.messages.iter().flat_map(|message| unvisited_fields(code, schema, message)) {
        if !found.contains(&clause) {
            found.push(clause);
        }
    }
    if writes_for == Trigger::Messages {
        found.extend(lacking_messages(code, schema));
    }
    found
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
fn lacking_rpcs(handled: &[&Method], writes_for: Trigger, schema: &ProtoFile) -> Vec<String> {
    let names: HashSet<&FullName> = handled.iter().map(|method| &method.name).collect();
    let kinds: HashSet<Kind<'_>> = handled.iter().map(|method| Kind::of(method)).collect();
    let is_due = |method: &&Method| match writes_for {
        Trigger::Services => !handled.is_empty(),
        Trigger::HttpRules => !handled.is_empty() && http_rules(method).next().is_some(),
        Trigger::Files | Trigger::Messages => kinds.contains(&Kind::of(method)),
    };
    let lacking = schema.methods().filter(is_due).filter(|method| !names.contains(&method.name));
    lacking.map(|method| format!("it lacks the RPC `{}`", method.name)).collect()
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
fn removed_rpcs(code: &Handled<'_>, writes_for: Trigger, schema: &ProtoFile) -> Vec<String> {
    let is_removed = |(service, method): &(&str, &str)| match schema
        .services
        .iter()
        .find(|known| known.name.as_str() == *service)
    {
        Some(known) => known.methods.iter().all(|other| other.name.last() != *method),
        None => writes_for == Trigger::Services,
    };
    let removed: BTreeSet<(&str, &str)> = code.rpc_paths().filter(is_removed).collect();
    removed.iter().map(|(service, method)| format!("it still has the RPC `{service}.{method}`")).collect()
}

/// Every release of a gateway keeps the fixed parts of a route as strings.
fn lacking_routes(code: &Handled<'_>, handled: &[&Method]) -> Vec<String> {
    let is_served = |route: &&str| {
        let mut parts =
            route.split(['/', ':']).filter(|part| !part.is_empty() && !part.contains(['{', '}', '*']));
        parts.all(|part| code.strings.contains(part))
    };
    let routes = handled.iter().flat_map(|method| http_rules(method)).flat_map(routes);
    routes.filter(|route| !is_served(route)).map(|route| format!("it lacks the route `{route}`")).collect()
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
fn other_fields(code: &Handled<'_>, schema: &ProtoFile, message: &Message) -> Vec<String> {
    let name = go_type(schema, message);
    let knows_any =
        |numbers: &&BTreeSet<i32>| message.fields.iter().any(|field| numbers.contains(&field.number));
    let tagged = code.tagged.get(name.as_str()).filter(knows_any);
    let decoded = code.decoded.get(name.as_str()).filter(knows_any);
    let lacking = message.fields.iter().filter(|field| {
        // The fields of a oneof have structs of their own.
        let lists = decoded.into_iter().chain(if field.oneof.is_none() { tagged } else { None });
        lists.into_iter().any(|numbers| !numbers.contains(&field.number))
    });
    let numbers = tagged.into_iter().flatten();
    let removed = numbers.filter(|number| message.fields.iter().all(|field| field.number != **number));
    let lacking = lacking.map(|field| format!("it lacks the field `{}`", field.full_name));
    lacking
        .chain(removed.map(|number| format!("it still has field {number} of `{}`", message.name)))
        .collect()
}

/// A method that clones, compares or encodes a message must read each of its fields, and no other.
fn unvisited_fields(code: &Handled<'_>, schema: &ProtoFile, message: &Message) -> Vec<String> {
    let owner: String = go_type(schema, message);
    let struct_field =
        |field: &Field| folded(&go_name(message.oneof_of(field).map_or(field.name(), |oneof| &oneof.name)));
    let mut found: Vec<String> = Vec::new();
    for names in code.visited.get(owner.as_str()).into_iter().flatten() {
        let is_visited = |field: &&Field| {
            // Each field of a oneof has a struct of its own, with the same methods.
            let has_code = message.oneof_of(field).is_none()
                || code.has_methods_of(&format!("{owner}_{}", field.name()));
            has_code && names.iter().any(|name| folded(name) == struct_field(field))
        };
        let lacking = message.fields.iter().filter(|field| !is_visited(field));
        found.extend(lacking.map(|field| format!("it lacks the field `{}`", field.full_name)));
        let removed =
            names.iter().filter(|name| message.fields.iter().all(|it| struct_field(it) != folded(name)));
        found.extend(removed.map(|name| format!("it still reads `{owner}.{name}`")));
    }
    found
}

fn lacking_messages(code: &Handled<'_>, schema: &ProtoFile) -> Vec<String> {
    let is_handled = |message: &&Message| code.has_methods_of(&go_type(schema, message));
    let (handled, lacking): (Vec<&Message>, Vec<&Message>) = schema.messages.iter().partition(is_handled);
    if handled.is_empty() {
        return Vec::new();
    }
    lacking.iter().map(|message| format!("it lacks the message `{}`", message.name)).collect()
}
