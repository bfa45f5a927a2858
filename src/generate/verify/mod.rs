//! Decides whether a file may be replaced: is it stale, and does the recipe make it?

pub mod likeness;
pub mod other_source;
pub mod proof;
pub mod search;
pub mod staleness;
pub mod verdict;
