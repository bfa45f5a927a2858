//! Judges what each conversion of a pair does with each option.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{Carrier, Comparison};
use super::crossing;
use super::links::{Index, Link, Linked};
use super::shape::Fit;
use super::transfer::{Direction, Path, Role, Site, Transfer};
use crate::base::source::{Location, Span};

/// A conversion is held against this many others of its pair.
const MOST_VARIANTS: usize = 16;

/// In bytes: about forty lines.
const LONG_FUNCTION: usize = 1500;

pub struct Conversion {
    pub direction: Direction,
    pub site: Site,
    /// It is meant to convert all of the value, and not to set a few fields.
    pub is_whole: bool,
    /// What it leaves out stays zero, and does not keep an earlier value.
    pub is_fresh: bool,
    /// It is a small part of a function with another job, which takes what it needs.
    pub is_in_passing: bool,
    /// One for each option of the comparison.
    pub outcomes: Vec<Outcome>,
    /// The copies that the function of `site` makes itself, in the order of the text.
    pub copies: Vec<Copying>,
}

pub struct Copying {
    pub option: usize,
    /// The element of the literal, the assignment, or the call of a setter.
    pub statement: Span,
    pub value: Span,
}

pub enum Outcome {
    /// The value comes from the counterpart, times `scale` if that is known.
    Copied {
        scale: Option<f64>,
    },
    /// It is not seen to be copied here, but may be.
    Untraced,
    Unassigned,
    Crossed(Crossing),
}

/// An option that is filled from something other than its counterpart.
pub struct Crossing {
    /// The option that the value belongs to. A field may have none.
    pub from: Option<usize>,
    /// The member that is read, as the code writes it.
    pub member: String,
    pub statement: Location,
    /// The name of that member, if the function of `statement` reads it.
    pub read: Option<Location>,
}

/// A comparison whose options have their fields.
pub(super) struct Judge<'j, 'a> {
    pub comparison: &'j Comparison<'a>,
    pub index: &'j Index,
    /// For each field, the option that it carries.
    pub carried: &'j [Option<usize>],
}

/// What one transfer does, by the option on whose side it happens.
struct Evidence<'e, 't> {
    linked: &'e Linked<'t>,
    /// What fills the option, or its field.
    incoming: FxHashMap<usize, Vec<&'e Link<'t>>>,
    copied: FxHashMap<usize, Option<f64>>,
    /// The options that something which was not traced may fill.
    doubtful: FxHashSet<usize>,
}

