//! The form of a copy: the one expression that converts, and the test and the loop around it.

use super::{Assignment, BOXES, MOST_VARIABLES, Reader};
use crate::base::source::Span;
use crate::drift::Direction;
use crate::edit::cure::form::{Form, Level};
use crate::edit::cure::helpers::takes_nil;
use crate::edit::cure::types;
use crate::edit::go::{Called, Local, tree};
use crate::edit::peers::Container;
use crate::golang::syntax::{Expr, ExprKind, Operator, Stmt, StmtKind};

impl<'f> Reader<'_, 'f> {
    /// Follows `last` back through variables to the one expression that converts.
    pub(super) fn form(&self, mut last: Assignment<'f>) -> Option<Form> {
        let (body, is_sent) = (self.body, self.conversion.direction == Direction::ToProto);
        let (mut around, mut is_addressed): (Vec<(&Stmt, Span)>, bool) = (Vec::new(), false);
        for _ in 0..MOST_VARIABLES {
            around.extend(self.own_statements_around(&last.place).map(|outer| (outer, last.place.clone())));
            last.value = self.appended(last.value).unwrap_or(last.value);
            if let Some(value) = self.boxed(last.value) {
                (last.value, is_addressed) = (value, true);
            }
            let local: Option<&Local<'f>> = body.locals.named_by(last.value);
            let Some(local) = local.filter(|local| local.ranges_over().is_none()) else { break };
            [last] = self.assignments(local)?.try_into().ok()?;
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
                StmtKind::Range(range) if each.is_none() && self.is_plain(&range.subject, 1) => {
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
        let mut form = Form::new(level, self.template(last.value, each)?, &body.home.package);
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
            || matches!(body.called(last.value), Some(Called::Function(function)) if takes_nil(function))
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

    /// The `x` of `&x`, where that is a variable, and of `proto.Int64(x)` or `x.Enum()`.
    fn boxed(&self, expr: &'f Expr) -> Option<&'f Expr> {
        let enumerated = || match tree::call(self.body.file, expr)? {
            call if call.name == "Enum" && self.wire.go.is_pointer => call.operand,
            _ => None,
        };
        let variable = tree::addressed(expr).filter(|name| self.body.locals.named_by(name).is_some());
        variable.or_else(|| self.argument_of(expr, &BOXES)).or_else(enumerated)
    }

    fn is_cast(&self, expr: &'f Expr) -> bool {
        match &expr.kind {
            ExprKind::Name => true,
            ExprKind::Unary { operator: Operator::Star, operand } => self.is_cast(operand),
            _ if let Some(value) = self.cast_value(expr) => self.is_cast(value),
            _ => self.is_source(expr),
        }
    }
}
