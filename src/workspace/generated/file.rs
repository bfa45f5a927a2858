//! A generated file, and what shows in it.

use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use prost::Message;
use prost_types::FileDescriptorProto;

use super::outline::Outline;
use super::{literals, non_go_head};
use crate::base::files::Files;
use crate::golang::Header;
use crate::golang::generated::{descriptor_bytes, has_plugin_code, imported_packages};
use crate::workspace::catalogue::{self, NonGoPlugin, Shows};
use crate::workspace::checkout::is_data;

pub struct GeneratedFile {
    pub path: Utf8PathBuf,
    /// Empty for an OpenAPI document, and for Go code that has lost it.
    pub header: Header,
    /// For a file that is not Go, if the catalogue has it.
    pub plugin: Option<&'static NonGoPlugin>,
    /// It is Go, and has the structs.
    pub holds_messages: bool,
    /// The encoded `FileDescriptorProto` of its source as that was. Empty if it embeds none.
    pub descriptor: Vec<u8>,
    /// What that descriptor declares.
    pub schema: Option<Outline>,
    /// The Go packages that it imports.
    pub imports: Vec<String>,
    /// The likeliest source, and whether the file lies where that source's code belongs.
    pub(super) best_fit: OnceLock<Option<(Utf8PathBuf, bool)>>,
    files: Files,
}

impl GeneratedFile {
    pub(super) fn read_go(files: &Files, path: &Utf8Path) -> Option<Self> {
        let text = text_of(files, path)?;
        let descriptor = descriptor_bytes(&text).unwrap_or_default();
        let schema = Outline::of_descriptor(&descriptor);
        let header = match Header::parse(&text).filter(|header| header.is_from_plugin(path)) {
            None if schema.is_none() && !has_plugin_code(&text) => return None,
            header => header.unwrap_or_default(),
        };
        let mut authors =
            catalogue::all().iter().filter(|known| known.header == header.generator && known.writes_go());
        Some(Self {
            path: path.to_owned(),
            holds_messages: authors.next().map_or(schema.is_some(), |known| known.holds_messages),
            imports: imported_packages(&text).into_iter().map(str::to_owned).collect(),
            header,
            plugin: None,
            descriptor,
            schema,
            best_fit: OnceLock::new(),
            files: files.clone(),
        })
    }

    pub(super) fn read_non_go(files: &Files, path: &Utf8Path) -> Option<Self> {
        let name = path.file_name()?;
        // A document has no header, and may have its keys in any order.
        let start = if is_named_like_document(name) { text_of(files, path) } else { Self::head(files, path) };
        let (header, plugin) = match non_go_head::read(name, &start?.replace("\r\n", "\n")) {
            _ if is_gateway_name(name) => (Header::default(), None),
            read => read?,
        };
        let descriptor = literals::descriptor_in(&text_of(files, path)?).unwrap_or_default();
        Some(Self {
            path: path.to_owned(),
            header,
            plugin,
            holds_messages: false,
            schema: Outline::of_descriptor(&descriptor),
            descriptor,
            imports: Vec::new(),
            best_fit: OnceLock::new(),
            files: files.clone(),
        })
    }

    /// False if the name and the first bytes of a Go file show that no plugin wrote it.
    pub fn may_be_at(files: &Files, path: &Utf8Path) -> bool {
        path.file_name().is_some_and(has_plugin_suffix)
            || Self::head(files, path).is_some_and(|head| {
                let has_package_clause = head.contains("\npackage ") || head.starts_with("package ");
                !has_package_clause || (head.contains("// Code generated ") && head.contains("proto"))
            })
    }

    /// Enough of a file for nearly every licence and header.
    pub(super) fn head(files: &Files, path: &Utf8Path) -> Option<String> {
        Some(String::from_utf8_lossy(&files.head(path, 4096).ok()?).into_owned())
    }

    /// With LF line endings. It is read again, as a large repository's outputs would not all fit in memory.
    pub fn text(&self) -> String {
        let text = text_of(&self.files, &self.path).unwrap_or_default();
        if text.contains('\r') { text.replace("\r\n", "\n") } else { text }
    }

    pub fn is_go(&self) -> bool {
        self.path.extension() == Some("go")
    }

    pub fn name(&self) -> &str {
        self.path.file_name().unwrap_or_default()
    }

    /// Whether it is named as grpc-gateway's plugins name their documents.
    pub fn has_gateway_name(&self) -> bool {
        is_gateway_name(self.name())
    }

    /// For a file that is not Go.
    pub fn shows(&self) -> Shows {
        match self.plugin {
            Some(plugin) => plugin.shown_in(self.name()),
            None if self.has_gateway_name() => Shows::Api,
            None => Shows::Unknown,
        }
    }

    /// In the descriptor that one of protoc's own languages embeds, every field has its JSON name if buf ran
    /// protoc. `None` for any other file.
    pub fn has_all_json_names(&self) -> Option<bool> {
        self.plugin?.language.as_ref()?;
        let descriptor = FileDescriptorProto::decode(self.descriptor.as_slice()).ok()?;
        let fields = descriptor.message_type.iter().flat_map(|message| &message.field);
        fields.map(|field| field.json_name.is_some()).min()
    }

    /// The second file of one run, which says nothing that the first does not.
    pub fn is_twin(&self) -> bool {
        let mut suffixes = catalogue::all().iter().flat_map(|known| &known.twin_suffix);
        suffixes.any(|suffix| self.path.as_str().ends_with(suffix))
    }

    pub fn has_lost_header(&self) -> bool {
        self.is_go() && self.header.generator.is_empty()
    }

    /// The name under which the compiler saw its source.
    pub fn source_name(&self) -> Option<&str> {
        self.schema.as_ref().map(|schema| schema.name.as_str()).or(self.header.source.as_deref())
    }

    pub fn imports(&self, package: &str) -> bool {
        self.imports.iter().any(|imported| imported == package)
    }
}

pub(super) fn has_plugin_suffix(name: &str) -> bool {
    name.contains(".pb.") || catalogue::all().iter().any(|known| name.ends_with(&known.suffix))
}

fn is_gateway_name(name: &str) -> bool {
    catalogue::all().iter().any(|known| !known.writes_go() && name.ends_with(&known.suffix))
}

/// Of all the YAML and JSON in a checkout, only these are opened.
pub(super) fn is_named_like_document(name: &str) -> bool {
    is_data(name) && ["swagger", "openapi", "apidocs"].iter().any(|part| name.to_lowercase().contains(part))
}

fn text_of(files: &Files, path: &Utf8Path) -> Option<String> {
    let text = String::from_utf8(files.bytes(path).ok()?);
    Some(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
