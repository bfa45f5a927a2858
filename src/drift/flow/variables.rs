//! The value that each variable has in each block.

use super::frame::{Frame, Variables};
use super::heap::Root;
use super::summary::Capture;
use super::value::Value;
use crate::golang::ir::{BlockId, VariableId};

impl<'p> Frame<'_, 'p> {
    pub fn variable(&mut self, variable: VariableId) -> Value<'p> {
        if self.is_captured(variable) {
            let Variables { captures, captured, .. } = &mut self.variables;
            let capture = || {
                captures.push(Capture { variable, is_assigned: false });
                Value::of(self.heap.add_root(Root::Captured(variable)))
            };
            return captured.entry(variable).or_insert_with(capture).clone();
        }
        let block: BlockId =
            self.variables.only_set_in.get(&variable).copied().flatten().unwrap_or(self.block);
        self.gather(variable, block);
        self.variables.values.get(&(variable, block)).cloned().unwrap_or_default()
    }

    pub fn set_variable(&mut self, variable: VariableId, value: Value<'p>) {
        let value: Value<'p> = self.guarded(value);
        if !self.is_captured(variable) {
            return self.define(variable, value);
        }
        for place in self.shared_variable(variable).places() {
            self.heap.add_inputs(place, &value);
        }
    }

    /// The variable as a place that other code can store into.
    pub fn shared_variable(&mut self, variable: VariableId) -> Value<'p> {
        let value: Value<'p> = self.variable(variable);
        if let Some(capture) = self.variables.captures.iter_mut().find(|capture| capture.variable == variable)
        {
            capture.is_assigned = true;
            return value;
        }
        if matches!(value.parts(), [only] if matches!(self.heap.root(only.place), Root::Cell)) {
            return value;
        }
        let cell = Value::of(self.heap.cell(value));
        self.define(variable, cell.clone());
        cell
    }

    fn is_captured(&self, variable: VariableId) -> bool {
        self.body[variable].routine != self.body[self.block].routine
    }

    fn define(&mut self, variable: VariableId, value: Value<'p>) {
        let only: &mut Option<BlockId> =
            self.variables.only_set_in.entry(variable).or_insert(Some(self.block));
        only.take_if(|block| *block != self.block);
        self.variables.values.insert((variable, self.block), value);
    }

    /// Where `block` does not set the variable, gives it the values from the blocks before.
    fn gather(&mut self, variable: VariableId, block: BlockId) {
        let values = &mut self.variables.values;
        let mut pending: Vec<BlockId> = vec![block];
        while let Some(&block) = pending.last() {
            if values.contains_key(&(variable, block)) {
                pending.pop();
                continue;
            }
            let earlier = || self.body[block].predecessors.iter().filter(|other| **other < block);
            let count: usize = pending.len();
            pending.extend(earlier().filter(|other| !values.contains_key(&(variable, **other))));
            if pending.len() == count {
                let mut either = Value::default();
                for value in earlier().filter_map(|other| values.get(&(variable, *other))) {
                    either.merge(value);
                    either = self.heap.bounded(either);
                }
                values.insert((variable, block), either);
            }
        }
    }
}
