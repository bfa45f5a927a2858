//! Reads the transfers off a function that was run: for each value that it fills, the values it fills it from.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Candidate;
use super::frame::Frame;
use super::heap::{Heap, Root, Scope, Statement, Store, Subject};
use super::origins::{Origin, Search};
use super::value::{Part, PlaceId};
use crate::base::names::folded;
use crate::base::source::Span;
use crate::drift::transfer::{Direction, Flow, Owner, Path, Role, Site, Transfer, split};
use crate::golang::syntax::{Expr, ExprKind};

/// A value whose members reach the target.
#[derive(Default)]
struct Tally<'a> {
    targets: FxHashSet<&'a str>,
    sources: FxHashSet<&'a str>,
    namesakes: FxHashSet<&'a str>,
}

/// One filled value, with all that reaches its members.
struct Filling<'h, 'p> {
    heap: &'h Heap<'p>,
    scope: &'h Rc<Scope<'p>>,
    target: PlaceId,
    owner: &'h Owner,
    origins: Vec<Origin<'h, 'p>>,
    /// What went into code that was not followed, along with the target.
    handed: Vec<PlaceId>,
}

impl<'p> Frame<'_, 'p> {
    /// Adds the new candidates. Returns those of callees that are left unchanged here, with their targets.
    pub fn record_transfers(&mut self) -> Vec<(usize, PlaceId)> {
        let mut unchanged: Vec<(usize, PlaceId)> = Vec::new();
        let mut added: Vec<(usize, PlaceId)> = Vec::new();
        let (heap, candidates) = (&self.heap, &mut self.tracer.candidates);
        for target in
            (0..heap.places.len()).map(PlaceId).filter(|place| heap.has_messages && heap[*place].is_written)
        {
            let stores: Vec<&Store<'p>> =
                own_members(heap, target).into_iter().flat_map(|member| &heap[member].stores).collect();
            if let Some(known) = left_as_replayed(heap, target, &stores, candidates) {
                unchanged.extend(known.iter().map(|candidate| (*candidate, target)));
                continue;
            }
            let Some(filling) = Filling::of(heap, &self.scope, target) else { continue };
            for (owner, sources) in filling.sources() {
                let Some(transfer) = filling.transfer(owner, &sources) else { continue };
                let is_same_pair = |index: &usize| {
                    let known = &candidates[*index].transfer;
                    (known.direction, &known.go, known.message)
                        == (transfer.direction, &transfer.go, transfer.message)
                };
                let mut earlier: Vec<usize> = stores
                    .iter()
                    .flat_map(|store| store.candidates.iter().copied().rfind(is_same_pair))
                    .collect();
                let is_all_earlier = earlier.len() == stores.len();
                earlier.sort_unstable();
                earlier.dedup();
                if let [only] = earlier[..]
                    && is_all_earlier
                    && (candidates[only].transfer.is_fresh || !transfer.is_fresh)
                    && (candidates[only].transfer.is_open || !transfer.is_open)
                {
                    unchanged.push((only, target));
                    continue;
                }
                for index in earlier {
                    candidates[index].is_extended = true;
                }
                added.push((candidates.len(), target));
                candidates.push(Candidate {
                    transfer,
                    is_extended: false,
                    is_final: false,
                    passed_on_by: Vec::new(),
                });
            }
        }
        for (candidate, target) in added {
            for member in own_members(&self.heap, target) {
                for store in &mut self.heap[member].stores {
                    store.candidates.push(candidate);
                }
            }
        }
        unchanged
    }
}

/// The candidates of a callee that made `target`, if nothing was done to it since. Most values are so.
fn left_as_replayed<'s>(
    heap: &Heap<'_>,
    target: PlaceId,
    stores: &[&'s Store<'_>],
    candidates: &[Candidate],
) -> Option<&'s [usize]> {
    let known: &[usize] = &stores.first()?.candidates;
    let is_fresher = matches!(heap.root(target), Root::Made)
        && known.iter().any(|index| !candidates[*index].transfer.is_fresh);
    let is_untouched =
        heap[target].inputs.is_constant() && stores.iter().all(|store| store.candidates == known);
    (!known.is_empty() && is_untouched && !is_fresher).then_some(known)
}

