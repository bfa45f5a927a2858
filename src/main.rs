//! protowarden keeps a Go repository's protobuf contracts honest. `ARCHITECTURE.md` maps the modules.

mod change;
mod cli;
mod digest;
mod escapes;
mod evolve;
mod finding;
mod generate;
mod golang;
mod limits;
#[cfg(test)]
mod mangled;
mod names;
mod paths;
mod problem;
mod process;
mod report;
mod rules;
mod schema;
mod source;
mod toolchain;
mod workspace;

use std::process::ExitCode;

/// Compiling is mostly small allocations, at which the system's allocator, musl's above all, is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::main()
}
