//! Lowers each expression to the operation that gives its value.

use super::Lowering;
use crate::base::source::Span;
use crate::golang::ir::{Constant, Make, OpId, OpKind, Place, Root, Selector, Step};
use crate::golang::syntax::{Element, Expr, ExprKind, Operator};
use crate::golang::typed::{Basic, Callee, GoType, Member};

impl<'p> Lowering<'_, 'p> {
    /// What `expressions` give to `count` targets.
    pub(super) fn values(&mut self, expressions: &'p [Expr], count: usize) -> Vec<OpId> {
        let ([only], true) = (expressions, count > 1) else {
            return expressions.iter().map(|expr| self.value(expr)).collect();
        };
        if !matches!(only.bare().kind, ExprKind::Call { .. }) {
            let value: OpId = self.value(only);
            return vec![value, self.add(OpKind::Presence(value), &only.span, GoType::Basic(Basic::Bool))];
        }
        let call: OpId = self.call(only.bare(), count);
        let result = |index: usize| {
            self.add(OpKind::Result(call, index), &only.span, self.typing.type_of(only).result(index))
        };
        (0..count).map(result).collect()
    }

    /// An expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &'p Expr) -> OpId {
        match expr.bare().kind {
            ExprKind::Call { .. } => self.call(expr.bare(), 0),
            _ => self.value(expr),
        }
    }

    pub(super) fn value(&mut self, expr: &'p Expr) -> OpId {
        if let Some(place) = self.named_place(expr) {
            return self.value_of(expr, OpKind::Load(place));
        }
        let kind: OpKind = match (&expr.kind, self.typing.callee(expr)) {
            (_, Some(Callee::Function(function))) => {
                OpKind::Function { declared: Some(function.id()), receiver: None }
            }
            (ExprKind::Paren(inner), _) => return self.value(inner),
            (ExprKind::Composite { ty, elements }, _) => return self.literal(expr, ty.as_deref(), elements),
            (ExprKind::Closure(closure), _) => return self.closure(expr, closure),
            (ExprKind::Call { .. }, _) => return self.call(expr, 1),
            (_, Some(Callee::Type)) => OpKind::Constant(Constant::Other),
            (ExprKind::Selector { operand, .. }, _) => {
                let declared = match self.typing.selection(expr).map(|selection| &selection.member) {
                    Some(Member::Method(method)) => Some(method.id()),
                    _ => None,
                };
                OpKind::Function { declared, receiver: Some(self.value(operand)) }
            }
            (ExprKind::Unary { operator: Operator::Ampersand, operand }, _) => {
                OpKind::Address { of: self.place(operand), is_implied: false }
            }
            (ExprKind::Unary { operator: Operator::Arrow, operand }, _) => {
                OpKind::Load(self.place(operand).then(Step::IN_CHANNEL))
            }
            (ExprKind::Unary { operator, operand }, _) => {
                OpKind::Compute { operands: vec![self.value(operand)], operators: vec![*operator] }
            }
            (ExprKind::Binary { first, rest }, _) => {
                let operands = std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand));
                let operands: Vec<OpId> = operands.map(|operand| self.value(operand)).collect();
                OpKind::Compute { operands, operators: rest.iter().map(|(operator, _)| *operator).collect() }
            }
            _ => OpKind::Constant(constant(self.text(&expr.span))),
        };
        self.value_of(expr, kind)
    }

    fn literal(&mut self, literal: &'p Expr, written_type: Option<&Expr>, elements: &'p [Element]) -> OpId {
        let ty: &GoType = self.typing.type_of(literal);
        let start: Span =
            written_type.map_or(literal.span.start..literal.span.start + 1, |it| it.span.clone());
        let made: OpId = self.value_of(literal, OpKind::Make(Make::Literal(start.clone())));
        let underlying: GoType = self.program.underlying(ty.pointee());
        let is_container: bool = matches!(underlying, GoType::List(_) | GoType::Map(..));
        for element in elements {
            let (whole, selection) = (Place::of(Root::Value(made)), self.typing.element(element));
            let name = element.key.as_ref().filter(|key| !is_container && matches!(key.kind, ExprKind::Name));
            let place: Place = if selection.is_some() || name.is_some() {
                let name: Span = name.unwrap_or(&element.value).span.clone();
                self.select_field(whole, selection, ty, Selector { operand: start.clone(), name })
            } else {
                let index: Option<OpId> = element.key.as_ref().map(|key| self.value(key));
                whole.then(Step::element(index, &underlying))
            };
            let value: OpId = self.value(&element.value);
            self.store(place, value, &element.span());
        }
        made
    }
}

fn constant(text: &str) -> Constant {
    match text {
        "nil" => Constant::Nil,
        "true" | "false" => Constant::Bool(text == "true"),
        _ if text.starts_with(['"', '`']) => Constant::Text { is_empty: text.len() == 2 },
        _ if text.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
            text.replace('_', "").parse().map_or(Constant::Other, Constant::Number)
        }
        _ => Constant::Other,
    }
}
