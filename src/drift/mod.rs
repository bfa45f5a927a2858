//! Lays each Go struct beside its message, by what the code copies between them.
//!
//! `flow` finds the transfers: values filled from the members of others. `survey` sorts them into pairs,
//! `matching` gives each struct field its message field, and `judge` weighs each transfer. For a loss in a
//! pair that is not configured, `witness` asks whether the field is set before it and read after it.
//! With a base, `gate` says which gaps the change made.
//! The drift rules and the table of `drift` both read the resulting [`Comparison`]s.

mod analysis;
mod answer;
mod comparison;
mod conversion;
mod crossing;
mod enums;
mod flow;
mod gate;
mod go_fields;
mod judge;
mod links;
mod matching;
mod pair;
mod propose;
mod schemas;
mod shape;
mod survey;
mod transfer;
mod witness;

pub use self::analysis::{Analysis, Drift, Pairs};
pub use self::answer::{Actor, Answer, Obstacle, Witness};
pub use self::comparison::{Basis, Carrier, ComparedField, Comparison, Units};
pub use self::conversion::{AddedTo, Conversion, Copying, Crossing, EnumFault, EnumLoss, Outcome, Verdict};
pub use self::propose::Proposals;
pub use self::shape::{Fit, Shape, Shapes};
pub use self::survey::Aim;
pub use self::transfer::Direction;
