//! One model of what Go code does. Each function is lowered once, to blocks of a few operations on resolved
//! names, and whatever asks where a value goes reads those in place of syntax.
//!
//! `if m.GetSize() > 0 { job.Size = int(m.Size) }` becomes:
//!
//! ```text
//! b0:
//!   v0 = load m.size
//!   v1 = 0
//!   v2 = compute v0 v1
//! b1: from b0, if v2
//!   v3 = load m.size
//!   v4 = convert v3
//!   store job.Size v4
//! b2: from b0 b1
//! ```
//!
//! The [`Index`] finds the functions that call another or touch a field, and [`library`] knows what the
//! functions outside the checkout do.

mod bodies;
mod body;
#[cfg(test)]
mod examples;
mod file_words;
mod ids;
mod index;
pub mod library;
mod lower;
mod mentions;
mod operation;
mod order;
mod paths;
mod place;
#[cfg(test)]
pub mod testing;
mod usage;
mod words;

pub use bodies::Bodies;
pub use body::{Block, Body, Branch, Guard, Routine, Variable};
pub use ids::{BlockId, GuardId, OpId, RoutineId, VariableId};
pub use index::Index;
pub use mentions::{Meaning, Mention, Usage, mentions};
pub use operation::{Call, Constant, Make, Op, OpKind, Target, Timing};
pub use paths::Walk;
pub use place::{Container, Field, Owner, Place, Root, Selector, Step};

pub use crate::schema::MessageId;
