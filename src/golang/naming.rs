//! The names that protoc-gen-go gives to what a schema declares.

use crate::schema::{Message, ProtoFile, Scalar};

/// The import path in `go_package`, and the package name if it gives one.
pub fn go_package(file: &ProtoFile) -> Option<(&str, Option<&str>)> {
    let option = file.options.text("go_package")?;
    Some(option.split_once(';').map_or((option, None), |(path, name)| (path, Some(name))))
}

/// The name of the struct for `message`.
pub fn go_type(file: &ProtoFile, message: &Message) -> String {
    go_name(message.name.within(file.package.as_str()).unwrap_or_default())
}

/// The Go type of a scalar.
pub fn go_scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Double => "float64",
        Scalar::Float => "float32",
        Scalar::Int32 | Scalar::Sint32 | Scalar::Sfixed32 => "int32",
        Scalar::Int64 | Scalar::Sint64 | Scalar::Sfixed64 => "int64",
        Scalar::Uint32 | Scalar::Fixed32 => "uint32",
        Scalar::Uint64 | Scalar::Fixed64 => "uint64",
        Scalar::Bool => "bool",
        Scalar::String => "string",
        Scalar::Bytes => "[]byte",
    }
}

/// The identifier that protoc-gen-go gives a field, or a type named from its package down.
pub fn go_name(name: &str) -> String {
    let mut go = String::new();
    let mut previous = '.';
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let lowercase_follows = letters.peek().is_some_and(char::is_ascii_lowercase);
        match letter {
            '_' if previous == '.' => go.push('X'),
            '.' | '_' if lowercase_follows => {}
            '.' => go.push('_'),
            _ if previous.is_ascii_alphabetic() => go.push(letter),
            _ => go.push(letter.to_ascii_uppercase()),
        }
        previous = letter;
    }
    go
}

/// Whether `part` of an import path is one such as `v2`, which is not the package's name.
pub fn is_major_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn go_names_follow_protoc_gen_go() {
        let names = ["pod_bytes", "providerID", "_hidden", "ipv4addr", "a_1", "Outer.Inner", "Outer.inner"];
        let expected = ["PodBytes", "ProviderID", "XHidden", "Ipv4Addr", "A_1", "Outer_Inner", "OuterInner"];
        assert_eq!(names.map(go_name), expected);
    }
}
