//! Keeps what an output says in prose of the imports whose comments are not at hand.
//!
//! An import that is taken from Go code has no comments, so its types would lose their descriptions in an
//! OpenAPI document, and their comments in code. YAML and JSON are read by their indentation alone.

use std::cell::LazyCell;
use std::collections::HashSet;

use prost::Message;
use prost_types::{DescriptorProto, FileDescriptorProto};

use super::files::Output;
use crate::base::paths;
use crate::generate::protocol::Request;
use crate::schema::well_known;
use crate::workspace::catalogue::Reads;
use crate::workspace::generated::code_lines;

/// The keys whose values come from comments.
const PROSE: [&str; 2] = ["description", "title"];

pub fn keep(outputs: &mut [Output<'_>], request: &Request) {
    let files = LazyCell::new(|| {
        let decoded =
            request.proto_file.iter().filter_map(|file| FileDescriptorProto::decode(file.clone()).ok());
        decoded.collect::<Vec<FileDescriptorProto>>()
    });
    let keys = LazyCell::new(|| keys_of_uncommented(&files));
    for output in outputs.iter_mut().filter(|output| !output.is_go() && !output.is_current()) {
        let (Some(old), new) = (output.old_text(), output.new_text()) else { continue };
        let is_document = matches!(output.file.path.extension(), Some("json" | "yaml" | "yml"));
        let is_for = |import: &FileDescriptorProto| {
            let name = paths::relative(&output.file.path, &output.plugin.out);
            output.plugin.non_go.is_some_and(|plugin| plugin.is_output_for(&name, import.name()))
        };
        if is_document && output.plugin.reads == Reads::Comments {
            output.file.new = with_old_entries(&new, &old, &keys).into_bytes();
        } else if files.iter().any(|file| !has_own_comments(file) && is_for(file))
            && code_lines(&old).eq(code_lines(&new))
        {
            output.file.new = old.into_owned().into_bytes();
        }
    }
}

/// Those of the well-known files change with each release of the compiler.
fn has_own_comments(file: &FileDescriptorProto) -> bool {
    file.source_code_info.as_ref().is_some_and(|info| !info.location.is_empty())
        && !well_known::is_file(file.name())
}

/// The keys that can stand only for a type of a file without comments.
fn keys_of_uncommented(files: &[FileDescriptorProto]) -> HashSet<String> {
    let (mut uncommented, mut commented) = (HashSet::new(), HashSet::new());
    for file in files {
        let keys: &mut HashSet<String> =
            if has_own_comments(file) { &mut commented } else { &mut uncommented };
        let scope = format!("{}.", file.package());
        let mut names: Vec<String> = file.enum_type.iter().map(|it| [&scope, it.name()].concat()).collect();
        add_names(&file.message_type, &scope, &mut names);
        for name in names {
            // `google.type.Color`, `typeColor` or `Color`, as the plugin and its options have it.
            let parts: Vec<&str> = name.split('.').collect();
            let endings = (0..parts.len()).map(|start| &parts[start..]);
            keys.extend(endings.flat_map(|ending| [".", "", "_"].map(|joint| ending.join(joint))));
        }
    }
    &uncommented - &commented
}

fn add_names(messages: &[DescriptorProto], scope: &str, names: &mut Vec<String>) {
    for message in messages {
        let name = [scope, message.name()].concat();
        names.extend(message.enum_type.iter().map(|it| format!("{name}.{}", it.name())));
        add_names(&message.nested_type, &format!("{name}."), names);
        names.push(name);
    }
}

/// `new`, in which each entry with one of `keys` is as `old` has it, if the two differ only in prose.
fn with_old_entries(new: &str, old: &str, keys: &HashSet<String>) -> String {
    let [new, old]: [Vec<&str>; 2] = [new, old].map(|text| text.split_inclusive('\n').collect());
    let (mut kept, mut rest) = (String::new(), new.as_slice());
    while let Some(line) = rest.first() {
        let described = key_of(line).filter(|key| keys.contains(*key)).and_then(|_| {
            let entry = first_entry(rest);
            let namesakes = (0..old.len()).filter(|&start| old[start] == *line);
            let mut old_entries = namesakes.map(|start| first_entry(&old[start..]));
            Some((entry.len(), old_entries.find(|old| without_prose(old) == without_prose(entry))?))
        });
        let (length, lines) = described.unwrap_or((1, &rest[..1]));
        kept.extend(lines.iter().copied());
        rest = &rest[length..];
    }
    kept
}

/// The first line, and those that are indented below it.
fn first_entry<'l, 't>(lines: &'l [&'t str]) -> &'l [&'t str] {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let Some((first, rest)) = lines.split_first() else { return lines };
    let below = rest.iter().take_while(|line| indent(line) > indent(first) || line.trim().is_empty());
    &lines[..=below.count()]
}

fn without_prose<'t>(mut lines: &[&'t str]) -> Vec<&'t str> {
    let mut kept: Vec<&str> = Vec::new();
    while let Some(line) = lines.first() {
        let code = line.trim_end().trim_end_matches(',');
        // A field may be called `title`, and then its value is an object.
        let is_prose = key_of(line).is_some_and(|key| PROSE.contains(&key)) && !code.ends_with([':', '{']);
        if is_prose {
            lines = &lines[first_entry(lines).len()..];
        } else {
            kept.push(code);
            lines = &lines[1..];
        }
    }
    kept
}

fn key_of(line: &str) -> Option<&str> {
    Some(line.split_once(':')?.0.trim_matches([' ', '"']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(new: &str, old: &str) -> String {
        with_old_entries(new, old, &HashSet::from(["Color".to_owned()]))
    }

    #[test]
    fn an_imported_type_keeps_its_prose_and_no_other_does() {
        let old = "Cart:\n  description: old\nColor:\n  red:\n    description: |-\n      a\n\n      b\n    type: number\n";
        let new = "Cart:\n  type: object\nColor:\n  red:\n    type: number\n";
        assert_eq!(kept(new, old), old.replace("description: old", "type: object"));
    }

    #[test]
    fn json_has_one_more_comma_beside_its_prose() {
        let old = "\"Color\": {\n  \"type\": \"object\",\n  \"title\": \"A colour\"\n}\n";
        let new = "\"Color\": {\n  \"type\": \"object\"\n},\n";
        assert_eq!(kept(new, old), old.replace("}\n", "},\n"));
    }

    #[test]
    fn a_type_that_has_changed_is_written_anew() {
        let (old, new) = ("Color:\n  title:\n    type: string\n", "Color:\n  title:\n    type: number\n");
        assert_eq!(kept(new, old), new);
    }
}
