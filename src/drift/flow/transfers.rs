//! Reads the transfers off one filled value: which values of the other side it is filled from, and how.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::heap::{Heap, Root, Scope, Store};
use super::origins::{Origin, Search};
use super::site::{main_statement, read_within, site, statement_of};
use super::value::{Part, PlaceId};
use crate::base::names::folded;
use crate::drift::transfer::{Direction, Field, Flow, Owner, Path, Role, Transfer, split};

/// A value whose members reach the target.
#[derive(Default)]
struct Tally<'a> {
    targets: FxHashSet<&'a str>,
    sources: FxHashSet<&'a str>,
    namesakes: FxHashSet<&'a str>,
}

/// The steps from the nearest of some sources to the places within them.
struct SourcePaths<'s, 'p> {
    heap: &'s Heap<'p>,
    sources: &'s FxHashSet<PlaceId>,
    known: RefCell<FxHashMap<PlaceId, Path>>,
}

impl SourcePaths<'_, '_> {
    fn to(&self, place: PlaceId) -> Option<Path> {
        let heap = self.heap;
        let length: usize = heap.lineage(place).position(|outer| self.sources.contains(&outer))?;
        if length == 0 {
            return None;
        }
        let work_out = || {
            let steps = heap.lineage(place).take(length).filter_map(|place| Some(heap.owner(place)?.1));
            steps.collect::<Vec<&Field>>().into_iter().rev().cloned().collect()
        };
        Some(Rc::clone(self.known.borrow_mut().entry(place).or_insert_with(work_out)))
    }
}

/// One filled value, with all that reaches its members.
pub(super) struct Filling<'h, 'p> {
    heap: &'h Heap<'p>,
    scope: &'h Rc<Scope<'p>>,
    target: PlaceId,
    owner: &'h Owner,
    origins: Vec<Origin<'h, 'p>>,
    /// What went into code that was not followed, along with the target.
    handed: Vec<Part<'p>>,
}

impl<'h, 'p> Filling<'h, 'p> {
    pub fn of(heap: &'h Heap<'p>, scope: &'h Rc<Scope<'p>>, target: PlaceId) -> Option<Self> {
        if !heap[target].is_written || matches!(heap.root(target), Root::Wrapper | Root::Closure(_)) {
            return None;
        }
        let members = || heap[target].members.iter().copied().filter(|member| heap[*member].is_written);
        let owner: &Owner = &heap.owner(members().next()?)?.1.owner;
        let mut search = Search::new(heap, target);
        for member in members() {
            search.member(member);
        }
        let origins = std::mem::take(&mut search.origins);
        search.inputs(target);
        let handed = search.origins.iter().filter_map(|origin| origin.part).collect();
        Some(Self { heap, scope, target, owner, origins, handed })
    }

    /// The values that fill the target, by their type. A message may be filled from structs and from messages.
    pub fn sources(&self) -> Vec<(&'h Owner, Vec<PlaceId>)> {
        let mut sources = self.sources_among(&Owner::is_message);
        if self.owner.is_message() {
            sources.splice(0..0, self.sources_among(&|owner| !owner.is_message()));
        }
        sources
    }

