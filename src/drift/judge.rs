//! Judges what each conversion of a pair does with each struct field.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Carrier;
use super::conversion::{Conversion, Copying, Crossing, Excuse, Outcome, Verdict};
use super::crossing;
use super::links::{Link, Linked, Pairing};
use super::shape::Fit;
use super::transfer::{Direction, Path, Role, Transfer};
use crate::base::source::Location;

/// A conversion is held against this many others of its pair.
const MOST_VARIANTS: usize = 16;

/// Which struct fields one transfer fills, and from what.
struct Coverage<'e, 't> {
    linked: &'e Linked<'t>,
    /// What fills the struct field, or its field.
    incoming: FxHashMap<usize, Vec<&'e Link<'t>>>,
    copied: FxHashMap<usize, Option<f64>>,
    /// The struct fields that something which was not traced may fill.
    doubtful: FxHashSet<usize>,
}

impl Pairing<'_, '_> {
    /// In the order of the text. Callers that each add to one function's value give one each.
    pub fn conversions(&self, transfers: &[Linked<'_>]) -> Vec<Conversion> {
        let all: Vec<Coverage<'_, '_>> = transfers.iter().map(|linked| self.coverage(linked)).collect();
        let fullest = most_copied(&all, |coverage| coverage.linked.direction());
        let fullest_of_kind =
            most_copied(&all, |coverage| (coverage.linked.direction(), coverage.linked.transfer.is_declared));
        let fullest_nearby = most_copied(&all, Coverage::function);
        let mut copied_nearby: FxHashMap<Function<'_>, FxHashSet<usize>> = FxHashMap::default();
        for coverage in &all {
            copied_nearby.entry(coverage.function()).or_default().extend(coverage.copied.keys());
        }
        let is_whole = |coverage: &Coverage<'_, '_>| {
            // What such a function returns early, beside an error, is not its conversion.
            let is_declared = coverage.linked.transfer.is_declared
                && coverage.copied.len() == fullest_nearby[&coverage.function()];
            self.is_whole(coverage, is_declared, fullest[&coverage.linked.direction()])
        };
        let is_two_way = [Direction::ToGo, Direction::ToProto]
            .iter()
            .all(|way| all.iter().any(|coverage| coverage.linked.direction() == *way && is_whole(coverage)));

        let judged = |coverage: &Coverage<'_, '_>| {
            let (transfer, is_whole) = (coverage.linked.transfer, is_whole(coverage));
            let handled: FxHashSet<usize> = self.handled(coverage, &copied_nearby[&coverage.function()]);
            let of_variants: Vec<usize> = if self.comparison.is_discovered() && is_whole {
                coverage.left_to_variants(&all)
            } else {
                Vec::new()
            };
            let outcome = |go_field: usize| {
                let excuse: Option<Excuse> = if transfer.is_open || handled.contains(&go_field) {
                    Some(Excuse::Handled)
                } else {
                    (!is_whole || of_variants.contains(&go_field)).then_some(Excuse::Partial)
                };
                self.outcome(coverage, go_field, excuse, is_two_way)
            };
            let outcomes: Vec<Outcome> = (0..self.comparison.go_fields.len()).map(outcome).collect();
            Conversion {
                direction: transfer.direction,
                site: transfer.site.clone(),
                is_whole,
                is_fresh: transfer.is_fresh,
                is_declared: transfer.is_declared,
                is_excerpt: !transfer.is_declared
                    && fullest_of_kind
                        .get(&(transfer.direction, true))
                        .is_some_and(|most| coverage.copied.len() < *most),
                is_open: transfer.is_open,
                verdicts: vec![Verdict::New; outcomes.len()],
                outcomes,
                copies: coverage.copies(),
                assigned: self.assigned(transfer),
                doubtful: if transfer.is_open {
                    (0..self.comparison.go_fields.len()).collect()
                } else {
                    coverage.doubtful.clone()
                },
                places: coverage.places(),
            }
        };
        // Beside a job, a function may make its parent, from other members altogether.
        let is_other_value = |coverage: &Coverage<'_, '_>| {
            self.comparison.is_discovered()
                && coverage.copied.is_empty()
                && !copied_nearby[&coverage.function()].is_empty()
        };
        let certain = all.iter().filter(|coverage| coverage.linked.links.iter().any(Link::is_certain));
        let mut conversions: Vec<Conversion> =
            certain.filter(|coverage| !is_other_value(coverage)).map(judged).collect();
        conversions
            .sort_by_cached_key(|it| (it.site.location.path().to_owned(), it.site.location.span.start));
        conversions
    }

    fn coverage<'e, 't>(&self, linked: &'e Linked<'t>) -> Coverage<'e, 't> {
        let (transfer, direction) = (linked.transfer, linked.direction());
        let mut coverage = Coverage {
            linked,
            incoming: FxHashMap::default(),
            copied: FxHashMap::default(),
            doubtful: FxHashSet::default(),
        };
        for link in &linked.links {
            let target =
                if direction == Direction::ToGo { Some(link.go_field) } else { self.carried[link.field] };
            let Some(target) = target else { continue };
            coverage.incoming.entry(target).or_default().push(link);
            if self.is_copy(link, direction) {
                let scale = link.flow.scale.filter(|_| link.is_flat);
                coverage
                    .copied
                    .entry(target)
                    .and_modify(|known| *known = known.filter(|_| *known == scale))
                    .or_insert(scale);
            } else if !self.is_own(link) && link.flow.role < Role::Tested {
                coverage.doubtful.insert(target);
            }
        }
        // A flow from or to a whole embedded struct or oneof has no link.
        let unlinked = transfer.flows.iter().filter(|flow| {
            let (go, proto) = direction.sides(&flow.target, &flow.source);
            flow.role < Role::Tested
                && (self.index.go_field(go).is_none() || self.index.field(proto).is_none())
        });
        for path in transfer.set_otherwise.iter().chain(unlinked.map(|flow| &flow.target)) {
            coverage.doubtful.extend(self.go_fields_at(path, direction == Direction::ToGo));
        }
        for path in &transfer.handed_on {
            coverage.doubtful.extend(self.go_fields_at(path, direction == Direction::ToProto));
        }
        coverage
    }

    /// The struct fields that a statement sets, or whose own field it sets.
    fn assigned(&self, transfer: &Transfer) -> FxHashSet<usize> {
        let is_in_struct = transfer.direction == Direction::ToGo;
        let is_superseded = |path: &&Path| {
            self.index
                .field(path)
                .is_some_and(|(field, _)| self.comparison.message.fields[field].is_deprecated())
        };
        let paths = transfer.assigned.iter().filter(|path| is_in_struct || !is_superseded(path));
        paths.flat_map(|path| self.go_fields_at(path, is_in_struct)).collect()
    }

    /// The struct fields that a path into the struct, or else into the message, concerns.
    fn go_fields_at(&self, path: &Path, is_in_struct: bool) -> Vec<usize> {
        if is_in_struct {
            return self.index.go_fields_under(path);
        }
        self.index.fields_under(path).into_iter().filter_map(|field| self.carried[field]).collect()
    }

    fn is_copy(&self, link: &Link<'_>, direction: Direction) -> bool {
        let (go_field, field) =
            (&self.comparison.go_fields[link.go_field], &self.comparison.message.fields[link.field]);
        // New readers do not look at a field that has a peer, and new writers need not fill it.
        let is_unsent = || {
            self.carries(Direction::ToProto, link.go_field)
                && !self.copied.contains(&(Direction::ToProto, link.go_field, link.field))
        };
        let is_outdated = go_field.field.is_some_and(|own| own.number != field.number)
            && (direction == Direction::ToProto || is_unsent());
        // `if m.Size == 0 { o.Size = 10 }` is a default.
        let is_default = matches!(link.flow.role, Role::Chooses | Role::Tested)
            && go_field.shape.is_quantity()
            && field.ty.is_scalar()
            && !matches!(go_field.fit, Fit::Translated);
        self.is_own(link) && !is_outdated && !is_default && !link.flow.is_skipped
    }

    /// Making a value of one field is a request by key, and updating a few is an override. Neither holds if no
    /// conversion copies more, or if just one field is left out.
    fn is_whole(&self, coverage: &Coverage<'_, '_>, is_declared: bool, fullest: usize) -> bool {
        let carried = self.comparison.go_fields.iter().filter(|go_field| go_field.field.is_some()).count();
        let (count, transfer) = (coverage.copied.len(), coverage.linked.transfer);
        if count == carried {
            return true;
        }
        if !self.comparison.is_discovered() {
            let (is_fullest, lacks_one): (bool, bool) = (count == fullest, count + 1 == carried);
            let is_key: bool = count < 2 && !is_fullest && !lacks_one;
            let is_override: bool = count < 2 || !(is_fullest || lacks_one);
            return is_declared || !(if transfer.is_fresh { is_key } else { is_override });
        }
        // `Text: fmt.Sprint(a.Host, a.Port)` uses two struct fields, and converts nothing.
        let links = coverage.linked.links.iter().filter(|link| self.is_own(link));
        let mut telling = links.filter(|link| {
            link.is_plain_copy() || self.comparison.go_fields[link.go_field].carrier == Carrier::Namesake
        });
        let Some(first) = telling.next() else { return false };
        let has_same_fields =
            carried == self.comparison.go_fields.len().max(self.comparison.message.fields.len());
        is_declared
            || (has_same_fields && count == fullest)
            || telling.any(|link| link.go_field != first.go_field)
    }

    /// The struct fields that its function deals with in another way. `nearby` are those that the function copies.
    fn handled(&self, coverage: &Coverage<'_, '_>, nearby: &FxHashSet<usize>) -> FxHashSet<usize> {
        let (transfer, is_discovered) = (coverage.linked.transfer, self.comparison.is_discovered());
        let is_sent = transfer.direction == Direction::ToProto;
        let in_source = |paths: &[Path]| -> FxHashSet<usize> {
            paths.iter().flat_map(|path| self.go_fields_at(path, is_sent)).collect()
        };
        let tested = in_source(&transfer.tested);
        let is_alternative = |go_field: &usize| {
            let is_case =
                self.comparison.go_fields[*go_field].field.is_some_and(|field| field.oneof.is_some());
            is_discovered || is_case || tested.contains(go_field)
        };
        let mut handled: FxHashSet<usize> = nearby.iter().copied().filter(is_alternative).collect();
        if is_discovered {
            handled.extend(in_source(&transfer.read));
        }
        handled
    }

    fn outcome(
        &self,
        coverage: &Coverage<'_, '_>,
        index: usize,
        excuse: Option<Excuse>,
        is_two_way: bool,
    ) -> Outcome {
        let (go_field, direction) = (&self.comparison.go_fields[index], coverage.linked.direction());
        let incoming: &[&Link<'_>] = coverage.incoming.get(&index).map_or(&[], Vec::as_slice);
        let is_certain =
            !self.comparison.is_discovered() || is_two_way || go_field.carrier == Carrier::Namesake;
        let crossing: Option<Crossing> =
            go_field.field.and_then(|_| crossing::find(self, index, incoming, direction));
        match (crossing, coverage.copied.get(&index)) {
            (Some(crossing), _)
                if is_certain && crossing::is_contradicted(self, index, &crossing, direction) =>
            {
                Outcome::Crossed(crossing)
            }
            (_, Some(scale)) => Outcome::Copied { scale: *scale },
            (Some(crossing), None) => Outcome::Excused(Excuse::Uncontradicted(crossing)),
            (None, None) if coverage.doubtful.contains(&index) => Outcome::Untraced,
            (None, None) => match excuse {
                Some(excuse) => Outcome::Excused(excuse),
                None if is_certain => Outcome::Unassigned,
                None => Outcome::Excused(Excuse::Partial),
            },
        }
    }
}

/// A direction, a file and the name of a function in it.
type Function<'t> = (Direction, &'t str, &'t str);

impl<'t> Coverage<'_, 't> {
    fn function(&self) -> Function<'t> {
        let transfer = self.linked.transfer;
        (transfer.direction, transfer.site.location.path().as_str(), &transfer.site.function)
    }

