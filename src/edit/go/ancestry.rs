//! A node of Go syntax with the nodes around it.

use super::tree;
use crate::base::source::Span;
use crate::golang::syntax::{Element, Expr, ExprKind, Node, Operator, Stmt};

/// A node, last, and the nodes around it.
#[derive(Clone)]
pub struct Ancestry<'f>(pub Vec<Node<'f>>);

impl<'f> Ancestry<'f> {
    /// Calls `visit` for each node under `roots` in the order of the text, the types in signatures too.
    pub fn walk(roots: &[Node<'f>], visit: &mut dyn FnMut(&Self)) {
        for root in roots {
            Self(Vec::new()).descend(*root, visit);
        }
    }

    fn descend(&mut self, node: Node<'f>, visit: &mut dyn FnMut(&Self)) {
        self.0.push(node);
        visit(self);
        for ty in node.inner_types() {
            self.descend(ty, visit);
        }
        node.children(&mut |child| self.descend(child, visit));
        self.0.pop();
    }

    /// The node `levels` above this one, which is level 0.
    pub fn above(&self, levels: usize) -> Option<Node<'f>> {
        self.0.iter().rev().nth(levels).copied()
    }

    pub fn expr(&self, levels: usize) -> Option<&'f Expr> {
        if let Node::Expr(expr) = self.above(levels)? { Some(expr) } else { None }
    }

    pub fn stmt(&self, levels: usize) -> Option<&'f Stmt> {
        if let Node::Stmt(statement) = self.above(levels)? { Some(statement) } else { None }
    }

    /// The statements among these nodes, the outermost first.
    pub fn statements(&self) -> impl Iterator<Item = &'f Stmt> {
        self.0
            .iter()
            .filter_map(|node| if let Node::Stmt(statement) = *node { Some(statement) } else { None })
    }

    pub fn parent(&self) -> Self {
        Self(self.0.split_last().map_or(Vec::new(), |(_, around)| around.to_vec()))
    }

    /// The nodes around `statement`, which is among these.
    pub fn enclosing(&self, statement: &Stmt) -> Self {
        Self(self.0.iter().copied().take_while(|node| *node.span() != statement.span).collect())
    }

    /// The element of a literal that this is the key of.
    pub fn keyed_element(&self) -> Option<&'f Element> {
        let (key, literal): (&Expr, &'f Expr) = self.expr(0).zip(self.expr(1))?;
        tree::element_at(literal, key.span.start)
            .filter(|it| it.key.as_ref().is_some_and(|own| own.span == key.span))
    }

    /// How many selectors, indices and stars are applied to this expression.
    pub fn parts_taken(&self) -> usize {
        let is_applied =
            |level: &usize| match (self.expr(level + 1).map(|outer| &outer.kind), self.expr(*level)) {
                (
                    Some(
                        ExprKind::Paren(operand)
                        | ExprKind::Selector { operand, .. }
                        | ExprKind::Index { operand, .. }
                        | ExprKind::Unary { operator: Operator::Star, operand },
                    ),
                    Some(inner),
                ) => operand.span == inner.span,
                _ => false,
            };
        (0..).take_while(is_applied).count()
    }

    /// The innermost closure around this.
    pub fn closure(&self) -> Option<&'f Span> {
        let is_closure =
            |node: &Node<'f>| matches!(node, Node::Expr(Expr { kind: ExprKind::Closure(_), .. }));
        self.0.iter().copied().rfind(is_closure).map(Node::span)
    }

    /// The outermost parentheses around this expression, or else itself.
    pub fn outside_parentheses(&self) -> Self {
        let is_parenthesis =
            |level: &usize| self.expr(*level).is_some_and(|it| matches!(it.kind, ExprKind::Paren(_)));
        Self(self.0[..self.0.len() - (1..).take_while(is_parenthesis).count()].to_vec())
    }

    /// Whether this is the `x` of `&x` or of `&(x)`.
    pub fn is_addressed(&self) -> bool {
        self.outside_parentheses().expr(1).and_then(tree::addressed).is_some()
    }
}
