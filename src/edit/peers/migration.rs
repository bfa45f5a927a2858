//! One field on its way out, as Go code sees it.

use std::ptr;

use heck::ToSnakeCase;

use crate::golang::typed::TypeName;
use crate::golang::{GoCode, GoField, go_package, go_scalar};
use crate::kubernetes::{self, Replacement, is_rest};
use crate::schema::{Field, Home, Message, ProtoFile, Schema, TypeRef};

/// The casts that lose nothing.
const WIDENINGS: [(&str, &str); 5] = [
    ("int32", "int64"),
    ("uint32", "uint64"),
    ("uint32", "int64"),
    ("float32", "float64"),
    ("string", "[]byte"),
];

/// Words of a name that give a number its unit.
const UNITS: &str = "bytes cores days gb gib hours kb kib mb mib micros millicores millis milliseconds minutes ms \
                     nanos nanoseconds ns percent sec secs seconds us";

pub struct Migration<'s> {
    pub file: &'s ProtoFile,
    pub message: &'s Message,
    pub old: &'s Field,
    pub old_go: GoField,
    /// Only a field that is retired by name can lack one.
    pub peer: Option<&'s Field>,
    /// `None` if the types do not tell how one value becomes the other.
    pub encoding: Option<Encoding>,
    /// Why the usual code may be wrong for this field.
    pub doubt: Option<&'static str>,
}

pub struct Encoding {
    pub form: Form,
    pub container: Container,
    pub peer_go: GoField,
}

#[derive(Clone, PartialEq)]
pub enum Form {
    /// With the Go type that the old field points to.
    Rest(Replacement, TypeName),
    /// From one Go type to another.
    Cast(&'static str, &'static str),
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Container {
    None,
    List,
    /// With the Go type of its keys.
    Map(&'static str),
}

impl<'s> Migration<'s> {
    /// One for each REST-type field that has a peer, and for each scalar whose peer a cast reaches.
    pub fn all_in(schema: &'s Schema) -> Vec<Self> {
        let fields = schema
            .messages()
            .flat_map(|(file, message)| message.fields.iter().map(move |old| (file, message, old)));
        let is_replaced = |&(file, message, old): &(&ProtoFile, &Message, &Field)| {
            let peer: Option<&Field> = kubernetes::peer_of(file, message, old);
            peer.is_some_and(|peer| is_rest(&old.ty) || cast(old, peer).is_some())
        };
        Self::of_each(schema, fields.filter(is_replaced))
    }

    pub fn of_each(
        schema: &Schema,
        fields: impl Iterator<Item = (&'s ProtoFile, &'s Message, &'s Field)>,
    ) -> Vec<Self> {
        let fields: Vec<(&ProtoFile, &Message, &Field)> = fields.collect();
        let mut migrations: Vec<Self> = Vec::new();
        for in_file in fields.chunk_by(|one, other| ptr::eq(one.0, other.0)) {
            let code = GoCode::of(in_file[0].0);
            for in_message in in_file.chunk_by(|one, other| ptr::eq(one.1, other.1)) {
                let go = code.fields(in_message[0].0, in_message[0].1);
                migrations.extend(in_message.iter().filter_map(|&(file, message, old)| {
                    let peer: Option<&Field> = kubernetes::peer_of(file, message, old);
                    let encoding: Option<Encoding> = peer.and_then(|peer| {
                        let form: Form = rest_form(schema, old, peer).or_else(|| cast(old, peer))?;
                        Some(Encoding { form, container: Container::of(old), peer_go: go.get(peer)?.clone() })
                    });
                    let mut migration = Self {
                        file,
                        message,
                        old,
                        old_go: go.get(old)?.clone(),
                        peer,
                        encoding,
                        doubt: None,
                    };
                    migration.doubt = migration.first_doubt(code.is_gogo);
                    Some(migration)
                }));
            }
        }
        migrations
    }

    /// A writer can set only one of two members of a oneof.
    pub fn is_choice(&self) -> bool {
        self.old.oneof.is_some() || self.peer.is_some_and(|peer| peer.oneof.is_some())
    }

    fn first_doubt(&self, is_gogo: bool) -> Option<&'static str> {
        let (peer, Encoding { form, peer_go, .. }) = self.peer.zip(self.encoding.as_ref())?;
        let settings = || self.old.options.0.iter().chain(&peer.options.0);
        Some(match form {
            _ if peer_go.getter.is_none()
                || settings().any(|setting| setting.name.starts_with("(gogoproto.")) =>
            {
                "gogo's options change the field's Go code"
            }
            Form::Rest(Replacement::Timestamp | Replacement::Duration, _) if is_gogo => {
                "gogo may give the peer a type of its own"
            }
            Form::Rest(Replacement::String, ty) if *ty.name == *"IntOrString" => {
                "a string cannot tell the port \"80\" from the number 80, which `bytes` can"
            }
            Form::Cast(..) if settings().any(|setting| setting.name == "default") => {
                "one of the two has a default"
            }
            Form::Cast(_, to) if self.old_go.is_pointer && !peer_go.is_pointer && *to != "[]byte" => {
                "the peer cannot tell zero from unset"
            }
            _ => return None,
        })
    }
}

/// A notice may also point to a field that means something else. So the type must get wider, or the
/// name stay the same, and the names may not differ in a unit.
fn cast(old: &Field, peer: &Field) -> Option<Form> {
    let (from, to) = (go_scalar(old.ty.scalar()?), go_scalar(peer.ty.scalar()?));
    let units = |field: &Field| -> Vec<&str> {
        let name: String = field.name().to_snake_case();
        UNITS.split(' ').filter(|unit| to != "[]byte" && name.split('_').any(|word| word == *unit)).collect()
    };
    let is_reached = WIDENINGS.contains(&(from, to)) || (from == to && kubernetes::is_named_after(old, peer));
    (is_reached && Container::of(old) == Container::of(peer) && units(old) == units(peer))
        .then_some(Form::Cast(from, to))
}

fn rest_form(schema: &Schema, old: &Field, peer: &Field) -> Option<Form> {
    let replacement: Replacement = Replacement::between(old, peer)?;
    // These two have other members than their namesakes.
    if replacement != Replacement::Bytes && ["Timestamp", "QuantityValue"].contains(&old.ty.name.last()) {
        return None;
    }
    Some(Form::Rest(replacement, TypeName::new(go_package_of(schema, &old.ty)?, old.ty.name.last())))
}

impl Container {
    pub fn of(field: &Field) -> Self {
        match field.map_key.as_ref().and_then(TypeRef::scalar) {
            Some(key) => Self::Map(go_scalar(key)),
            None if field.is_repeated() => Self::List,
            None => Self::None,
        }
    }
}

/// go-to-protobuf puts its file in the Go package, and names the proto package after that.
fn go_package_of(schema: &Schema, ty: &TypeRef) -> Option<String> {
    let declared = schema.message_of(ty).and_then(|(file, _)| go_package(file)).map(|(path, _)| path);
    let imported = match &ty.home {
        Home::Absent(imports) => {
            imports.first().and_then(|import| import.rsplit_once('/')).map(|(folder, _)| folder)
        }
        Home::File { .. } => None,
    };
    let spelled = || {
        let path: &str = ty.name.parent().strip_prefix("k8s.io.")?;
        Some(format!("k8s.io/{}", path.replace('.', "/").replace('_', "-")))
    };
    declared.filter(|path| path.contains('/')).or(imported).map(str::to_owned).or_else(spelled)
}
