//! An editor for Go. It knows no protobuf: `peers`, `cure` and `rename` say what to write.
//!
//! [`Code`] reads a lowered function, and tells what can be moved, repeated or dropped. [`Body`] adds the
//! function's text, in which a [`Draft`] writes the code as a maintainer would, without running gofmt.

mod align;
mod ancestry;
mod body;
pub mod branches;
mod code;
mod conditions;
mod draft;
mod edited;
mod editor;
mod effects;
mod errors;
#[cfg(test)]
mod examples;
mod files;
mod imports;
pub mod layout;
mod locals;
mod origins;
mod period;
pub mod route;
mod sharing;
pub mod tidy;
pub mod tree;
mod values;
mod variables;

pub use ancestry::Ancestry;
pub use body::{Anchor, Body, Evaluation};
pub use code::{Code, FieldAccess, Model};
pub use conditions::Test;
pub use draft::{Draft, Edit};
pub use edited::EditedRanges;
pub use effects::Inputs;
pub use errors::Failure;
pub use files::EditedFiles;
pub use locals::Local;
pub use period::{End, Snapshot};
pub use sharing::Sharing;
pub use tree::function_at;
