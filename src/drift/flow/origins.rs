//! Traces what was stored into the members of one value back to the places that it came from.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::heap::{Heap, Root, Store};
use super::value::{Part, PlaceId};
use crate::drift::transfer::{Owner, Path, Role};

/// Values within values are entered this deep.
const DEEPEST_MEMBER: usize = 3;
/// For each store into the target, this many places are looked into.
const MOST_VISITS: usize = 120;

/// A place that reaches a member of the target.
pub(super) struct Origin<'h, 'p> {
    pub target: Path,
    /// `None` for a constant.
    pub part: Option<Part<'p>>,
    pub is_indirect: bool,
    /// The search gave up here.
    pub is_cut_short: bool,
    /// The store that sets the member, if any does.
    pub store: Option<&'h Store<'p>>,
}

pub(super) struct Search<'h, 'p> {
    heap: &'h Heap<'p>,
    /// The target, and the values within it that are being entered.
    entered: Vec<PlaceId>,
    path: Path,
    store: Option<&'h Store<'p>>,
    visits_left: usize,
    /// Each store into a member of the target starts a new count of visits.
    has_own_budget: bool,
    pub origins: Vec<Origin<'h, 'p>>,
}

impl<'h, 'p> Search<'h, 'p> {
    pub fn new(heap: &'h Heap<'p>, target: PlaceId) -> Self {
        Self {
            heap,
            entered: vec![target],
            path: Path::default(),
            store: None,
            visits_left: MOST_VISITS,
            has_own_budget: true,
            origins: Vec::new(),
        }
    }

    /// Adds the origins of a member of the target.
    pub fn member(&mut self, member: PlaceId) {
        self.visits_left = MOST_VISITS;
        self.enter(member, &Part::of(member), false);
    }

    /// Adds the origins of what code that was not followed had along with the target. They have no path.
    pub fn inputs(&mut self, target: PlaceId) {
        self.visits_left = MOST_VISITS;
        self.has_own_budget = false;
        let heap = self.heap;
        let inputs = heap
            .lineage(target)
            .flat_map(|owner| heap[owner].inputs.parts())
            .filter(|input| !input.is_same());
        self.follow(inputs.copied().collect(), false, &mut FxHashSet::default());
    }

    fn enter(&mut self, member: PlaceId, later: &Part<'p>, is_indirect: bool) {
        let (heap, outer_store) = (self.heap, self.store);
        let Some((_, step)) = heap.owner(member) else { return };
        let is_own = self.path.iter().all(|step| step.is_transparent);
        let names_store = outer_store.is_none() || is_own;
        let path: Path = self.path.iter().chain([step]).cloned().collect();
        let outer_path: Path = std::mem::replace(&mut self.path, path);
        let mut seen: FxHashSet<(PlaceId, Role)> = FxHashSet::default();
        for store in &heap[member].stores {
            if is_own && self.has_own_budget {
                self.visits_left = MOST_VISITS;
            } else if !self.visit() {
                break;
            }
            self.store = if names_store { Some(store) } else { outer_store };
            self.note(None, is_indirect);
            self.follow(
                store.value.parts().iter().map(|part| part.through(later)).collect(),
                is_indirect,
                &mut seen,
            );
        }
        self.store = outer_store;
        self.follow(
            heap[member].inputs.parts().iter().map(|part| part.through(later)).collect(),
            is_indirect,
            &mut seen,
        );
        self.enter_members(member, later, is_indirect);
        self.path = outer_path;
    }

    fn enter_members(&mut self, owner: PlaceId, later: &Part<'p>, is_indirect: bool) {
        if self.entered.contains(&owner) || self.entered.len() > DEEPEST_MEMBER {
            return;
        }
        let heap = self.heap;
        self.entered.push(owner);
        for &member in heap[owner].members.iter().filter(|member| heap[**member].is_written) {
            if !self.visit() {
                break;
            }
            self.enter(member, later, is_indirect);
        }
        self.entered.pop();
    }

    fn follow(&mut self, parts: Vec<Part<'p>>, is_indirect: bool, seen: &mut FxHashSet<(PlaceId, Role)>) {
        let heap = self.heap;
        let mut pending: VecDeque<(Part<'p>, bool)> =
            parts.into_iter().map(|part| (part, is_indirect)).collect();
        while let Some((part, is_indirect)) = pending.pop_front() {
            let owner = heap.owner(part.place);
            // One member of the target copied to another, as in a clamp, is no new value.
            if owner.is_some_and(|(owner, _)| self.entered.contains(&owner)) {
                continue;
            }
            if self.visits_left == 0 && part.role > Role::Derived {
                continue;
            }
            self.note(Some(part), is_indirect);
            let is_plain = heap.lineage(part.place).all(|place| heap[place].inputs.is_constant())
                && !heap[part.place].is_written;
            if is_plain || !seen.insert((part.place, part.role)) || !self.visit() {
                continue;
            }
            let is_relayed = is_indirect || owner.is_some_and(|(_, step)| step.owner != Owner::Unknown);
            // After `unknown(a, b)`, a parameter `a` is not taken to hold `b`.
            let held = heap
                .held(part.place)
                .filter(|held| held.role != Role::Possible || !heap.is_rooted_in_parameter(part.place));
            pending.extend(held.take(MOST_VISITS).map(|held| (held.through(&part), is_relayed)));
            if heap.is_rooted_in_parameter(part.place) || matches!(heap.root(part.place), Root::Closure(_)) {
                continue;
            }
            if !heap.is_in_message(part.place) {
                let inputs = heap.lineage(part.place).skip(1).flat_map(|owner| heap[owner].inputs.parts());
                let made_from = inputs.filter(|input| !input.is_same());
                pending.extend(
                    made_from.map(|input| (input.through(&part).weakened(Role::Possible), is_indirect)),
                );
            }
            if part.role <= Role::Derived || self.path.is_empty() {
                self.enter_members(part.place, &part, is_relayed);
            }
        }
    }

    /// Whether one more place may be looked into.
    fn visit(&mut self) -> bool {
        self.visits_left = self.visits_left.saturating_sub(1);
        if self.visits_left == 1 {
            let (target, store) = (self.path.clone(), self.store);
            self.origins.push(Origin { target, part: None, is_indirect: false, is_cut_short: true, store });
        }
        self.visits_left > 0
    }

    fn note(&mut self, part: Option<Part<'p>>, is_indirect: bool) {
        let is_telling = |part: &Part<'p>| {
            let is_plain =
                matches!(self.heap.root(part.place), Root::Made | Root::Cell | Root::Wrapper | Root::Global);
            self.heap.owner(part.place).is_some() || !is_plain || self.path.is_empty()
        };
        if part.as_ref().is_none_or(is_telling) {
            self.origins.push(Origin {
                target: self.path.clone(),
                part,
                is_indirect,
                is_cut_short: false,
                store: self.store,
            });
        }
    }
}