impl Judge<'_, '_> {
    pub fn conversions(&self, transfers: &[Linked<'_>]) -> Vec<Conversion> {
        let all: Vec<Evidence<'_, '_>> = transfers.iter().map(|linked| self.evidence(linked)).collect();
        let mut fullest: FxHashMap<Direction, usize> = FxHashMap::default();
        let mut copied_nearby: FxHashMap<Function<'_>, FxHashSet<usize>> = FxHashMap::default();
        for evidence in &all {
            let count = fullest.entry(evidence.linked.direction()).or_default();
            *count = evidence.copied.len().max(*count);
            copied_nearby.entry(evidence.function()).or_default().extend(evidence.copied.keys());
        }
        let is_whole =
            |evidence: &Evidence<'_, '_>| self.is_whole(evidence, fullest[&evidence.linked.direction()]);
        let is_two_way = [Direction::ToGo, Direction::ToProto]
            .iter()
            .all(|way| all.iter().any(|evidence| evidence.linked.direction() == *way && is_whole(evidence)));

        let judged = |evidence: &Evidence<'_, '_>| {
            let (transfer, is_whole) = (evidence.linked.transfer, is_whole(evidence));
            let mut excused = self.excused(evidence, &copied_nearby[&evidence.function()]);
            if self.comparison.is_discovered() && is_whole {
                excused.extend(evidence.left_to_variants(&all));
                if !is_two_way {
                    // Whoever wrote a constant there did not forget the field.
                    let is_in_struct = transfer.direction == Direction::ToGo;
                    excused.extend(
                        transfer.assigned.iter().flat_map(|path| self.options_at(path, is_in_struct)),
                    );
                }
            }
            let outcome = |option: usize| {
                let is_due = is_whole && !transfer.is_open && !excused.contains(&option);
                self.outcome(evidence, option, is_due, is_two_way)
            };
            let outcomes = (0..self.comparison.options.len()).map(outcome).collect();
            let copies = evidence.copies();
            Conversion {
                direction: transfer.direction,
                site: transfer.site.clone(),
                is_whole,
                is_fresh: transfer.is_fresh,
                is_in_passing: is_in_passing(transfer, &copies),
                outcomes,
                copies,
            }
        };
        merged(
            all.iter()
                .filter(|evidence| evidence.linked.links.iter().any(Link::is_certain))
                .map(judged)
                .collect(),
        )
    }

    fn evidence<'e, 't>(&self, linked: &'e Linked<'t>) -> Evidence<'e, 't> {
        let (transfer, direction) = (linked.transfer, linked.direction());
        let mut evidence = Evidence {
            linked,
            incoming: FxHashMap::default(),
            copied: FxHashMap::default(),
            doubtful: FxHashSet::default(),
        };
        for link in &linked.links {
            let target =
                if direction == Direction::ToGo { Some(link.option) } else { self.carried[link.field] };
            let Some(target) = target else { continue };
            evidence.incoming.entry(target).or_default().push(link);
            if self.is_copy(link, direction) {
                let scale = link.flow.scale.filter(|_| link.is_flat);
                evidence
                    .copied
                    .entry(target)
                    .and_modify(|known| *known = known.filter(|_| *known == scale))
                    .or_insert(scale);
            } else if !self.is_own(link) && link.flow.role < Role::Tested {
                evidence.doubtful.insert(target);
            }
        }
        // A flow from or to a whole embedded struct or oneof has no link.
        let unlinked = transfer.flows.iter().filter(|flow| {
            let (go, proto) = direction.sides(&flow.target, &flow.source);
            flow.role < Role::Tested && (self.index.option(go).is_none() || self.index.field(proto).is_none())
        });
        for path in transfer.set_otherwise.iter().chain(unlinked.map(|flow| &flow.target)) {
            evidence.doubtful.extend(self.options_at(path, direction == Direction::ToGo));
        }
        for path in &transfer.handed_on {
            evidence.doubtful.extend(self.options_at(path, direction == Direction::ToProto));
        }
        evidence
    }

    /// The options that a path into the struct, or else into the message, concerns.
    fn options_at(&self, path: &Path, is_in_struct: bool) -> Vec<usize> {
        if is_in_struct {
            return self.index.options_under(path);
        }
        self.index.fields_under(path).into_iter().filter_map(|field| self.carried[field]).collect()
    }

    pub fn is_own(&self, link: &Link<'_>) -> bool {
        let field = &self.comparison.message.fields[link.field];
        self.carried[link.field] == Some(link.option)
            || self.comparison.options[link.option].field.is_some_and(|own| own.number == field.number)
    }

    fn is_copy(&self, link: &Link<'_>, direction: Direction) -> bool {
        let (option, field) =
            (&self.comparison.options[link.option], &self.comparison.message.fields[link.field]);
        // New readers do not look at a field that has a peer.
        let is_outdated =
            direction == Direction::ToProto && option.field.is_some_and(|own| own.number != field.number);
        // `if m.Size == 0 { o.Size = 10 }` is a default.
        let is_default = matches!(link.flow.role, Role::Chooses | Role::Tested)
            && option.shape.is_quantity()
            && field.ty.is_scalar()
            && !matches!(option.fit, Fit::Translated);
        self.is_own(link) && !is_outdated && !is_default && !link.flow.is_skipped
    }

    /// Setting a few fields is a request by key or an override, unless it is all that the code ever does.
    fn is_whole(&self, evidence: &Evidence<'_, '_>, fullest: usize) -> bool {
        let carried = self.comparison.options.iter().filter(|option| option.field.is_some()).count();
        let is_most = |count: usize| count >= 2 && 2 * count >= carried;
        let (count, is_fresh) = (evidence.copied.len(), evidence.linked.transfer.is_fresh);
        let is_promised =
            is_fresh && !self.comparison.is_discovered() && (2 * count >= carried || !is_most(fullest));
        // Values that merely go into each other, as an address into a text, make no conversion.
        let links = evidence.linked.links.iter().filter(|link| self.is_own(link));
        let mut telling = links.filter(|link| {
            link.is_plain_copy() || self.comparison.options[link.option].carrier == Carrier::Namesake
        });
        let has_two = telling.next().is_some_and(|first| telling.any(|link| link.option != first.option));
        (is_most(count) && (has_two || !self.comparison.is_discovered())) || count == carried || is_promised
    }

    /// The options that the conversion has a reason to leave out. `nearby` are those that its function copies.
    fn excused(&self, evidence: &Evidence<'_, '_>, nearby: &FxHashSet<usize>) -> FxHashSet<usize> {
        let (transfer, is_discovered) = (evidence.linked.transfer, self.comparison.is_discovered());
        let is_sent = transfer.direction == Direction::ToProto;
        let in_source = |paths: &[Path]| -> FxHashSet<usize> {
            paths.iter().flat_map(|path| self.options_at(path, is_sent)).collect()
        };
        let tested = in_source(&transfer.tested);
        let is_alternative = |option: &usize| {
            let is_case = self.comparison.options[*option].field.is_some_and(|field| field.oneof.is_some());
            is_discovered || is_case || tested.contains(option)
        };
        let mut excused: FxHashSet<usize> = nearby.iter().copied().filter(is_alternative).collect();
        if is_discovered {
            excused.extend(in_source(&transfer.read));
        }
        excused
    }

    fn outcome(&self, evidence: &Evidence<'_, '_>, index: usize, is_due: bool, is_two_way: bool) -> Outcome {
        let option = &self.comparison.options[index];
        let incoming: &[&Link<'_>] = evidence.incoming.get(&index).map_or(&[], Vec::as_slice);
        let is_certain =
            !self.comparison.is_discovered() || is_two_way || option.carrier == Carrier::Namesake;
        if option.field.is_some()
            && is_certain
            && let Some(crossing) = crossing::find(self, index, incoming, evidence.linked.direction())
        {
            return Outcome::Crossed(crossing);
        }
        match evidence.copied.get(&index) {
            Some(scale) => Outcome::Copied { scale: *scale },
            None if is_due && is_certain && !evidence.doubtful.contains(&index) => Outcome::Unassigned,
            None => Outcome::Untraced,
        }
    }
}

/// A function that makes a message of what it is given is there to convert, however long it is.
fn is_in_passing(transfer: &Transfer, copies: &[Copying]) -> bool {
    let (Some(first), Some(last)) = (copies.first(), copies.last()) else { return false };
    let (length, whole) =
        (last.statement.end.saturating_sub(first.statement.start), transfer.site.function_length);
    let is_encoder = transfer.direction == Direction::ToProto && transfer.is_source_given;
    whole > LONG_FUNCTION && 3 * length < whole && !is_encoder
}

/// A direction, a file and the name of a function in it.
type Function<'t> = (Direction, &'t str, &'t str);

impl<'t> Evidence<'_, 't> {
    fn function(&self) -> Function<'t> {
        let transfer = self.linked.transfer;
        (transfer.direction, transfer.site.location.path().as_str(), &transfer.site.function)
    }

