//! Sorts out the generated files that this run did not make.

pub mod evidence;
pub mod leftovers;
pub mod unrun;
