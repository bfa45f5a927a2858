//! The field to add for a struct's member: its type, and a name that is free.

use std::collections::HashSet;

use super::types::{Number, StructMember};
use super::ways::Ways;
use super::wire::{Element, Wire};
use crate::base::allow::MARKER;
use crate::base::fix::NewField;
use crate::base::names::folded;
use crate::drift::{ComparedField, Comparison, Shape};
use crate::edit::peers::Container;
use crate::golang::typed::{GoType, Program, TypeName};
use crate::golang::{Api, GoField, GoFields, go_name, go_scalar, has_presence};
use crate::kubernetes::{self, Generator, is_rest};
use crate::schema::{
    Field, FreeNames, FullName, Message, ProtoFile, Scalar, Scopes, Syntax, TypeKind, well_known,
};

/// The type of a field that can hold a member.
struct FieldType {
    label: &'static str,
    key: Option<Scalar>,
    element: ElementType,
}

#[derive(PartialEq)]
struct ElementType {
    name: FullName,
    kind: TypeKind,
}

impl ElementType {
    /// For one value of `member`, from the pair alone.
    fn of(comparison: &Comparison<'_>, member: StructMember<'_>) -> Option<Self> {
        let is_declared = |go_field: &ComparedField<'_>| {
            go_field.field.is_some_and(|Field { ty, .. }| {
                matches!(ty.kind, TypeKind::Enum | TypeKind::Message)
                    && !is_rest(ty)
                    && ty.name.within(well_known::PACKAGE).is_none()
            })
        };
        let sibling = Self::like_sibling(comparison, member, |_, go_field| is_declared(go_field));
        sibling.or_else(|| Self::namesake(comparison, member)).or_else(|| {
            let name: &str = member.single_shape().proto_type()?;
            let kind: TypeKind = Scalar::named(name).map_or(TypeKind::Message, TypeKind::Scalar);
            Some(Self { name: FullName::new(name), kind })
        })
    }

    /// The same, with what the code shows: how it sends such a value, or a function that it has for one.
    fn as_shown(ways: &Ways<'_>, member: StructMember<'_>) -> Option<Self> {
        let Ways { comparison, program, .. } = *ways;
        // A number gets a field that is wide enough, whatever its siblings have.
        let is_number = matches!(member.single_shape(), Shape::Integer { .. } | Shape::Float { .. });
        let is_shown = |index: usize, go_field: &ComparedField<'_>| {
            let is_fit = |wire: &Wire| {
                let is_many = matches!(go_field.shape, Shape::List(_) | Shape::Map(..));
                let is_cast = is_number && wire.go_scalar().and_then(Number::of_go_scalar).is_some();
                wire.retyping.is_empty() && is_many == (wire.container != Container::None) && !is_cast
            };
            go_field.field.is_some_and(|field| !is_rest(&field.ty))
                && ways.wire(index).is_some_and(is_fit)
                && ways.has_forms(index)
        };
        Self::like_sibling(comparison, member, is_shown)
            .or_else(|| Self::generated_as(comparison.file, program, member.go.ty.core_name()?))
            .or_else(|| Self::by_function(ways, member))
            .or_else(|| Self::of(comparison, member))
            .or_else(|| Self::new_message(ways, member))
    }

    /// The type of the field of another struct field, which has the same named Go type and `is_fit`.
    fn like_sibling(
        comparison: &Comparison<'_>,
        member: StructMember<'_>,
        is_fit: impl Fn(usize, &ComparedField<'_>) -> bool,
    ) -> Option<Self> {
        let own: &TypeName = member.go.ty.core_name()?;
        let mut go_fields = comparison.go_fields.iter().enumerate();
        let (_, sibling) =
            go_fields.find(|(index, other)| other.go.ty.core_name() == Some(own) && is_fit(*index, other))?;
        sibling.field.map(|field| Self { name: field.ty.name.clone(), kind: field.ty.kind })
    }

    /// The message or the enum whose Go type is `name`, if `file` can name it.
    fn generated_as(file: &ProtoFile, program: &Program<'_>, name: &TypeName) -> Option<Self> {
        if let Some((home, message)) = program.generated.message(name) {
            let is_imported = file.imports.iter().any(|import| home.path().ends_with(&import.name));
            return (is_imported || home.path() == file.path())
                .then(|| Self { name: message.name.clone(), kind: TypeKind::Message });
        }
        let declared =
            file.enums.iter().find(|it| program.generated.go_names(it.name.as_str()).contains(name))?;
        Some(Self { name: declared.name.clone(), kind: TypeKind::Enum })
    }

    /// The one message or enum that the project's functions make of the Go type.
    fn by_function(ways: &Ways<'_>, member: StructMember<'_>) -> Option<Self> {
        let helpers = ways.helpers_for(member.go.ty.core_name()?, std::iter::empty());
        let made = helpers.iter().filter_map(|helper| helper.given.core_name());
        let mut types = made.filter_map(|name| Self::generated_as(ways.comparison.file, ways.program, name));
        let first: Self = types.next()?;
        types.all(|other| other == first).then_some(first)
    }

    /// The message or the enum, in this file, that has the name of the Go type.
    fn namesake(comparison: &Comparison<'_>, member: StructMember<'_>) -> Option<Self> {
        let Comparison { file, message, .. } = comparison;
        let written: &str = &member.go.ty.core_name()?.name;
        [&message.name, &file.package].into_iter().map(|scope| scope.join(written)).find_map(|name| {
            let kind: TypeKind = match member.single_shape() {
                Shape::Struct(..) => file.message(name.as_str()).map(|_| TypeKind::Message)?,
                Shape::Integer { .. } | Shape::Text { .. } => {
                    file.enumeration(name.as_str()).map(|_| TypeKind::Enum)?
                }
                _ => return None,
            };
            Some(Self { name, kind })
        })
    }

    /// A message that is yet to be declared, with the name of the struct, if no type has that.
    fn new_message(ways: &Ways<'_>, member: StructMember<'_>) -> Option<Self> {
        let Comparison { file, message, .. } = ways.comparison;
        let Shape::Struct(Some(own), _) = member.single_shape() else { return None };
        let short: String = go_name(&own.name);
        let is_taken = |scope: &str| {
            !ways.program.generated.go_names(FullName::inside(scope, &short).as_str()).is_empty()
        };
        let name: FullName = file.package.join(&short);
        let is_service = file.services.iter().any(|service| service.name == name);
        let is_free = short.is_ascii()
            && !is_service
            && !is_taken(file.package.as_str())
            && !is_taken(message.name.as_str());
        is_free.then_some(Self { name, kind: TypeKind::Message })
    }

    /// As a field of the message `scope` writes it.
    fn written(&self, file: &ProtoFile, scope: &FullName) -> String {
        let near = [scope, &file.package].into_iter().find_map(|scope| self.name.within(scope.as_str()));
        match near {
            Some(name) if well_known::file_of(self.name.as_str()).is_none() => name.to_owned(),
            _ => file.spelling(self.name.as_str()),
        }
    }

    /// Whether protoc-gen-go holds it by a pointer if it can be unset.
    fn can_be_pointer(&self) -> bool {
        self.kind == TypeKind::Enum
            || matches!(self.kind, TypeKind::Scalar(scalar) if scalar != Scalar::Bytes)
    }
}

