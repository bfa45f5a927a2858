//! Which places of a function can run before which.

use crate::base::source::Span;
use crate::golang::syntax::{ExprKind, Node, Stmt, StmtKind};

#[derive(Default)]
pub(super) struct Order {
    /// Loops and closures, within which any place may run before any other.
    repeated: Vec<Span>,
    /// The arms of each `if` and the cases of each `switch`, of which only one runs.
    choices: Vec<Vec<Span>>,
}

impl Order {
    pub fn of(statements: &[Stmt]) -> Self {
        let mut order = Self::default();
        for statement in statements {
            Node::Stmt(statement).walk(&mut |node| order.note(node));
        }
        order
    }

    /// Returns whether the nodes within matter.
    fn note(&mut self, node: Node<'_>) -> bool {
        match node {
            Node::Expr(expr) if !matches!(expr.kind, ExprKind::Closure(_)) => {}
            Node::Expr(_) | Node::Stmt(Stmt { kind: StmtKind::For(_) | StmtKind::Range(_), .. }) => {
                self.repeated.push(node.span().clone());
                return false;
            }
            Node::Stmt(Stmt { kind: StmtKind::If { arms, otherwise }, .. })
                if arms.len() > 1 || otherwise.is_some() =>
            {
                let blocks = arms.iter().map(|arm| &arm.body).chain(otherwise);
                self.choices.push(blocks.map(|block| block.span.clone()).collect());
            }
            Node::Stmt(Stmt { kind: StmtKind::Switch(switch), .. }) => {
                self.choices.push(switch.cases.iter().map(|case| case.span.clone()).collect());
            }
            Node::Stmt(_) => {}
        }
        true
    }

    /// Whether the code at the offset `earlier` can run before that at `later`.
    pub fn can_precede(&self, earlier: usize, later: usize) -> bool {
        let exclude_each_other = |arms: &Vec<Span>| {
            let [one, other] =
                [earlier, later].map(|offset| arms.iter().position(|arm| arm.contains(&offset)));
            one.zip(other).is_some_and(|(one, other)| one != other)
        };
        self.repeated.iter().any(|span| span.contains(&earlier) && span.contains(&later))
            || (earlier <= later && !self.choices.iter().any(exclude_each_other))
    }
}
