//! What a generated Go file says about how it was made.

mod declarations;
mod descriptor;
mod imports;
mod tags;

use std::fs::File;
use std::io::{self, Read};

use camino::Utf8Path;

pub use self::declarations::{Declaration, comment_words, declarations, rename};
pub use self::descriptor::{descriptor_bytes, embedded_descriptor, is_descriptor_line};
pub use self::imports::{ImportBlock, imported_packages};
pub use self::tags::{asks_for_tags, with_injected_tags};

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Header {
    /// `protoc-gen-go`, `protoc-gen-gogo`, …
    pub generator: String,
    pub version: Option<String>,
    /// `v6.33.0`, or `(unknown)` as buf leaves it.
    pub protoc: Option<String>,
    /// The name under which the compiler saw the `.proto` file.
    pub source: Option<String>,
    pub package: String,
}

impl Header {
    /// `None` for a file without a "Code generated" line. In a merge conflict, the first side counts.
    pub fn parse(text: &str) -> Option<Self> {
        let (_, generated) = split_preamble(text)?;
        let mut lines = generated.lines();
        let mut words =
            lines.next()?.split_whitespace().skip(4).map(|word| word.trim_end_matches(['.', ',', ';']));
        let mut header = Self {
            generator: words.next().unwrap_or("an unnamed tool").to_owned(),
            version: words.next().filter(|word| super::semver(word).is_some()).map(str::to_owned),
            ..Self::default()
        };
        for line in lines {
            if let Some(clause) = line.strip_prefix("package ") {
                clause.split_whitespace().next().unwrap_or_default().clone_into(&mut header.package);
                break;
            }
            let comment = line.trim_start_matches(['/', ' ', '\t', '-']).trim_end();
            let source = comment
                .strip_prefix("source: ")
                .or_else(|| comment.strip_prefix("Source: "))
                .or_else(|| comment.strip_suffix(" is a deprecated file."));
            let (slot, value) = match (source, comment.split_once(' ')) {
                (Some(source), _) => (&mut header.source, source),
                (_, Some(("protoc", version))) => (&mut header.protoc, version),
                (_, Some((tool, version))) if tool == header.generator => {
                    (&mut header.version, version.trim_start_matches("version:"))
                }
                _ => continue,
            };
            slot.get_or_insert_with(|| value.trim().to_owned());
        }
        Some(header)
    }

    /// Whether the file at `path`, which has this header, comes from a `.proto` file.
    pub fn is_from_plugin(&self, path: &Utf8Path) -> bool {
        self.generator.starts_with("protoc-gen-")
            || self.source.as_ref().is_some_and(|source| source.ends_with(".proto"))
            || (self.source.is_none() && path.as_str().ends_with(".pb.go"))
    }
}

/// Enough of a file for nearly every licence and header.
pub fn read_head(path: &Utf8Path) -> io::Result<Vec<u8>> {
    const HEAD_BYTES: usize = 4096;
    let mut head: Vec<u8> = Vec::with_capacity(HEAD_BYTES);
    File::open(path)?.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// The text before the "Code generated" line, and the text from that line on.
pub fn split_preamble(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches('\u{feff}');
    let (mut offset, mut found) = (0, None);
    for line in text.split_inclusive('\n').take_while(|line| !line.starts_with("package ")) {
        // A generated source has such a line too, and a plugin copies it in front of its own.
        match line.strip_prefix("// Code generated ") {
            Some(rest) if rest.starts_with("by protoc-gen-") => return Some(text.split_at(offset)),
            Some(_) => found = found.or(Some(offset)),
            None => {}
        }
        offset += line.len();
    }
    Some(text.split_at(found?))
}

/// Go's own rule: a line `// Code generated … DO NOT EDIT.` stands before the package clause.
pub fn is_generated(text: &str) -> bool {
    let mut head =
        text.trim_start_matches('\u{feff}').lines().take_while(|line| !line.starts_with("package "));
    head.any(|line| line.starts_with("// Code generated ") && line.trim_end().ends_with(" DO NOT EDIT."))
}

/// Whether a file holds code that only a protoc plugin writes, as one that lost its header does.
pub fn has_plugin_code(text: &str) -> bool {
    const VERSION_CHECKS: [&str; 6] = [
        "_ = protoimpl.EnforceVersion(",
        "const _ = proto.ProtoPackageIsVersion",
        "const _ = proto.GoGoProtoPackageIsVersion",
        "const _ = grpc.SupportPackageIsVersion",
        "const _ = connect.IsAtLeastVersion",
        "const _ = twirp.TwirpPackageMinVersion",
    ];
    let is_check = |line: &str| VERSION_CHECKS.iter().any(|check| line.trim_start().starts_with(check));
    text.lines().any(|line| is_check(line) || line.ends_with("_ = utilities.NewDoubleArray"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deprecated_file_still_names_its_source() {
        let text = "// Licence\r\n\r\n// Code generated by protoc-gen-go-grpc. DO NOT EDIT.\r\n// versions:\r\n\
                    // - protoc-gen-go-grpc v1.5.1\r\n// - protoc             (unknown)\r\n\
                    // a b/c.proto is a deprecated file.\r\n\r\npackage c // import\r\n";
        let expected = Header {
            generator: "protoc-gen-go-grpc".into(),
            version: Some("v1.5.1".into()),
            protoc: Some("(unknown)".into()),
            source: Some("a b/c.proto".into()),
            package: "c".into(),
        };
        assert_eq!(Header::parse(text), Some(expected));
    }

    #[test]
    fn the_descriptor_is_read_as_a_string_and_as_bytes() {
        let string = "const f_rawDesc = \"\" +\n\t\"\\n\" +\n\t\"\\aa.proto\"\n\nvar x";
        let bytes = "var f_rawDesc = []byte{\n\t0x0a, 0x07, 0x61, 0x2e, 0x70,\n\t0x72, 0x6f, 0x74, 0x6f,\n}";
        for text in [string, bytes] {
            assert_eq!(embedded_descriptor(text).unwrap().name(), "a.proto");
        }
    }
}
