//! Lowers branches, loops and jumps to blocks and the edges between them.

use rustc_hash::FxHashMap;

use super::Lowering;
use crate::base::source::Span;
use crate::golang::ir::{BlockId, Branch, Guard, GuardId, OpId, Place, Root};
use crate::golang::syntax::{Block, CaseClause, ExprKind, For, IfArm, Jump, Range, Switch};

/// The jumps of one routine whose targets are yet to come.
#[derive(Default)]
pub(super) struct Jumps<'p> {
    /// The loops, switches and selects around this point, the innermost last.
    enclosing: Vec<Breakable<'p>>,
    labels: FxHashMap<&'p str, BlockId>,
    /// The blocks that end in a `goto` to a later label.
    gotos: FxHashMap<&'p str, Vec<BlockId>>,
    fallthrough: Option<BlockId>,
}

struct Case<'p> {
    clause: &'p CaseClause,
    guard: Option<Guard>,
    /// In a switch without a subject, each of its conditions, with the block that ends in that.
    tests: Vec<(BlockId, OpId)>,
}

struct Breakable<'p> {
    label: Option<&'p str>,
    is_loop: bool,
    breaks: Vec<BlockId>,
    continues: Vec<BlockId>,
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn if_statement(&mut self, arms: &'p [IfArm], otherwise: Option<&'p Block>) {
        let outer: Option<GuardId> = self.cursor.guard;
        let (mut ends, mut leaving): (Vec<BlockId>, Vec<OpId>) = Default::default();
        for (index, arm) in arms.iter().enumerate() {
            self.statements(arm.init.as_deref());
            let condition: OpId = self.value(&arm.condition);
            let (test, around): (BlockId, Option<GuardId>) = (self.block(), self.cursor.guard);
            let if_true: BlockId = self.start_guarded(vec![test], Guard::Then(condition));
            self.branch(test, condition, if_true);
            self.statements(&arm.body.statements);
            match self.cursor.block {
                Some(end) => ends.push(end),
                None => leaving.push(condition),
            }
            (self.cursor.block, self.cursor.guard) = (Some(test), around);
            if index + 1 < arms.len() || otherwise.is_some() {
                self.start_guarded(vec![test], Guard::Else(condition));
            }
        }
        self.statements(otherwise.into_iter().flat_map(|block| &block.statements));
        ends.extend(self.cursor.block);
        self.cursor.guard = outer;
        leaving.into_iter().for_each(|condition| self.push_guard(Guard::Unless(condition)));
        self.join(ends);
    }

    /// With a subject, the values of all cases are taken to be evaluated before any case runs.
    pub(super) fn switch(&mut self, switch: &'p Switch, label: Option<&'p str>) {
        self.statements(&switch.init);
        let subject: Option<OpId> = switch.subject.as_ref().map(|subject| self.value(subject));
        if let Some((binding, subject)) = switch.binding.as_ref().zip(subject) {
            let variable = Place::of(Root::Variable(self.variable(binding)));
            self.store(variable, subject, binding);
        }
        let is_on_type: bool =
            switch.subject.as_ref().is_some_and(|it| matches!(it.kind, ExprKind::Assert { ty: None, .. }));
        let mut cases: Vec<Case<'p>> = Vec::new();
        for clause in &switch.cases {
            let (mut values, mut tests): (Vec<OpId>, Vec<(BlockId, OpId)>) = Default::default();
            for expr in if is_on_type { &[] } else { &clause.values[..] } {
                let value: OpId = self.value(expr);
                values.push(value);
                if subject.is_none() {
                    let test: BlockId = self.block();
                    tests.push((test, value));
                    self.start_block(vec![test]);
                }
            }
            cases.push(Case { clause, guard: Some(Guard::Case { subject, values }), tests });
        }
        let has_default: bool = switch.cases.iter().any(|case| case.values.is_empty());
        self.cases(cases, has_default, label);
    }

    pub(super) fn select(&mut self, cases: &'p [CaseClause], label: Option<&'p str>) {
        self.cases(
            cases.iter().map(|clause| Case { clause, guard: None, tests: Vec::new() }).collect(),
            true,
            label,
        );
    }

    fn cases(&mut self, cases: Vec<Case<'p>>, takes_one: bool, label: Option<&'p str>) {
        let (head, outer): (BlockId, Option<GuardId>) = (self.block(), self.cursor.guard);
        let mut ends: Vec<BlockId> = if takes_one { Vec::new() } else { vec![head] };
        let Breakable { breaks, .. } = self.breakable(label, false, |lowering| {
            for Case { clause, guard, tests } in cases {
                let mut predecessors: Vec<BlockId> =
                    if tests.is_empty() { vec![head] } else { tests.iter().map(|(test, _)| *test).collect() };
                predecessors.extend(lowering.cursor.jumps.fallthrough.take());
                guard.into_iter().for_each(|guard| lowering.push_guard(guard));
                let start: BlockId = lowering.start_block(predecessors);
                tests.into_iter().for_each(|(test, condition)| lowering.branch(test, condition, start));
                lowering.statements(&clause.statements);
                ends.extend(lowering.cursor.block);
                lowering.cursor.guard = outer;
            }
        });
        self.join([ends, breaks].concat());
    }

    pub(super) fn for_statement(&mut self, plain: &'p For, label: Option<&'p str>) {
        self.statements(&plain.init);
        let (before, outer): (BlockId, Option<GuardId>) = (self.block(), self.cursor.guard);
        let head: BlockId = self.start_block(vec![before]);
        let can_end: bool = plain.condition.as_ref().map(|condition| self.value(condition)).is_some();
        self.start_block(vec![head]);
        let breaks: Vec<BlockId> = self.loop_body(&plain.body, label, outer);
        self.statements(&plain.post);
        self.close_loop(head, can_end, breaks);
    }

    pub(super) fn range(&mut self, range: &'p Range, label: Option<&'p str>) {
        let subject: OpId = self.value(&range.subject);
        let (before, outer): (BlockId, Option<GuardId>) = (self.block(), self.cursor.guard);
        let head: BlockId = self.start_block(vec![before]);
        let start: BlockId = self.start_block(vec![head]);
        self.branch(head, subject, start);
        self.assign_range_targets(range, subject);
        self.start_guarded(vec![start], Guard::ForEach(subject));
        let breaks: Vec<BlockId> = self.loop_body(&range.body, label, outer);
        self.close_loop(head, true, breaks);
    }

    /// Returns the blocks that break out of it.
    fn loop_body(&mut self, body: &'p Block, label: Option<&'p str>, outer: Option<GuardId>) -> Vec<BlockId> {
        let Breakable { breaks, mut continues, .. } =
            self.breakable(label, true, |lowering| lowering.statements(&body.statements));
        continues.extend(self.cursor.block);
        self.cursor.guard = outer;
        self.join(continues);
        breaks
    }

    /// The end of the body also leads straight out of the loop. So a reader that takes each block once, in
    /// order, sees after the loop what its body did.
    fn close_loop(&mut self, head: BlockId, can_end: bool, mut exits: Vec<BlockId>) {
        let end: Option<BlockId> = self.cursor.block;
        self.body.blocks[head.0].predecessors.extend(end);
        if can_end {
            exits.push(head);
        }
        if !exits.is_empty() {
            exits.extend(end);
        }
        self.join(exits);
    }

    pub(super) fn label(&mut self, name: &Span) {
        let name: &'p str = self.text(name);
        let mut predecessors: Vec<BlockId> = self.cursor.jumps.gotos.remove(name).unwrap_or_default();
        predecessors.extend(self.cursor.block);
        let block: BlockId = self.start_block(predecessors);
        self.cursor.jumps.labels.insert(name, block);
    }

    pub(super) fn jump(&mut self, jump: Jump, label: Option<&Span>) {
        let label: Option<&'p str> = label.map(|label| self.text(label));
        let Some(block) = self.cursor.block.take() else { return };
        let jumps: &mut Jumps<'p> = &mut self.cursor.jumps;
        let mut targets = jumps.enclosing.iter_mut().rev().filter(|it| label.is_none() || it.label == label);
        match (jump, label) {
            (Jump::Break, _) => targets.next().into_iter().for_each(|target| target.breaks.push(block)),
            (Jump::Continue, _) => {
                targets
                    .find(|target| target.is_loop)
                    .into_iter()
                    .for_each(|target| target.continues.push(block));
            }
            (Jump::Fallthrough, _) => jumps.fallthrough = Some(block),
            (Jump::Goto, Some(label)) => match jumps.labels.get(label) {
                Some(earlier) => self.body.blocks[earlier.0].predecessors.push(block),
                None => jumps.gotos.entry(label).or_default().push(block),
            },
            (Jump::Goto, None) => {}
        }
    }

    fn breakable(
        &mut self,
        label: Option<&'p str>,
        is_loop: bool,
        lower: impl FnOnce(&mut Self),
    ) -> Breakable<'p> {
        let new = || Breakable { label, is_loop, breaks: Vec::new(), continues: Vec::new() };
        self.cursor.jumps.enclosing.push(new());
        lower(self);
        self.cursor.jumps.enclosing.pop().unwrap_or_else(new)
    }

    fn push_guard(&mut self, guard: Guard) {
        self.body.guards.push((guard, self.cursor.guard));
        self.cursor.guard = Some(GuardId(self.body.guards.len() - 1));
    }

    fn start_guarded(&mut self, predecessors: Vec<BlockId>, guard: Guard) -> BlockId {
        self.push_guard(guard);
        self.start_block(predecessors)
    }

    fn branch(&mut self, test: BlockId, condition: OpId, if_true: BlockId) {
        self.body.blocks[test.0].branch = Some(Branch { condition, if_true });
    }

    fn join(&mut self, mut ends: Vec<BlockId>) {
        ends.sort_unstable();
        self.cursor.block = (!ends.is_empty()).then(|| self.start_block(ends));
    }
}
