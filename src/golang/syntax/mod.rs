//! Go's syntax: a tree with the span of every part, and the parser that makes it.
//!
//! The parser is our own because most files are read only for their declarations. It can pass over
//! the body of a function, and come back if the function is ever called.

mod declarations;
mod expressions;
mod file;
pub(super) mod lexer;
mod parser;
mod parses;
mod statements;
mod tree;
mod types;
mod walk;

pub use declarations::Extent;
pub use file::GoFile;
pub use parses::Parses;
pub use tree::*;
pub use walk::Node;
