//! A generated file, and what shows in it.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use memchr::memmem;
use prost::Message;
use prost_types::FileDescriptorProto;
use rayon::prelude::*;

use crate::base::{limits, source};
use crate::golang::generated::{descriptor_bytes, has_plugin_code, imported_packages};
use crate::golang::{Header, go_name};
use crate::targets::acronyms::Acronyms;
use crate::targets::catalogue::{self, Contents};
use crate::workspace::inventory::Inventory;

pub struct Output {
    pub path: Utf8PathBuf,
    /// Empty for an OpenAPI document, and for Go code that has lost it.
    pub header: Header,
    pub holds_messages: bool,
    pub schema: Option<OldSchema>,
    /// The Go packages that it imports.
    pub imports: Vec<String>,
    /// Its text in the last commit, if the work tree no longer has it.
    committed: Option<String>,
}

/// The source as it was when the output was written, from the embedded descriptor.
pub struct OldSchema {
    pub name: String,
    pub package: String,
    pub go_package: Option<String>,
    /// Its top-level declarations.
    pub names: BTreeSet<String>,
    pub imports: Vec<String>,
    pub contents: Contents,
    /// It has the options that buf's managed mode always sets.
    pub looks_managed: bool,
    /// Encoded, so with the custom ones.
    pub options: Vec<u8>,
}

/// The one field of a descriptor that `FileDescriptorProto` would not decode whole.
#[derive(Message)]
struct EncodedOptions {
    #[prost(bytes = "vec", tag = "8")]
    options: Vec<u8>,
}

/// Tells by its name whether a file is worth reading. Plugins name their outputs after the source.
pub struct Names<'a>(HashSet<&'a str>);

impl<'a> Names<'a> {
    pub fn of(protos: &[&'a Utf8PathBuf]) -> Self {
        Self(protos.iter().filter_map(|path| path.file_stem()).collect())
    }

    pub fn may_be_output(&self, path: &Utf8Path) -> bool {
        let name = path.as_str().rsplit(std::path::is_separator).next().unwrap_or_default();
        let Some(stem) = name.strip_suffix(".go").filter(|stem| !stem.ends_with("_test")) else {
            return catalogue::all().iter().any(|known| name.ends_with(&known.suffix));
        };
        let mut starts = stem.match_indices(['.', '_']).filter_map(|(end, _)| stem.get(..end));
        name.contains(".pb.") || starts.any(|start| self.0.contains(start))
    }
}

pub fn read_all(inventory: &Inventory, protos: &[&Utf8PathBuf]) -> Vec<Output> {
    let names = Names::of(protos);
    let files = inventory.generated.iter().chain(&inventory.go_files).chain(&inventory.data_files);
    let files: Vec<&Utf8PathBuf> = files.filter(|path| names.may_be_output(path)).collect();
    files.par_iter().filter_map(|path| Output::new(path, &text_of(path)?)).collect()
}

impl Output {
    fn new(path: &Utf8Path, text: &str) -> Option<Self> {
        // A second file of one run says nothing that the first does not.
        if catalogue::all()
            .iter()
            .flat_map(|known| &known.twin_suffix)
            .any(|twin| path.as_str().ends_with(twin))
        {
            return None;
        }
        let is_go = path.extension() == Some("go");
        let header = match Header::parse(text).filter(|header| header.is_from_plugin(path)) {
            None if is_go && !has_plugin_code(text) => return None,
            header => header.unwrap_or_default(),
        };
        let schema = descriptor_bytes(text).and_then(|bytes| OldSchema::decode(&bytes));
        let mut authors = catalogue::all().iter().filter(|known| known.header == header.generator && is_go);
        Some(Self {
            path: path.to_owned(),
            holds_messages: authors.next().map_or(schema.is_some(), |known| known.holds_messages),
            imports: imported_packages(text).into_iter().map(str::to_owned).collect(),
            header,
            schema,
            committed: None,
        })
    }

    pub fn committed(path: &Utf8Path, text: String) -> Option<Self> {
        let output = Self::new(path, &text)?;
        Some(Self { committed: Some(text), ..output })
    }

