//! Bounds on input, far above real use. `docs/limits.md` states them.

use std::time::Duration;

pub const MIB: u64 = 1024 * 1024;

/// A `.proto`, Go, `go.mod` or configuration file.
pub const SOURCE_BYTES: u64 = 16 * MIB;
/// A generated file, and all that one process prints.
pub const OUTPUT_BYTES: u64 = 1024 * MIB;
/// Messages within messages, or brackets within an option's value.
pub const PROTO_DEPTH: usize = 100;
/// Levels of a Go syntax tree, in which each `+` of a chain is one.
pub const GO_DEPTH: usize = 2000;
/// The mistakes that a parser passes over in one file before it gives up.
pub const SYNTAX_MISTAKES: usize = 100;
/// Go types within types, after aliases and type arguments are expanded.
pub const GO_TYPE_DEPTH: usize = 32;
/// The search for a text that one validation rule accepts and another refuses: its length, the texts
/// that are tried, and the automaton of one pattern.
pub const WITNESS_BYTES: i128 = 4096;
pub const WITNESS_STEPS: usize = 50_000;
pub const AUTOMATON_BYTES: usize = 16 * MIB as usize;
pub const DOWNLOAD_BYTES: u64 = 64 * MIB;
pub const UNPACKED_BYTES: u64 = 256 * MIB;

/// One run of a plugin, unless its `timeout` says otherwise.
pub const PLUGIN_TIME: Duration = Duration::from_secs(60);
/// One run of `go`, `git` or protoc, and one download.
pub const TOOL_TIME: Duration = Duration::from_secs(600);
/// Go's check of an edit, which with an empty cache compiles every dependency.
pub const BUILD_TIME: Duration = Duration::from_secs(3600);
/// Silence from a download server, unless `[protoc] timeout` says otherwise.
pub const STALL_TIME: Duration = Duration::from_secs(20);

/// Room for the recursion that the depth limits allow, in an unoptimised build.
pub const STACK_BYTES: usize = 64 * MIB as usize;
