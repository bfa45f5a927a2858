//! The files that come with protoc, and the types in them.

pub const PACKAGE: &str = "google.protobuf";
pub const DURATION: &str = "google.protobuf.Duration";
pub const EMPTY: &str = "google.protobuf.Empty";
pub const TIMESTAMP: &str = "google.protobuf.Timestamp";

/// Each file with its types.
const FILES: [(&str, &[&str]); 10] = [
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
];

pub const DESCRIPTOR_FILE: &str = "google/protobuf/descriptor.proto";

/// The files that describe protobuf itself, each with what its names start with.
const META_FILES: [(&str, &[&str]); 5] = [
    (
        DESCRIPTOR_FILE,
        &[
            "google.protobuf.Descriptor",
            "google.protobuf.Edition",
            "google.protobuf.Enum",
            "google.protobuf.ExtensionRange",
            "google.protobuf.FeatureSet",
            "google.protobuf.Field",
            "google.protobuf.File",
            "google.protobuf.GeneratedCodeInfo",
            "google.protobuf.MessageOptions",
            "google.protobuf.Method",
            "google.protobuf.Oneof",
            "google.protobuf.Service",
            "google.protobuf.SourceCodeInfo",
            "google.protobuf.SymbolVisibility",
            "google.protobuf.UninterpretedOption",
        ],
    ),
    ("google/protobuf/compiler/plugin.proto", &["google.protobuf.compiler."]),
    ("google/protobuf/cpp_features.proto", &["pb.cpp", "pb.Cpp"]),
    ("google/protobuf/go_features.proto", &["pb.go", "pb.Go"]),
    ("google/protobuf/java_features.proto", &["pb.java", "pb.Java"]),
];

const ENUMS: [&str; 4] = ["NullValue", "Syntax", "Field.Kind", "Field.Cardinality"];

pub fn is_file(import: &str) -> bool {
    FILES.iter().chain(&META_FILES).any(|(file, _)| *file == import)
}

/// Each type by its full name, with the file to import for it.
pub fn types() -> impl Iterator<Item = (String, &'static str)> {
    FILES.iter().flat_map(|(file, types)| types.iter().map(move |name| (format!("{PACKAGE}.{name}"), *file)))
}

pub fn files() -> impl Iterator<Item = &'static str> {
    FILES.iter().chain(&META_FILES).map(|(file, _)| *file)
}

/// The file to import for the type with this full name.
pub fn file_of(name: &str) -> Option<&'static str> {
    let outermost = in_package(name)?.split('.').next()?;
    FILES.iter().find(|(_, types)| types.contains(&outermost)).map(|(file, _)| *file)
}

/// Whether the well-known file `import` may define `name`.
pub fn may_define(import: &str, name: &str) -> bool {
    if let Some(file) = file_of(name) {
        return file == import;
    }
    let mut starts = META_FILES.iter().filter(|(file, _)| *file == import).flat_map(|(_, starts)| *starts);
    starts.any(|start| name.starts_with(start))
}

pub fn is_enum(name: &str) -> bool {
    in_package(name).is_some_and(|name| ENUMS.contains(&name))
}

fn in_package(name: &str) -> Option<&str> {
    name.strip_prefix(PACKAGE)?.strip_prefix('.')
}
