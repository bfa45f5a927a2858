//! Gives a declaration of the schema another name, wherever that is written.

mod configuration;
mod go;
mod renaming;
mod schema;

pub use self::go::GoNames;
pub use self::renaming::Renaming;
