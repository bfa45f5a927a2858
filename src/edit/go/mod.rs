//! An editor for Go. It knows no protobuf: `peers`, `cure` and `rename` say what to write. This tells what
//! can be moved, repeated or dropped, and writes the code as a maintainer would, without running gofmt.

mod align;
mod ancestry;
mod body;
pub mod branches;
mod callers;
mod draft;
mod edited;
mod editor;
mod effects;
mod errors;
mod files;
mod imports;
pub mod layout;
mod library;
mod locals;
mod meaning;
mod origins;
mod sharing;
pub mod tidy;
pub mod tree;

pub use ancestry::Ancestry;
pub use body::{Anchor, Body, Timing};
pub use callers::Callers;
pub use draft::{Draft, Edit};
pub use edited::EditedRanges;
pub use errors::Failure;
pub use files::EditedFiles;
pub use locals::{Local, Role};
pub use meaning::{Called, Place, Step};
pub use origins::Period;
pub use sharing::Sharing;
pub use tree::function_at;
