//! Plans the commands that edit a schema, its generated code and Go as one change: `fix`, `retire` and `rename`.

mod fix;
mod rename;
mod retire;
mod verify;

pub use self::retire::Remains;
use crate::base::change::Change;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Editing<'a> {
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
    /// Whether Go compiles the result before it is written.
    pub verifies: bool,
}

#[derive(Default)]
pub struct Plan {
    pub change: Change,
    /// What was withheld or not checked, and the steps that are left to the user.
    pub notes: Vec<String>,
}
