//! Plans the commands that edit a schema, its generated code and Go as one change: `fix`, `retire` and `rename`.
//! Each makes a proposal, and only `questions.rs` can turn that into a [`Plan`].

mod carry;
mod fix;
mod questions;
mod rename;
mod retire;
mod verify;

pub use self::questions::Plan;
pub use self::retire::Remains;
use super::Policy;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Editing<'a> {
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
    pub policy: &'a Policy,
    /// Whether Go compiles the result before it is written.
    pub verifies: bool,
    /// The user's word that a breaking change, and what goes by the old name, are taken care of.
    pub is_forced: bool,
}
