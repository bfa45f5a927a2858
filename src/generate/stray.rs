//! A file that a plugin wrote and that no target writes, as far as the file itself tells.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};
use prost_types::FileDescriptorProto;

use crate::base::{limits, paths, source};
use crate::golang::generated::{has_plugin_code, read_head};
use crate::golang::{Header, embedded_descriptor};
use crate::targets::catalogue;

pub struct Stray {
    pub path: Utf8PathBuf,
    /// Empty if it has lost it.
    pub header: Header,
    /// Without the name of the file, if it has no descriptor.
    pub schema: Outline,
}

/// What an embedded descriptor says of its source.
#[derive(Default)]
pub struct Outline {
    pub name: String,
    pub go_package: String,
    /// The full names of its top-level declarations.
    pub declared: HashSet<String>,
}

impl Stray {
    /// `None` for a file that no plugin wrote.
    pub fn read(path: &Utf8Path) -> Option<Self> {
        let name = path.file_name()?;
        let has_plugin_name =
            name.contains(".pb.") || catalogue::all().iter().any(|known| name.ends_with(&known.suffix));
        let head = read_head(path).ok()?;
        let has = |mark: &str| memchr::memmem::find(&head, mark.as_bytes()).is_some();
        let may_have_header = (has("// Code generated ") && has("proto"))
            || !(has("\npackage ") || head.starts_with(b"package "));
        if !has_plugin_name && !may_have_header {
            return None;
        }
        let bytes = source::read_bytes(path, limits::OUTPUT_BYTES).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let header = match Header::parse(&text).filter(|header| header.is_from_plugin(path)) {
            None if !has_plugin_code(&text) => return None,
            header => header.unwrap_or_default(),
        };
        Some(Self { path: path.to_owned(), header, schema: Outline::in_code(&text) })
    }

    pub fn reason(&self) -> &'static str {
        if self.header.generator.is_empty() {
            "it has no header that names its plugin"
        } else {
            "no target writes it"
        }
    }

    pub fn belongs_with(&self, messages: &Self) -> bool {
        let (folder, home) = (paths::folder_of(&self.path), paths::folder_of(&messages.path));
        let stem = messages.path.file_name().and_then(|name| name.strip_suffix(".pb.go"));
        let has_its_name = stem.is_some_and(|stem| {
            catalogue::all().iter().any(|known| self.path.ends_with([stem, &known.suffix].concat()))
        });
        let has_its_source =
            self.header.source.as_ref().map_or(has_its_name, |name| *name == messages.schema.name);
        has_its_source && (folder == home || folder.parent() == Some(home))
    }
}

impl Outline {
    pub fn in_code(text: &str) -> Self {
        let file: FileDescriptorProto = embedded_descriptor(text).unwrap_or_default();
        let messages = file.message_type.iter().map(|message| message.name());
        let names = messages
            .chain(file.enum_type.iter().map(|declared| declared.name()))
            .chain(file.service.iter().map(|service| service.name()));
        Self {
            name: file.name().to_owned(),
            go_package: file
                .options
                .as_ref()
                .map(|options| options.go_package().to_owned())
                .unwrap_or_default(),
            declared: names
                .map(|name| format!("{}.{name}", file.package()).trim_start_matches('.').to_owned())
                .collect(),
        }
    }
}