    /// Of a value and one within it, the one whose members spread over more of the target's counts.
    fn sources_among(&self, is_wanted: &dyn Fn(&Owner) -> bool) -> Vec<(&'h Owner, Vec<PlaceId>)> {
        let heap = self.heap;
        let mut tallies: FxHashMap<(PlaceId, &Owner), Tally<'_>> = FxHashMap::default();
        for origin in &self.origins {
            let Some((part, (target, _))) = origin.part.zip(split(&origin.target)) else { continue };
            let mut member: Option<&str> = None;
            for (source, step) in heap.lineage(part.place).map_while(|place| heap.owner(place)) {
                let name = *member.insert(member.filter(|_| step.is_transparent).unwrap_or(&step.name));
                if is_wanted(&step.owner) && part.role <= Role::Chooses {
                    let tally = tallies.entry((source, &step.owner)).or_default();
                    tally.targets.insert(&target.name);
                    if tally.sources.insert(name) && folded(name) == folded(&target.name) {
                        tally.namesakes.insert(name);
                    }
                }
            }
        }
        let spread = |tally: &Tally<'_>| tally.targets.len().min(tally.sources.len());
        let mut ranked: Vec<((PlaceId, &Owner), Tally<'_>)> = tallies.into_iter().collect();
        ranked.sort_by_key(|((place, owner), tally)| {
            (Reverse((spread(tally), tally.namesakes.len(), place.0)), **owner == Owner::Unknown)
        });

        let mut chosen: Vec<(&Owner, Vec<PlaceId>)> = Vec::new();
        let mut taken: FxHashMap<PlaceId, &Owner> = FxHashMap::default();
        let mut around_taken: FxHashSet<(PlaceId, Option<&Owner>)> = FxHashSet::default();
        for ((place, owner), tally) in ranked {
            let rival = (tally.targets.len() > 1).then_some(owner);
            // A value of unknown type, or another message, is a source only if it gives a namesake or two members.
            let is_doubtful: bool =
                *owner == Owner::Unknown || (owner.is_message() && self.owner.is_message());
            if is_doubtful && tally.namesakes.is_empty() && tally.sources.len() < 2 {
                continue;
            }
            let is_within = heap
                .lineage(place)
                .filter_map(|outer| taken.get(&outer))
                .any(|other| rival.is_none_or(|own| own == *other));
            if is_within || around_taken.contains(&(place, rival)) {
                continue;
            }
            taken.insert(place, owner);
            around_taken.extend(heap.lineage(place).flat_map(|outer| [(outer, None), (outer, Some(owner))]));
            match chosen.iter_mut().find(|(known, _)| *known == owner) {
                Some((_, places)) => places.push(place),
                None => chosen.push((owner, vec![place])),
            }
        }
        chosen
    }

    pub fn transfer(&self, source_owner: &Owner, sources: &[PlaceId], is_returned: bool) -> Option<Transfer> {
        let heap = self.heap;
        let direction = if self.owner.is_message() { Direction::ToProto } else { Direction::ToGo };
        let (go, Owner::Message(message)) = direction.sides(self.owner, source_owner) else { return None };
        let within: FxHashSet<PlaceId> = sources.iter().copied().collect();
        let around: FxHashSet<PlaceId> = sources.iter().flat_map(|source| heap.lineage(*source)).collect();
        let paths = SourcePaths { heap, sources: &within, known: RefCell::default() };
        let path_to = |place: PlaceId| paths.to(place);

        let mut copies: Vec<(&Origin<'h, 'p>, Path)> = Vec::new();
        let mut seen = FxHashSet::default();
        let (mut set_otherwise, mut assigned): (Vec<Path>, Vec<Path>) = (Vec::new(), Vec::new());
        for origin in &self.origins {
            match origin.part.map(|part| (part, path_to(part.place))) {
                Some((part, Some(source))) => {
                    if seen.insert((
                        &origin.target,
                        part.place,
                        part.role,
                        part.is_fallback,
                        origin.store.map(|store| store.order),
                    )) {
                        copies.push((origin, source));
                    }
                }
                Some((part, None)) if self.is_from_outside(part.place, part.role, &around) => {
                    add_member(&mut set_otherwise, &origin.target);
                }
                Some(_) => {}
                None if origin.is_cut_short => add_member(&mut set_otherwise, &origin.target),
                None => add_member(&mut assigned, &origin.target),
            }
        }
        let main = main_statement(self.scope, &copies)?;
        let site = site(&main, &copies);
        let flow = |(origin, source): (&Origin<'h, 'p>, Path)| {
            let part = origin.part?;
            let statement =
                origin.store.map_or_else(|| Rc::clone(&main), |store| statement_of(self.scope, store));
            let body = statement.scope.body;
            let needs = origin.store.and_then(|store| path_to(store.needs?));
            Some(Flow {
                target: origin.target.clone(),
                role: part.role,
                scale: part.scale,
                is_fallback: part.is_fallback,
                is_indirect: origin.is_indirect,
                is_skipped: needs.is_some_and(|needed| needed.len() == 1 && source.first() != needed.first()),
                statement: body.at(&statement.span),
                value: statement.value.clone(),
                read: read_within(part, &statement.scope).map(|read| body.at(read.name)),
                is_at_site: origin.store.is_some_and(Store::knows_source) && body.id == main.scope.body.id,
                source,
            })
        };
        // As `m.Data = json.Marshal(job)` and `json.Unmarshal(m.Data, &job)` do.
        let is_serialised_whole: bool = match direction {
            Direction::ToProto => {
                let mut parts = self.origins.iter().filter_map(|origin| origin.part);
                parts.any(|part| {
                    part.is_serialised && part.role <= Role::Derived && within.contains(&part.place)
                })
            }
            Direction::ToGo => {
                self.handed.iter().any(|part| part.is_serialised && path_to(part.place).is_some())
            }
        };
        let is_fresh = matches!(heap.root(self.target), Root::Made | Root::Cell) && !self.is_given_whole();
        let members = sources.iter().flat_map(|source| &heap[*source].members);
        Some(Transfer {
            direction,
            go: go.clone(),
            message: *message,
            site,
            flows: copies.into_iter().filter_map(flow).collect(),
            is_fresh,
            is_declared: is_fresh
                && is_returned
                && sources
                    .iter()
                    .all(|source| heap.is_rooted_in_parameter(*source) && heap.owner(*source).is_none()),
            is_open: self.handed.iter().any(|part| around.contains(&part.place)) || is_serialised_whole,
            set_otherwise,
            assigned,
            handed_on: self.handed.iter().filter_map(|part| path_to(part.place)).collect(),
            tested: heap[self.target]
                .guards
                .parts()
                .iter()
                .filter_map(|guard| path_to(guard.place))
                .collect(),
            read: members.filter_map(|member| path_to(*member)).collect(),
        })
    }

    /// Whether a place that is no member of the source holds something that is not known.
    fn is_from_outside(&self, place: PlaceId, role: Role, around_source: &FxHashSet<PlaceId>) -> bool {
        match self.heap.root(place) {
            _ if role == Role::Tested => false,
            _ if around_source.contains(&place) => true,
            Root::Parameter(_) | Root::Captured(_) => true,
            // With inputs, it is what they make it.
            Root::Unknown => self.heap.owner(place).is_some() || self.heap[place].inputs.is_constant(),
            _ => false,
        }
    }

    /// Whether the target, or a value around it, was assigned as a whole.
    fn is_given_whole(&self) -> bool {
        self.heap.lineage(self.target).any(|place| self.heap.held(place).any(|held| held.is_same()))
    }
}

/// Adds the member that `path` goes into. Paths come sorted by member.
fn add_member(members: &mut Vec<Path>, path: &Path) {
    let member = &path[..path.len() - split(path).map_or(0, |(_, rest)| rest.len())];
    if members.last().is_none_or(|last| **last != *member) {
        members.push(if member.len() == path.len() { Rc::clone(path) } else { member.into() });
    }
}
