//! Takes the uses of a retired field out of a function. From then on the field would always be
//! unset, so code that asks for it has one outcome.

use std::collections::HashSet;

use super::encoding::Coder;
use super::gaps;
use super::uses::{Action, Function, Use, Uses};
use crate::base::fix::{Patch, TextEdit};
use crate::base::names::folded;
use crate::base::source::Span;
use crate::edit::go::{Ancestry, Body, Draft, Role, branches, layout, tree};
use crate::golang::syntax::{Expr, ExprKind, IfArm, Node, Operator, Stmt, StmtKind};

/// Words by which a comment shows that it is about the old field.
const TELLING_WORDS: [&str; 6] = ["deprecated", "fall back", "fallback", "legacy", "old ", "removed"];

/// The outer ones come first, as they make those inside them needless.
pub fn patches(function: &Function<'_>) -> Vec<Patch> {
    let (body, copies): (&Body<'_>, HashSet<usize>) = (&function.body, gaps::copied_reads(function));
    let mut patches: Vec<Patch> = Vec::new();
    for uses in &function.uses {
        let remover = Remover { function, body, uses };
        let is_fallback =
            |read: &Use<'_>| copies.contains(&read.name.start) || gaps::is_fallback(body, uses, read);
        // What is read back may be the only source of the peer's value.
        let is_read_back = uses.old.iter().any(|read| read.is_read() && !is_fallback(read));
        for old in &uses.old {
            if old.is_read() {
                patches.extend(is_fallback(old).then(|| remover.read(old)).flatten());
            } else if !is_read_back {
                patches.extend(remover.write(old).map(|edit| Patch::new(&body.file.source, vec![edit])));
            }
        }
        patches.extend(uses.peer.iter().filter_map(|read| remover.needless_test(read)));
    }
    patches.sort_by_key(|patch| patch.edits.iter().map(|edit| edit.span.start).min());
    patches
}

struct Remover<'b, 'f> {
    function: &'b Function<'f>,
    body: &'b Body<'f>,
    uses: &'b Uses<'f>,
}

impl<'f> Remover<'_, 'f> {
    fn removal(&self, span: &Span) -> TextEdit {
        layout::removal(self.body.file, span, |comment| {
            let comment: String = comment.to_lowercase();
            let name: String = folded(self.uses.migration.old.name());
            let mut words = comment.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            TELLING_WORDS.iter().any(|word| comment.contains(word))
                || (name.len() > 4 && words.any(|word| folded(word) == name))
        })
    }

    fn patch(&self, edits: Vec<TextEdit>) -> Patch {
        Patch::new(&self.body.file.source, edits)
    }

    fn write(&self, write: &Use<'f>) -> Option<TextEdit> {
        let migration = self.uses.migration;
        let is_superseded = migration.peer.is_none()
            || gaps::is_nil_element(self.body, write)
            || gaps::sets_peer(self.body, self.uses, write);
        let span: Span = match write.action {
            _ if migration.is_choice() || !is_superseded => return None,
            Action::Element(element) => element.span(),
            Action::Overwrite | Action::Change => return None,
            _ => {
                let statement: &Stmt = write.anchor.as_ref()?.statement;
                matches!(statement.kind, StmtKind::Assign { .. } | StmtKind::Expr(_))
                    .then(|| statement.span.clone())?
            }
        };
        Some(self.removal(&span))
    }

    fn read(&self, read: &Use<'f>) -> Option<Patch> {
        if let Some((test, outcome)) = self.test_of(read) {
            return branches::settle(self.body, &test, outcome, &|span| self.removal(span))
                .map(|edits| self.patch(edits));
        }
        let statement: &Stmt = read.anchor.as_ref()?.statement;
        let whole: &Expr = read.place.expr(0)?;
        // The read, or a part of it such as `.Duration`.
        let is_of_read = |value: &Expr| {
            value.span.start <= whole.span.start
                && value.span.start + "*".len() >= whole.span.start
                && !matches!(value.kind, ExprKind::Binary { .. })
        };
        let edit: TextEdit = match &statement.kind {
            _ if self.body.is_test() && is_assertion(self.body, statement) => self.removal(&statement.span),
            StmtKind::Range(range) if range.subject.span == whole.span => self.removal(&statement.span),
            StmtKind::Assign { .. }
                if tree::assignment(statement).is_some_and(|(_, value)| is_of_read(value)) =>
            {
                self.removal(&statement.span)
            }
            StmtKind::Define { .. } => {
                return self.declaration(read, statement).or_else(|| self.argument(read));
            }
            StmtKind::Return(values)
                if values.iter().any(|value| is_of_read(value) && value.span.contains(&whole.span.start)) =>
            {
                let value: &Expr = values.iter().find(|value| value.span.contains(&whole.span.start))?;
                return self.zero(read, value);
            }
            _ => return self.argument(read),
        };
        Some(self.patch(vec![edit]))
    }

    /// The comparison that asks whether the field is set, and its outcome.
    fn test_of(&self, read: &Use<'f>) -> Option<(Ancestry<'f>, bool)> {
        if matches!(read.action, Action::Has) {
            return Some((read.place.clone(), false));
        }
        let mut value: Ancestry<'f> = read.place.clone();
        // `if d := m.GetOld(); d != nil`
        if let Some((name, _)) = read.place.stmt(1).and_then(tree::definition)
            && read.place.stmt(2).is_some_and(|outer| matches!(outer.kind, StmtKind::If { .. }))
            && read.anchor.as_ref()?.statement.span.start != name.span.start
        {
            value = self.body.ancestry_of(&self.body.locals.named_by(name)?.mentions.first()?.span);
        }
        if value
            .expr(1)
            .and_then(|parent| tree::call(self.body.file, parent))
            .is_some_and(|call| call.name == "len")
        {
            value = value.parent();
        }
        let (left, operator, right) = tree::sides(value.expr(1)?)?;
        let symbol: &str = self.body.text(&(left.span.end..right.span.start)).trim();
        let is_test = left.span == value.expr(0)?.span
            && tree::is_zero(self.body.file, right)
            && ["==", "!=", ">"].contains(&symbol);
        is_test.then(|| (value.parent(), operator == Operator::Equal))
    }

    fn coder(&self, read: &Use<'f>) -> Option<Coder<'_, 'f>> {
        let migration = self.uses.migration;
        let draft = Draft::new(self.body, read.anchor.clone());
        Some(Coder {
            draft,
            function: self.function,
            encoding: migration.encoding.as_ref()?,
            field: migration.old.name(),
        })
    }

    /// `x := m.GetOld()` becomes `var x T`, if the peer's value is put in `x` later.
    fn declaration(&self, read: &Use<'f>, statement: &Stmt) -> Option<Patch> {
        let (name, value) = tree::definition(statement)?;
        self.body.locals.named_by(name)?.mentions_as(Role::Assigned).next()?;
        let mut coder: Coder<'_, 'f> = self.coder(read)?;
        let ty: String = if value.span == *read.span() {
            coder.old_type()
        } else {
            let member: &str = self.plain_member(read, value)?;
            coder.draft.qualified("time", member)
        };
        coder.draft.edit(statement.span.clone(), format!("var {} {ty}", self.body.text(&name.span)));
        coder.draft.finish().patch.ok()
    }

    /// The member, if `value` is `read.Time` or `read.Duration`.
    fn plain_member(&self, read: &Use<'_>, value: &Expr) -> Option<&'static str> {
        let member: &str = self.uses.migration.encoding.as_ref()?.plain_member()?;
        (value.span.start == read.span().start
            && self.body.text(&(read.span().end..value.span.end)).strip_prefix('.') == Some(member))
        .then_some(member)
    }

    fn zero(&self, read: &Use<'f>, value: &Expr) -> Option<Patch> {
        let mut coder: Coder<'_, 'f> = self.coder(read)?;
        let zero: String = match self.plain_member(read, value) {
            Some("Duration") => "0".to_owned(),
            Some(member) => format!("{}{{}}", coder.draft.qualified("time", member)),
            None => (value.span == *read.span()).then(|| "nil".to_owned())?,
        };
        coder.draft.edit(value.span.clone(), zero);
        coder.draft.finish().patch.ok()
    }

    /// `choose(m.GetPeer(), m.GetOld())`
    fn argument(&self, read: &Use<'f>) -> Option<Patch> {
        let call = tree::call(self.body.file, read.place.expr(1)?)?;
        let has_peer = self
            .uses
            .peer
            .iter()
            .any(|peer| call.arguments.iter().any(|argument| argument.span == *peer.span()));
        has_peer.then(|| self.zero(read, read.place.expr(0)?)).flatten()
    }

    /// `AsDuration` gives zero for nil, so with no fallback `var d` and its `if` come to one call.
    fn needless_test(&self, read: &Use<'f>) -> Option<Patch> {
        let (anchor, locals) = (read.anchor.as_ref()?, &self.body.locals);
        let StmtKind::If { arms, otherwise: None } = &anchor.statement.kind else { return None };
        let [IfArm { init: Some(init), condition, body, .. }] = &arms[..] else { return None };
        let [setting] = &body.statements[..] else { return None };
        let ((peer, getter), (target, value)) = (tree::definition(init)?, tree::assignment(setting)?);
        let peer: &str = self.body.text(&peer.span);
        let local = locals.named_by(target)?;
        let declaration: &Stmt = local.statement?;
        let is_pattern = getter.span == *read.span()
            && self.body.text(&condition.span) == format!("{peer} != nil")
            && self.body.text(&value.span) == format!("{peer}.AsDuration()")
            && self.body.text(&(declaration.span.start..anchor.statement.span.start)).trim_end()
                == format!("var {} time.Duration", self.body.text(&local.name));
        if !is_pattern {
            return None;
        }
        let (both, duration) = (
            declaration.span.start..anchor.statement.span.end,
            format!("{}.AsDuration()", self.body.text(&getter.span)),
        );
        let is_stable = locals.within(Node::Expr(getter)).iter().all(|message| {
            !message.is_changed_after(both.start) && locals.called(self.body.text(&message.name)).len() == 1
        });
        Some(self.patch(match &local.mentions[..] {
            [_, only]
                if is_stable
                    && only.role == Role::Read
                    && !self.body.file.source.before(only.span.start).ends_with('&') =>
            {
                vec![self.removal(&both), TextEdit::new(only.span.clone(), duration)]
            }
            _ => vec![TextEdit::new(both, format!("{} := {duration}", self.body.text(&local.name)))],
        }))
    }
}

/// `assert.Equal(…)`, or an `if` that only fails the test.
fn is_assertion(body: &Body<'_>, statement: &Stmt) -> bool {
    let call = |statement: &Stmt| match &statement.kind {
        StmtKind::Expr(expr) => tree::call(body.file, expr).map(|call| {
            (call.operand.map(|operand| body.text(&operand.span).to_owned()), call.name.to_owned())
        }),
        _ => None,
    };
    match &statement.kind {
        StmtKind::If { arms, otherwise: None } => {
            arms.iter().flat_map(|arm| &arm.body.statements).all(|inner| {
                call(inner).is_some_and(|(_, name)| name.starts_with("Fatal") || name.starts_with("Error"))
            })
        }
        _ => call(statement)
            .is_some_and(|(package, _)| matches!(package.as_deref(), Some("assert" | "require"))),
    }
}
