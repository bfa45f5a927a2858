//! What is renamed, and whether the new name is free.

use crate::base::names::{self, folded};
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::edit::{subject, uses};
use crate::schema::{Declaration, Element, FullName, ProtoFile, Scalar, Schema};

pub struct Renaming<'a> {
    /// Several where files repeat the full name.
    pub targets: Vec<Declaration<'a>>,
    pub element: Element,
    pub old: FullName,
    pub new: FullName,
}

impl<'a> Renaming<'a> {
    pub fn new(schema: &'a Schema, subject: &str, name: &str) -> Result<Self, Problem> {
        let targets: Vec<Declaration<'a>> = subject::named(schema, subject, &uses::KINDS)?;
        let first: Declaration<'a> = targets[0];
        let (old, new) = (subject::full_name(&first), FullName::inside(first.owner, name));
        let refusal = |cause: &str| {
            Problem::new(format!("cannot rename `{old}` to `{}`: {cause}", names::printable(name)))
        };
        if !is_identifier(name) || (is_type(first.element) && Scalar::named(name).is_some()) {
            let help = "give the new name alone, in ASCII letters, digits and `_`, with no digit first";
            return Err(refusal("that is no identifier").help(help));
        }
        if name == first.name {
            return Err(refusal("it has that name").help("choose another name"));
        }
        if let Some(location) = targets.iter().find_map(|target| claim_on(schema, target, name)) {
            return Err(refusal("that name is taken").at(location).help("choose another name"));
        }
        if first
            .file
            .fields()
            .any(|(_, field)| field.is_group && (field.full_name == old || field.ty.name == old))
        {
            return Err(refusal("a group names a field and a message at once").help("rename it by hand"));
        }
        Ok(Self { targets, element: first.element, old, new })
    }

    /// What `name` is called afterwards. Those inside a message or an enum change with it.
    pub(super) fn applied_to(&self, name: &FullName) -> FullName {
        match name.within(self.old.as_str()) {
            Some(rest) => self.new.join(rest),
            None if *name == self.old => self.new.clone(),
            None => name.clone(),
        }
    }

    /// What the new name changes for other programs, beyond their generated code.
    pub fn warning(&self) -> Option<String> {
        let effect = match self.element {
            Element::EnumValue => {
                "JSON spells an enum value by its name, so old programs cannot read this one in JSON"
            }
            Element::Message => "an `Any` holds a message's name, so old programs cannot unpack this one",
            Element::Field => {
                "field masks and the text format go by the field's name, also in other programs"
            }
            _ => return None,
        };
        Some(format!("note: {effect}"))
    }
}

pub(super) fn is_type(element: Element) -> bool {
    matches!(element, Element::Message | Element::Enum)
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// Where `name` is declared or reserved in the scope of `target`.
fn claim_on(schema: &Schema, target: &Declaration<'_>, name: &str) -> Option<Location> {
    // An enum's values are in the scope around it.
    let scope = |declaration: &Declaration<'_>| match declaration.element {
        Element::EnumValue => FullName::new(declaration.owner).parent().to_owned(),
        _ => declaration.owner.to_owned(),
    };
    let clashes = |other: &Declaration<'_>| match (subject::field_of(target), subject::field_of(other)) {
        // JSON and generated code cannot tell `pod_bytes` from `podBytes`.
        (Some(_), Some((_, field))) => {
            [folded(field.name()), folded(&field.json_name())].contains(&folded(name))
        }
        _ => other.name == name,
    };
    let own_scope: String = scope(target);
    let mut rivals = schema
        .files()
        .filter(|file| file.package == target.file.package)
        .flat_map(ProtoFile::all_declarations);
    let is_itself = |other: &Declaration<'_>| other.name == target.name && other.element == target.element;
    let rival = rivals.find(|other| scope(other) == own_scope && !is_itself(other) && clashes(other));
    let of_field = subject::field_of(target).map(|(message, _)| &message.reserved);
    let reserved = of_field.or(subject::value_of(target).map(|(owner, _)| &owner.reserved));
    let reservation = reserved.and_then(|it| it.name_spans.get(it.names.iter().position(|own| own == name)?));
    rival.map(|rival| rival.at_name()).or(reservation.map(|span| target.file.at(span)))
}
