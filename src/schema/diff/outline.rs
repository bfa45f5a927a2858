//! The declarations of a file as a tree, each with the facets by which it is compared.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::details::Detail;
use crate::schema::name::json_name;
use crate::schema::routes::{HTTP, Route};
use crate::schema::{
    Declaration, Element, Entries, Enum, Field, FullName, Label, Message, Method, Options, Payload,
    ProtoFile, Reserved, Syntax, TypeRef, Value,
};

pub struct Node<'a> {
    pub declared: Declaration<'a>,
    pub name: FullName,
    part: Part<'a>,
    pub children: Vec<Node<'a>>,
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Message(&'a Message),
    Field(&'a Message, &'a Field),
    Extension(&'a TypeRef, &'a Field),
    Enum(&'a Enum),
    Value(i32),
    Rpc(&'a Method),
    /// A service or a oneof, which is all options and members.
    Other,
}

impl<'a> Node<'a> {
    /// What the file declares at its top level.
    pub fn all_in(file: &'a ProtoFile) -> Vec<Self> {
        let mut by_owner: FxHashMap<&str, Vec<Self>> = FxHashMap::default();
        for element in Element::ALL {
            let parts = parts(file, element).into_iter().chain(std::iter::repeat(Part::Other));
            for (declared, part) in file.declarations(element).into_iter().zip(parts) {
                let name = FullName::inside(declared.owner, declared.name);
                by_owner.entry(declared.owner).or_default().push(Self {
                    declared,
                    name,
                    part,
                    children: Vec::new(),
                });
            }
        }
        Self::take(file.package.as_str(), &mut by_owner)
    }

    fn take(owner: &str, by_owner: &mut FxHashMap<&str, Vec<Self>>) -> Vec<Self> {
        let mut nodes = by_owner.remove(owner).unwrap_or_default();
        nodes.sort_by_key(|node| node.declared.name_span.start);
        for node in nodes.iter_mut().filter(|node| node.number().is_none()) {
            node.children = Self::take(node.name.as_str(), by_owner);
        }
        nodes
    }

    pub fn text(&self) -> &str {
        self.declared.file.source.slice(self.declared.statement)
    }

    /// Itself, and all that is declared in it.
    pub fn declarations(&self) -> Vec<Declaration<'a>> {
        [self.declared].into_iter().chain(self.children.iter().flat_map(Self::declarations)).collect()
    }

    pub fn number(&self) -> Option<i32> {
        match self.part {
            Part::Field(_, field) => Some(field.number),
            Part::Value(number) => Some(number),
            _ => None,
        }
    }

    /// Its members. Two types or services that have the same may be one that was renamed.
    pub fn shape(&self) -> Option<Vec<(&'a str, Option<i32>)>> {
        let mut members: Vec<_> = self.children.iter().map(|it| (it.declared.name, it.number())).collect();
        members.sort_unstable();
        Some(members).filter(|members| !members.is_empty())
    }

    pub fn signature(&self) -> String {
        let Declaration { element, name, .. } = self.declared;
        match self.part {
            Part::Field(_, field) => format!("{} {name} = {}", self.type_of(field), field.number),
            Part::Extension(extendee, field) => {
                format!(
                    "extend {} {{ {} {name} = {} }}",
                    self.short(extendee),
                    self.type_of(field),
                    field.number
                )
            }
            Part::Value(number) => format!("{name} = {number}"),
            Part::Rpc(it) => {
                format!("rpc {name}({}) returns ({})", self.payload(&it.request), self.payload(&it.response))
            }
            _ => format!("{element} {name}"),
        }
    }

    /// All that is compared. The reservations for `removed` members are left out, as those tell of them.
    pub fn facets(&self, removed: &[&Self]) -> Entries {
        let mut facets = self.options();
        let mut add = |key: &str, text: String| facets.0.push((key.to_owned(), Value::Word(text)));
        if let Part::Field(_, field) | Part::Extension(_, field) = self.part {
            add("number", field.number.to_string());
            add("type", self.type_of(field));
        }
        match self.part {
            Part::Field(owner, field) => {
                owner.oneof_of(field).into_iter().for_each(|it| add("oneof", it.name.clone()))
            }
            Part::Extension(extendee, _) => add("extends", self.short(extendee)),
            Part::Value(number) => add("number", number.to_string()),
            Part::Rpc(method) => {
                add("request", self.payload(&method.request));
                add("response", self.payload(&method.response));
            }
            Part::Message(it) => joined(&it.extension_ranges, &[]).for_each(|range| add("extensions", range)),
            Part::Enum(_) | Part::Other => {}
        }
        if let Some(reserved) = self.reserved() {
            let numbers: Vec<i32> = removed.iter().filter_map(|it| it.number()).collect();
            let names =
                reserved.names.iter().filter(|name| removed.iter().all(|it| it.declared.name != *name));
            let all = joined(&reserved.numbers, &numbers).chain(names.map(|name| format!("{name:?}")));
            all.for_each(|it| add("reserved", it));
        }
        facets
    }

    /// Its options, with routes as `GET /v1/orders`.
    pub fn options(&self) -> Entries {
        let Declaration { file, name, options, .. } = self.declared;
        let mut meaning = meaning(file, options);
        meaning.0.retain(|(key, value)| key != "json_name" || value.plain() != Some(&json_name(name)));
        if let Ok(routes) = Route::all_in(&meaning, None) {
            meaning.0.retain(|(key, _)| key != HTTP);
            meaning.0.extend(routes.iter().map(|route| ("route".to_owned(), Value::Word(route.to_string()))));
        }
        meaning
    }

    /// What this message or enum reserves of a member that it no longer has.
    pub fn reservation_for(&self, member: &Self) -> Option<Detail> {
        let (reserved, name) = (self.reserved()?, member.declared.name);
        let number = member.number().filter(|it| reserved.has_number(*it)).map(|it| it.to_string());
        let both: Vec<String> =
            number.into_iter().chain(reserved.has_name(name).then(|| format!("{name:?}"))).collect();
        (!both.is_empty()).then(|| Detail::new("reserved", None, Some(both.join(", "))))
    }

    fn reserved(&self) -> Option<&'a Reserved> {
        match self.part {
            Part::Message(Message { reserved, .. }) | Part::Enum(Enum { reserved, .. }) => Some(reserved),
            _ => None,
        }
    }

    fn type_of(&self, field: &Field) -> String {
        let label = match field.label {
            Label::Optional => "optional ",
            Label::Required => "required ",
            Label::None | Label::Repeated => "",
        };
        let group = if field.is_group { "group " } else { "" };
        format!("{label}{}", field.shaped(&format!("{group}{}", self.short(&field.ty))))
    }

    fn payload(&self, payload: &Payload) -> String {
        format!("{}{}", if payload.is_stream { "stream " } else { "" }, self.short(&payload.ty))
    }

    /// Its full name, without the package of this file.
    fn short(&self, ty: &TypeRef) -> String {
        ty.name.within(self.declared.file.package.as_str()).unwrap_or(ty.name.as_str()).to_owned()
    }
}

