//! Is a file stale? This compares what it shows of its schema with the schema, and needs no plugin and no import.

mod code;
mod descriptor;
mod go_structs;

pub use self::go_structs::{FROM_STRUCTS, unlike_their_structs};
use crate::golang::generated::{Handled, descriptor_bytes};
use crate::schema::ProtoFile;
use crate::workspace::catalogue::Trigger;

/// The first difference, as a clause such as "it lacks the field `shop.Cart.id`".
/// `writes_for` is what the file's plugin is known to write code for.
pub fn difference(go_code: &str, writes_for: Trigger, schema: &ProtoFile) -> Option<String> {
    let in_descriptor = descriptor_bytes(go_code).and_then(|bytes| descriptor::difference(&bytes, schema));
    in_descriptor.or_else(|| code::difference(&Handled::by(go_code), writes_for, schema))
}
