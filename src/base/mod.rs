//! The values and the plumbing that every other folder uses. Nothing here knows protobuf or Go.

pub mod allow;
pub mod boundary;
pub mod change;
pub mod digest;
pub mod escapes;
pub mod files;
pub mod finding;
pub mod fix;
pub mod interrupt;
pub mod limits;
pub mod names;
mod patch;
pub mod paths;
pub mod problem;
pub mod process;
pub mod scratch;
pub mod secrets;
pub mod source;
