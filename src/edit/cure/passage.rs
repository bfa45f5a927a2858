//! One value, and the conversion that it is to be carried through.

use super::form::Form;
use super::reading::Reading;
use super::types::StructMember;
use super::ways::Ways;
use super::wire::Wire;
use crate::drift::{Conversion, Direction};

#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub conversion: &'a Conversion,
    pub member: StructMember<'a>,
    pub wire: &'a Wire,
    /// Where it is among the fields of the pair's struct. `None` for a field of a nested struct.
    pub index: Option<usize>,
}

impl Passage<'_> {
    /// The copies that the value has in `direction`.
    pub fn copies<'f>(&self, ways: &Ways<'f>, direction: Direction) -> Vec<(&'f Conversion, Reading)> {
        self.index.map(|index| ways.copies(index, direction)).unwrap_or_default()
    }

    /// The new function for a nested struct has only its value.
    pub fn can_use(&self, form: &Form) -> bool {
        self.index.is_some() || form.needs_only_value()
    }
}
