//! The descriptor that the code of Python, Ruby or protobuf-es embeds as a string.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

const IN_BASE64: &str = " fileDesc(\"";
/// Each ends in its opening quote.
const ESCAPED: [&str; 4] =
    ["AddSerializedFile(b'", "serialized_pb=b'", "serialized_pb=_b('", "descriptor_data = \""];
/// Python repeats the options of each declaration.
const OPTIONS: &str = "serialized_options";

pub fn descriptor_in(text: &str) -> Option<Vec<u8>> {
    if let Some((_, rest)) = text.split_once(IN_BASE64) {
        return STANDARD_NO_PAD.decode(rest.split_once('"')?.0.trim_end_matches('=')).ok();
    }
    ESCAPED.iter().find_map(|start| unescaped(text.split_once(start)?.1, start.bytes().last()?))
}

/// Whether a line holds that descriptor, or a part of it.
pub fn holds_descriptor(line: &str) -> bool {
    ESCAPED.iter().chain(&[IN_BASE64, OPTIONS]).any(|start| line.contains(start))
}

/// A string with C's escapes, up to its closing `quote`.
fn unescaped(literal: &str, quote: u8) -> Option<Vec<u8>> {
    let (mut bytes, mut rest): (Vec<u8>, &[u8]) = (Vec::new(), literal.as_bytes());
    let number = |digits: &[u8], radix: u32| u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    loop {
        let (byte, length) = match rest {
            [b'\\', b'x', ..] => (number(rest.get(2..4)?, 16)?, 4),
            [b'\\', b'0'..=b'3', ..] => (number(rest.get(1..4)?, 8)?, 4),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped, ..] => (*escaped, 2),
            [first, ..] if *first == quote => return Some(bytes),
            [first, ..] => (*first, 1),
            [] => return None,
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
