//! Kubernetes' go-to-protobuf writes `generated.proto` from Go structs, so there the struct is the schema.

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use crate::base::names;
use crate::base::source::{Location, Span};
use crate::golang::can_build;
use crate::golang::generated::{protobuf_number, tag_value};
use crate::golang::syntax::{Declaration, ExprKind, GoFile, Parameter};
use crate::schema::{Message, ProtoFile};
use crate::targets::SCHEMA_FILE;
use crate::workspace::Workspace;
use crate::workspace::generated::Proto;

pub const FROM_STRUCTS: &str = "it comes from Kubernetes' go-to-protobuf";

/// Each difference, with the stale `generated.proto` and the place in Go.
pub fn unlike_their_structs(workspace: &Workspace) -> Vec<(Utf8PathBuf, Location, String)> {
    let named = workspace.inventory().protos.par_iter().filter(|path| path.ends_with(SCHEMA_FILE));
    let protos = named.filter_map(|path| workspace.generated().proto(path));
    let compare = |proto: &Proto| {
        let (mut differences, path) = (Vec::new(), &proto.path);
        for (schema, file) in
            proto.parsed.iter().flat_map(|it| package(workspace, proto.folder()).map(move |file| (it, file)))
        {
            differences.extend(in_file(&file, schema).into_iter().map(|(at, what)| (path.clone(), at, what)));
        }
        differences
    };
    protos.filter(|proto| proto.is_from_go_to_protobuf()).flat_map_iter(compare).collect()
}

/// A file that does not parse is for Go to report.
fn package(workspace: &Workspace, folder: &Utf8Path) -> impl Iterator<Item = GoFile> {
    let paths = workspace.inventory().go_files.iter().filter(move |path| path.parent() == Some(folder));
    let sources =
        paths.filter_map(|path| workspace.files.source(path).ok()).filter(|source| can_build(source));
    sources.filter_map(|source| GoFile::outline(source).ok())
}

fn in_file(file: &GoFile, schema: &ProtoFile) -> Vec<(Location, String)> {
    let mut differences: Vec<(Location, String)> = Vec::new();
    let mut previous_end = 0;
    for declaration in &file.declarations {
        let Declaration::Type(declared) = declaration else { continue };
        // Such a marker gives the message other fields than the struct has.
        let has_marker = file.text(&(previous_end..declared.name.start)).contains("+protobuf.");
        previous_end = declared.ty.span.end;
        let message = schema.message(schema.package.join(file.text(&declared.name)).as_str());
        if let (ExprKind::StructType(members), Some(message), false) =
            (&declared.ty.kind, message, has_marker)
        {
            let fields: Vec<StructField<'_>> =
                members.iter().flat_map(|it| StructField::all_of(file, it)).collect();
            let found = compare(&fields, message, &declared.name);
            differences.extend(found.into_iter().map(|(span, what)| (file.at(&span), what)));
        }
    }
    differences
}

/// One that go-to-protobuf puts on the wire.
struct StructField<'a> {
    name: &'a str,
    span: Span,
    /// `None` until go-to-protobuf has written its tag.
    number: Option<i32>,
    proto_name: &'a str,
}

impl<'a> StructField<'a> {
    fn all_of(file: &'a GoFile, member: &Parameter) -> Vec<Self> {
        let rest_of_line = file.source.after(member.ty.span.end).lines().next().unwrap_or_default();
        let tags = rest_of_line.trim_start().strip_prefix('`').and_then(|rest| rest.split('`').next());
        let tags = tags.unwrap_or_default();
        let (protobuf, number) = (tag_value(tags, "protobuf").unwrap_or_default(), protobuf_number(tags));
        let json_name =
            tag_value(tags, "json").and_then(|json| json.split(',').next()).filter(|it| !it.is_empty());
        let given_name = protobuf.split(',').find_map(|part| part.strip_prefix("name=")).or(json_name);
        let is_left_out = protobuf == "-" || (number.is_none() && given_name == Some("-"));

        let spans =
            if member.names.is_empty() { std::slice::from_ref(&member.ty.span) } else { &member.names };
        let field = |span: &Span| {
            let name = file.text(span).rsplit(['.', '*']).next().unwrap_or_default();
            Self { name, span: span.clone(), number, proto_name: given_name.unwrap_or(name) }
        };
        // `TypeMeta` travels in the envelope, and the default `--drop-embedded-fields` names it.
        let is_sent = |field: &Self| field.name.starts_with(char::is_uppercase) && field.name != "TypeMeta";
        spans.iter().map(field).filter(|field| !is_left_out && is_sent(field)).collect()
    }
}

fn compare(fields: &[StructField<'_>], message: &Message, struct_name: &Span) -> Vec<(Span, String)> {
    let owner = message.name.last();
    let is_named =
        |field: &StructField<'_>, name: &str| names::folded(field.proto_name) == names::folded(name);
    let mut differences: Vec<(Span, String)> = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let earlier =
            fields[..index].iter().find(|other| other.number.is_some() && other.number == field.number);
        let counterpart = message.fields.iter().find(|other| match field.number {
            Some(number) => other.number == number,
            None => is_named(field, other.name()),
        });
        let what = match (earlier, counterpart) {
            (Some(earlier), _) => {
                format!("`{owner}.{}` has the tag number of `{}`", field.name, earlier.name)
            }
            (None, None) => format!("it lacks the struct field `{owner}.{}`", field.name),
            (None, Some(other)) if !is_named(field, other.name()) => {
                format!("`{owner}.{}` has the tag number of its field `{}`", field.name, other.name())
            }
            (None, Some(_)) => continue,
        };
        differences.push((field.span.clone(), what));
    }
    let is_kept = |number: i32, name: &str| {
        name == "typeMeta" || fields.iter().any(|field| field.number == Some(number) || is_named(field, name))
    };
    let removed = message.fields.iter().filter(|field| !is_kept(field.number, field.name()));
    differences.extend(removed.map(|field| {
        (
            struct_name.clone(),
            format!("it still has the field `{owner}.{}`, which the struct has lost", field.name()),
        )
    }));
    differences
}
