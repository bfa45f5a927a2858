//! Rewrites a condition, and the branches that hang on it, once a part of it has a known outcome.

use super::ancestry::Ancestry;
use super::body::Body;
use super::{layout, tree};
use crate::base::fix::TextEdit;
use crate::base::source::Span;
use crate::golang::syntax::{Block, Expr, ExprKind, IfArm, Node, Operator, Stmt, StmtKind};

/// `None` if the test is in no condition, or other code needs it.
pub fn settle<'f>(body: &Body<'f>, test: &Ancestry<'f>, outcome: bool) -> Option<Vec<TextEdit>> {
    let known: &Expr = test.expr(0)?;
    if let Some(statement) = test.stmt(1) {
        return match &statement.kind {
            StmtKind::If { arms, otherwise } => {
                let branches = Branches { body, test, statement, arms, otherwise: otherwise.as_ref() };
                branches.settle(arms.iter().position(|arm| arm.condition.span == known.span)?, outcome)
            }
            StmtKind::Switch(switch) if switch.subject.is_none() && !outcome => {
                let case = switch
                    .cases
                    .iter()
                    .find(|case| matches!(&case.values[..], [only] if only.span == known.span))?;
                let end: usize =
                    case.statements.last().map_or(known.span.end + ":".len(), |last| last.span.end);
                Some(vec![layout::removal(body.file, &(case.span.start..end))])
            }
            _ => None,
        };
    }
    match &test.expr(1)?.kind {
        ExprKind::Paren(_) => settle(body, &test.parent(), outcome),
        ExprKind::Unary { operator: Operator::Not, .. } => settle(body, &test.parent(), !outcome),
        ExprKind::Binary { first, rest } => {
            let (operator, second) =
                rest.first().filter(|(operator, _)| matches!(operator, Operator::And | Operator::Or))?;
            let operands = std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand));
            let mut earlier = operands.take_while(|operand| operand.span != known.span);
            if outcome == (*operator == Operator::Or) {
                let can_go = earlier.all(|operand| body.code.is_idle(&operand.span));
                return settle(body, &test.parent(), outcome).filter(|_| can_go);
            }
            let before: Option<&Expr> = earlier.last();
            let span: Span =
                before.map_or(known.span.start..second.span.start, |before| before.span.end..known.span.end);
            Some(vec![TextEdit::new(span, "")])
        }
        _ => None,
    }
}

struct Branches<'a, 'f> {
    body: &'a Body<'f>,
    test: &'a Ancestry<'f>,
    statement: &'f Stmt,
    arms: &'f [IfArm],
    otherwise: Option<&'a Block>,
}

impl<'f> Branches<'_, 'f> {
    fn settle(&self, index: usize, outcome: bool) -> Option<Vec<TextEdit>> {
        let arm: &IfArm = self.arms.get(index)?;
        if arm.init.as_deref().is_some_and(|init| !self.can_go(init, arm, outcome)) {
            return None;
        }
        let cut = |span: Span| TextEdit::new(span, "");
        match (outcome, self.arms[..index].last(), self.arms.get(index + 1), self.otherwise) {
            (true, None, ..) => self.unwrapped(&arm.body),
            (true, Some(_), ..) => Some(vec![
                cut(arm.span.start..arm.body.span.start),
                cut(arm.span.end..self.statement.span.end),
            ]),
            (false, Some(before), ..) => Some(vec![cut(before.span.end..arm.span.end)]),
            (false, None, Some(next), _) => Some(vec![cut(arm.span.start..next.span.start)]),
            (false, None, None, Some(otherwise)) => self.unwrapped(otherwise),
            (false, None, None, None) => Some(vec![layout::removal(self.body.file, &self.statement.span)]),
        }
    }

    /// Whether `init` does nothing but declare a variable that no code which stays can use.
    fn can_go(&self, init: &'f Stmt, arm: &IfArm, outcome: bool) -> bool {
        let going: &Span = if outcome { &arm.condition.span } else { &arm.span };
        let Some((name, value)) = tree::definition(init) else { return false };
        let mut uses = self.body.local(name).into_iter().flat_map(|local| self.body.uses_of(local));
        self.body.code.is_idle(&value.span) && uses.all(|span| going.contains(&span.start))
    }

    /// Puts the statements of `block` in the place of the `if`, and of what they leave unreachable.
    fn unwrapped(&self, block: &Block) -> Option<Vec<TextEdit>> {
        let (file, locals) = (self.body.file, &self.body.locals);
        let Some((first, last)) = block.statements.first().zip(block.statements.last()) else {
            return Some(vec![layout::removal(self.body.file, &self.statement.span)]);
        };
        let mut declared = locals.all().filter(|local| local.block == block.span);
        let inner: Span = layout::start_of_comments(file, first.span.start)
            ..layout::end_of_line(file, last.span.end).unwrap_or(last.span.end);
        if declared.any(|local| locals.called(file.text(&local.name)).count() > 1)
            || tree::has_node(block.statements.iter().map(Node::Stmt), |node| tree::is_raw_lines(file, node))
        {
            return None;
        }
        let rest: &[Stmt] = self.test.anchor(self.body)?.rest();
        let end: usize = rest
            .last()
            .filter(|_| matches!(last.kind, StmtKind::Return(_)))
            .unwrap_or(self.statement)
            .span
            .end;
        let text: String = layout::indented(
            &layout::dedented(&file.source, &inner),
            layout::indent_at(&file.source, self.statement.span.start),
        );
        Some(vec![TextEdit::new(self.statement.span.start..end, text)])
    }
}
