//! The HTTP routes that `google.api.http` gives an RPC.

use std::fmt;

use super::link::Schema;
use super::model::{Method, Side};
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
}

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
        Some(Self {
            method: method.to_ascii_uppercase(),
            template: template.to_owned(),
            segments: segments(path, &in_request)?,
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
        let is_alike = |(new, old): (&Segment, &Segment)| {
            let is_wider = new.pattern == "**" || (new.pattern == "*" && old.pattern != "**");
            (new.pattern == old.pattern || is_wider) && is_read_alike(&new.field, &old.field)
        };
        // A last `**` also takes the segments that follow it.
        let rest = self.segments.last().filter(|last| last.pattern == "**");
        let further = old.segments.iter().skip(self.segments.len()).map_while(|_| rest);
        let segments: Vec<&Segment> = self.segments.iter().chain(further).collect();
        (self.method == old.method || self.method == "*")
            && self.action == old.action
            && segments.len() == old.segments.len()
            && segments.into_iter().zip(&old.segments).all(is_alike)
            && self.body.is(&old.body)
            && self.response_body.is(&old.response_body)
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
