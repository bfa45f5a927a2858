//! Lays each Go struct beside its message, by what the code copies between them.
//!
//! `flow` finds the transfers: values filled from the members of others. `survey` sorts them into pairs,
//! `matching` gives each struct field its message field, and `judge` weighs each transfer.
//! The drift rules and the table of `drift` both read the resulting [`Comparison`]s.

mod analysis;
mod comparison;
mod conversion;
mod crossing;
mod debatable;
mod flow;
mod judge;
mod links;
mod matching;
mod options;
mod pair;
mod propose;
mod shape;
mod survey;
mod transfer;

pub use self::analysis::{Analysis, Drift, Pairs};
pub use self::comparison::{Basis, Carrier, Comparison, GoOption, Units};
pub use self::conversion::{Conversion, Copying, Crossing, Outcome};
pub use self::propose::propose;
pub use self::shape::{Fit, Shape};
pub use self::transfer::Direction;
