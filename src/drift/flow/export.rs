//! Makes the summary of a function, cut down so that summaries do not grow along a chain of calls.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::Frame;
use super::heap::{Heap, PlaceKind, Root, Store};
use super::summary::{Argument, Call, Effect, Summary};
use super::value::{Part, PlaceId, Value};
use crate::base::source::Span;
use crate::drift::transfer::Role;
use crate::golang::typed::UnitId;

/// A value nested deeper than this in a result is kept only as what it was made from.
const DEEPEST_VALUE: usize = 2;
/// About this many effects of callees are passed on. Those on a parameter's or a result's own members always are.
const MOST_REPLAYED: usize = 48;
/// The search for what a value was made from looks at this many places.
const MOST_VISITS: usize = 100;
/// Stores further than this many steps from a parameter are dropped.
const DEEPEST_STORE: usize = 3;
/// A value keeps this many origins. Beyond that, `a.b.x` and `a.b.y` become `a.b`.
const MOST_ORIGINS: usize = 16;

impl<'p> Frame<'_, 'p> {
    /// Records the function's transfers, and sums it up. A closure has no `id`.
    pub fn finish(mut self, id: Option<UnitId>) -> Summary<'p> {
        let unchanged = self.record_transfers();
        let mut export = Export::new(&self.heap, &self.deferred);
        let results = self.results.iter().map(|result| export.value(result, 0)).collect();
        export.drain();
        for (candidate, target) in unchanged {
            let candidate = &mut self.tracer.candidates[candidate];
            if export.filled.contains(&target) {
                candidate.passed_on_by.extend(id);
            } else {
                candidate.is_final = true;
            }
        }
        export.effects.sort_by_key(|(order, _)| *order);
        let effects = export.effects.into_iter().map(|(_, effect)| effect).collect();
        Summary {
            places: export.places,
            effects,
            results,
            captures: self.variables.captures,
            ..Summary::default()
        }
    }
}

