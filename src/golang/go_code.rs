//! What the generated structs show of the fields: the API, names that a later step changed, and staleness.

use std::cell::OnceCell;
use std::sync::Arc;

use camino::Utf8Path;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::fields::{Api, GoFields};
use super::generated::Header;
use super::naming::go_type;
use crate::base::fix::FieldName;
use crate::base::names::folded;
use crate::base::source::{Source, Span};
use crate::schema::{Field, Label, Message, ProtoFile, Scalar, Schema, Syntax};

/// The [`GoCode`] of each file of a schema, read when it is first asked for.
pub struct GeneratedCode<'a>(FxHashMap<&'a Utf8Path, (&'a ProtoFile, OnceCell<GoCode>)>);

impl<'a> GeneratedCode<'a> {
    pub fn of(schema: &'a Schema) -> Self {
        Self(schema.files().map(|file| (file.path(), (file, OnceCell::new()))).collect())
    }

    /// Whether Go that uses `field` will build. It will not where the project's own script must run first.
    pub fn has(&self, field: &FieldName) -> bool {
        let Some((file, code)) = self.0.get(field.file.as_path()) else { return false };
        let declared =
            file.message(&field.message).and_then(|message| Some((message, message.field(&field.name)?)));
        declared.is_some_and(|(message, field)| {
            !code.get_or_init(|| GoCode::of(file)).lacks(file, message, field)
        })
    }
}

/// The generated code of one `.proto` file, as far as it tells how messages look in Go.
pub struct GoCode {
    /// `None` if it was never generated, or is not committed.
    source: Option<Arc<Source>>,
    /// The members of each struct.
    structs: FxHashMap<String, Span>,
    pub is_gogo: bool,
    has_pointers: bool,
}

impl GoCode {
    pub fn of(file: &ProtoFile) -> Self {
        let source: Option<Arc<Source>> = file.go_code();
        let text: &str = source.as_ref().map_or("", |source| &source.text);
        let is_gogo = Header::parse(text).is_some_and(|header| header.generator.contains("gogo"));
        let mut code = Self { structs: structs_in(text), source, is_gogo, has_pointers: true };
        code.has_pointers = !(is_gogo && code.has_plain_optional_scalars(file));
        code
    }

    /// As the code shows them or, where there is none, as protoc-gen-go would write them.
    pub fn fields(&self, file: &ProtoFile, message: &Message) -> GoFields {
        let is_off = |option: &str| {
            let for_all = || file.options.word(&format!("(gogoproto.{option}_all)"));
            message.options.word(&format!("(gogoproto.{option})")).or_else(for_all) == Some("false")
        };
        let has_getters = !is_off("goproto_getters");
        let mut all = GoFields::new(file, message, self.api(file, message), has_getters, self.has_pointers);
        // A step after the plugin may have turned `Id` into `ID`.
        let written: FxHashMap<&str, Member<'_>> =
            self.members(file, message).map(|it| (it.field, it)).collect();
        for (field, go) in message.fields.iter().zip(&mut all.fields) {
            if let Some(member) =
                written.get(field.name()).filter(|it| it.name.eq_ignore_ascii_case(&go.name))
            {
                go.getter = go.getter.as_ref().map(|getter| getter.replace(&go.name, member.name));
                member.name.clone_into(&mut go.name);
            }
        }
        all
    }

    /// Whether the code is older than the field, so that Go which uses the field would not build.
    fn lacks(&self, file: &ProtoFile, message: &Message, field: &Field) -> bool {
        let Some(source) = &self.source else { return false };
        // The member of a oneof is in a struct of its own.
        match field.oneof {
            Some(_) => !source.text.contains(&format!(",name={},", field.name())),
            None => self.number_of(file, message, field.name()).is_none(),
        }
    }

    /// The Go names of the fields that the code has and `file` no longer does.
    pub fn lost_names(&self, file: &ProtoFile) -> Vec<String> {
        let lost = |message| {
            self.members(file, message).filter(move |member| Message::field(message, member.field).is_none())
        };
        file.messages.iter().flat_map(lost).map(|member| member.name.to_owned()).collect()
    }

    /// The number that the field `name`, in any spelling, had when the code was generated.
    pub fn number_of(&self, file: &ProtoFile, message: &Message, name: &str) -> Option<i32> {
        self.members(file, message)
            .find(|member| folded(member.field) == folded(name))
            .map(|member| member.number)
    }

    fn struct_text(&self, file: &ProtoFile, message: &Message) -> &str {
        let span: Option<&Span> = self.structs.get(&go_type(file, message));
        self.source.as_ref().zip(span).map_or("", |(source, span)| source.slice(span))
    }

    fn members<'s>(
        &'s self,
        file: &ProtoFile,
        message: &Message,
    ) -> impl Iterator<Item = Member<'s>> + use<'s> {
        self.struct_text(file, message).lines().filter_map(Member::parse)
    }

    fn api(&self, file: &ProtoFile, message: &Message) -> Api {
        let tag = self
            .struct_text(file, message)
            .split_once("protogen:\"")
            .and_then(|(_, rest)| rest.split('.').next());
        match (tag.or(file.feature(&message.options, "features.(pb.go).api_level")), file.syntax) {
            _ if self.is_gogo => Api::Gogo,
            (Some("API_HYBRID" | "hybrid"), _) => Api::Hybrid,
            (Some("API_OPAQUE" | "opaque"), _) | (None, Syntax::Editions(2024..)) => Api::Opaque,
            _ => Api::Open,
        }
    }

    /// Whether gogo has left out the pointer of a field that does not ask for that.
    fn has_plain_optional_scalars(&self, file: &ProtoFile) -> bool {
        let is_telling = |field: &&Field| {
            let is_single = matches!(field.label, Label::Optional | Label::Required);
            is_single && field.options.0.is_empty() && field.ty.scalar().is_some_and(|ty| ty != Scalar::Bytes)
        };
        let shown = file.messages.iter().find_map(|message| {
            let field: &Field = message.fields.iter().find(is_telling)?;
            self.members(file, message).find(|member| member.field == field.name())
        });
        shown.is_some_and(|member| !member.ty.starts_with('*'))
    }
}

/// A line of a generated struct: ``Size int32 `protobuf:"varint,3,opt,name=size,proto3"` ``.
struct Member<'t> {
    name: &'t str,
    ty: &'t str,
    field: &'t str,
    number: i32,
}

impl<'t> Member<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let (declaration, tags) = line.split_once("protobuf:\"")?;
        let (mut words, mut parts) = (declaration.split_whitespace(), tags.split('"').next()?.split(','));
        let number: i32 = parts.nth(1)?.parse().ok()?;
        let field: &str = parts.find_map(|part| part.strip_prefix("name="))?;
        Some(Self { name: words.next()?, ty: words.next()?, field, number })
    }
}

fn structs_in(code: &str) -> FxHashMap<String, Span> {
    let declared = |start: usize| {
        let (name, rest) = code[start + "\ntype ".len()..].split_once(' ')?;
        let members: usize = code.len() - rest.strip_prefix("struct {")?.len();
        Some((name.to_owned(), members..members + code[members..].find("\n}")?))
    };
    memmem::find_iter(code.as_bytes(), "\ntype ").filter_map(declared).collect()
}
