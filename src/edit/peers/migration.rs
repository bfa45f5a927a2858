//! One field on its way out, as Go code sees it.

use crate::golang::typed::TypeName;
use crate::golang::{go_name, go_package, go_scalar};
use crate::kubernetes::{self, Generator, Replacement, is_rest};
use crate::schema::{Field, Home, Label, Message, Options, ProtoFile, Schema, Syntax, TypeRef};

pub struct Migration<'s> {
    pub file: &'s ProtoFile,
    pub old: &'s Field,
    /// Only a field that is retired by name can lack one.
    pub peer: Option<&'s Field>,
    /// `None` if the types do not tell how one value becomes the other.
    pub encoding: Option<Encoding>,
    /// Why the usual code may be wrong for this field.
    pub doubt: Option<&'static str>,
}

pub struct Encoding {
    pub form: Replacement,
    /// The Go type that the old field points to.
    pub rest: TypeName,
    pub container: Container,
    /// Whether the peer is a `*string` in the message's struct.
    pub is_string_pointer: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Container {
    None,
    List,
    /// With the Go type of its keys.
    Map(&'static str),
}

impl<'s> Migration<'s> {
    /// One for each REST-type field that has a peer.
    pub fn all_in(schema: &'s Schema) -> Vec<Self> {
        let mut migrations: Vec<Self> = Vec::new();
        for (file, message) in schema.messages() {
            let old = message.fields.iter().filter(|field| is_rest(&field.ty));
            migrations
                .extend(old.map(|old| Self::of(schema, file, message, old)).filter(|one| one.peer.is_some()));
        }
        migrations
    }

    pub fn of(schema: &Schema, file: &'s ProtoFile, message: &'s Message, old: &'s Field) -> Self {
        let peer: Option<&Field> = kubernetes::peer_of(file, message, old);
        let encoding: Option<Encoding> = peer.and_then(|peer| Encoding::between(schema, file, old, peer));
        let doubt =
            peer.zip(encoding.as_ref()).and_then(|(peer, encoding)| doubt(file, old, peer, encoding.form));
        Self { file, old, peer, encoding, doubt }
    }

    pub fn old_name(&self) -> String {
        go_name(self.old.name())
    }

    pub fn peer_name(&self) -> String {
        go_name(self.peer.map_or("", Field::name))
    }

    /// A writer can set only one of two members of a oneof.
    pub fn is_choice(&self) -> bool {
        self.old.oneof.is_some() || self.peer.is_some_and(|peer| peer.oneof.is_some())
    }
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

impl Encoding {
    fn between(schema: &Schema, file: &ProtoFile, old: &Field, peer: &Field) -> Option<Self> {
        let form: Replacement = Replacement::between(old, peer)?;
        // These two have other members than their namesakes.
        if form != Replacement::Bytes && ["Timestamp", "QuantityValue"].contains(&old.ty.name.last()) {
            return None;
        }
        let container = Container::of(old);
        let rest = TypeName::new(go_package_of(schema, &old.ty)?, old.ty.name.last());
        let is_string_pointer =
            form == Replacement::String && container == Container::None && has_presence(file, Some(peer));
        Some(Self { form, rest, container, is_string_pointer })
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

/// Whether a scalar field can be unset, and so is a pointer in Go. `None` is one with no label or option.
pub fn has_presence(file: &ProtoFile, field: Option<&Field>) -> bool {
    let presence = |options: &Options| options.word("features.field_presence").map(|word| word != "IMPLICIT");
    match file.syntax {
        Syntax::Proto2 => true,
        Syntax::Proto3 => field.is_some_and(|field| field.label == Label::Optional),
        Syntax::Editions(_) => {
            field.and_then(|field| presence(&field.options)).or(presence(&file.options)).unwrap_or(true)
        }
    }
}

fn doubt(file: &ProtoFile, old: &Field, peer: &Field, form: Replacement) -> Option<&'static str> {
    let mut settings = old.options.0.iter().chain(&peer.options.0);
    let comment: String = kubernetes::documentation_for(file, peer, peer.name()).concat().to_lowercase();
    let has_no_getters = file.options.word("(gogoproto.goproto_getters_all)") == Some("false");
    if has_no_getters || settings.any(|setting| setting.name.starts_with("(gogoproto.")) {
        Some("gogo's options change the field's Go code")
    } else if comment.contains("json") || comment.contains("yaml") {
        Some("the peer's comment speaks of another encoding")
    } else if matches!(form, Replacement::Timestamp | Replacement::Duration)
        && Generator::of(file) != Generator::Standard
    {
        Some("gogo may give the peer a type of its own")
    } else {
        None
    }
}
