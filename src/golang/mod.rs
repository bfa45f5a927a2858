//! Go as it is written: `go.mod` and where imports live, the headers of generated files, syntax,
//! and the types of expressions. Go need not be installed.

mod constraints;
mod fields;
pub mod generated;
mod go_code;
pub mod gomod;
mod head;
mod identifiers;
pub mod ir;
mod module_root;
pub mod modules;
mod naming;
pub mod syntax;
pub mod typed;

pub use constraints::{Build, BuildSetting, can_build, is_test};
pub use fields::{Api, GoField, GoFields, has_presence};
pub use generated::{Header, is_descriptor_line, split_preamble};
pub use go_code::{GeneratedCode, GoCode};
pub use gomod::{GoMod, ModuleVersion, Origin, Requirement, semver};
pub use head::{ImportFinder, ImportSections, import_section, quoted_paths};
pub use identifiers::{go_identifiers, go_members};
pub use module_root::ModuleRoot;
pub use modules::{Modules, cached};
pub use naming::{go_name, go_package, go_scalar, go_type, is_major_version};
