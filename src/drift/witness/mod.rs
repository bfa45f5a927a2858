//! Tells a bug from a harmless gap: is the field that a conversion loses set before it, and read after it?
//!
//! `graph` says where values go within one function. `code` makes the graphs of those functions that the
//! index names for what a `search` is following, so most of the checkout is never parsed.

mod builder;
mod by_type;
mod calls;
mod code;
#[cfg(test)]
mod examples;
mod graph;
mod paths;
mod search;
mod wire;

use std::cell::{LazyCell, OnceCell};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::code::{Code, GraphId};
use self::graph::{Access, Port, Slot, Way};
use self::search::{Query, Routed, Search, Start};
use self::wire::Wire;
use super::answer::{Actor, Answer, Obstacle, Witness};
use super::comparison::{Comparison, Gap};
use super::conversion::{Conversion, Outcome, Verdict};
use super::schemas::Schemas;
use super::transfer::{Direction, MessageId, Transfer};
use crate::base::source::Span;
use crate::golang::ir::{Bodies, Field, Index, Owner};
use crate::golang::typed::Program;
use crate::workspace::GoTree;

/// Gives each loss of `comparisons` its witness.
pub(super) fn find<'p>(
    comparisons: &mut [Comparison<'_>],
    program: &'p Program<'p>,
    bodies: &'p Bodies,
    tree: &GoTree<'_>,
    schemas: Schemas<'_>,
    transfers: &[Transfer],
) {
    let code = LazyCell::new(|| Code::new(Index::new(program, bodies, &tree.files(), tree)));
    let wire = Wire::new(schemas.files(), transfers);
    for comparison in comparisons {
        let starts: Vec<[OnceCell<Vec<Start>>; 2]> = vec![Default::default(); comparison.conversions.len()];
        let only_overlaps: bool = comparison.only_overlaps();
        let losses: Vec<usize> =
            comparison.conversions.iter().map(|it| comparison.losses(Some(it))).collect();
        let missing: usize = comparison.losses(None);
        let witnesses = comparison.gaps().filter(|gap| needs_witness(comparison, *gap)).map(|gap| {
            let inquiry = Inquiry {
                code: &code,
                wire: &wire,
                comparison,
                starts: &starts,
                only_overlaps,
                go_field: gap.go_field,
            };
            let witness = match gap.conversion {
                Some(index) => Some(inquiry.about_conversion(&comparison.conversions[index], losses[index])),
                None => inquiry.about_missing_field(missing),
            };
            Some((gap, witness?))
        });
        comparison.witnesses = witnesses.flatten().collect();
    }
}

/// An old gap is not reported, and a copy that was removed is an error whatever a search would say.
fn needs_witness(comparison: &Comparison<'_>, gap: Gap) -> bool {
    let conversion: Option<&Conversion> = gap.conversion.map(|index| &comparison.conversions[index]);
    !matches!(
        comparison.verdict(&comparison.go_fields[gap.go_field], conversion),
        Verdict::Old | Verdict::CopyRemoved
    )
}

/// Asks whether one struct field is set, lost and read.
struct Inquiry<'q, 'p> {
    code: &'q Code<'p>,
    wire: &'q Wire,
    comparison: &'q Comparison<'q>,
    /// For each conversion, where a search sets out forward and backward. They are the same for every field.
    starts: &'q [[OnceCell<Vec<Start>>; 2]],
    /// See [`Comparison::only_overlaps`].
    only_overlaps: bool,
    go_field: usize,
}

impl Inquiry<'_, '_> {
    /// No conversion can carry the field, so any sender and any receiver make a witness, if they are on one
    /// route: what is set in a request is not what is read from a response.
    fn about_missing_field(&self, losses: usize) -> Option<Witness> {
        let (mut set, mut sender) = self.ask_all(Way::Backward, None)?;
        let mut read = Answer::No;
        if !matches!(set.answer, Answer::No) {
            read = self.ask_all(Way::Forward, set.route.as_ref())?.0.answer;
        }
        if !read.is_yes() && set.route.is_some() {
            let (any_read, _) = self.ask_all(Way::Forward, None)?;
            let (other_set, other_sender) = self.ask_all(Way::Backward, any_read.route.as_ref())?;
            if any_read.answer.strength().min(other_set.answer.strength()) > read.strength() {
                (set, sender, read) = (other_set, other_sender, any_read.answer);
            }
        }
        let is_excerpt: bool = !sender.is_declared && self.only_overlaps;
        let lost = if is_excerpt { Answer::Unknown(Obstacle::Excerpt) } else { lost_in(sender) };
        Some(Witness { set: set.answer, lost, read, losses })
    }

    /// The strongest answer on the struct's side: forward from any receiver, or backward from any sender.
    fn ask_all(&self, way: Way, route: Option<&Slot>) -> Option<(Routed, &Conversion)> {
        let mut best: Option<(Routed, &Conversion)> = None;
        for conversion in self.conversions(way.pick(Direction::ToGo, Direction::ToProto)) {
            if best.as_ref().is_some_and(|(best, _)| best.answer.is_named_in_code()) {
                break;
            }
            let found = self.ask(conversion, way, route);
            if best.as_ref().is_none_or(|(best, _)| found.answer.strength() > best.answer.strength()) {
                best = Some((found, conversion));
            }
        }
        best
    }

