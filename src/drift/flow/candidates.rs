//! Records the transfers of a function, and tells those that it adds to from those that it only passes on.

use rustc_hash::FxHashSet;

use super::frame::Frame;
use super::heap::{Heap, Purpose, Root, Store};
use super::site::statement_of;
use super::tracer::Candidate;
use super::transfers::Filling;
use super::value::{Part, PlaceId};
use crate::drift::transfer::{Path, Role, Transfer, split};

impl<'p> Frame<'_, 'p> {
    /// Adds the new candidates. Returns those of callees that are left unchanged here, with their targets.
    pub fn record_transfers(&mut self) -> Vec<(usize, PlaceId)> {
        let mut unchanged: Vec<(usize, PlaceId)> = Vec::new();
        let mut added: Vec<(usize, PlaceId)> = Vec::new();
        let (heap, candidates) = (&self.heap, &mut self.tracer.candidates);
        let results = self.results.iter().flat_map(|result| heap.opened(result, Purpose::Read));
        let returned: Vec<PlaceId> = results.filter(Part::is_same).map(|part| part.place).collect();
        for target in
            (0..heap.places.len()).map(PlaceId).filter(|place| heap.has_messages && heap[*place].is_written)
        {
            let stores: Vec<&Store<'p>> =
                own_members(heap, target).into_iter().flat_map(|member| &heap[member].stores).collect();
            if let Some(known) = left_as_replayed(heap, target, &stores, candidates) {
                unchanged.extend(known.iter().map(|candidate| (*candidate, target)));
                continue;
            }
            if is_filled_by_callees_alone(heap, &stores) {
                continue;
            }
            let Some(filling) = Filling::of(heap, &self.scope, target) else { continue };
            for (owner, sources) in filling.sources() {
                let Some(mut transfer) = filling.transfer(owner, &sources, returned.contains(&target)) else {
                    continue;
                };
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
                    recall_dropped(&mut transfer, &candidates[index].transfer);
                    let adds_copies =
                        !copied_members(&transfer).is_subset(&copied_members(&candidates[index].transfer));
                    candidates[index].is_extended |=
                        adds_copies || !is_exported_constructor(&candidates[index].transfer);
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
                    // From here on it is a part of this conversion, and no longer the helper's.
                    store.statement = statement_of(&self.scope, store);
                    store.candidates.push(candidate);
                }
            }
        }
        unchanged
    }
}

fn copied_members(transfer: &Transfer) -> FxHashSet<&str> {
    let copies = transfer.flows.iter().filter(|flow| flow.role <= Role::Chooses);
    copies.filter_map(|flow| Some(&*split(&flow.target)?.0.name)).collect()
}

/// A summary may drop some of a callee's copies. They count as untraced in the caller, not as left out.
fn recall_dropped(transfer: &mut Transfer, of_callee: &Transfer) {
    let seen: FxHashSet<&Path> =
        transfer.flows.iter().map(|flow| &flow.target).chain(&transfer.assigned).collect();
    let copied = of_callee.flows.iter().map(|flow| &flow.target).chain(&of_callee.set_otherwise);
    let dropped: Vec<Path> = copied.filter(|target| !seen.contains(target)).cloned().collect();
    transfer.set_otherwise.extend(dropped);
}

/// An exported function that makes a value has callers that are not seen, and that may take it as it is.
fn is_exported_constructor(transfer: &Transfer) -> bool {
    let name = transfer.site.function.rsplit('.').next();
    transfer.is_fresh && name.is_some_and(|name| name.starts_with(char::is_uppercase))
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

/// Whether callees made every store from values of their own. Any transfer in it was found there.
fn is_filled_by_callees_alone(heap: &Heap<'_>, stores: &[&Store<'_>]) -> bool {
    let is_callees =
        |part: &Part<'_>| heap.lineage(part.place).last().is_some_and(|root| heap[root].is_replayed);
    let is_remote = |store: &&Store<'_>| !store.knows_source() && store.value.parts().iter().all(is_callees);
    stores.iter().all(is_remote)
}