struct Export<'h, 'p> {
    heap: &'h Heap<'p>,
    places: Vec<PlaceKind<'p>>,
    renamed: FxHashMap<PlaceId, PlaceId>,
    effects: Vec<(usize, Effect<'p>)>,
    /// Places whose contents are to be kept, each with its depth.
    pending: VecDeque<(PlaceId, usize)>,
    /// The roots that were put into `pending`, or need not be.
    kept: FxHashSet<PlaceId>,
    /// The places whose contents were kept.
    filled: FxHashSet<PlaceId>,
    replayed_count: usize,
}

impl<'h, 'p> Export<'h, 'p> {
    fn new(heap: &'h Heap<'p>, deferred: &[Call<'p>]) -> Self {
        let is_parameter =
            |place: &PlaceId| heap.owner(*place).is_none() && heap.is_rooted_in_parameter(*place);
        let parameters = (0..heap.places.len()).map(PlaceId).filter(is_parameter);
        let mut export = Self {
            heap,
            places: Vec::new(),
            renamed: FxHashMap::default(),
            effects: Vec::new(),
            pending: parameters.map(|place| (place, 0)).collect(),
            kept: deferred.iter().flat_map(|call| call.results.iter().copied()).collect(),
            filled: FxHashSet::default(),
            replayed_count: 0,
        };
        for call in deferred {
            let argument =
                |argument: &Argument<'p>| Argument { value: export.value(&argument.value, 0), ..*argument };
            let arguments = call.arguments.iter().map(argument).collect();
            let results = call.results.iter().map(|place| export.rename(*place)).collect();
            let callee = export.value(&call.callee, 0);
            export.effects.push((call.order, Effect::Call(Call { callee, arguments, results, order: 0 })));
        }
        export
    }

    fn drain(&mut self) {
        let heap = self.heap;
        while let Some((place, depth)) = self.pending.pop_front() {
            let is_from_caller = heap.is_rooted_in_parameter(place);
            let steps = heap.lineage(place).count() - 1;
            if !heap[place].is_written || (is_from_caller && steps > DEEPEST_STORE) {
                continue;
            }
            self.filled.insert(place);
            let is_member = heap.owner(place).is_some() && !matches!(heap.root(place), Root::Closure(_));
            let inner = depth + usize::from(is_member);
            let renamed = self.rename(place);
            let is_remote = is_from_caller && steps > 1;
            for (index, store) in merged(&heap[place].stores).into_iter().enumerate() {
                let is_replayed = store.call.is_some();
                let is_spare =
                    is_replayed && self.replayed_count >= MOST_REPLAYED && (is_remote || index > 1);
                if is_spare
                    || (is_remote
                        && is_replayed
                        && store.candidates.is_empty()
                        && !self.holds_callers(&store.value))
                {
                    continue;
                }
                self.replayed_count += usize::from(is_replayed);
                let store = Store { value: self.value(&store.value, inner), ..store };
                self.effects.push((store.order, Effect::Store(renamed, store)));
            }
            let inputs = if is_remote { Value::default() } else { self.value(&heap[place].inputs, inner) };
            self.replayed_count += usize::from(heap[place].is_replayed);
            if !inputs.is_constant() {
                // An input that is the result of a deferred call is replayed after that call.
                let waits = inputs.parts().iter().any(|part| self.is_result_of_call(part.place));
                self.effects.push((if waits { usize::MAX } else { 0 }, Effect::Inputs(renamed, inputs)));
            }
            self.pending.extend(heap[place].members.iter().map(|member| (*member, depth)));
        }
    }

    fn holds_callers(&self, value: &Value<'p>) -> bool {
        value
            .parts()
            .iter()
            .any(|part| part.role <= Role::Derived && self.heap.is_rooted_in_parameter(part.place))
    }

    fn is_result_of_call(&self, mut renamed: PlaceId) -> bool {
        while let PlaceKind::Member(owner, _) = &self.places[renamed.0] {
            renamed = *owner;
        }
        let mut calls = self
            .effects
            .iter()
            .map_while(|(_, effect)| if let Effect::Call(call) = effect { Some(call) } else { None });
        calls.any(|call| call.results.contains(&renamed))
    }

    fn value(&mut self, value: &Value<'p>, depth: usize) -> Value<'p> {
        let (mut exported, mut dissolved) = (Value::default(), Vec::new());
        for part in value.parts() {
            if self.keeps(part, depth) {
                exported.add(Part { place: self.rename(part.place), ..*part });
            } else {
                dissolved.push(*part);
            }
        }
        let (origins, has_more) = self.origins(dissolved);
        if has_more {
            self.places.push(PlaceKind::Root(Root::Unknown));
            exported.add(Part::of(PlaceId(self.places.len() - 1)).weakened(Role::Derived));
        }
        for part in origins {
            exported.add(Part { place: self.rename(part.place), ..part });
        }
        exported
    }

    fn keeps(&mut self, part: &Part<'p>, depth: usize) -> bool {
        let root = self.heap.lineage(part.place).last().unwrap_or(part.place);
        if self.heap.is_rooted_in_parameter(root) || self.kept.contains(&root) {
            return true;
        }
        let is_replayed = self.heap[root].is_replayed;
        if !part.is_same() || depth > DEEPEST_VALUE || (is_replayed && self.replayed_count >= MOST_REPLAYED) {
            return false;
        }
        self.kept.insert(root);
        self.pending.push_back((root, depth));
        true
    }

    /// The places outside of `parts` that they were made from, and whether there is more that is not known.
    fn origins(&self, parts: Vec<Part<'p>>) -> (Vec<Part<'p>>, bool) {
        let mut pending = VecDeque::from(parts);
        let heap = self.heap;
        let mut seen: FxHashSet<(PlaceId, Role)> = FxHashSet::default();
        let (mut origins, mut has_unknown): (Vec<Part<'p>>, bool) = (Vec::new(), false);
        while seen.len() < MOST_VISITS
            && let Some(part) = pending.pop_front()
        {
            if !seen.insert((part.place, part.role)) {
                continue;
            }
            let derived = Part { role: part.role.max(Role::Derived), ..part };
            let root = heap.lineage(part.place).last().unwrap_or(part.place);

            let is_received = heap.is_in_message(part.place) && !heap[part.place].is_written;
            if self.heap.is_rooted_in_parameter(root)
                || is_received
                || (self.kept.contains(&root) && !heap[root].is_written)
            {
                origins.push(derived);
                continue;
            }
            has_unknown |= matches!(heap.root(root), Root::Unknown);
            pending.extend(heap.held(part.place).take(MOST_VISITS).map(|held| held.through(&derived)));
            let written = heap[part.place].members.iter().filter(|member| heap[**member].is_written);
            pending.extend(written.take(MOST_VISITS).map(|member| Part { place: *member, ..derived }));
            for owner in heap.lineage(part.place).skip(1) {
                pending.extend(heap[owner].inputs.parts().iter().map(|input| input.weakened(Role::Possible)));
            }
        }
        while origins.len() > MOST_ORIGINS {
            let length = |part: &Part<'p>| heap.lineage(part.place).count();
            let Some(longest) = origins.iter().map(length).max().filter(|longest| *longest > 1) else {
                break;
            };
            for part in origins.iter_mut().filter(|part| length(part) == longest) {
                part.place = heap.owner(part.place).map_or(part.place, |(owner, _)| owner);
            }
            origins.sort_by_key(|part| (part.place.0, part.role));
            origins.dedup_by_key(|part| part.place);
        }
        let has_more =
            !pending.is_empty() || origins.len() > MOST_ORIGINS || (has_unknown && origins.is_empty());
        origins.truncate(MOST_ORIGINS);
        (origins, has_more)
    }

    fn rename(&mut self, place: PlaceId) -> PlaceId {
        if let Some(known) = self.renamed.get(&place) {
            return *known;
        }
        let copy = match &self.heap.places[place.0] {
            PlaceKind::Member(owner, step) => PlaceKind::Member(self.rename(*owner), step.clone()),
            root => root.clone(),
        };
        self.places.push(copy);
        self.renamed.insert(place, PlaceId(self.places.len() - 1));
        PlaceId(self.places.len() - 1)
    }
}

/// One store for each statement, however often it was replayed.
fn merged<'p>(stores: &[Store<'p>]) -> Vec<Store<'p>> {
    let mut merged: Vec<Store<'p>> = Vec::with_capacity(stores.len());
    let mut indices: FxHashMap<(UnitId, &Span), usize> = FxHashMap::default();
    for store in stores {
        let statement = (store.statement.scope.body.id, &store.statement.value);
        let index: usize = *indices.entry(statement).or_insert(merged.len());
        match merged.get_mut(index) {
            Some(earlier) => earlier.value.merge(&store.value),
            None => merged.push(store.clone()),
        }
    }
    merged
}
