//! What earlier runs in this checkout have shown.

pub mod ledger;
pub mod memo;
