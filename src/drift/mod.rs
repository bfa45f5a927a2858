//! Lays each Go struct beside its message and finds the conversions between them.
//! The drift rules and the table of `drift` both read the resulting [`Comparison`]s.

mod advice;
mod analysis;
mod comparison;
mod conversion;
mod go_code;
mod go_tree;
mod pair;
mod propose;
mod reads;
mod shape;
mod typing;

pub use self::analysis::{Drift, analyse};
pub use self::comparison::{Comparison, GoOption};
pub use self::conversion::{Direction, Outcome};
pub use self::go_code::GoCode;
pub use self::go_tree::{GoTree, Tests};
pub use self::propose::propose;
pub use self::shape::Fit;
pub use self::typing::{Typed, Typing, field_called};
