//! Changing a schema safely: `fix` only adds, `retire` removes and reserves, and `breaking` tells
//! whether a change keeps old peers working. Go code is never edited.

pub mod breaking;
mod editor;
pub mod fix;
pub mod leftovers;
pub mod retire;
