//! Lowers the expressions that name a variable or a part of one.

use super::Lowering;
use crate::golang::ir::{Container, Field, MessageId, OpId, Owner, Place, Root, Selector, Step};
use crate::golang::syntax::{Expr, ExprKind, Operator};
use crate::golang::typed::{Access, Callee, GoType, Member, Selection, TypeName};

impl Step {
    pub(super) const ANY_ELEMENT: Self = Self::Element { index: None, container: Container::List };
    pub(super) const IN_CHANNEL: Self = Self::Element { index: None, container: Container::Channel };

    /// Into a value whose underlying type is `ty`.
    pub(super) fn element(index: Option<OpId>, ty: &GoType) -> Self {
        let container = if matches!(ty, GoType::List(_)) { Container::List } else { Container::Map };
        Self::Element { index, container }
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn place(&mut self, expr: &'p Expr) -> Place {
        self.named_place(expr).unwrap_or_else(|| Place::of(Root::Value(self.value(expr))))
    }

    /// `None`, with nothing lowered, if `expr` computes a value of its own.
    pub(super) fn named_place(&mut self, expr: &'p Expr) -> Option<Place> {
        let global: Option<&TypeName> = match self.typing.callee(expr) {
            Some(Callee::External(name)) => Some(name),
            Some(_) => return None,
            None => self.typing.package_value(expr),
        };
        if let Some(name) = global {
            return Some(Place::of(Root::Global(name.clone())));
        }
        match &expr.kind {
            ExprKind::Name => {
                let declaration = self.typing.variable(&expr.span)?;
                Some(Place::of(Root::Variable(self.variable(declaration))))
            }
            ExprKind::Paren(inner) => self.named_place(inner),
            ExprKind::Selector { .. } => match self.typing.selection(expr).map(|selection| &selection.member)
            {
                Some(Member::Method(_) | Member::InterfaceMethod) => None,
                _ => self.selected(expr),
            },
            ExprKind::Call { callee, .. } => match self.typing.selection(callee)?.member {
                Member::Message(field) if field.access == Access::Get => self.selected(callee),
                Member::Oneof(_) | Member::Build => self.selected(callee),
                _ => None,
            },
            ExprKind::Index { operand, indices } => {
                let ty: GoType = self.program.underlying(self.typing.type_of(operand));
                let whole: Place = self.place(operand);
                let index: Option<OpId> = self.values(indices, 1).pop();
                Some(whole.then(Step::element(index, &ty)))
            }
            ExprKind::Slice { operand, bounds } => {
                let whole: Place = self.place(operand);
                Some(if self.values(bounds, 1).is_empty() { whole } else { whole.then(Step::Slice) })
            }
            ExprKind::Assert { operand, .. } => Some(self.place(operand)),
            ExprKind::Unary { operator: Operator::Star, operand } => {
                Some(self.place(operand).then(Step::Pointee))
            }
            _ => None,
        }
    }

    /// The field that `selector` names, itself or by a generated accessor.
    pub(super) fn selected(&mut self, selector: &'p Expr) -> Option<Place> {
        let ExprKind::Selector { operand, name } = &selector.kind else { return None };
        let (whole, written) =
            (self.place(operand), Selector { operand: operand.span.clone(), name: name.clone() });
        Some(self.select_field(whole, self.typing.selection(selector), self.typing.type_of(operand), written))
    }

    /// Goes through the embedded structs that promote the member. For a method, it ends at the receiver.
    pub(super) fn select_field(
        &self,
        mut place: Place,
        selection: Option<&Selection<'p>>,
        operand_type: &GoType,
        written: Selector,
    ) -> Place {
        for (owner, name) in selection.iter().flat_map(|selection| &selection.through) {
            let embedded =
                Field { owner: Owner::of_struct(owner.as_ref()), name: name.clone(), is_transparent: true };
            place.steps.push(Step::Field(embedded, written.clone()));
        }
        let text: &str = self.text(&written.name);
        let (owner, name, is_transparent) = match selection.map(|it| (&it.member, it.owner.as_ref())) {
            None => (Owner::of_struct(operand_type.name()), text.into(), false),
            Some((Member::Field { name, is_embedded }, owner)) => {
                (Owner::of_struct(owner), name.clone(), *is_embedded)
            }
            Some((Member::Message(it), _)) => {
                (Owner::Message(MessageId::of(it.message)), it.field.name().into(), false)
            }
            Some((Member::Oneof(message), _)) => (Owner::Message(MessageId::of(message)), text.into(), true),
            Some((Member::Method(_) | Member::InterfaceMethod | Member::Build, _)) => return place,
        };
        place.then(Step::Field(Field { owner, name, is_transparent }, written))
    }
}