    /// Two conversions that each copy something that the other does not are variants, each with its own
    /// fields. Returns the options that such variants of this one copy.
    fn left_to_variants(&self, all: &[Self]) -> Vec<usize> {
        let has_more =
            |one: &Self, other: &Self| one.copied.keys().any(|option| !other.copied.contains_key(option));
        let others = all
            .iter()
            .take(MOST_VARIANTS)
            .filter(|other| other.linked.direction() == self.linked.direction());
        let variants =
            others.filter(|other| 2 * other.copied.len() > self.copied.len() && has_more(self, other));
        // A caller may see less of a function's value than the function does.
        let is_fullest = |variant: &&Self| {
            let mut alike =
                all.iter().take(MOST_VARIANTS).filter(|other| other.function() == variant.function());
            alike.all(|other| other.copied.len() <= variant.copied.len())
        };
        variants.filter(is_fullest).flat_map(|variant| variant.copied.keys().copied()).collect()
    }

    fn copies(&self) -> Vec<Copying> {
        let links = self
            .incoming
            .iter()
            .flat_map(|(option, links)| links.iter().map(move |link| (*option, link.flow)));
        let here = links.filter(|(_, flow)| flow.is_at_site && flow.role < Role::Tested);
        let mut copies: Vec<Copying> = here
            .map(|(option, flow)| Copying {
                option,
                statement: flow.statement.span.clone(),
                value: flow.value.clone(),
            })
            .collect();
        copies.sort_by_key(|copy| (copy.statement.start, copy.option));
        copies.dedup_by_key(|copy| (copy.statement.start, copy.option));
        copies
    }
}

/// Callers that each add to one function's value share its site, where the worst outcome is shown.
fn merged(mut conversions: Vec<Conversion>) -> Vec<Conversion> {
    let place = |conversion: &Conversion| {
        (conversion.site.location.path().to_owned(), conversion.site.location.span.start)
    };
    let gravity = |outcome: &Outcome| match outcome {
        Outcome::Copied { .. } => 0,
        Outcome::Untraced => 1,
        Outcome::Unassigned => 2,
        Outcome::Crossed(_) => 3,
    };
    conversions.sort_by_cached_key(place);
    conversions.dedup_by(|later, kept| {
        let is_same = place(later) == place(kept) && later.direction == kept.direction;
        for (worst, other) in kept.outcomes.iter_mut().zip(&mut later.outcomes).filter(|_| is_same) {
            if gravity(other) > gravity(worst) {
                std::mem::swap(worst, other);
            }
        }
        is_same
    });
    conversions
}
