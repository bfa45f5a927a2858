//! The descriptor of its source that a plugin embeds in Go code.

use std::io::Read;

use flate2::read::GzDecoder;
use memchr::memmem;

use crate::base::escapes::unescape;
use crate::base::limits;

/// What stands in front of the descriptor since protoc-gen-go v1.20.
const RAW: &str = "_rawDesc = ";
/// The comment that earlier releases, gogo and twirp put there.
const GZIPPED: &str = " bytes of a gzipped FileDescriptorProto";

/// Whether a line belongs to an embedded descriptor, as a string or as bytes.
pub fn is_descriptor_line(line: &str) -> bool {
    line.starts_with("\t0x") || (line.starts_with("\t\"") && line.trim_end().ends_with(['+', '"']))
}

/// The encoded `FileDescriptorProto`, with its custom options.
pub fn descriptor_bytes(text: &str) -> Option<Vec<u8>> {
    let after = |mark: &str| text.get(memmem::find(text.as_bytes(), mark.as_bytes())? + mark.len()..);
    if let Some(raw) = after(RAW) {
        return Some(literal(raw));
    }
    let (packed, mut bytes) = (literal(after(GZIPPED)?), Vec::new());
    GzDecoder::new(packed.as_slice()).take(limits::SOURCE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The bytes of a literal that starts on the first line of `text`.
fn literal(text: &str) -> Vec<u8> {
    let mut lines = text.lines();
    let mut bytes = Vec::new();
    for line in lines.next().into_iter().chain(lines.take_while(|line| is_descriptor_line(line))) {
        if line.starts_with("\t0x") {
            let items = line.as_bytes().split(|&byte| byte == b'x').skip(1);
            bytes.extend(items.filter_map(hex_byte));
        } else if let Some((string, _)) = line.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"')) {
            bytes.extend(unescape(string));
        }
    }
    bytes
}

fn hex_byte(digits: &[u8]) -> Option<u8> {
    let mut byte = [0];
    hex::decode_to_slice(digits.get(..2)?, &mut byte).ok()?;
    Some(byte[0])
}
