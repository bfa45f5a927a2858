//! Finds where a field that was lost gets another value. What follows there does not see the loss.

use super::{Search, State};
use crate::drift::answer::{Answer, Obstacle};
use crate::drift::witness::code::GraphId;
use crate::drift::witness::graph::{AccessKind, Node, Port, Slot, Target, Way};

impl<'s> Search<'s, '_> {
    /// The offset at which the function of `state` first fills the field, itself or by a call.
    pub(super) fn refilled_at(&mut self, state: State) -> Option<usize> {
        let ((field, None), Way::Forward) = (self.paths.split(state.path), self.way) else { return None };
        let offset = self.first_fill(state.graph, state.node, field)?;
        self.answer.raise(Answer::Unknown(Obstacle::Refilled));
        Some(offset)
    }

    fn first_fill(&mut self, graph: GraphId, owner: Node, field: &'s Slot) -> Option<usize> {
        let code = self.code;
        let stores = code[graph].accesses.iter().filter(|access| {
            let is_fill = access.kind == AccessKind::Store && access.namesake.is_none();
            is_fill && access.owner == owner && access.slot == *field
        });
        let mut offsets: Vec<usize> = stores.map(|store| store.span.start).collect();
        for call in &code[graph].calls {
            let Target::Function(callee) = call.target else { continue };
            for (port, _) in call.taken.iter().filter(|(_, node)| *node == owner) {
                if code.can_follow(callee) && self.fills(code.graph_of(callee), *port, field) {
                    offsets.push(call.end);
                }
            }
        }
        offsets.into_iter().min()
    }

    fn fills(&mut self, callee: GraphId, port: Port, field: &'s Slot) -> bool {
        let key = (callee, port, field);
        if let Some(known) = self.fillers.get(&key) {
            return *known;
        }
        // A function that calls itself finds this answer.
        self.fillers.insert(key, false);
        let graph = &self.code[callee];
        let parameter =
            graph.ports.iter().find(|(known, node)| *known == port && graph.references.contains(node));
        let fills = parameter.is_some_and(|(_, node)| self.first_fill(callee, *node, field).is_some());
        self.fillers.insert(key, fills);
        fills
    }
}
