//! Tests through the command line. Those that need Go or protoc are ignored here and run by `.ci/run`.
#![cfg(unix)]

mod after;
mod breaking;
mod by_name;
mod configuration;
mod contracts;
mod diff;
mod discovery;
mod docs;
mod download;
mod drift;
mod engine;
mod evolution_properties;
mod faults;
mod fidelity;
mod fix;
mod format;
mod formats;
mod generate;
mod init;
mod interop;
mod layout;
mod limits;
mod lint;
mod mangled;
mod non_go;
mod only_new;
mod rename;
mod retire;
mod staleness;
mod style;
mod support;
mod surroundings;
mod templates;
mod uses;
mod with_go;