impl FieldType {
    fn of(file: &ProtoFile, member: StructMember<'_>, element: ElementType) -> Option<Self> {
        Some(match member.shape {
            Shape::List(_) => Self { label: "repeated ", key: None, element },
            Shape::Map(key, _) => {
                let is_allowed = matches!(**key, Shape::Integer { .. } | Shape::Text { .. } | Shape::Bool);
                Self { label: "", key: Some(is_allowed.then(|| key.scalar())??), element }
            }
            _ => {
                let is_nullable =
                    matches!(member.go.ty, GoType::Pointer(_)) && element.kind != TypeKind::Message;
                let is_optional =
                    file.syntax == Syntax::Proto2 || (file.syntax == Syntax::Proto3 && is_nullable);
                Self { label: if is_optional { "optional " } else { "" }, key: None, element }
            }
        })
    }

    fn written(&self, file: &ProtoFile, scope: &FullName) -> String {
        let element: String = self.element.written(file, scope);
        match self.key {
            Some(key) => format!("map<{key}, {element}>"),
            None => format!("{}{element}", self.label),
        }
    }

    fn container(&self) -> Container {
        match self.key {
            Some(key) => Container::Map(go_scalar(key)),
            None if self.label == "repeated " => Container::List,
            None => Container::None,
        }
    }
}

/// The label and the type of a field that can hold `go_field`.
pub fn field_shape(comparison: &Comparison<'_>, go_field: &ComparedField<'_>) -> Option<String> {
    let (Comparison { file, message, .. }, member) = (comparison, StructMember::of(go_field));
    Some(FieldType::of(file, member, ElementType::of(comparison, member)?)?.written(file, &message.name))
}

