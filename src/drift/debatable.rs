//! Tells which findings of a discovered pair may well be meant, and so are only warnings.

use rustc_hash::FxHashSet;

use super::comparison::{Comparison, GoOption};
use super::conversion::{Conversion, Outcome};
use super::shape::{Fit, Shape};
use super::transfer::Direction;
use crate::base::names;

/// The keys of the struct tags that map a field to a column.
const STORAGE_TAGS: [&str; 5] = ["bson", "bun", "db", "gorm", "xorm"];
/// The endings of names whose values are kept back more often than they are forgotten.
const SECRETS: [&str; 3] = ["hash", "password", "secret"];

impl<'a> Comparison<'a> {
    pub(super) fn debatable_options(&self) -> FxHashSet<String> {
        if !self.is_discovered() {
            return FxHashSet::default();
        }
        // A row of a database has other columns than are sent, and a message that lacks much of the
        // struct is a view of it.
        let is_row =
            self.options.iter().any(|option| STORAGE_TAGS.iter().any(|key| option.go.tag(key).is_some()));
        let missing = self.missing().count();
        let is_view = missing >= 2 && 4 * missing > self.options.len();
        let is_debatable = |(index, option): &(usize, &GoOption<'a>)| {
            let is_unsent = option.field.is_none() && (is_view || option.go.tag("json") == Some("-"));
            let is_rounded = matches!((&option.shape, &option.fit), (Shape::Float { .. }, Fit::No(_)));
            (is_row && (option.field.is_none() || !self.is_sent_wrongly(*index)))
                || is_rounded
                || is_unsent
                || is_kept_back(option)
                || self.is_one_ends(*index)
                || self.takes_spare(*index)
                || self.is_lost_only_in_passing(*index)
        };
        self.options
            .iter()
            .enumerate()
            .filter(is_debatable)
            .map(|(_, option)| option.go.name.to_string())
            .collect()
    }

    fn outcomes_of(&self, option: usize) -> impl Iterator<Item = (&Conversion, &Outcome)> {
        self.conversions.iter().map(move |conversion| (conversion, &conversion.outcomes[option]))
    }

    fn losses_of(&self, option: usize) -> impl Iterator<Item = (&Conversion, &Outcome)> {
        self.outcomes_of(option)
            .filter(|(_, outcome)| matches!(outcome, Outcome::Unassigned | Outcome::Crossed(_)))
    }

    fn is_sent_wrongly(&self, option: usize) -> bool {
        self.losses_of(option).any(|(conversion, _)| conversion.direction == Direction::ToProto)
    }

    /// As a time that only the server sets: one end does not send it, and the other does not read it.
    fn is_one_ends(&self, option: usize) -> bool {
        [Direction::ToGo, Direction::ToProto].into_iter().all(|way| {
            let outcomes = || self.outcomes_of(option).filter(|(conversion, _)| conversion.direction == way);
            outcomes().any(|(_, outcome)| matches!(outcome, Outcome::Unassigned))
                && outcomes().any(|(_, outcome)| matches!(outcome, Outcome::Copied { .. }))
        })
    }

    /// `ID: request.ExecID` takes nothing from another option.
    fn takes_spare(&self, option: usize) -> bool {
        let is_spare = |other: Option<usize>| other.is_none_or(|other| self.options[other].field.is_none());
        self.outcomes_of(option)
            .any(|(_, outcome)| matches!(outcome, Outcome::Crossed(crossing) if is_spare(crossing.from)))
    }

    /// Whether it is lost only by code that is not there to convert: an update, or a few lines of a long function.
    fn is_lost_only_in_passing(&self, option: usize) -> bool {
        let is_two_way = self.converts(Direction::ToGo) && self.converts(Direction::ToProto);
        let losses: Vec<(&Conversion, &Outcome)> = self.losses_of(option).collect();
        let is_in_passing = |(conversion, outcome): &(&Conversion, &Outcome)| {
            let is_update = !conversion.is_fresh && !is_two_way && matches!(outcome, Outcome::Unassigned);
            is_update || conversion.is_in_passing
        };
        !losses.is_empty() && losses.iter().all(is_in_passing)
    }
}

fn is_kept_back(option: &GoOption<'_>) -> bool {
    let name = names::folded(&option.go.name);
    let is_deprecated =
        name.contains("deprecated") || option.doc.iter().any(|line| line.contains("Deprecated"));
    is_deprecated || SECRETS.iter().any(|secret| name.ends_with(secret))
}
