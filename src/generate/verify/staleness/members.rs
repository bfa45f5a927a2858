//! The fields, enum values, RPCs and routes of a schema, and whether a text in any language spells them.

use std::collections::BTreeMap;

use heck::ToShoutySnakeCase;
use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::base::names;
use crate::schema::ProtoFile;
use crate::workspace::generated::routes_of;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Kind {
    Field,
    Value,
    /// An OpenAPI document may have only the RPCs that have a route.
    Rpc {
        is_routed: bool,
    },
    Route,
}

pub struct Member<'a> {
    pub kind: Kind,
    /// The full name of its message, enum or service.
    pub owner: &'a str,
    /// Any of these stands for it.
    spellings: Vec<String>,
    /// All else about it that can show in generated code.
    pub shape: String,
}

/// Each under its description, such as "field `shop.Cart.id`".
pub fn members(file: &ProtoFile) -> BTreeMap<String, Member<'_>> {
    let mut all: BTreeMap<String, Member<'_>> = BTreeMap::new();
    for message in &file.messages {
        for field in &message.fields {
            let oneof = message.oneof_of(field).map(|oneof| &oneof.name);
            let ty = field.shaped(last_part(&field.ty.written));
            let member = Member {
                kind: Kind::Field,
                owner: message.name.as_str(),
                spellings: vec![field.name().to_owned(), field.json_name()],
                shape: format!("{} {:?} {ty} {oneof:?}", field.number, field.label),
            };
            all.insert(format!("field `{}`", field.full_name), member);
        }
    }
    for declared in &file.enums {
        let prefix = format!("{}_", declared.name.last().to_shouty_snake_case());
        for value in &declared.values {
            let member = Member {
                kind: Kind::Value,
                owner: declared.name.as_str(),
                spellings: vec![value.name.strip_prefix(&prefix).unwrap_or(&value.name).to_owned()],
                shape: value.number.to_string(),
            };
            all.insert(format!("value `{}.{}`", declared.name, value.name), member);
        }
    }
    for method in file.methods() {
        let (owner, routes) = (method.name.parent(), routes_of(file, method));
        let payloads =
            [&method.request, &method.response].map(|it| (last_part(&it.ty.written), it.is_stream));
        let member = Member {
            kind: Kind::Rpc { is_routed: !routes.is_empty() },
            owner,
            spellings: vec![method.name.last().to_owned()],
            shape: format!("{payloads:?}"),
        };
        all.insert(format!("RPC `{}`", method.name), member);
        for route in routes {
            let spellings = vec![route.template().to_owned()];
            all.insert(
                format!("route `{route}`"),
                Member { kind: Kind::Route, owner, spellings, shape: String::new() },
            );
        }
    }
    all
}

pub fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// A generated file. Each language has its own case, and its own prefixes such as `get`.
pub struct Spelled {
    folded: String,
    /// Its identifiers and their parts between underscores, folded.
    words: FxHashSet<String>,
}

impl Spelled {
    pub fn in_text(text: &str) -> Self {
        let identifiers: FxHashSet<&str> =
            text.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        let words = identifiers.into_iter().flat_map(|word| word.split('_').chain([word]));
        Self { folded: names::folded(text), words: words.map(names::folded).collect() }
    }

    pub fn has_name(&self, name: &str) -> bool {
        memmem::find(self.folded.as_bytes(), names::folded(name).as_bytes()).is_some()
    }

    /// Whether an identifier ends in a name of `member`, as `STATE_PAID` does in the value `PAID`.
    pub fn has_as_word(&self, member: &Member<'_>) -> bool {
        let mut spellings = member.spellings.iter().map(|spelling| names::folded(spelling));
        spellings.any(|spelling| self.words.iter().any(|word| word.ends_with(&spelling)))
    }

    pub fn has(&self, member: &Member<'_>) -> bool {
        member.spellings.iter().any(|spelling| match member.kind {
            Kind::Field | Kind::Value => self.has_name(spelling),
            // `GetCartRequest` does not stand for `GetCart`.
            Kind::Rpc { .. } => self.words.contains(&names::folded(spelling)),
            // Each plugin spells the variables of a route in its own way.
            Kind::Route => spelling.split(['{', '}']).step_by(2).all(|fixed| self.has_name(fixed)),
        })
    }
}
