//! Where protox's descriptors differ from protoc's in ways that can be put right.

use std::cmp::Reverse;

use prost_types::source_code_info::Location;
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto, SourceCodeInfo};

use super::comments;
use crate::base::source::{Source, Span};
use crate::schema::ProtoFile;

const TAB_WIDTH: usize = 8;

/// For `rpc M(A) returns (B) {}` protoc records empty options, and for `;` none.
pub fn empty_method_options(descriptor: &mut FileDescriptorProto, file: &ProtoFile) {
    let compiled = descriptor.service.iter_mut().flat_map(|service| &mut service.method);
    for (compiled, written) in compiled.zip(file.methods()) {
        if file.source.slice(&written.statement).ends_with('}') {
            compiled.options.get_or_insert_default();
        }
    }
}

/// For a file that is only imported: drops its comments, and reads `packed` ahead of protox, which
/// does so too late for the custom options that the file defines.
pub fn imported_only(descriptor: &mut FileDescriptorProto) {
    descriptor.source_code_info = None;
    settle_packed(&mut descriptor.extension, &mut descriptor.message_type);
}

fn settle_packed(fields: &mut [FieldDescriptorProto], messages: &mut [DescriptorProto]) {
    for options in fields.iter_mut().filter_map(|field| field.options.as_mut()) {
        let mut packed = options.uninterpreted_option.extract_if(.., |option| {
            matches!(option.name.as_slice(), [name] if name.name_part == "packed" && !name.is_extension)
        });
        options.packed = packed.next().map(|option| option.identifier_value() == "true");
    }
    for message in messages {
        settle_packed(&mut message.field, &mut message.nested_type);
        settle_packed(&mut message.extension, &mut []);
    }
}

/// Gives the locations protoc's order, columns and comments.
pub fn source_info(info: &mut SourceCodeInfo, source: &Source) {
    let mut spanned: Vec<(Span, Location)> =
        info.location.drain(..).map(|location| (span_of(&location, source), location)).collect();
    // Stable, and protox's order is by path: of two with one span, the outer stays in front.
    spanned.sort_by_key(|(span, location)| (!location.path.is_empty(), span.start, Reverse(span.end)));

    let mut comments = comments::by_declaration(&source.text);
    let has_tabs = source.text.contains('\t');
    let mut locations = spanned.into_iter().peekable();
    while let Some((span, mut location)) = locations.next() {
        // The widest location that starts with a declaration is that declaration, and of those the innermost.
        let is_declaration =
            !location.path.is_empty() && locations.peek().is_none_or(|(next, _)| *next != span);
        let found = is_declaration.then(|| comments.remove(&span.start)).flatten().unwrap_or_default();
        (location.leading_detached_comments, location.leading_comments, location.trailing_comments) =
            (found.detached, found.leading, found.trailing);
        if has_tabs && let [_, first, .., last] = &mut location.span[..] {
            *first = column_after(source.before(span.start)) as i32;
            *last = column_after(source.before(span.end)) as i32;
        }
        info.location.push(location);
    }
}

/// The offset of a place as protoc counts: lines and columns from 0, with tab stops.
pub fn offset_of(source: &Source, line: usize, column: usize) -> usize {
    let start = source.line_start(line + 1);
    let mut reached = 0;
    let before = source.after(start).bytes().take_while(|&byte| {
        reached = advance(reached, byte);
        reached <= column
    });
    source.text.floor_char_boundary(start + before.count())
}

fn span_of(location: &Location, source: &Source) -> Span {
    let offset = |line: i32, column: i32| source.line_start(line as usize + 1) + column as usize;
    match location.span[..] {
        [line, start, end] => offset(line, start)..offset(line, end),
        [line, start, last_line, end] => offset(line, start)..offset(last_line, end),
        _ => 0..0,
    }
}

fn column_after(text: &str) -> usize {
    text.bytes().fold(0, advance)
}

fn advance(column: usize, byte: u8) -> usize {
    if byte == b'\t' { (column + 1).next_multiple_of(TAB_WIDTH) } else { column + 1 }
}
