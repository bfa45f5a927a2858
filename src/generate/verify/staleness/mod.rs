//! Is a file stale? This compares what it shows of its schema with the schema, and needs no plugin and no import.

mod code;
mod descriptor;
mod go_structs;
mod members;
pub mod non_go;

pub use self::descriptor::of_fields;
pub use self::go_structs::{FROM_STRUCTS, unlike_their_structs};
use crate::golang::generated::Handled;
use crate::schema::ProtoFile;
use crate::workspace::catalogue::Trigger;

/// Each as a clause such as "it lacks the field `shop.Cart.id`".
/// `writes_for` is what the file's plugin is known to write code for.
pub fn differences(go_code: &str, writes_for: Trigger, schema: &ProtoFile) -> Vec<String> {
    match descriptor::embedded_in(go_code).map(|embedded| descriptor::differences(&embedded, schema)) {
        Some(found) if !found.is_empty() => found,
        None if let Some(clause) = corruption(go_code) => vec![clause],
        _ => code::differences(&Handled::by(go_code), writes_for, schema),
    }
}

/// The clause for a file that is broken whatever its schema says.
pub fn corruption(go_code: &str) -> Option<String> {
    let clause = "its descriptor does not decode, so a program that uses it panics";
    descriptor::is_corrupt_in(go_code).then(|| clause.to_owned())
}

/// The first such clause for a file beside the one that its plugin gives now, if both embed a descriptor.
pub fn first_difference(old_code: &str, new_code: &str) -> Option<String> {
    descriptor::differences(&descriptor::embedded_in(old_code)?, &descriptor::embedded_in(new_code)?)
        .into_iter()
        .next()
}
