//! What Go's names and expressions mean, worked out from declarations and without a Go toolchain.
//!
//! A [`Program`] reads a package when a name in it is first looked up. Generated messages come from
//! the schema, so their code may be stale or absent. What cannot be told is [`GoType::Unknown`].

mod calls;
mod checker;
mod constants;
mod expressions;
mod generated;
mod interfaces;
mod known;
mod members;
#[cfg(test)]
mod oracle;
mod package;
mod program;
mod resolve;
mod selection;
#[cfg(test)]
pub mod testing;
mod types;
mod typing;
mod unit;

pub use generated::Generated;
pub use package::{Callable, PackageFile};
pub use program::{Locator, Program};
pub use selection::{Access, Member, Selection};
pub use types::{Basic, GoType, StructField, StructType, TypeName};
pub use typing::{Builtin, Callee, Typing};
pub use unit::{Unit, UnitId};
