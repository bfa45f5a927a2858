//! Finds what each pair, field and conversion of today was at the base, through moves and renames.

use rustc_hash::{FxHashMap, FxHashSet};

use super::past::{Fate, Past, PastConversion, PastPair};
use super::reach::Reach;
use crate::drift::comparison::{ComparedField, Comparison};
use crate::drift::conversion::Conversion;
use crate::drift::survey::Candidate;
use crate::golang::typed::TypeName;

/// A struct and the full name of a message.
type Names<'n> = (&'n TypeName, &'n str);

pub(super) struct Lineage<'p> {
    by_names: FxHashMap<Names<'p>, &'p PastPair>,
    /// The pairs whose names no pair of today has.
    vanished: Vec<&'p PastPair>,
}

impl<'p> Lineage<'p> {
    pub fn new(past: &'p Past, today: &[Candidate<'_, '_>]) -> Self {
        let names = |pair: &'p PastPair| -> Names<'p> { (&pair.go, pair.message.as_str()) };
        let remaining: FxHashSet<Names<'_>> =
            today.iter().map(|pair| (pair.go, pair.message.name.as_str())).collect();
        Self {
            by_names: past.pairs.iter().map(|pair| (names(pair), pair)).collect(),
            vanished: past.pairs.iter().filter(|pair| !remaining.contains(&names(pair))).collect(),
        }
    }

    /// A side is recognised by its name, in whichever package, or else by having the same fields. A function
    /// that converted the one pair and converts the other stands in for one side.
    pub fn pair_of(&self, today: &Candidate<'p, '_>) -> Option<&'p PastPair> {
        let likeness = |pair: &PastPair| -> Option<([bool; 2], usize)> {
            let (fields, message) = (&today.fields.fields, today.message);
            let is_same_struct: bool = pair.go.name == today.go.name
                || (fields.len() == pair.struct_fields.len()
                    && fields.iter().all(|field| pair.struct_fields.contains(&field.name)));
            let is_same_message: bool = pair.message.last() == message.name.last()
                || message
                    .fields
                    .iter()
                    .map(|it| it.name())
                    .eq(pair.message_fields.iter().map(|it| &it.name));
            let is_same_function: bool = pair
                .conversions
                .iter()
                .any(|conversion| today.functions.contains(&conversion.function.as_str()));
            let signs: usize =
                [is_same_struct, is_same_message, is_same_function].map(usize::from).iter().sum();
            (signs >= 2).then_some(([pair.go == *today.go, pair.message == message.name], signs))
        };
        let renamed = || {
            let alike = self.vanished.iter().filter_map(|pair| Some((*pair, likeness(pair)?)));
            alike.max_by_key(|(_, likeness)| *likeness).map(|(pair, _)| pair)
        };
        self.by_names.get(&(today.go, today.message.name.as_str())).copied().or_else(renamed)
    }
}

/// For each struct field, its index at the base. One that was renamed is known by the number of its field.
pub(super) fn go_fields(today: &Comparison<'_>, past: &PastPair) -> Vec<Option<usize>> {
    let names: FxHashSet<&str> = today.go_fields.iter().map(|go_field| &*go_field.go.name).collect();
    let mut by_name: FxHashMap<&str, usize> = FxHashMap::default();
    let mut vanished_by_number: FxHashMap<i32, usize> = FxHashMap::default();
    for (index, go_field) in past.go_fields.iter().enumerate() {
        by_name.insert(&go_field.name, index);
        if let Some(field) = &go_field.field
            && !names.contains(&*go_field.name)
        {
            vanished_by_number.insert(field.number, index);
        }
    }
    let index = |go_field: &ComparedField<'_>| {
        by_name.get(&*go_field.go.name).or_else(|| vanished_by_number.get(&go_field.field?.number)).copied()
    };
    today.go_fields.iter().map(index).collect()
}

/// For each conversion, the one that it was. `go_fields` is what [`go_fields`] gave.
///
/// Those of one function's name are matched first, and what is left over then was renamed. Among equals, the
/// ones that treat the fields most alike belong together.
pub(super) fn conversions<'p>(
    today: &[Conversion],
    past: &'p [PastConversion],
    go_fields: &[Option<usize>],
    reach: &Reach,
) -> Vec<Option<&'p PastConversion>> {
    let mut matches: Vec<(_, usize, usize)> = Vec::new();
    for (now, conversion) in today.iter().enumerate() {
        for (then, earlier) in past.iter().enumerate() {
            let file = conversion.site.location.path();
            let has_moved: bool = earlier.function != conversion.site.function || earlier.file != file;
            // Nothing moves out of a file, or into one, that has not changed.
            let can_have_moved = || reach.has_changed(&earlier.file) && reach.has_changed(file);
            if earlier.direction != conversion.direction || (has_moved && !can_have_moved()) {
                continue;
            }
            let differences = conversion.outcomes.iter().zip(go_fields).filter(|(outcome, go_field)| {
                go_field.is_some_and(|go_field| earlier.fates[go_field] != Fate::of(outcome))
            });
            let distance = (
                earlier.function != conversion.site.function,
                earlier.file != file,
                differences.count(),
                now.abs_diff(then),
            );
            matches.push((distance, now, then));
        }
    }
    matches.sort_unstable();
    let mut found: Vec<Option<&PastConversion>> = vec![None; today.len()];
    let mut taken: FxHashSet<usize> = FxHashSet::default();
    for (_, now, then) in matches {
        if found[now].is_none() && taken.insert(then) {
            found[now] = Some(&past[then]);
        }
    }
    found
}
