//! Changes to the files that people write: `fix` only adds, and `retire` removes and reserves.

pub mod cure;
pub mod fix;
pub mod format;
pub mod go;
pub mod numbering;
pub mod peers;
mod proto;
mod references;
pub mod retire;
mod retiree;
pub mod subject;
pub mod uses;
