//! What the variables on a value's way are given.

use super::Reader;
use crate::base::source::Span;
use crate::edit::go::{Local, Role, tree};
use crate::golang::syntax::{Expr, ExprKind, Stmt, StmtKind};

/// A value that a member, a variable or an element of either is given.
#[derive(Clone)]
pub(super) struct Assignment<'f> {
    pub place: Span,
    pub value: &'f Expr,
    /// An error comes with the value.
    pub is_fallible: bool,
}

impl<'f> Reader<'_, 'f> {
    /// All that `local` is given, but for what only starts it off. `None` if it changes in another way.
    pub(super) fn assignments(&self, local: &Local<'f>) -> Option<Vec<Assignment<'f>>> {
        let mut all: Vec<Assignment<'f>> = Vec::new();
        let changes = local.mentions.iter().filter(|mention| mention.role != Role::Read);
        for (name, statement) in
            changes.map(|it| (&it.span, it.statement)).chain([(&local.name, local.statement)])
        {
            let statement: &Stmt = statement?;
            let place: Span = statement.span.clone();
            let (targets, values) = match &statement.kind {
                StmtKind::Define { targets, values }
                | StmtKind::Assign { targets, operator: None, values } => (targets, values),
                StmtKind::Declare(_) if local.starts_as_zero => continue,
                StmtKind::Declare(_) => {
                    all.push(Assignment { place, value: local.value?, is_fallible: false });
                    continue;
                }
                _ => return None,
            };
            let position: usize = targets.iter().position(|target| match &target.kind {
                ExprKind::Index { operand, indices } => {
                    operand.span == *name && indices.iter().all(|index| self.is_plain(index, 1))
                }
                _ => target.span == *name,
            })?;
            all.push(match (&targets[..], &values[..]) {
                _ if targets.len() == values.len() => {
                    Assignment { place, value: &values[position], is_fallible: false }
                }
                ([_, error], [call @ Expr { kind: ExprKind::Call { .. }, .. }])
                    if position == 0 && self.is_error(error) =>
                {
                    Assignment { place, value: call, is_fallible: true }
                }
                _ => return None,
            });
        }
        Some(self.without_blanks(all))
    }

    /// The result of a function that is not read has no type, but only an error is compared with nil.
    fn is_error(&self, target: &'f Expr) -> bool {
        let mut reads =
            self.body.locals.named_by(target).into_iter().flat_map(|it| it.mentions_as(Role::Read));
        reads.any(|read| {
            let test = self.body.ancestry_of(&read.span).expr(1).and_then(tree::sides);
            test.is_some_and(|(_, _, other)| self.body.text(&other.span) == "nil")
        })
    }

    pub(super) fn without_blanks(&self, mut all: Vec<Assignment<'f>>) -> Vec<Assignment<'f>> {
        all.retain(|it| !tree::is_zero(self.body.file, it.value) && !self.body.calls(it.value, "", "make"));
        all
    }
}
