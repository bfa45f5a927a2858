//! The files that come with protoc, and the types in them.

pub const PACKAGE: &str = "google.protobuf";
pub const DURATION: &str = "google.protobuf.Duration";
pub const TIMESTAMP: &str = "google.protobuf.Timestamp";

/// Each file with its types, but for the long lists of the files that describe protobuf itself.
const FILES: [(&str, &[&str]); 15] = [
    ("google/protobuf/any.proto", &["Any"]),
    ("google/protobuf/api.proto", &["Api", "Method", "Mixin"]),
    ("google/protobuf/duration.proto", &["Duration"]),
    ("google/protobuf/empty.proto", &["Empty"]),
    ("google/protobuf/field_mask.proto", &["FieldMask"]),
    ("google/protobuf/source_context.proto", &["SourceContext"]),
    ("google/protobuf/struct.proto", &["Struct", "Value", "ListValue", "NullValue"]),
    ("google/protobuf/timestamp.proto", &["Timestamp"]),
    ("google/protobuf/type.proto", &["Type", "Field", "Enum", "EnumValue", "Option", "Syntax"]),
    (
        "google/protobuf/wrappers.proto",
        &[
            "DoubleValue",
            "FloatValue",
            "Int64Value",
            "UInt64Value",
            "Int32Value",
            "UInt32Value",
            "BoolValue",
            "StringValue",
            "BytesValue",
        ],
    ),
    ("google/protobuf/descriptor.proto", &[]),
    ("google/protobuf/compiler/plugin.proto", &[]),
    ("google/protobuf/cpp_features.proto", &[]),
    ("google/protobuf/go_features.proto", &[]),
    ("google/protobuf/java_features.proto", &[]),
];

pub fn is_file(import: &str) -> bool {
    FILES.iter().any(|(file, _)| *file == import)
}

/// The file to import for the type with this full name.
pub fn file_of(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix(PACKAGE)?.strip_prefix('.')?;
    FILES.iter().find(|(_, types)| types.contains(&name)).map(|(file, _)| *file)
}
