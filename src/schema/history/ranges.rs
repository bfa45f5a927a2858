//! The numbers and names that one revision set aside and the next no longer does.

use std::ops::RangeInclusive;

use crate::schema::Reserved;

/// The reservations of `old` that `new` does not wholly keep, as they are written.
pub fn lost_reservations(old: &Reserved, new: &Reserved) -> Vec<String> {
    let names = old.names.iter().filter(|name| !new.has_name(name));
    let mut lost = lost_ranges(&old.numbers, &new.numbers);
    lost.extend(names.map(|name| format!("{name:?}")));
    lost
}

/// The ranges of `old` that those of `new` do not wholly cover, as they are written.
pub fn lost_ranges(old: &[RangeInclusive<i32>], new: &[RangeInclusive<i32>]) -> Vec<String> {
    if old == new {
        return Vec::new();
    }
    let written = |range: &RangeInclusive<i32>| match (range.start(), range.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first} to {last}"),
    };
    old.iter().filter(|range| !is_covered(range, new)).map(written).collect()
}

fn is_covered(range: &RangeInclusive<i32>, covers: &[RangeInclusive<i32>]) -> bool {
    let mut next = *range.start();
    while let Some(cover) = covers.iter().find(|cover| cover.contains(&next)) {
        if cover.end() >= range.end() {
            return true;
        }
        next = cover.end() + 1;
    }
    false
}
