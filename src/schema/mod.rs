//! Protobuf schemas as they are written: declarations with their spans, in proto2, proto3 and
//! editions, and type names resolved by protobuf's scoping rules. Nothing here needs an imported
//! file to be present.

mod comments;
pub mod completion;
mod declarations;
pub mod descriptor;
pub mod diff;
mod features;
pub mod highlights;
pub mod history;
mod imports;
mod lexer;
mod link;
mod meaning;
mod mentions;
mod mistakes;
mod model;
mod name;
mod numbering;
mod options;
pub mod outline;
mod package_graph;
mod parser;
mod resolve;
pub mod routes;
mod scalar;
mod stability;
mod surroundings;
mod type_ref;
pub mod validation;
pub mod well_known;

pub use declarations::{Declaration, Element};
pub use imports::{ImportIndex, ImportPrefix, Outside};
pub use lexer::{Token, tokens};
pub use link::{NamedFile, Schema};
pub use mentions::Mention;
pub use model::*;
pub use name::{FullName, json_name};
pub use numbering::{FreeNames, Scopes};
pub use options::{Entries, Options, Setting, Value};
pub use parser::{parse, parse_leniently};
pub use scalar::Scalar;
pub use stability::Stability;
pub use surroundings::Surroundings;
pub use type_ref::{FileHead, Home, TypeKind, TypeRef};
