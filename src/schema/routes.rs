//! The HTTP routes that `google.api.http` gives an RPC.

use std::fmt;

use super::link::Schema;
use super::model::{Field, Method, ProtoFile, Service, Side};
use super::options::{Entries, Value};

pub const HTTP: &str = "[google.api.http]";
const VERBS: [&str; 5] = ["get", "put", "post", "delete", "patch"];

pub struct Route {
    /// In capitals. `*` is any.
    method: String,
    template: String,
    segments: Vec<Segment>,
    /// What follows the last colon, as in `/v1/jobs/{id}:cancel`.
    action: String,
    body: FieldPath,
    response_body: FieldPath,
    /// The numbers of the request's fields that the path does not fill. `None` unless the request is at hand.
    beyond_path: Option<Vec<i32>>,
}

/// How a field of the request or of the response appears over HTTP.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Appearance {
    /// As a key of JSON, or as a query parameter.
    Named,
    /// As a part of the path, or as the whole body.
    ValueOnly,
    Absent,
}

/// The routes of a service, in the order in which they are declared.
pub struct Router<'a>(Vec<(&'a Method, Route)>);

struct Segment {
    /// A word, `*` or `**`.
    pattern: String,
    /// The field of the request that it fills.
    field: FieldPath,
}

/// Such as `book.name`. It may be empty, or `*`.
#[derive(Clone)]
struct FieldPath {
    written: String,
    /// Empty unless each of its messages is at hand.
    numbers: Vec<i32>,
}

impl<'a> Router<'a> {
    /// An option that is no route is left out, as nothing can serve it.
    pub fn of(file: &ProtoFile, service: &'a Service) -> Self {
        let routes = |method: &'a Method| {
            let routes = Route::all_in(&file.meaning(&method.options), None).into_iter().flatten();
            routes.map(move |route| (method, route))
        };
        Self(service.methods.iter().flat_map(routes).collect())
    }

    /// Those that match every request to `route`. grpc-gateway gives it to the last.
    pub fn matching(&self, route: &Route) -> impl Iterator<Item = &(&'a Method, Route)> {
        self.0.iter().filter(|(_, own)| own.matches_all_of(route))
    }
}

impl Route {
    /// The routes among the `options` of an RPC, with the further bindings. The error is the part that is no
    /// route. With the RPC itself, a field can be known again under another name.
    pub fn all_in(options: &Entries, rpc: Option<(&Schema, &Method)>) -> Result<Vec<Self>, String> {
        let (mut routes, mut pending) = (Vec::new(), options.at(&[HTTP]));
        while let Some(value) = pending.pop() {
            let rule = value.entries().ok_or_else(|| value.to_string())?;
            let is_empty = rule.0.iter().all(|(key, _)| key == "additional_bindings");
            if !is_empty {
                routes.push(Self::read(rule, rpc).ok_or_else(|| value.to_string())?);
            }
            pending.extend(rule.at(&["additional_bindings"]).into_iter().rev());
        }
        Ok(routes)
    }

    /// Its path as it is written, such as `/v1/jobs/{id}:cancel`.
    pub fn template(&self) -> &str {
        &self.template
    }

    fn read(rule: &Entries, rpc: Option<(&Schema, &Method)>) -> Option<Self> {
        let mut patterns: Vec<(&str, &str)> = Vec::new();
        for (key, value) in &rule.0 {
            match (key.as_str(), value) {
                ("custom", Value::Aggregate(it)) => patterns.push((it.plain("kind"), it.plain("path"))),
                (verb, Value::Text(_)) if VERBS.contains(&verb) => patterns.push((verb, value.plain()?)),
                ("body" | "response_body" | "selector", Value::Text(_)) | ("additional_bindings", _) => {}
                _ => return None,
            }
        }
        let [(method, template)] = patterns[..] else { return None };
        let with_action = template.rsplit_once(':').filter(|(_, action)| !action.contains(['/', '}']));
        let (path, action) = with_action.unwrap_or((template, ""));
        let in_request = |written: &str| FieldPath::new(written, rpc, Side::Request);
        let segments: Vec<Segment> = segments(path, &in_request)?;
        let request = rpc.and_then(|(schema, method)| schema.message_of(&method.payload(Side::Request).ty));
        let beyond_path: Option<Vec<i32>> = request.map(|(_, message)| {
            let numbers = message.fields.iter().map(|field| field.number);
            numbers.filter(|&number| segments.iter().all(|it| it.field.numbers != [number])).collect()
        });
        Some(Self {
            method: method.to_ascii_uppercase(),
            template: template.to_owned(),
            segments,
            beyond_path,
            action: action.to_owned(),
            body: in_request(rule.plain("body")),
            response_body: FieldPath::new(rule.plain("response_body"), rpc, Side::Response),
        })
    }