/// The members of `target` that were written, and those of the structs that it embeds.
fn own_members(heap: &Heap<'_>, target: PlaceId) -> Vec<PlaceId> {
    let mut members: Vec<PlaceId> = Vec::new();
    let mut owners: Vec<PlaceId> = vec![target];
    while let Some(owner) = owners.pop() {
        for &member in heap[owner].members.iter().filter(|member| heap[**member].is_written) {
            members.push(member);
            owners.extend(heap.owner(member).filter(|(_, step)| step.is_transparent).map(|_| member));
        }
    }
    members
}

impl<'h, 'p> Filling<'h, 'p> {
    fn of(heap: &'h Heap<'p>, scope: &'h Rc<Scope<'p>>, target: PlaceId) -> Option<Self> {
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
        let handed = search.origins.iter().filter_map(|origin| Some(origin.part?.place)).collect();
        Some(Self { heap, scope, target, owner, origins, handed })
    }

    /// The values of the other side that fill the target, by their type. Of a value and one within it,
    /// the one whose members spread over more of the target's counts.
    fn sources(&self) -> Vec<(&'h Owner, Vec<PlaceId>)> {
        let heap = self.heap;
        let is_message = |owner: &Owner| matches!(owner, Owner::Message(_));
        let mut tallies: FxHashMap<(PlaceId, &Owner), Tally<'_>> = FxHashMap::default();
        for origin in &self.origins {
            let Some((part, (target, _))) = origin.part.zip(split(&origin.target)) else { continue };
            let mut member: Option<&str> = None;
            for (source, step) in heap.lineage(part.place).map_while(|place| heap.owner(place)) {
                let name = *member.insert(member.filter(|_| step.is_transparent).unwrap_or(&step.name));
                if is_message(&step.owner) != is_message(self.owner) && part.role <= Role::Chooses {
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
            // Names alone tell what a value of unknown type is, and one name may be chance.
            if *owner == Owner::Unknown && tally.namesakes.is_empty() && tally.sources.len() < 2 {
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

    fn transfer(&self, source_owner: &Owner, sources: &[PlaceId]) -> Option<Transfer> {
        let heap = self.heap;
        let direction =
            if matches!(self.owner, Owner::Message(_)) { Direction::ToProto } else { Direction::ToGo };
        let (go, Owner::Message(message)) = direction.sides(self.owner, source_owner) else { return None };
        let within: FxHashSet<PlaceId> = sources.iter().copied().collect();
        let around: FxHashSet<PlaceId> = sources.iter().flat_map(|source| heap.lineage(*source)).collect();
        let path_to = |place: PlaceId| -> Option<Path> {
            let length =
                heap.lineage(place).position(|outer| within.contains(&outer)).filter(|length| *length > 0)?;
            let steps =
                heap.lineage(place).take(length).filter_map(|place| Some(heap.owner(place)?.1.clone()));
            let mut path: Path = steps.collect();
            path.reverse();
            Some(path)
        };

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
        let main = self.main_statement(&copies)?;
        let site = site(&main, &copies);
        let flow = |(origin, source): (&Origin<'h, 'p>, Path)| {
            let part = origin.part?;
            let statement = origin.store.map_or_else(|| Rc::clone(&main), |store| self.statement_of(store));
            let file = &statement.scope.file.syntax;
            let needs = origin.store.and_then(|store| path_to(store.needs?));
            Some(Flow {
                target: origin.target.clone(),
                role: part.role,
                scale: part.scale,
                is_fallback: part.is_fallback,
                is_indirect: origin.is_indirect,
                is_skipped: needs.is_some_and(|needed| needed.len() == 1 && source.first() != needed.first()),
                statement: file.at(&statement.span),
                value: statement.value.clone(),
                read: read_within(part, &statement.scope).map(|read| file.at(selected_name(read))),
                is_at_site: origin.store.is_some_and(Store::knows_source)
                    && Rc::ptr_eq(&statement.scope, &main.scope),
                source,
            })
        };
        let members = sources.iter().flat_map(|source| &heap[*source].members);
        Some(Transfer {
            direction,
            go: if let Owner::Struct(name) = go { Some(name.clone()) } else { None },
            message: *message,
            site,
            flows: copies.into_iter().filter_map(flow).collect(),
            is_fresh: matches!(heap.root(self.target), Root::Made | Root::Cell) && !self.is_given_whole(),
            is_open: self.handed.iter().any(|place| around.contains(place)),
            set_otherwise,
            assigned,
            handed_on: self.handed.iter().filter_map(|place| path_to(*place)).collect(),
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

    /// The statement that stands for the code with most of the copies. A constructor that takes plain
    /// values knows nothing of the source, so there it is the call.
    fn main_statement(&self, copies: &[(&Origin<'h, 'p>, Path)]) -> Option<Rc<Statement<'p>>> {
        let stores = || copies.iter().filter_map(|(origin, _)| origin.store);
        let scope_of = |store: &Store<'p>| Rc::as_ptr(&store.statement.scope).addr();
        let mut counts: FxHashMap<usize, usize> = FxHashMap::default();
        for store in stores().filter(|store| store.knows_source()) {
            *counts.entry(scope_of(store)).or_default() += 1;
        }
        let rank = |store: &Store<'p>| {
            let is_named = !matches!(store.statement.subject, Subject::None);
            Reverse((store.knows_source(), counts.get(&scope_of(store)).copied(), is_named))
        };
        stores().min_by_key(|store| (rank(store), store.order)).map(|store| self.statement_of(store))
    }

    fn statement_of(&self, store: &Store<'p>) -> Rc<Statement<'p>> {
        let Some(call) = store.call.filter(|_| !store.knows_source()) else {
            return Rc::clone(&store.statement);
        };
        let name = if let ExprKind::Call { callee, .. } = &call.kind { &callee.span } else { &call.span };
        Rc::new(Statement {
            scope: Rc::clone(self.scope),
            span: name.clone(),
            value: call.span.clone(),
            subject: Subject::None,
        })
    }
}

fn site<'p>(main: &Statement<'p>, copies: &[(&Origin<'_, 'p>, Path)]) -> Site {
    let Statement { scope, subject, .. } = main;
    let file = &scope.file.syntax;
    let (span, literal, variable) = match subject {
        Subject::Literal(literal @ Expr { kind: ExprKind::Composite { ty, .. }, span }) => (
            ty.as_ref().map_or(span.start..span.start + 1, |ty| ty.span.clone()),
            Some(literal.span.clone()),
            None,
        ),
        Subject::Variable(operand, place) => (place.clone(), None, Some(file.text(&operand.span).to_owned())),
        _ => (main.span.clone(), None, None),
    };
    let operand = |(origin, path): &(&Origin<'_, 'p>, Path)| {
        let read = read_within(origin.part?, scope)
            .filter(|_| split(path).is_some_and(|(_, rest)| rest.is_empty()))?;
        let ExprKind::Selector { operand, .. } = &read.kind else { return None };
        Some((path.len(), file.text(&operand.span))).filter(|(_, text)| !text.contains('\n'))
    };
    let source =
        copies.iter().filter_map(operand).min_by_key(|(length, _)| *length).map(|(_, text)| text.to_owned());
    Site { location: file.at(&span), function: scope.name.clone(), literal, variable, source }
}

/// Adds the member that `path` goes into. Paths come sorted by member.
fn add_member(members: &mut Vec<Path>, path: &Path) {
    let member = &path[..path.len() - split(path).map_or(0, |(_, rest)| rest.len())];
    if members.last().is_none_or(|last| last != member) {
        members.push(member.to_vec());
    }
}

/// The selector that read `part`, if it stands in `scope`.
fn read_within<'p>(part: Part<'p>, scope: &Scope<'p>) -> Option<&'p Expr> {
    let (file, read) = part.read?;
    (std::ptr::eq(file, scope.file) && scope.span.contains(&read.span.start)).then_some(read)
}

fn selected_name(selector: &Expr) -> &Span {
    if let ExprKind::Selector { name, .. } = &selector.kind { name } else { &selector.span }
}