/// Names the new fields of one message, so that no two clash.
pub(super) struct Planner<'w, 'f> {
    ways: &'w Ways<'f>,
    message: FullName,
    names: FreeNames,
    member_names: HashSet<String>,
    fields: GoFields,
}

impl<'w, 'f> Planner<'w, 'f> {
    /// For the pair's message.
    pub fn new(ways: &'w Ways<'f>) -> Self {
        let Comparison { file, message, go_fields, .. } = ways.comparison;
        let mut planner =
            Self::for_message(ways, message, go_fields.iter().map(|go_field| &*go_field.go.name));
        // The peers that the same run may add take their names first.
        if message.fields.iter().any(|field| is_rest(&field.ty)) {
            kubernetes::planned_peers(file, message, Generator::of(file), &mut planner.names);
        }
        planner
    }

    /// For a message of the pair's file that may be yet to be declared. `members` are those of its struct.
    pub fn for_message<'m>(
        ways: &'w Ways<'f>,
        message: &Message,
        members: impl Iterator<Item = &'m str>,
    ) -> Self {
        let Comparison { file, message: own, .. } = ways.comparison;
        let code = ways.program.generated.code(file);
        let mut fields: GoFields = code.fields(file, message);
        fields.api = code.fields(file, own).api;
        let (names, member_names) = (Scopes::of(file).free_names(message), members.map(folded).collect());
        Self { ways, message: message.name.clone(), names, member_names, fields }
    }

    /// The field that would carry `member`. The error is why there is none, to follow "as".
    pub fn new_field(&mut self, member: StructMember<'_>) -> Result<(NewField, Wire), String> {
        let (Ways { comparison, program, .. }, api) = (self.ways, self.fields.api);
        let (file, own): (&ProtoFile, &str) = (comparison.file, &member.go.name);
        let ty: FieldType = ElementType::as_shown(self.ways, member)
            .and_then(|element| FieldType::of(file, member, element))
            .ok_or_else(|| {
                format!("no type of field is known to hold the type `{}`", member.go.written_type())
            })?;
        if api == Api::Gogo && file.syntax == Syntax::Proto3 && ty.label == "optional " {
            return Err("gogo cannot generate an `optional` field in proto3".to_owned());
        }
        let is_taken = || format!("the name of a field for `{own}` is taken");
        // As a peer is named, unless another member has that name.
        let stem: Option<&str> = own.strip_suffix("Time");
        let renamed: Option<String> = match member.shape {
            Shape::Duration => stem.map(|stem| format!("{stem}Duration")),
            _ => None,
        };
        let choices =
            renamed.iter().map(String::as_str).filter(|name| !self.member_names.contains(&folded(name)));
        let name: String =
            choices.chain([own]).find_map(|name| self.names.take(name)).ok_or_else(is_taken)?;

        let (container, is_message) = (ty.container(), ty.element.kind == TypeKind::Message);
        let is_optional =
            container == Container::None && (ty.label == "optional " || has_presence(file, None));
        let has_presence = is_optional || (is_message && container == Container::None);
        let is_pointer = is_optional && ty.element.can_be_pointer();
        let go: GoField = self.fields.add(&name, has_presence, is_pointer).ok_or_else(is_taken)?;
        let doc = program.file(member.go.location.path()).map(|file| file.syntax.doc(&member.go.declaration));
        let field = NewField {
            shape: ty.written(file, &self.message),
            name: name.clone(),
            comment: doc.into_iter().flatten().filter(|line| !line.starts_with(MARKER)).collect(),
            import: well_known::file_of(ty.element.name.as_str()),
            ..NewField::default()
        };
        let ElementType { name: type_name, kind } = ty.element;
        let element = Element::of(&type_name, kind, api);
        let go_names = element.library_type().map_or_else(|| self.go_names(&type_name), |name| vec![name]);
        let (is_case, retyping) = (false, Vec::new());
        Ok((field, Wire { name, go, api, element, type_name, go_names, container, is_case, retyping }))
    }

    /// A message that is yet to be declared will be in the Go package of the pair's.
    fn go_names(&self, name: &FullName) -> Vec<TypeName> {
        let Ways { comparison, program, .. } = self.ways;
        let known: &[TypeName] = program.generated.go_names(name.as_str());
        if !known.is_empty()
            || *name != comparison.file.package.join(name.last())
            || Scalar::named(name.as_str()).is_some()
        {
            return known.to_vec();
        }
        let beside = program.generated.go_names(comparison.message.name.as_str());
        beside.iter().map(|own| TypeName::new(own.package.clone(), &go_name(name.last()))).collect()
    }
}
