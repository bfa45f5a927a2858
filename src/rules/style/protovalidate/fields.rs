//! The faults of rules that do not suit their field.

use super::site::{FAILS, NO_EFFECT, Site};
use super::{expressions, values};
use crate::base::finding::Finding;
use crate::schema::history::WireField;
use crate::schema::validation::Scale;
use crate::schema::{Entries, Field, Message, ProtoFile, Schema, TypeKind, TypeRef, well_known};

/// What one set of rules applies to: a field, or its items, keys or values.
#[derive(Clone, Copy)]
pub struct Checked<'a> {
    schema: &'a Schema,
    field: &'a Field,
    ty: &'a TypeRef,
    role: Role,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Role {
    Field { has_presence: bool },
    Extension,
    Element,
}

impl<'a> Checked<'a> {
    pub fn field(
        schema: &'a Schema,
        file: &'a ProtoFile,
        owner: Option<&'a Message>,
        field: &'a Field,
    ) -> Self {
        let has_presence = |owner| WireField::member(schema, file, owner, field).can_be_unset();
        let role = owner.map_or(Role::Extension, |owner| Role::Field { has_presence: has_presence(owner) });
        Self { schema, field, ty: &field.ty, role }
    }

    pub fn faults(&self, site: &Site<'_>, rules: &Entries) -> Vec<Finding> {
        let mut findings = expressions::faults(site, rules);
        let needless = self.needless_flag(rules).map(|(key, fact)| site.fault(key, fact));
        findings.extend(needless.map(|it| it.label(NO_EFFECT).help("remove it")));
        for (kind, typed) in rules.0.iter().filter_map(|(key, value)| Some((key.as_str(), value.entries()?)))
        {
            let Some(scale) = Scale::of(kind) else { continue };
            if let Some(finding) = self.mismatch(site, kind) {
                findings.push(finding);
                continue;
            }
            let site = site.inside(kind);
            findings.extend(values::faults(&site, kind, scale, typed, self.schema.enum_of(self.ty)));
            findings.extend(self.of_elements(&site, typed));
        }
        findings
    }

    fn needless_flag(&self, rules: &Entries) -> Option<(&'static str, &'static str)> {
        let (is_required, ignore) = (rules.is_true("required"), rules.plain("ignore"));
        let skips_zero = ignore == "IGNORE_IF_ZERO_VALUE";
        Some(match self.role {
            _ if ignore == "IGNORE_ALWAYS" && rules.0.len() > 1 => {
                ("ignore", "has rules beside `IGNORE_ALWAYS`")
            }
            Role::Element if is_required => ("required", "requires its elements, which are always there"),
            Role::Extension if is_required => ("required", "is an extension, which cannot be `required`"),
            _ if is_required && self.field.oneof.is_some() => {
                ("required", "is `required`, but is in a oneof")
            }
            _ if is_required && skips_zero => ("ignore", "is `required`, and ignored if it is zero"),
            Role::Extension | Role::Field { has_presence: true } if skips_zero => {
                ("ignore", "has `IGNORE_IF_ZERO_VALUE`, but is ignored anyway when it is not set")
            }
            _ => return None,
        })
    }

    fn mismatch(&self, site: &Site<'_>, kind: &str) -> Option<Finding> {
        let (written, expected) = match self.role {
            Role::Element => (self.ty.written.clone(), kind_of(self.ty)),
            _ if self.field.map_key.is_some() => (self.field.shaped(&self.ty.written), Some("map")),
            _ if self.field.is_repeated() => (self.field.shaped(&self.ty.written), Some("repeated")),
            _ => (self.ty.written.clone(), kind_of(self.ty)),
        };
        let help = match expected {
            Some(expected) if expected == kind => return None,
            Some("repeated") => {
                format!("use `repeated` rules; those of each item go under `repeated.items.{kind}`")
            }
            Some(expected) if self.ty.kind != TypeKind::Unknown || expected != "enum" => {
                format!("use `{expected}` rules")
            }
            _ => "remove them; a message has its own rules, or CEL".to_owned(),
        };
        Some(
            site.fault(kind, &format!("has `{kind}` rules for the type `{written}`")).label(FAILS).help(help),
        )
    }

    fn of_elements(&self, site: &Site<'_>, typed: &Entries) -> Vec<Finding> {
        let mut findings = Vec::new();
        let is_plain =
            kind_of(self.ty).is_some_and(|it| !["any", "duration", "field_mask", "timestamp"].contains(&it));
        if typed.is_true("unique") && !is_plain {
            let finding =
                site.fault("unique", "has `unique`, which only scalars, enums and wrappers can have");
            findings.push(finding.label(FAILS).help("compare the items in a CEL rule"));
        }
        for (key, ty) in
            [("items", Some(self.ty)), ("keys", self.field.map_key.as_ref()), ("values", Some(self.ty))]
        {
            for (rules, ty) in typed.messages(key).zip(ty) {
                findings.extend(Self { ty, role: Role::Element, ..*self }.faults(&site.inside(key), rules));
            }
        }
        findings
    }
}

/// The key that the rules for a type stand under. A type that is not at hand may be an enum.
fn kind_of(ty: &TypeRef) -> Option<&'static str> {
    const WELL_KNOWN: [(&str, &str); 13] = [
        ("Any", "any"),
        ("Duration", "duration"),
        ("FieldMask", "field_mask"),
        ("Timestamp", "timestamp"),
        ("BoolValue", "bool"),
        ("BytesValue", "bytes"),
        ("DoubleValue", "double"),
        ("FloatValue", "float"),
        ("Int32Value", "int32"),
        ("Int64Value", "int64"),
        ("StringValue", "string"),
        ("UInt32Value", "uint32"),
        ("UInt64Value", "uint64"),
    ];
    match (ty.kind, ty.name.within(well_known::PACKAGE)) {
        (TypeKind::Scalar(scalar), _) => Some(scalar.name()),
        (TypeKind::Enum, _) | (TypeKind::Unknown, None) => Some("enum"),
        _ if well_known::is_enum(ty.name.as_str()) => Some("enum"),
        (_, name) => WELL_KNOWN.iter().find(|(known, _)| Some(*known) == name).map(|(_, kind)| *kind),
    }
}
