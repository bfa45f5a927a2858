//! The Language Server Protocol on standard input and output. It translates, and `engine/assist` answers.
//!
//! One thread, in `server`, takes each event in turn and never waits for work. Each request is answered on a
//! thread of its own from a `Snapshot`, and each project has a `Checker`, whose threads find its diagnostics.

mod abilities;
mod checker;
mod client;
mod diagnostics;
mod documents;
mod edits;
mod event;
mod folders;
mod progress;
mod project;
mod requests;
mod server;
mod snapshot;
mod threads;
mod watch;

pub use self::server::{Ending, serve};
