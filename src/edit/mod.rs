//! Changes to the files that people write: `fix` only adds, `retire` removes and reserves, and `rename`
//! keeps every number.

pub mod by_name;
pub mod cure;
pub mod fix;
pub mod format;
pub mod go;
pub mod numbering;
pub mod peers;
mod proto;
mod reach;
pub mod rename;
pub mod retire;
pub mod subject;
pub mod uses;

pub use self::proto::import_edit;
