//! What an editor asks of a checkout with unsaved buffers over it: its findings and their cures, what a name
//! stands for, and what may be written at a place. It knows no protocol.

mod completion;
pub mod copies;
mod cures;
mod disk;
mod findings;
mod library;
mod navigation;
mod state;

pub use self::cures::{Cure, Remedy};
pub use self::disk::{DiskState, Settings};
pub use self::findings::{Examination, IsWanted, is_found_in_one_file};
pub use self::state::{EditorState, is_go, is_schema};
