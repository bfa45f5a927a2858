//! Finds where a field that was lost gets another value. What follows there does not see the loss.

use super::{Search, State};
use crate::drift::answer::{Answer, Obstacle};
use crate::drift::witness::code::GraphId;
use crate::drift::witness::graph::{AccessKind, Edge, Node, Port, Slot, Target, Way};
use crate::golang::ir::OpId;

impl<'s> Search<'s, '_> {
    /// The operations by which the function of `state` fills the field, itself or by a call.
    pub(super) fn refills(&mut self, state: State) -> Vec<OpId> {
        let ((field, None), Way::Forward) = (self.paths.split(state.path), self.way) else {
            return Vec::new();
        };
        let refills: Vec<OpId> = self.fills_in(state.graph, state.node, field);
        if !refills.is_empty() {
            self.answer.raise(Answer::Unknown(Obstacle::Refilled));
        }
        refills
    }

    fn fills_in(&mut self, id: GraphId, owner: Node, field: &'s Slot) -> Vec<OpId> {
        let (code, graph) = (self.code, &self.code[id]);
        let stores = graph.accesses_of(field).filter(|access| {
            access.kind == AccessKind::Store && access.namesake.is_none() && access.owner == owner
        });
        let is_the_loss = |op: &OpId| self.wrong_copy == Some(&graph.body.at(&graph.body[*op].span));
        let mut fills: Vec<OpId> = stores.map(|store| store.op).filter(|op| !is_the_loss(op)).collect();
        for edge in code.edges(id, owner, Way::Backward).open_to(field) {
            if let Edge::Call(index, port) = *edge
                && let Target::Function(callee) = graph.calls[index].target
                && code.index.can_follow(callee)
                && self.fills(code.graph_of(callee), port, field)
            {
                fills.push(graph.calls[index].op);
            }
        }
        fills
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
        let fills = parameter.is_some_and(|(_, node)| !self.fills_in(callee, *node, field).is_empty());
        self.fillers.insert(key, fills);
        fills
    }
}
