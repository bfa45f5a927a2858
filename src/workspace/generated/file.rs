//! A generated file, and what shows in it.

use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};

use super::outline::Outline;
use crate::base::files::Files;
use crate::golang::Header;
use crate::golang::generated::{descriptor_bytes, has_plugin_code, imported_packages};
use crate::workspace::catalogue;

pub struct GeneratedFile {
    pub path: Utf8PathBuf,
    /// Empty for an OpenAPI document, and for Go code that has lost it.
    pub header: Header,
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
    pub(super) fn read(files: &Files, path: &Utf8Path) -> Option<Self> {
        let text = text_of(files, path)?;
        let is_go = path.extension() == Some("go");
        let descriptor = descriptor_bytes(&text).unwrap_or_default();
        let schema = Outline::of_descriptor(&descriptor);
        let header = match Header::parse(&text).filter(|header| header.is_from_plugin(path)) {
            None if is_go && schema.is_none() && !has_plugin_code(&text) => return None,
            header => header.unwrap_or_default(),
        };
        let mut authors =
            catalogue::all().iter().filter(|known| known.header == header.generator && known.writes_go());
        Some(Self {
            path: path.to_owned(),
            holds_messages: authors.next().map_or(schema.is_some(), |known| known.holds_messages),
            imports: imported_packages(&text).into_iter().map(str::to_owned).collect(),
            header,
            descriptor,
            schema,
            best_fit: OnceLock::new(),
            files: files.clone(),
        })
    }

    /// False if the name and the first bytes of a file show that no plugin wrote it.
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

fn text_of(files: &Files, path: &Utf8Path) -> Option<String> {
    let text = String::from_utf8(files.bytes(path).ok()?);
    Some(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
