//! Finds the plugins and runs them: programs, protoc's own languages, and those in this process.

pub mod builtin;
pub mod installed;
pub mod local_plugin;
pub mod runners;
pub mod rust;