    /// Whether every request to `old` comes here, and is read and answered as it was.
    /// `rpc` is the one that has this route.
    pub fn serves(&self, old: &Self, rpc: (&Schema, &Method)) -> bool {
        // If a field has left the request, whatever takes that part of the path stands in for it.
        let is_gone = |field: &FieldPath| {
            !field.numbers.is_empty()
                && FieldPath::new(&field.written, Some(rpc), Side::Request).numbers.is_empty()
        };
        let is_read_alike =
            |new: &FieldPath, old: &FieldPath| old.written.is_empty() || new.is(old) || is_gone(old);
        self.matches_all_of(old)
            && self.action == old.action
            && self.beside(old).all(|(new, old)| is_read_alike(&new.field, &old.field))
            && (self.body.is(&old.body) || self.keeps_places_of(old))
            && self.response_body.is(&old.response_body)
    }

    /// Whether old clients still send each field where it is read. `POST /jobs/{id}:stop` may gain a body, as
    /// long as `id` was all that its request had.
    fn keeps_places_of(&self, old: &Self) -> bool {
        let is_kept = |&number: &i32| self.place_in_body(number) == old.place_in_body(number);
        old.beyond_path.as_ref().is_some_and(|numbers| numbers.iter().all(is_kept))
    }

    /// The numbers that lead to the body, which are none for `*`. `None` for a field that goes into the query.
    fn place_in_body(&self, number: i32) -> Option<&[i32]> {
        (self.body.written == "*" || self.body.numbers.first() == Some(&number)).then_some(&self.body.numbers)
    }

    fn matches_all_of(&self, other: &Self) -> bool {
        let is_as_wide = |(own, other): (&Segment, &Segment)| {
            own.pattern == other.pattern
                || own.pattern == "**"
                || (own.pattern == "*" && other.pattern != "**")
        };
        // `/jobs/{id}` takes `/jobs/7:cancel`, with `7:cancel` as the id.
        let takes_any_action: bool =
            self.action.is_empty() && self.segments.last().is_some_and(|last| last.pattern.starts_with('*'));
        (self.method == other.method || self.method == "*")
            && (self.action == other.action || takes_any_action)
            && self.segments.len() <= other.segments.len()
            && self.beside(other).count() == other.segments.len()
            && self.beside(other).all(is_as_wide)
    }

    /// Each segment with that of `other` in its place. A last `**` also takes those that follow it.
    fn beside<'r>(&'r self, other: &'r Self) -> impl Iterator<Item = (&'r Segment, &'r Segment)> {
        let rest: Option<&Segment> = self.segments.last().filter(|last| last.pattern == "**");
        self.segments.iter().chain(rest.into_iter().cycle()).zip(&other.segments)
    }

    /// For a field directly in the request or the response.
    pub fn appearance(&self, side: Side, field: &Field) -> Appearance {
        let is_it = |path: &FieldPath| path.written == field.name();
        match side {
            Side::Request if is_it(&self.body) || self.segments.iter().any(|it| is_it(&it.field)) => {
                Appearance::ValueOnly
            }
            Side::Response if is_it(&self.response_body) => Appearance::ValueOnly,
            Side::Response if !matches!(self.response_body.written.as_str(), "" | "*") => Appearance::Absent,
            _ => Appearance::Named,
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.method, self.template)?;
        for (key, field) in [("body", &self.body), ("response_body", &self.response_body)] {
            if !field.written.is_empty() {
                write!(formatter, " ({key}: {})", field.written)?;
            }
        }
        Ok(())
    }
}

impl FieldPath {
    fn new(written: &str, rpc: Option<(&Schema, &Method)>, side: Side) -> Self {
        let numbers = rpc.and_then(|(schema, method)| {
            let mut ty = &method.payload(side).ty;
            let numbers = written.split('.').map(|name| {
                let field = schema.message_of(ty)?.1.field(name)?;
                ty = &field.ty;
                Some(field.number)
            });
            numbers.collect()
        });
        Self { written: written.to_owned(), numbers: numbers.unwrap_or_default() }
    }

    /// A field that was renamed is the same field.
    fn is(&self, other: &Self) -> bool {
        self.written == other.written || (!self.numbers.is_empty() && self.numbers == other.numbers)
    }
}

/// `/v1/{name=shelves/*}` is `v1`, and then `shelves` and `*`, which both fill `name`.
fn segments(path: &str, field_path: &dyn Fn(&str) -> FieldPath) -> Option<Vec<Segment>> {
    let (mut segments, mut rest) = (Vec::new(), path);
    while !rest.is_empty() {
        rest = rest.strip_prefix('/')?;
        let (field, patterns, after) = match rest.strip_prefix('{') {
            Some(inside) => {
                let (variable, after) = inside.split_once('}')?;
                let (field, patterns) = variable.split_once('=').unwrap_or((variable, "*"));
                (field, patterns, after)
            }
            None => {
                let (word, after) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                ("", word, after)
            }
        };
        let field = field_path(field);
        segments
            .extend(patterns.split('/').map(|it| Segment { pattern: it.to_owned(), field: field.clone() }));
        rest = after;
    }
    Some(segments)
}
