//! Takes the uses of a retired field out of a function. From then on the field would always be
//! unset, so code that asks for it has one outcome.

use std::collections::HashSet;

use super::encoding::{Coder, zero_of};
use super::migration::{Container, Form};
use super::uses::{Action, Function, Use, Uses};
use super::{gaps, known, presence, readers};
use crate::base::fix::{Patch, TextEdit};
use crate::base::source::Span;
use crate::edit::go::{Body, Draft, branches, layout, tidy, tree};
use crate::golang::ir::{Make, OpId, OpKind, VariableId};
use crate::golang::syntax::{Expr, IfArm, Stmt, StmtKind};
use crate::golang::typed::Access;

/// The outer ones come first, as they make those inside them needless.
pub fn patches(function: &Function<'_>) -> Vec<Patch> {
    let (body, copies): (&Body<'_>, HashSet<usize>) = (&function.body, gaps::copied_reads(function));
    let mut patches: Vec<Patch> = Vec::new();
    for uses in &function.uses {
        let remover = Remover { body, uses };
        let (reads, writes): (Vec<&Use<'_>>, Vec<&Use<'_>>) = uses.old.iter().partition(|old| old.is_read());
        let is_copy = |read: &Use<'_>| copies.contains(&read.name.start);
        let (fallbacks, others): (Vec<&Use<'_>>, Vec<&Use<'_>>) =
            reads.into_iter().partition(|read| gaps::can_go(body, uses, read));
        patches.extend(
            fallbacks.into_iter().filter(|read| !is_copy(read)).filter_map(|read| remover.read(read)),
        );
        // What is read back may be the only source of the peer's value.
        if others.into_iter().all(is_copy) {
            patches.extend(writes.into_iter().filter_map(|write| remover.write(write)));
        }
        patches.extend(uses.peer.iter().filter_map(|read| remover.needless_test(read)));
    }
    patches.sort_by_key(|patch| patch.edits.iter().map(|edit| edit.span.start).min());
    patches
}

struct Remover<'b, 'f> {
    body: &'b Body<'f>,
    uses: &'b Uses<'f>,
}

impl<'f> Remover<'_, 'f> {
    fn removal(&self, span: &Span) -> TextEdit {
        layout::removal(self.body.file, span)
    }

    fn patch(&self, edits: Vec<TextEdit>) -> Patch {
        Patch::new(&self.body.file.source, edits)
    }

    /// A call in the value stays, as a statement of its own.
    fn write(&self, write: &Use<'f>) -> Option<Patch> {
        let (body, migration) = (self.body, self.uses.migration);
        let is_superseded = migration.peer.is_none()
            || write.is_nil_element(body)
            || presence::is_superseded(body, self.uses, write);
        if migration.is_choice()
            || !is_superseded
            || matches!(write.action, Action::Overwrite | Action::Change)
        {
            return None;
        }
        let key: Option<&Expr> = if let Action::Insert { key, .. } = write.action { Some(key) } else { None };
        let parts = || write.receiver.into_iter().chain(key).chain(write.value());
        let acts: Vec<String> = tidy::acts_of(body, parts());
        let removal = |span: &Span| layout::removal_keeping_comments(body.file, span);
        let mut draft = Draft::new(body, write.anchor.clone());
        if let Action::Element(element) = write.action {
            for part in tidy::acting_parts(body, &element.value) {
                draft.hoisted(part);
            }
            acts.into_iter().for_each(|act| draft.prepare_always(act));
            let TextEdit { span, text } = removal(&element.span());
            draft.edit(span, text);
        } else {
            let statement: &Stmt = write.anchor.as_ref()?.statement;
            let is_own = write.at.statements().last().is_some_and(|own| own.span == statement.span);
            if !is_own || !matches!(statement.kind, StmtKind::Assign { .. } | StmtKind::Expr(_)) {
                return None;
            } else if acts.is_empty() {
                let TextEdit { span, text } = removal(&statement.span);
                draft.edit(span, text);
            } else {
                draft.rewrite(acts.join("\n"));
            }
        }
        draft.finish().patch.ok()
    }

    fn read(&self, read: &Use<'f>) -> Option<Patch> {
        let (body, statement) = (self.body, read.anchor.as_ref()?.statement);
        if body.is_test()
            && gaps::is_assertion(body, statement)
            && !presence::is_fallback(body.code, self.uses, read)
        {
            return Some(self.patch(vec![self.removal(&statement.span)]));
        }
        if !body.code.is_idle(&read.receiver?.span) {
            return None;
        }
        let is_in_header = read
            .at
            .stmt(2)
            .is_some_and(|outer| outer.span == statement.span && !tree::arms(outer).is_empty());
        let through_variable = || presence::indirect_test(body.code, read).filter(|_| is_in_header);
        if let Some(test) = presence::direct_test(body.code, read).or_else(through_variable) {
            let at = body.ancestry_of(body.code.span(test.op));
            return branches::settle(body, &at, test.if_unset).map(|edits| self.patch(edits));
        }
        let mut coder: Option<Coder<'_, 'f>> = self.uses.migration.encoding.as_ref().map(|encoding| Coder {
            draft: Draft::new(body, read.anchor.clone()),
            encoding,
            field: self.uses.migration.old.name(),
        });
        let plain: Option<&Expr> =
            coder.as_ref().and_then(|coder| readers::plain_part(body, &coder.encoding.form, read));
        let value: &Expr = plain.or(read.at.expr(0))?;
        // The read itself, or a part of what it gives.
        let is_all_of = |whole: &'f Expr| {
            whole.span == value.span
                || read.at.expr(read.at.parts_taken()).is_some_and(|part| part.span == whole.span)
        };
        let given = tree::assignment(statement).filter(|(_, given)| is_all_of(given));
        match &statement.kind {
            StmtKind::Range(range) if range.subject.span == value.span => {
                Some(self.patch(vec![self.removal(&statement.span)]))
            }
            _ if given.is_some_and(|(target, _)| self.is_still_zero(target, read)) => {
                Some(self.patch(vec![self.removal(&statement.span)]))
            }
            _ => self.zeroed(coder.take()?, read, value, statement),
        }
    }

    /// Whether `target` is a variable that nothing has used on the way to `read`.
    fn is_still_zero(&self, target: &Expr, read: &Use<'f>) -> bool {
        self.declared_without_value(target)
            .is_some_and(|variable| self.body.code.accesses_before(variable, read.op).next().is_none())
    }

    /// The variable that `name` is, if that is a named result or declared as `var name T`.
    fn declared_without_value(&self, name: &Expr) -> Option<VariableId> {
        let (code, variable) = (self.body.code, self.body.variable(name)?);
        matches!(code.kind(code.initial(variable)?), OpKind::Make(Make::Zero)).then_some(variable)
    }

    /// Puts zero in the place of `value`, which is `read` or its plain part. `x := value` becomes `var x T`.
    fn zeroed(
        &self,
        mut coder: Coder<'_, 'f>,
        read: &Use<'f>,
        value: &Expr,
        statement: &Stmt,
    ) -> Option<Patch> {
        let (form, is_plain) = (&coder.encoding.form, value.span != *read.span());
        let is_whole = |whole: &Expr| whole.span == value.span;
        if let Some((name, _)) = tree::definition(statement).filter(|(_, whole)| is_whole(whole)) {
            let ty: String = match (form, form.plain_member()) {
                (Form::Cast(_, to), _) if is_plain => (*to).to_owned(),
                (_, Some(member)) if is_plain => coder.draft.qualified("time", member),
                _ => format!(
                    "{}{}",
                    if readers::gives_pointer(self.body, read) { "*" } else { "" },
                    coder.old_type()
                ),
            };
            coder.draft.edit(statement.span.clone(), format!("var {} {ty}", self.body.text(&name.span)));
            return coder.draft.finish().patch.ok();
        }
        let is_typed = match &statement.kind {
            StmtKind::Return(values) | StmtKind::Assign { values, .. } => values.iter().any(is_whole),
            _ => false,
        };
        let zero: String = match (form, form.plain_member()) {
            (_, Some("Time")) if is_plain => format!("{}{{}}", coder.draft.qualified("time", "Time")),
            _ if is_plain => "0".to_owned(),
            (Form::Cast(from, _), _)
                if coder.encoding.container == Container::None
                    && !readers::gives_pointer(self.body, read) =>
            {
                zero_of(from).to_owned()
            }
            _ => "nil".to_owned(),
        };
        coder.draft.edit(value.span.clone(), zero);
        coder.draft.finish().patch.ok().filter(|_| is_typed)
    }

    /// A cast and `AsDuration` give zero for an unset peer. So with no fallback, `var x` and its `if` come to
    /// one expression.
    fn needless_test(&self, read: &Use<'f>) -> Option<Patch> {
        let (body, anchor) = (self.body, read.anchor.as_ref().filter(|_| read.access == Access::Get)?);
        let StmtKind::If { arms, otherwise: None } = &anchor.statement.kind else { return None };
        let [IfArm { init: Some(init), condition, body: branch, .. }] = &arms[..] else { return None };
        let [setting] = &branch.statements[..] else { return None };
        let ((peer, getter), (target, value)) = (tree::definition(init)?, tree::assignment(setting)?);
        let (peer, form) = (body.text(&peer.span), &self.uses.migration.encoding.as_ref()?.form);
        let (code, local) = (body.code, body.local(target)?);
        let variable =
            self.declared_without_value(target).filter(|it| code.is_flat_type(&code.ir[*it].ty))?;
        let declaration: &Stmt = local.statement?;
        let whole: String = match tree::call(value) {
            None if body.text(&value.span) == peer => body.text(&getter.span).to_owned(),
            Some(tree::Call { arguments: [only], .. })
                if matches!(code.kind(body.op(value)?), OpKind::Convert(_))
                    && body.text(&only.span) == peer =>
            {
                format!("{}{})", body.text(&(value.span.start..only.span.start)), body.text(&getter.span))
            }
            _ if body.text(&value.span) == format!("{peer}.AsDuration()") => {
                format!("{}.AsDuration()", body.text(&getter.span))
            }
            _ => return None,
        };
        let is_next = body.text(&(declaration.span.end..anchor.statement.span.start)).trim().is_empty();
        let is_alone =
            body.locals.all().filter(|other| declaration.span.contains(&other.name.start)).count() == 1;
        if !(is_next
            && is_alone
            && getter.span == *read.span()
            && body.text(&condition.span) == form.is_set(peer))
        {
            return None;
        }
        let both: Span = declaration.span.start..anchor.statement.span.end;
        let only_use: Option<OpId> = match code.accesses(variable).collect::<Vec<OpId>>()[..] {
            [_, only] if code.loaded_variable(only).is_some() && !code.is_exposed(variable) => Some(only),
            _ => None,
        };
        Some(self.patch(match only_use.filter(|only| known::means_the_same_at(body, getter, *only)) {
            Some(only) => vec![
                layout::removal_keeping_comments(body.file, &both),
                TextEdit::new(code.span(only).clone(), whole),
            ],
            None => vec![TextEdit::new(both, format!("{} := {whole}", body.text(&local.name)))],
        }))
    }
}