pub fn facets_of_file(file: &ProtoFile) -> Entries {
    let syntax = match file.syntax {
        Syntax::Proto2 => "proto2".to_owned(),
        Syntax::Proto3 => "proto3".to_owned(),
        Syntax::Editions(year) => format!("edition {year}"),
    };
    let passed_on =
        file.imports.iter().filter(|it| it.is_public).map(|it| ("import public", it.name.clone()));
    let own = [("syntax", syntax), ("package", file.package.to_string())].into_iter().chain(passed_on);
    let mut facets = meaning(file, &file.options);
    facets.0.extend(
        own.filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key.to_owned(), Value::Word(text))),
    );
    facets
}

fn meaning(file: &ProtoFile, options: &Options) -> Entries {
    let mut meaning = file.meaning(options);
    meaning.0.retain(|(key, value)| key != "deprecated" || value.truth() != Some(false));
    meaning
}

/// In the order of [`ProtoFile::declarations`].
fn parts(file: &ProtoFile, element: Element) -> Vec<Part<'_>> {
    let (messages, enums, extends) = (file.messages.iter(), file.enums.iter(), file.extends.iter());
    match element {
        Element::Message => messages.map(Part::Message).collect(),
        Element::Field => {
            messages.flat_map(|it| it.fields.iter().map(move |field| Part::Field(it, field))).collect()
        }
        Element::Extension => extends
            .flat_map(|it| it.fields.iter().map(|field| Part::Extension(&it.extendee, field)))
            .collect(),
        Element::Enum => enums.map(Part::Enum).collect(),
        Element::EnumValue => {
            enums.flat_map(|it| &it.values).map(|value| Part::Value(value.number)).collect()
        }
        Element::Rpc => file.methods().map(Part::Rpc).collect(),
        Element::Oneof | Element::Service => Vec::new(),
    }
}

/// The numbers of `ranges` but for `except`, in as few ranges as can be: `1 to 3`, `7`.
fn joined(ranges: &[RangeInclusive<i32>], except: &[i32]) -> impl Iterator<Item = String> + use<> {
    let mut parts: Vec<(i64, i64)> =
        ranges.iter().map(|it| ((*it.start()).into(), (*it.end()).into())).collect();
    for number in except.iter().copied().map(i64::from) {
        let split =
            |(first, last): (i64, i64)| [(first, last.min(number - 1)), (first.max(number + 1), last)];
        parts = parts.into_iter().flat_map(split).filter(|(first, last)| first <= last).collect();
    }
    parts.sort_unstable();
    parts.dedup_by(|next, kept| {
        let adjoins = next.0 <= kept.1 + 1;
        kept.1 = if adjoins { kept.1.max(next.1) } else { kept.1 };
        adjoins
    });
    parts
        .into_iter()
        .map(|(first, last)| if first == last { first.to_string() } else { format!("{first} to {last}") })
}