    /// The struct's side is asked first, as that is where most gaps turn out harmless.
    fn about_conversion(&self, conversion: &Conversion, losses: usize) -> Witness {
        let (way, opposite) = match conversion.direction {
            Direction::ToProto => (Way::Backward, Direction::ToGo),
            Direction::ToGo => (Way::Forward, Direction::ToProto),
        };
        let (in_struct, mut in_message) = (self.ask(conversion, way, None).answer, Answer::No);
        if !matches!(in_struct, Answer::No) {
            in_message = self.ask(conversion, way.opposite(), None).answer;
            // The other direction may lose the field too, which ends the trail early.
            let also_losing =
                self.conversions(opposite).filter(|other| other.outcomes[self.go_field].is_loss());
            for other in also_losing {
                if !in_message.is_named_in_code() {
                    in_message.raise(self.ask(other, way.opposite(), None).answer);
                }
            }
        }
        let (set, read) = way.pick((in_message.clone(), in_struct.clone()), (in_struct, in_message));
        Witness { set, lost: self.loss_in(conversion), read, losses }
    }

    fn loss_in(&self, conversion: &Conversion) -> Answer {
        let are_two_things: bool = self.comparison.is_rebuilt() || self.only_overlaps;
        let is_excerpt: bool = conversion.is_excerpt || (!conversion.is_declared && are_two_things);
        match conversion.outcomes[self.go_field] {
            Outcome::Unassigned if conversion.assigned.contains(&self.go_field) => {
                Answer::Unknown(Obstacle::Replaced)
            }
            Outcome::Unassigned if is_excerpt => Answer::Unknown(Obstacle::Excerpt),
            _ => lost_in(conversion),
        }
    }

    fn conversions(&self, direction: Direction) -> impl Iterator<Item = &Conversion> {
        self.comparison.conversions.iter().filter(move |other| other.direction == direction && other.is_whole)
    }

    /// Forward from what `conversion` fills, or backward from what it converts.
    fn ask(&self, conversion: &Conversion, way: Way, route: Option<&Slot>) -> Routed {
        let Comparison { go_fields, message, .. } = self.comparison;
        let go_field = &go_fields[self.go_field];
        let field: Slot = match go_field.field {
            Some(field) if !starts_in_struct(conversion, way) => {
                Slot::field(Owner::Message(MessageId::of(message)), field.name().into())
            }
            _ => Slot::field(go_field.owner.clone(), Arc::clone(&go_field.go.name)),
        };
        let wrong_copy = conversion.outcomes[self.go_field].crossing().map(|crossing| &crossing.statement);
        match self.starts(conversion, way) {
            [] => Routed { answer: Answer::Unknown(Obstacle::Untraced), route: None },
            starts => {
                Search::run(self.code, self.wire, Query { way, field: &field, starts, route, wrong_copy })
            }
        }
    }

    /// A value may be touched many times. The search sets out from the last, as all that is set by then counts.
    fn starts(&self, conversion: &Conversion, way: Way) -> &[Start] {
        let index: Option<usize> = self.comparison.conversions.element_offset(conversion);
        let Some(known) = index.and_then(|index| self.starts.get(index)) else { return &[] };
        known[way.pick(0, 1)].get_or_init(|| {
            let (mut starts, mut seen) = (self.values_at(conversion, way), FxHashSet::default());
            starts.reverse();
            starts.retain(|start| seen.insert((start.graph, start.node)));
            starts.reverse();
            starts
        })
    }

    /// The lost field is not in the conversion, so its values are known by the fields that are: those that its
    /// copies touch, else those that the same functions touch, else what a constructor in a copy returns.
    fn values_at(&self, conversion: &Conversion, way: Way) -> Vec<Start> {
        let Comparison { go_fields, message, .. } = self.comparison;
        let owners: FxHashSet<Owner> = if starts_in_struct(conversion, way) {
            go_fields.iter().map(|go_field| go_field.owner.clone()).collect()
        } else {
            [Owner::Message(MessageId::of(message))].into_iter().collect()
        };
        let is_of_pair = |access: &Access| {
            matches!(&access.slot, Slot::Field(Field { owner, .. }) if owners.contains(owner))
                && !access.unwraps(way)
        };
        let mut places: BTreeMap<GraphId, Vec<Span>> = BTreeMap::new();
        for place in &conversion.places {
            if let Some(graph) = self.code.graph_at(place) {
                places.entry(graph).or_default().push(place.span.clone());
            }
        }
        let (mut at_places, mut nearby, mut constructed): (Vec<Start>, Vec<Start>, Vec<Start>) =
            Default::default();
        for (id, spans) in places {
            let graph = &self.code[id];
            let spans: Vec<Span> = outermost(spans);
            let is_at_place = |span: &Span| {
                let next: Option<&Span> = spans.get(spans.partition_point(|place| place.end <= span.start));
                next.is_some_and(|place| place.contains(&span.start))
            };
            for access in graph.accesses.iter().filter(|access| is_of_pair(access)) {
                let start = Start { graph: id, node: access.owner, op: access.op };
                if is_at_place(&access.span) { &mut at_places } else { &mut nearby }.push(start);
            }
            for call in graph
                .calls
                .iter()
                .filter(|call| way == Way::Forward && is_at_place(&graph.body[call.op].span))
            {
                let result = call.taken.iter().find(|(port, _)| *port == Port::Result(0));
                constructed.extend(result.map(|&(_, node)| Start { graph: id, node, op: call.op }));
            }
        }
        [at_places, nearby, constructed].into_iter().find(|starts| !starts.is_empty()).unwrap_or_default()
    }
}

/// In the order of the text, without those that lie within another.
fn outermost(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable_by_key(|span| (span.start, Reverse(span.end)));
    spans.dedup_by(|inner, outer| inner.end <= outer.end);
    spans
}

fn lost_in(conversion: &Conversion) -> Answer {
    Answer::Yes(conversion.site.location.clone(), Actor::Code)
}

/// Whether a search that goes this way from `conversion` sets out from its struct, and not from its message.
fn starts_in_struct(conversion: &Conversion, way: Way) -> bool {
    (conversion.direction == Direction::ToGo) == (way == Way::Forward)
}