    /// Two conversions that each copy something that the other does not are variants, each with its own
    /// fields. Returns the struct fields that such variants of this one copy.
    fn left_to_variants(&self, all: &[Self]) -> Vec<usize> {
        let has_more =
            |one: &Self, other: &Self| one.copied.keys().any(|go_field| !other.copied.contains_key(go_field));
        let others = all
            .iter()
            .take(MOST_VARIANTS)
            .filter(|other| other.linked.direction() == self.linked.direction());
        let variants = others.filter(|other| has_more(self, other));
        // A caller may see less of a function's value than the function does.
        let is_fullest = |variant: &&Self| {
            let mut alike =
                all.iter().take(MOST_VARIANTS).filter(|other| other.function() == variant.function());
            alike.all(|other| other.copied.len() <= variant.copied.len())
        };
        variants.filter(is_fullest).flat_map(|variant| variant.copied.keys().copied()).collect()
    }

    fn places(&self) -> Vec<Location> {
        let flows = self.linked.links.iter().filter(|link| link.is_certain()).map(|link| link.flow);
        let mut places: Vec<Location> =
            flows.flat_map(|flow| flow.read.iter().chain([&flow.statement])).cloned().collect();
        places.dedup();
        places
    }

    fn copies(&self) -> Vec<Copying> {
        let links = self
            .incoming
            .iter()
            .flat_map(|(go_field, links)| links.iter().map(move |link| (*go_field, link.flow)));
        let here = links.filter(|(_, flow)| flow.is_at_site && flow.role < Role::Tested);
        let mut copies: Vec<Copying> = here
            .map(|(go_field, flow)| Copying {
                go_field,
                statement: flow.statement.span.clone(),
                value: flow.value.clone(),
            })
            .collect();
        copies.sort_by_key(|copy| (copy.statement.start, copy.go_field));
        copies.dedup_by_key(|copy| (copy.statement.start, copy.go_field));
        copies
    }
}

/// For each group, how many struct fields the fullest of its transfers copies.
fn most_copied<'e, 't, Group: Eq + Hash>(
    all: &[Coverage<'e, 't>],
    group_of: impl Fn(&Coverage<'e, 't>) -> Group,
) -> FxHashMap<Group, usize> {
    let mut most: FxHashMap<Group, usize> = FxHashMap::default();
    for coverage in all {
        let count = most.entry(group_of(coverage)).or_default();
        *count = coverage.copied.len().max(*count);
    }
    most
}
