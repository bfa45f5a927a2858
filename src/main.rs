//! protowarden keeps a Go repository's protobuf contracts honest. `ARCHITECTURE.md` maps the modules.

mod base;
mod cli;
mod drift;
mod edit;
mod engine;
mod generate;
mod golang;
mod kubernetes;
mod lsp;
mod report;
mod rules;
mod schema;
mod targets;
mod toolchain;
mod workspace;

use std::process::ExitCode;

/// Compiling is mostly small allocations, at which the system's allocator, musl's above all, is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::main()
}
