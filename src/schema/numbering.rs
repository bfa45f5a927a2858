//! The numbers and names that are free for new fields of a message.

use std::ops::RangeInclusive;

use super::model::{Field, MAX_FIELD_NUMBER, Message};
use crate::base::names::folded;

const KEPT_BY_PROTOBUF: RangeInclusive<i32> = 19_000..=19_999;

impl Message {
    pub fn has_field_like(&self, name: &str) -> bool {
        self.fields.iter().any(|field| folded(field.name()) == folded(name))
    }

    /// Whether a new field of this name would clash with a field, a oneof or a reservation.
    pub fn has_name_like(&self, name: &str) -> bool {
        let members =
            self.fields.iter().map(Field::name).chain(self.oneofs.iter().map(|oneof| oneof.name.as_str()));
        let name = folded(name);
        members.chain(self.reserved.names.iter().map(String::as_str)).any(|taken| folded(taken) == name)
    }

    /// The numbers above every used and reserved one. Never a gap: it may be a field that was removed.
    pub fn fresh_numbers(&self) -> impl Iterator<Item = i32> {
        let used = self.fields.iter().map(|field| field.number);
        let highest = used.chain(self.reserved.numbers.iter().map(|range| *range.end())).max().unwrap_or(0);
        std::iter::successors(self.number_after(highest.max(0)), |&number| self.number_after(number))
    }

    fn number_after(&self, mut number: i32) -> Option<i32> {
        loop {
            number = number.checked_add(1).filter(|&next| next <= MAX_FIELD_NUMBER)?;
            match self
                .extension_ranges
                .iter()
                .chain([&KEPT_BY_PROTOBUF])
                .find(|range| range.contains(&number))
            {
                Some(closed) => number = *closed.end(),
                None => return Some(number),
            }
        }
    }
}
