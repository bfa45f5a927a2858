//! Gives a field, an enum value, a message or an enum another name, wherever that is written.

mod configuration;
mod go;
mod renaming;
mod schema;

pub use self::go::GoNames;
pub use self::renaming::Renaming;
