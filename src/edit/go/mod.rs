//! An editor for Go. It knows no protobuf: `peers` and `cure` say what to write, and this writes it
//! as a maintainer would, without running gofmt.

mod align;
mod ancestry;
mod body;
pub mod branches;
mod draft;
mod edited;
mod editor;
mod errors;
mod files;
mod imports;
pub mod layout;
mod locals;
pub mod tidy;
pub mod tree;

pub use ancestry::Ancestry;
pub use body::{Anchor, Body, Timing};
pub use draft::{Draft, Edit};
pub use errors::Failure;
pub use files::EditedFiles;
pub use imports::path_of as package_called;
pub use locals::{Local, Role};
