//! The names by which Go code finds a message's members, or is handed every message.

use crate::golang::ir::library::Role;
use crate::schema::Element;

/// The methods of a generated type that give its descriptor.
pub const REFLECTING_METHODS: [&str; 2] = ["ProtoReflect", "Descriptor"];

/// The methods of `reflect` and `protoreflect` that find a member by its name.
pub const LOOKUPS: [&str; 5] = ["FieldByName", "FieldByNameFunc", "MethodByName", "ByName", "ByTextName"];

/// The options under which JSON has the schema's names.
pub const PROTO_NAME_OPTIONS: [&str; 2] = ["UseProtoNames", "OrigName"];

/// A function that mentions one of these is handed the messages of every RPC.
pub const INTERCEPTOR_TYPES: [&str; 3] = ["UnaryServerInfo", "UnaryInvoker", "AnyRequest"];

/// Whether the encoding always holds the name of such an element.
pub fn spells_out(role: Role, element: Element) -> bool {
    matches!(
        (role, element),
        (Role::StructCodec, Element::Field | Element::Oneof)
            | (Role::ProtoJson, Element::EnumValue)
            | (Role::TextFormat, Element::Field | Element::EnumValue)
    )
}
