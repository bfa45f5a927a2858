//! The programs that do work for us: protoc, Go, the plugins of Go, npm and PyPI, and git.
//! Those that we install go into a cache, once, and are checked before each use.

mod archive;
mod cache;
mod download;
pub mod git;
mod go;
mod go_build;
mod go_listing;
mod go_overlay;
mod go_program;
mod go_sandbox;
mod go_tool;
mod npm;
mod package;
mod platform;
mod protoc;
mod version;
mod wheel;

pub use cache::Cache;
pub use go_listing::GoError;
pub use go_program::GoProgram;
pub use package::{Launcher, Package, Registry};
pub use platform::Platform;
pub use protoc::ProtocPin;
pub use version::{CompilerVersion, Release};

/// Hears what the toolchain is busy with.
pub trait Progress: Send + Sync {
    fn step(&self, text: &str);
    /// `total` is `None` when the server does not say.
    fn transferred(&self, bytes: u64, total: Option<u64>);
    fn transfer_ended(&self);
}

pub struct Toolchain {
    pub cache: Cache,
    pub offline: bool,
    pub progress: Box<dyn Progress>,
}
