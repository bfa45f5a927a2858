//! Whether a copy leaves the value as it is, at most cast or wrapped.

use super::{BOXES, Reader, lists};
use crate::base::source::Span;
use crate::edit::peers::{DURATION_PACKAGE, TIMESTAMP_PACKAGE};
use crate::golang::syntax::{Expr, ExprKind, Operator};

/// Packages, and their functions that give the same value in another wrapping.
const WRAPPERS: [(&str, &str); 4] = [
    (DURATION_PACKAGE, "New"),
    (TIMESTAMP_PACKAGE, "New"),
    ("k8s.io/apimachinery/pkg/apis/meta/v1", "NewMicroTime NewTime"),
    ("bytes", "Clone"),
];
/// The methods and fields of times and durations that do so.
const UNWRAPPERS: &str = "AsDuration AsTime Duration Local Time UTC";

impl<'f> Reader<'_, 'f> {
    pub(super) fn is_plain(&self, expr: &'f Expr, variables_left: usize) -> bool {
        let inner = |expr: &'f Expr| self.is_plain(expr, variables_left);
        let is_unwrapper = |name: &Span| lists(UNWRAPPERS, self.body.text(name));
        match &expr.kind {
            _ if self.is_source(expr) => true,
            ExprKind::Paren(operand)
            | ExprKind::Unary { operator: Operator::Star | Operator::Ampersand, operand } => inner(operand),
            ExprKind::Slice { operand, bounds } => bounds.is_empty() && inner(operand),
            ExprKind::Unary { .. } | ExprKind::Binary { .. } => false,
            ExprKind::Name
                if let Some(local) = self.body.locals.named_by(expr)
                    && local.statement.is_some() =>
            {
                let earlier =
                    |value: &'f Expr| variables_left > 0 && self.is_plain(value, variables_left - 1);
                match (local.ranges_over(), self.assignments(local)) {
                    (Some(whole), _) => earlier(whole),
                    (None, Some(all)) if !all.is_empty() => all.iter().all(|it| earlier(it.value)),
                    (None, _) => self.is_traced_unchanged(),
                }
            }
            _ if let Some(value) = self.cast_value(expr) => inner(value),
            _ if let Some(value) = self.appended(expr) => inner(value),
            _ if let Some(value) = self.argument_of(expr, &BOXES).or(self.argument_of(expr, &WRAPPERS)) => {
                inner(value)
            }
            ExprKind::Call { callee, .. }
                if let ExprKind::Selector { operand, name } = &callee.kind
                    && is_unwrapper(name)
                    && self.body.is_library_value(operand) =>
            {
                inner(operand)
            }
            ExprKind::Selector { operand, name }
                if is_unwrapper(name) && self.body.is_library_value(operand) =>
            {
                inner(operand)
            }
            ExprKind::Composite { elements, .. }
                if let [only] = &elements[..]
                    && only.key.as_ref().is_some_and(|key| is_unwrapper(&key.span)) =>
            {
                inner(&only.value)
            }
            _ => self.is_traced_unchanged(),
        }
    }
}
