//! Says of each gap whether the change made it, and how.

use std::mem;

use super::lineage;
use super::past::{Fate, Past, PastConversion, PastField, PastPair};
use super::reach::Reach;
use crate::base::finding::Subject;
use crate::drift::comparison::{ComparedField, Comparison};
use crate::drift::conversion::{AddedTo, Conversion, EnumFault, EnumLoss, Excuse, Outcome, Verdict};
use crate::schema::Field;

/// What the change did to one struct field and its message field.
#[derive(Clone, Copy)]
enum History {
    /// The two were tied, as this struct field of the base.
    Tied(usize),
    /// Both were there, and nothing tied them.
    Untied,
    Added(AddedTo),
}

/// One conversion, beside the one that it was.
struct Beside<'b> {
    today: &'b Conversion,
    past: Option<&'b PastConversion>,
}

/// Marks the old gaps of `comparison`, and takes the excuse from those that the change is to blame for.
pub(super) fn give(comparison: &mut Comparison<'_>, past: Option<&PastPair>, reach: &Reach) {
    let Some(past) = past else { return give_in_new_pair(comparison, reach) };
    let go_fields: Vec<Option<usize>> = lineage::go_fields(comparison, past);
    let earlier: Vec<Option<&PastConversion>> =
        lineage::conversions(&comparison.conversions, &past.conversions, &go_fields, reach);
    let all: Vec<Beside<'_>> =
        comparison.conversions.iter().zip(earlier).map(|(today, past)| Beside { today, past }).collect();

    let mut verdicts: Vec<Vec<Verdict>> = vec![Vec::new(); all.len()];
    for (index, (go_field, past_index)) in comparison.go_fields.iter().zip(&go_fields).enumerate() {
        let history: Option<History> =
            go_field.field.map(|field| History::of(go_field, field, *past_index, past));
        for (conversion, verdicts) in all.iter().zip(&mut verdicts) {
            verdicts.push(history.map_or(Verdict::Old, |history| {
                let question = Question { go_field, index, history, all: &all, past, reach };
                question.verdict(conversion)
            }));
        }
    }
    for (conversion, verdicts) in comparison.conversions.iter_mut().zip(verdicts) {
        pronounce(conversion, verdicts);
    }

    for (go_field, past_index) in comparison.go_fields.iter_mut().zip(go_fields) {
        go_field.has_old_gap = past_index.map(|index| &past.go_fields[index]).is_some_and(|earlier| {
            if go_field.field.is_some() { earlier.has_unit_conflict } else { earlier.field.is_none() }
        });
    }
    let old_orphans = past.message_fields.iter().filter(|field| field.is_unused);
    comparison.old_orphans.extend(old_orphans.map(|field| field.number));
}

/// Code that the change did not touch is not new, even if the pair was not seen in it before.
fn give_in_new_pair(comparison: &mut Comparison<'_>, reach: &Reach) {
    if !comparison.conversions.iter().any(|conversion| is_touched(conversion, reach)) {
        comparison.go_fields.iter_mut().for_each(|go_field| go_field.has_old_gap = true);
        comparison.old_orphans.extend(comparison.message.fields.iter().map(|field| field.number));
    }
    for conversion in &mut comparison.conversions {
        let verdicts = conversion.outcomes.iter().map(|outcome| if_touched(conversion, outcome, reach));
        pronounce(conversion, verdicts.collect());
    }
}

fn pronounce(conversion: &mut Conversion, verdicts: Vec<Verdict>) {
    for (outcome, verdict) in conversion.outcomes.iter_mut().zip(&verdicts) {
        if verdict.is_error() {
            *outcome = match mem::replace(outcome, Outcome::Unassigned) {
                Outcome::Crossed(crossing) | Outcome::Excused(Excuse::Uncontradicted(crossing)) => {
                    Outcome::Crossed(crossing)
                }
                _ => Outcome::Unassigned,
            };
        }
    }
    conversion.verdicts = verdicts;
}

impl History {
    fn of(go_field: &ComparedField<'_>, field: &Field, past_index: Option<usize>, past: &PastPair) -> Self {
        let is_same = |other: &PastField| other.number == field.number || other.name == field.name();
        if let Some(index) = past_index
            && past.go_fields[index].field.as_ref().is_some_and(is_same)
        {
            return Self::Tied(index);
        }
        let was_in_struct: bool = past_index.is_some() || past.struct_fields.contains(&go_field.go.name);
        match (was_in_struct, past.message_fields.iter().any(is_same)) {
            (true, true) => Self::Untied,
            (true, false) => Self::Added(AddedTo::Message),
            (false, true) => Self::Added(AddedTo::Struct),
            (false, false) => Self::Added(AddedTo::Both),
        }
    }
}

