//! What ties a schema to its code, from a `.proto` file or from an embedded descriptor.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use prost::Message;
use prost_types::FileDescriptorProto;

use crate::base::files::Files;
use crate::base::paths;
use crate::kubernetes;
use crate::schema::{self, ProtoFile, Syntax, Token};
use crate::workspace::catalogue::{self, Contents};

#[derive(Default)]
pub struct Outline {
    /// The name under which the compiler saw it. Only a descriptor has one.
    pub name: String,
    pub package: String,
    pub go_package: Option<String>,
    /// Its top-level declarations.
    pub names: BTreeSet<String>,
    pub imports: Vec<String>,
    pub contents: Contents,
}

impl Outline {
    fn of_file(file: &ProtoFile) -> Self {
        let declared = file.messages.iter().map(|message| &message.name);
        let declared = declared.chain(file.enums.iter().map(|declared| &declared.name));
        let declared = declared.chain(file.services.iter().map(|service| &service.name));
        let top_level = declared.filter(|name| name.parent() == file.package.as_str());
        Self {
            name: String::new(),
            package: file.package.as_str().to_owned(),
            go_package: file.options.text("go_package").map(str::to_owned),
            names: top_level.map(|name| name.last().to_owned()).collect(),
            imports: file.imports.iter().map(|import| import.name.clone()).collect(),
            contents: Contents::of(file),
        }
    }

    pub fn of_descriptor(bytes: &[u8]) -> Option<Self> {
        let file = FileDescriptorProto::decode(bytes).ok().filter(|file| !file.name().is_empty())?;
        let messages = file.message_type.iter().map(|message| message.name());
        let enums = file.enum_type.iter().map(|declared| declared.name());
        let services = file.service.iter().map(|service| service.name());
        Some(Self {
            name: file.name().to_owned(),
            package: file.package().to_owned(),
            names: messages.chain(enums).chain(services).map(str::to_owned).collect(),
            contents: Contents {
                has_messages: !file.message_type.is_empty(),
                has_services: !file.service.is_empty(),
                has_http_rules: catalogue::has_http_rule(bytes),
            },
            go_package: file.options.and_then(|options| options.go_package),
            imports: file.dependency,
        })
    }

    pub fn go_import_path(&self) -> Option<&str> {
        self.go_package.as_deref()?.split(';').next()
    }

    /// Whether both declare one of the same full names.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.package == other.package && !self.names.is_disjoint(&other.names)
    }
}

/// A `.proto` file of the checkout.
pub struct Proto {
    pub path: Utf8PathBuf,
    /// `None` if it does not parse, and then its outline is empty.
    pub parsed: Option<ProtoFile>,
    pub schema: Outline,
}

impl Proto {
    pub(super) fn read(files: &Files, path: &Utf8Path) -> Self {
        // The job that compiles it reports why it does not parse.
        let parsed = files.source(path).ok().and_then(|source| schema::parse(&source).ok());
        Self {
            path: path.to_owned(),
            schema: parsed.as_ref().map(Outline::of_file).unwrap_or_default(),
            parsed,
        }
    }

    pub fn folder(&self) -> &Utf8Path {
        paths::folder_of(&self.path)
    }

    /// Its text without comments and blanks.
    pub fn code(&self) -> String {
        let Some(ProtoFile { source, .. }) = &self.parsed else { return String::new() };
        let code = schema::tokens(&source.text).filter(|(token, _)| *token != Token::Comment);
        code.map(|(_, span)| source.slice(&span)).collect()
    }

    /// Its year, or 0 for proto2 and proto3.
    pub fn edition(&self) -> u16 {
        match self.parsed.as_ref().map(|file| file.syntax) {
            Some(Syntax::Editions(year)) => year,
            _ => 0,
        }
    }

    pub fn is_from_go_to_protobuf(&self) -> bool {
        self.parsed.as_ref().is_some_and(|file| kubernetes::is_go_to_protobuf_output(&file.head()))
    }
}
