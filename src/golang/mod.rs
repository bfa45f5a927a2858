//! Go as it is written: `go.mod` and where imports live, the headers of generated files, the types
//! that packages declare, and how values flow into struct fields. Go need not be installed.

mod constraints;
mod file;
mod flow;
pub mod generated;
pub mod gomod;
mod head;
mod module_root;
pub mod modules;
mod naming;
mod packages;
mod recent_syntax;
pub mod syntax;
mod tracer;
pub mod typed;
mod types;

pub use constraints::can_build;
pub use file::{GoFile, read_if_importing};
pub use flow::{Construction, Flow, Guarded, Value, ValueId};
pub use generated::{Header, embedded_descriptor, is_descriptor_line, split_preamble};
pub use gomod::{GoMod, ModuleVersion, Origin, Requirement, semver};
pub use head::ImportFinder;
pub use module_root::ModuleRoot;
pub use modules::{Modules, cached, module_cache};
pub use naming::{go_name, go_package, go_scalar, go_type};
pub use packages::{Locator, Packages};
pub use types::{GoType, StructField, TypeName};
