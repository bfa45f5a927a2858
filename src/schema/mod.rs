//! Protobuf schemas as they are written: declarations with their spans, in proto2, proto3 and
//! editions, and type names resolved by protobuf's scoping rules. Nothing here needs an imported
//! file to be present.

mod imports;
mod kubernetes;
mod lexer;
mod link;
mod model;
mod name;
mod numbering;
mod options;
mod parser;
mod peer;
mod resolve;
pub mod well_known;

pub use imports::{ImportIndex, ModuleRoot};
pub use kubernetes::Replacement;
pub use lexer::{Token, tokens};
pub use link::Schema;
pub use model::*;
pub use name::{FullName, go_name, json_name};
pub use options::{Options, Value};
pub use parser::parse;