/// What did the change do about one struct field that has a message field?
struct Question<'q> {
    go_field: &'q ComparedField<'q>,
    index: usize,
    history: History,
    all: &'q [Beside<'q>],
    past: &'q PastPair,
    reach: &'q Reach,
}

impl Question<'_> {
    fn verdict(&self, conversion: &Beside<'_>) -> Verdict {
        let Beside { today, past } = *conversion;
        let outcome: &Outcome = &today.outcomes[self.index];
        if !outcome.is_gap() {
            return Verdict::Old;
        }
        let Some(past) = past else {
            return if self.was_left_out_in(today) {
                Verdict::Old
            } else {
                if_touched(today, outcome, self.reach)
            };
        };
        match self.history {
            History::Tied(index) => match (past.fates[index], outcome) {
                (Fate::Copied, _) if self.is_copy_removed(today, past) => Verdict::CopyRemoved,
                (Fate::Copied, _) => Verdict::New,
                (Fate::Untraced, _) | (Fate::LeftOut, Outcome::Crossed(_)) => {
                    if_touched(today, outcome, self.reach)
                }
                (Fate::LeftOut | Fate::Crossed, _) => Verdict::Old,
            },
            History::Untied => Verdict::Old,
            History::Added(added) => match outcome {
                Outcome::Crossed(_) => Verdict::Crossed,
                Outcome::Unassigned | Outcome::Excused(Excuse::Partial)
                    if past.is_whole && self.go_field.is_live_on_both_sides() =>
                {
                    Verdict::FieldAdded(added)
                }
                _ => Verdict::New,
            },
        }
    }

    /// Not if the field is on its way out, or the copy has only moved: into code that is not followed, or into
    /// another branch of the function.
    fn is_copy_removed(&self, today: &Conversion, past: &PastConversion) -> bool {
        let has_gained_it = |other: &Beside<'_>| {
            let had_it: bool = other.past.is_some_and(|past| self.fate_in(past) == Some(Fate::Copied));
            other.today.is_in_function_of(today) && other.today.copies_go_field(self.index) && !had_it
        };
        self.go_field.is_live_on_both_sides()
            && (past.is_open || !today.is_open)
            && !self.all.iter().any(has_gained_it)
    }

    /// A further caller of a function, or a further branch in it, does not make that function's gap anew.
    fn was_left_out_in(&self, today: &Conversion) -> bool {
        self.past.conversions.iter().any(|past| {
            let is_gap: bool = match self.history {
                History::Tied(index) => past.fates[index] == Fate::of(&today.outcomes[self.index]),
                History::Untied => true,
                History::Added(_) => false,
            };
            is_gap && past.direction == today.direction && past.function == today.site.function
        })
    }

    fn fate_in(&self, past: &PastConversion) -> Option<Fate> {
        if let History::Tied(index) = self.history { Some(past.fates[index]) } else { None }
    }
}

/// For a gap that the base does not show. In code that has not changed, it has only come to be understood.
fn if_touched(conversion: &Conversion, outcome: &Outcome, reach: &Reach) -> Verdict {
    match outcome {
        _ if !is_touched(conversion, reach) => Verdict::Old,
        Outcome::Crossed(_) => Verdict::Crossed,
        _ => Verdict::New,
    }
}

fn is_touched(conversion: &Conversion, reach: &Reach) -> bool {
    conversion.places.iter().chain([&conversion.site.location]).any(|place| reach.has_changed(place.path()))
}

/// A `switch` or a table that lacked some value already is not taken to be meant for all.
pub(super) fn is_new_enum_fault(fault: &EnumFault, past: &Past, reach: &Reach) -> bool {
    let is_touched: bool = reach.has_changed(fault.location.path())
        || fault.declaration.as_ref().map_or(!reach.is_only_go(), |place| reach.has_changed(place.path()));
    let explains = |old: &EnumFault| match (&old.loss, &fault.loss) {
        (EnumLoss::NoCase { .. }, EnumLoss::NoCase { .. }) => {
            old.value == fault.value
                || (old.function == fault.function && is_sibling(&old.value, &fault.value))
        }
        (EnumLoss::Changed { .. }, EnumLoss::Changed { .. })
        | (EnumLoss::Miscast { .. }, EnumLoss::Miscast { .. }) => old.value == fault.value,
        _ => false,
    };
    is_touched && !past.enum_faults.iter().any(explains)
}

fn is_sibling(one: &Subject, other: &Subject) -> bool {
    matches!((one, other), (Subject::Member { owner, .. }, Subject::Member { owner: other, .. }) if owner == other)
}
