//! The form of a copy: the one expression that converts, and the test and the loop around it.

use super::{Assignment, Reader};
use crate::base::source::Span;
use crate::drift::Direction;
use crate::edit::cure::form::{Form, Level};
use crate::edit::cure::helpers::takes_nil;
use crate::edit::cure::types;
use crate::edit::go::tree;
use crate::edit::peers::Container;
use crate::golang::ir::library::Fact;
use crate::golang::ir::{OpId, OpKind, Place, Root, Step, VariableId};
use crate::golang::syntax::{Expr, Stmt, StmtKind};

impl<'f> Reader<'_, 'f> {
    /// Follows `last` back through variables to the one expression that converts.
    pub(super) fn form(&self, mut last: Assignment) -> Option<Form> {
        let (body, is_sent) = (self.body, self.conversion.direction == Direction::ToProto);
        let (mut around, mut is_addressed): (Vec<(&Stmt, Span)>, bool) = (Vec::new(), false);
        let mut passed: Vec<VariableId> = Vec::new();
        loop {
            around.extend(self.own_statements_around(&last.place).map(|outer| (outer, last.place.clone())));
            last.value = self.appended(last.value).unwrap_or(last.value);
            if let Some(value) = self.boxed(last.value) {
                (last.value, is_addressed) = (value, true);
            }
            let Some(variable) = self.variable(last.value).filter(|it| self.ranged(*it).is_none()) else {
                break;
            };
            if passed.contains(&variable) {
                return None;
            }
            passed.push(variable);
            [last] = self.assignments(variable)?.try_into().ok()?;
        }
        let mut value: &Expr = body.expr(last.value)?;
        if self.variable(last.value).is_some() {
            value = tree::addressed(value).unwrap_or(value);
        }
        around.sort_by_key(|(outer, _)| outer.span.start);
        around.dedup_by_key(|(outer, _)| outer.span.start);

        let (mut each, mut guards): (Option<&Stmt>, Vec<&Expr>) = (None, Vec::new());
        for (outer, place) in around {
            match &outer.kind {
                StmtKind::If { arms, .. } if arms.first()?.body.span.contains(&place.start) => {
                    guards.push(&arms.first()?.condition);
                }
                // A test around the loop is of the whole list, and the new loop has its own.
                StmtKind::Range(range) if each.is_none() && self.is_plain(body.op(&range.subject)?) => {
                    (each, guards) = (Some(outer), Vec::new());
                }
                _ => return None,
            }
        }
        let (program, own) = (body.program, &self.go_field().go.ty);
        let level: Level = match each {
            Some(_) if types::spells_array(self.go_field().go.written_type()) => return None,
            Some(_) => Level::of(program, &types::element_of(program, own)?, Container::None)?,
            None => self.wire.level(program, &self.go_field().go)?,
        };
        let mut form = Form::new(level, self.template(value, each)?, &body.home.package);
        form.guard = match guards[..] {
            [] => None,
            [only] => Some(self.template(only, each)?),
            _ => return None,
        };
        // A field that is a pointer gets its value boxed where the form is written.
        if is_sent && self.wire.go.is_pointer && !std::mem::take(&mut is_addressed) {
            return None;
        }
        (form.is_addressed, form.is_fallible) = (is_addressed, last.is_fallible);
        form.is_cast = self.is_cast(last.value);
        form.takes_nil = form.value.spelling() == "$"
            || body.code.callee(last.value).is_some_and(takes_nil)
                && !form.value.spelling().contains(['*', '&']);
        Some(form)
    }

    /// The branches and loops around `place` that do not hold all the copies.
    fn own_statements_around(&self, place: &Span) -> impl Iterator<Item = &'f Stmt> {
        let copies = &self.conversion.copies;
        let holds_others = |outer: &Stmt| {
            copies.iter().any(|copy| copy.go_field != self.index)
                && copies.iter().all(|copy| outer.span.contains(&copy.statement.start))
        };
        let statements: Vec<&'f Stmt> = self.body.ancestry_of(place).statements().collect();
        statements.into_iter().filter(move |outer| {
            let is_branch = matches!(
                outer.kind,
                StmtKind::If { .. } | StmtKind::Range(_) | StmtKind::For(_) | StmtKind::Switch(_)
            );
            is_branch && !holds_others(outer)
        })
    }

    /// The variable that `op` loads, or takes the address of.
    fn variable(&self, op: OpId) -> Option<VariableId> {
        self.body.code.place(op)?.variable()
    }

    /// The `x` of `proto.Int64(x)` or `x.Enum()`. For the address of a variable, it is that operation itself.
    fn boxed(&self, op: OpId) -> Option<OpId> {
        let code = self.body.code;
        match code.kind(op) {
            OpKind::Address { of, .. } => of.variable().map(|_| op),
            _ if code.called_name(op) == Some("Enum") && self.wire.go.is_pointer => code.receiver(op),
            _ => code.argument_if(op, Fact::Boxes),
        }
    }

    fn is_cast(&self, mut op: OpId) -> bool {
        while let Some(inner) = self.cast_value(op) {
            op = inner;
        }
        let is_variable = |place: &Place| {
            !matches!(place.root, Root::Value(_))
                && place.steps.iter().all(|step| matches!(step, Step::Pointee))
        };
        self.reads_source(op) || self.body.code.place(op).is_some_and(is_variable)
    }
}
