//! Tells which generated message or Go type a traced value has, as far as declarations show it.

use std::collections::HashMap;

use super::GoCode;
use crate::base::limits;
use crate::base::names::folded;
use crate::golang::{Flow, GoType, Packages, TypeName, Value, ValueId};
use crate::golang::{go_name, go_package, go_type};
use crate::schema::{Field, Message, ProtoFile, Schema, TypeRef};

#[derive(Clone, Debug)]
pub enum Typed<'a> {
    Message(&'a Message),
    Go(TypeName),
    /// Neither a message nor a named type.
    Other,
    Unknown,
}

impl Typed<'_> {
    pub fn is_message(&self, message: &Message) -> bool {
        matches!(self, Self::Message(own) if std::ptr::eq(*own, message))
    }
}

pub struct Typing<'a> {
    schema: &'a Schema,
    packages: &'a Packages<'a>,
    /// The import paths of the generated code.
    pub generated: Vec<String>,
    messages: HashMap<TypeName, &'a Message>,
    /// What each getter and each client method returns. `None` where two of one name disagree.
    results: HashMap<(String, Call), Option<&'a TypeRef>>,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
enum Call {
    Getter,
    Rpc,
}

impl<'a> Typing<'a> {
    /// Knows the generated code of `files`, and of the others in their proto packages.
    pub fn new(
        schema: &'a Schema,
        files: &[&ProtoFile],
        code: &GoCode<'_>,
        packages: &'a Packages<'a>,
    ) -> Self {
        let mut typing = Self {
            schema,
            packages,
            generated: Vec::new(),
            messages: HashMap::new(),
            results: HashMap::new(),
        };
        let wanted: std::collections::HashSet<_> = files.iter().map(|file| &file.package).collect();
        for file in schema.files().filter(|file| wanted.contains(&file.package)) {
            for package in code.generated_packages(file) {
                if let Some((_, Some(name))) = go_package(file) {
                    packages.learn_name(&package, name);
                }
                let named = |message: &'a Message| {
                    (TypeName { package: package.clone(), name: go_type(file, message) }, message)
                };
                typing.messages.extend(file.messages.iter().map(named));
                typing.generated.push(package);
            }
            let getters = file
                .fields()
                .map(|(_, field)| ((format!("Get{}", go_name(field.name())), Call::Getter), &field.ty));
            let methods =
                file.methods().map(|method| ((go_name(method.name.last()), Call::Rpc), &method.response.ty));
            for (call, ty) in getters.chain(methods) {
                typing.results.entry(call).or_insert(Some(ty)).take_if(|earlier| earlier.name != ty.name);
            }
        }
        typing.generated.sort_unstable();
        typing.generated.dedup();
        typing
    }

    pub fn of(&self, flow: &Flow, value: ValueId) -> Typed<'a> {
        self.within(flow, value, &mut limits::GO_TYPE_DEPTH.pow(2))
    }

    pub fn named(&self, name: &TypeName) -> Typed<'a> {
        let message = |name: &TypeName| {
            let built = name
                .name
                .strip_suffix("_builder")
                .map(|built| TypeName { name: built.to_owned(), ..name.clone() });
            self.messages.get(built.as_ref().unwrap_or(name)).map(|message| Typed::Message(message))
        };
        message(name).unwrap_or_else(|| {
            let name = self.packages.unaliased(name);
            message(&name).unwrap_or(Typed::Go(name))
        })
    }

    fn within(&self, flow: &Flow, value: ValueId, steps_left: &mut usize) -> Typed<'a> {
        let Some(rest) = steps_left.checked_sub(1) else { return Typed::Unknown };
        *steps_left = rest;
        match &flow[value] {
            Value::Made { ty, .. } | Value::Returned { ty, .. } => {
                ty.as_ref().map_or(Typed::Unknown, |name| self.named(name))
            }
            Value::Either(arms) => {
                let mut known = arms.iter().map(|arm| self.within(flow, arm.value, steps_left));
                known.find(|typed| !matches!(typed, Typed::Unknown)).unwrap_or(Typed::Unknown)
            }
            Value::Member { of, name, arguments } => match (self.within(flow, *of, steps_left), arguments) {
                (Typed::Message(message), _) if name == "Build" => Typed::Message(message),
                (Typed::Message(message), _) => {
                    field_called(message, name).map_or(Typed::Unknown, |field| self.held_by(&field.ty))
                }
                (Typed::Go(owner), None) => self.struct_field(&owner, name),
                (_, Some(arguments)) => {
                    let call = match arguments.len() {
                        0 => Call::Getter,
                        1 => return Typed::Unknown,
                        _ => Call::Rpc,
                    };
                    let result = self.results.get(&(name.clone(), call)).copied().flatten();
                    result
                        .and_then(|ty| self.schema.message_of(ty))
                        .map_or(Typed::Unknown, |(_, message)| Typed::Message(message))
                }
                _ => Typed::Unknown,
            },
        }
    }

    fn held_by(&self, ty: &TypeRef) -> Typed<'a> {
        self.schema.message_of(ty).map_or(Typed::Other, |(_, message)| Typed::Message(message))
    }

    fn struct_field(&self, owner: &TypeName, name: &str) -> Typed<'a> {
        let Some(GoType::Struct(fields)) =
            self.packages.declaration_at_hand(owner).map(|declaration| declaration.ty)
        else {
            return Typed::Unknown;
        };
        match fields.iter().find(|field| field.name == name).map(|field| &field.ty) {
            None | Some(GoType::Any | GoType::Struct(_)) => Typed::Unknown,
            Some(ty) => ty.core_name().map_or(Typed::Other, |name| self.named(name)),
        }
    }
}

/// The field that a Go member of a generated struct stands for: `Name`, `GetName` or `SetName`.
/// Case does not count, as some projects rewrite `Id` to `ID` in generated code.
pub fn field_called<'a>(message: &'a Message, member: &str) -> Option<&'a Field> {
    let accessed =
        ["", "Get", "Set", "Has", "Clear"].into_iter().filter_map(|verb| member.strip_prefix(verb));
    accessed
        .into_iter()
        .find_map(|name| message.fields.iter().find(|field| folded(field.name()) == folded(name)))
}
