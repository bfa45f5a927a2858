//! Reads a copy that the code has: whether it leaves the value as it is, and else in what form it converts.

mod form;
mod plain;
mod template;
mod variables;

use self::variables::Assignment;
use super::form::Form;
use super::wire::Wire;
use crate::drift::{ComparedField, Comparison, Conversion, Direction, Outcome};
use crate::edit::go::Body;
use crate::golang::ir::{OpId, OpKind, Selector};
use crate::golang::typed::{Access, GoType, TypeName};

/// What one conversion does to the value of one struct field.
#[derive(Clone)]
pub struct Reading {
    /// The value stays what it is, at most cast or wrapped.
    pub is_plain: bool,
    /// `None` if it cannot be written again for another field.
    pub form: Option<Form>,
}

pub struct Reader<'r, 'f> {
    pub body: &'r Body<'f>,
    pub comparison: &'r Comparison<'r>,
    pub conversion: &'r Conversion,
    pub index: usize,
    pub wire: &'r Wire,
}

impl Reader<'_, '_> {
    pub fn read(&self) -> Reading {
        let copies = self.conversion.copies.iter().filter(|copy| copy.go_field == self.index);
        let assignments: Option<Vec<Assignment>> = copies
            .map(|copy| {
                let value: OpId = self.body.code.ir.op_at(&copy.value)?;
                let is_fallible = matches!(self.body.code.ir[value].ty, GoType::Tuple(_));
                Some(Assignment { place: copy.statement.clone(), value, is_fallible })
            })
            .collect();
        match assignments.map(|all| self.without_blanks(all)) {
            Some(all) if !all.is_empty() => Reading {
                is_plain: all.iter().all(|it| self.is_plain(it.value)),
                form: if let [only] = &all[..] { self.form(only.clone()) } else { None },
            },
            // The copy is in another function.
            _ => Reading { is_plain: self.is_traced_unchanged(), form: None },
        }
    }

    fn go_field(&self) -> &ComparedField<'_> {
        &self.comparison.go_fields[self.index]
    }

    /// Whether drift, which also looks into functions, saw the value arrive as it is.
    fn is_traced_unchanged(&self) -> bool {
        matches!(self.conversion.outcomes[self.index], Outcome::Copied { scale: Some(1.0) })
    }

    /// Whether `operand.name` reads the struct field, or in the other direction its field.
    fn is_source(&self, Selector { operand, name }: &Selector) -> bool {
        let (body, go_field) = (self.body, self.go_field());
        if self.conversion.direction == Direction::ToProto {
            let is_owner = |owner: TypeName| {
                owner == self.comparison.go || go_field.promoted_from.iter().any(|it| **it == *owner.name)
            };
            return *body.text(name) == *go_field.go.name
                && (self.conversion.site.source.as_deref() == Some(body.text(operand))
                    || body.program.name_of(body.typing.type_at(operand)).is_some_and(is_owner));
        }
        let mut fields = go_field.field.iter().chain(&go_field.superseded);
        body.typing.message_field(name).is_some_and(|member| {
            matches!(member.access, Access::Field | Access::Get)
                && fields.any(|field| field.full_name == member.field.full_name)
        })
    }

    /// The `x` of `append(list, x)`.
    fn appended(&self, op: OpId) -> Option<OpId> {
        let call = self.body.code.call(op)?;
        let [_, element] = call.arguments[..] else { return None };
        (self.body.code.calls_builtin(op, "append") && !call.is_spread).then_some(element)
    }

    /// The `x` of `T(x)`. A type of a package that is not read looks like a function, but two are known.
    fn cast_value(&self, op: OpId) -> Option<OpId> {
        let mut known = self.wire.go_names.iter().chain(self.go_field().go.ty.core_name());
        match (self.body.code.kind(op), self.body.code.called(op)) {
            (OpKind::Convert(value), _) => Some(*value),
            (OpKind::Call(call), Some((package, name)))
                if !call.has_receiver && known.any(|ty| ty.is(package, name)) =>
            {
                call.arguments.first().copied()
            }
            _ => None,
        }
    }
}