    /// Read again, as a large repository's outputs would not all fit in memory.
    pub fn text(&self) -> Cow<'_, str> {
        let text = self
            .committed
            .as_deref()
            .map_or_else(|| text_of(&self.path).unwrap_or_default().into(), Cow::from);
        if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text }
    }

    pub fn is_deleted(&self) -> bool {
        self.committed.is_some()
    }

    pub fn is_go(&self) -> bool {
        self.path.extension() == Some("go")
    }

    pub fn has_lost_header(&self) -> bool {
        self.is_go() && self.header.generator.is_empty()
    }

    /// The name under which the compiler saw its source.
    pub fn source_name(&self) -> Option<&str> {
        let embedded =
            self.schema.as_ref().map(|schema| schema.name.as_str()).filter(|name| !name.is_empty());
        embedded.or(self.header.source.as_deref())
    }

    pub fn imports(&self, package: &str) -> bool {
        self.imports.iter().any(|imported| imported == package)
    }
}

impl OldSchema {
    fn decode(bytes: &[u8]) -> Option<Self> {
        let file = FileDescriptorProto::decode(bytes).ok()?;
        let messages = file.message_type.iter().map(|message| message.name());
        let enums = file.enum_type.iter().map(|declared| declared.name());
        let services = file.service.iter().map(|service| service.name());
        let options = file.options.clone().unwrap_or_default();
        Some(Self {
            name: file.name().to_owned(),
            package: file.package().to_owned(),
            names: messages.chain(enums).chain(services).map(str::to_owned).collect(),
            contents: Contents {
                has_messages: !file.message_type.is_empty(),
                has_services: !file.service.is_empty(),
                has_http_rules: catalogue::has_http_rule(bytes),
            },
            looks_managed: options.java_outer_classname.is_some() && options.php_metadata_namespace.is_some(),
            options: EncodedOptions::decode(bytes).ok()?.options,
            go_package: options.go_package,
            imports: file.dependency,
        })
    }

    pub fn go_import_path(&self) -> Option<&str> {
        self.go_package.as_deref()?.split(';').next()
    }
}

/// What tools that ran after protoc-gen-go have done to the fields of its structs.
#[derive(Default)]
pub struct Rework {
    pub acronyms: Acronyms,
    /// Tags were added, or `omitempty` was taken out.
    pub has_other_tags: bool,
    /// Words were replaced throughout, so also in JSON names or in the generator's own variables.
    pub has_replaced_text: bool,
}

impl Rework {
    pub fn in_code(text: &str) -> Self {
        let mut rework = Self::default();
        let (mut json_tags, mut omitting): (usize, usize) = (0, 0);
        for at in memmem::find_iter(text.as_bytes(), b" `protobuf:\"") {
            let (before, after) = text.split_at(at);
            let field = before
                .rsplit('\n')
                .next()
                .and_then(|line| line.split_whitespace().next())
                .unwrap_or_default();
            if field.starts_with("//") {
                continue;
            }
            let tags = after.trim_start_matches([' ', '`']).split(['`', '\n']).next().unwrap_or_default();
            // The tag of a group has the name of its message.
            let name = tags
                .split([',', '"'])
                .find_map(|part| part.strip_prefix("name="))
                .filter(|_| !tags.contains("\"group,"));
            if let Some(given) =
                name.map(go_name).filter(|given| given != field && given.eq_ignore_ascii_case(field))
            {
                rework.acronyms.learn(&given, field);
                let json_name = tags.split([',', '"']).find_map(|part| part.strip_prefix("json="));
                rework.has_replaced_text |= json_name
                    .is_some_and(|name| name.get(1..) == field.get(1..) && name.get(1..) != given.get(1..));
            }
            let mut keys = tags.split("\" ").filter_map(|tag| tag.split_once(":\"")).map(|(key, _)| key);
            // A default's text could look like a tag.
            rework.has_other_tags |=
                !tags.contains(",def=") && keys.any(|key| key != "json" && !key.starts_with("protobuf"));
            json_tags += usize::from(tags.contains(" json:"));
            omitting += usize::from(tags.contains(",omitempty"));
        }
        rework.has_replaced_text |= memmem::find(text.as_bytes(), b"_depIDxs").is_some();
        rework.has_other_tags |= json_tags > 1 && omitting == 0;
        rework
    }
}

/// gofumpt alone puts neighbouring variables into one group.
pub fn is_from_gofumpt(text: &str) -> bool {
    let is_grouped = |line: &str| {
        line.starts_with("\t_ = proto.Marshal")
            || (line.starts_with("\tfile_") && line.contains("_goTypes ") && line.contains("= []"))
    };
    let starts = memmem::find_iter(text.as_bytes(), b"\nvar (\n").filter_map(|at| text.get(at + 1..));
    starts.into_iter().any(|group| group.lines().take(4).any(is_grouped))
}

fn text_of(path: &Utf8Path) -> Option<String> {
    let bytes = source::read_bytes(path, limits::OUTPUT_BYTES).ok()?;
    Some(
        String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    )
}
