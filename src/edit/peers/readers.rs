//! Makes code that reads an old field prefer its peer.

use super::encoding::{Coder, cast};
use super::migration::{Container, Form, Migration};
use super::uses::{Action, Use};
use super::widening;
use crate::edit::go::layout::block;
use crate::edit::go::{Body, Code, Draft, Edit, Evaluation, Local, tree};
use crate::golang::GoField;
use crate::golang::ir::{OpKind, Root, Step};
use crate::golang::syntax::{Expr, ExprKind, Operator};
use crate::golang::typed::{Access, GoType};

/// Splits `reads` into runs that one variable, set in front of the first, can serve.
pub fn runs<'a, 'f>(body: &Body<'f>, mut reads: Vec<&'a Use<'f>>) -> Vec<Vec<&'a Use<'f>>> {
    let mut runs: Vec<Vec<&Use<'f>>> = Vec::new();
    while let Some(&first) = reads.first() {
        let shares = |read: &&Use<'f>| read.name == first.name || can_serve(body, first, read);
        let (run, rest) = reads.into_iter().partition(shares);
        runs.push(run);
        reads = rest;
    }
    runs
}

/// Whether the value that `first` reads in front of its statement is the one that `later` would read.
fn can_serve<'f>(body: &Body<'f>, first: &Use<'f>, later: &Use<'f>) -> bool {
    let code: Code<'f> = body.code;
    first.anchor.as_ref().is_some_and(|anchor| anchor.scope.contains(&later.name.start))
        && code.is_same_place(&first.message, &later.message)
        && gives_pointer(body, first) == gives_pointer(body, later)
        && code.stay(&first.inputs(code), first.start(code), later.op)
}

/// Whether `read` is of a scalar's pointer, which a getter would not give.
pub fn gives_pointer<'f>(body: &Body<'f>, read: &Use<'f>) -> bool {
    let ty: Option<&GoType> = read.at.expr(0).map(|expr| body.typing.type_of(expr));
    read.access == Access::Field
        && matches!(ty, Some(GoType::Pointer(target)) if matches!(**target, GoType::Basic(_)))
}

pub fn edit<'f>(body: &Body<'f>, migration: &Migration<'_>, run: &[&Use<'f>]) -> Option<Edit> {
    let (first, encoding) = (*run.first()?, migration.encoding.as_ref()?);
    let receiver: &Expr = first.receiver?;
    let mut draft = Draft::new(body, first.anchor.clone());
    let code: Code<'f> = body.code;
    let is_guarded = first.anchor.as_ref().is_some_and(|anchor| anchor.evaluation == Evaluation::Sometimes);
    let is_pointer: bool = gives_pointer(body, first);
    let is_scalar = matches!(encoding.form, Form::Cast(..));
    if !code.is_repeatable(&receiver.span) {
        draft.doubt("a call in it would run twice");
    } else if is_guarded && (is_pointer || !takes_nil(body, first)) {
        draft.doubt("its statement does not always evaluate it");
    } else if !code.stay(&first.inputs(code), first.start(code), first.op) {
        draft.doubt("its statement may change the message first");
    } else if migration.is_choice() && run.iter().any(|read| read.access == Access::Field) {
        draft.doubt("the peer needs a case of its own");
    } else if is_scalar
        && (is_pointer && !encoding.peer_go.is_pointer || run.iter().any(|read| read.access == Access::Has))
    {
        draft.doubt("it asks whether the field is set");
    }
    let message: String = draft.hoisted(receiver);
    let (old, peer) = (&migration.old_go, &encoding.peer_go);
    let member = |field: &GoField| match &field.getter {
        Some(getter) if !is_pointer => format!("{message}.{getter}()"),
        _ => format!("{message}.{}", field.name),
    };
    let root: &str = tree::root(receiver).map_or("", |root| body.text(&root.span));
    let mut reader = Reader {
        coder: Coder { draft, encoding, field: migration.peer?.name() },
        old: member(old),
        peer: member(peer),
        names: [old.name.clone(), format!("{root}_{}", old.name)],
        is_pointer,
    };
    let part = |read: &&Use<'f>| match plain_part(body, &encoding.form, read) {
        None if widening::takes_any_width(body, &encoding.form, read) => read.at.expr(0),
        part => part,
    };
    let parts: Option<Vec<&Expr>> = run.iter().map(part).collect();
    match (parts, &encoding.form) {
        (Some(parts), _) if encoding.container == Container::None && !is_pointer => reader.plain(run, &parts),
        (_, Form::Cast(from, to)) if encoding.form.is_wider() => reader.coder.draft.doubt(format!(
            "it takes the value as `{from}`, which would cut the peer's; change the code to take `{to}`"
        )),
        _ => reader.whole(run),
    }
    Some(reader.coder.draft.finish())
}

/// Whether the message of `read` is a variable, or comes from one by generated getters alone, which take nil.
fn takes_nil<'f>(body: &Body<'f>, read: &Use<'f>) -> bool {
    let is_getter = |step: &Step| {
        matches!(step, Step::Field(field, written) if field.is_in_message()
            && body.typing.message_field(&written.name).is_some_and(|member| member.access == Access::Get))
    };
    // A place does not show the type assertions on its way.
    let is_asserted: bool = read.receiver.is_some_and(|message| tree::root(message).is_none());
    !matches!(read.message.root, Root::Value(_)) && read.message.steps.iter().all(is_getter) && !is_asserted
}

/// `read.Time`, `read.Duration`, or `read` converted to the peer's type, if that is all that is wanted of it.
pub fn plain_part<'f>(body: &Body<'f>, form: &Form, read: &Use<'f>) -> Option<&'f Expr> {
    let part: &Expr = read.at.expr(1)?;
    let is_plain = match (&part.kind, form) {
        (ExprKind::Selector { name, .. }, _) => {
            form.plain_member() == Some(body.text(name)) && !read.at.parent().is_addressed()
        }
        (ExprKind::Call { callee, .. }, Form::Cast(_, to)) => {
            body.op(part).is_some_and(|op| matches!(body.code.kind(op), OpKind::Convert(_)))
                && body.text(&callee.span) == *to
                && *to != "[]byte"
        }
        _ => false,
    };
    is_plain.then_some(part)
}

struct Reader<'b, 'f> {
    coder: Coder<'b, 'f>,
    /// The reads of the two fields.
    old: String,
    peer: String,
    /// For a variable that holds the value, the better first.
    names: [String; 2],
    /// They give pointers to scalars.
    is_pointer: bool,
}

impl<'f> Reader<'_, 'f> {
    /// The variable that the statement of `run` defines as `value`, if it can serve the whole run.
    fn defined_as(&self, run: &[&Use<'f>], value: &Expr) -> Option<&'f str> {
        let body: &Body<'f> = self.coder.draft.body;
        let (name, _) = tree::definition(run.first()?.anchor.as_ref()?.statement)
            .filter(|(_, whole)| whole.span == value.span)?;
        let local: &Local<'_> = body.local(name)?;
        let text: &str = body.text(&name.span);
        let is_seen = |read: &&Use<'_>| {
            body.locals.visible(text, read.name.start).is_some_and(|seen| seen.name == local.name)
        };
        let hides_message = self
            .old
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .any(|word| word == text);
        let (code, variable) = (body.code, local.variable?);
        let serves_others =
            code.only_value(variable).is_some() && !code.is_exposed(variable) && run[1..].iter().all(is_seen);
        (!hides_message && (run.len() == 1 || serves_others)).then_some(text)
    }

    fn new_variable(&mut self) -> String {
        self.coder.draft.variable(&[&self.names[0], &self.names[1]])
    }

    /// Every read wants the `time.Time`, the `time.Duration` or the wider number alone.
    fn plain(&mut self, run: &[&Use<'f>], parts: &[&Expr]) {
        let form: &Form = &self.coder.encoding.form;
        let defined: Option<&str> = parts.first().and_then(|first| self.defined_as(run, first));
        let name: String = defined.map_or_else(|| self.new_variable(), str::to_owned);
        let value: String = self.coder.draft.temporary(&form.peer_words());
        let branch = |read: &str, plain: &str| {
            block(&format!("if {value} := {read}; {}", form.is_set(&value)), &format!("{name} = {plain}"))
        };
        let code: String = match (form, form.plain_member()) {
            (Form::Cast(from, to), _) => {
                format!("{name} := {}\n{}", cast(&self.old, from, to), branch(&self.peer, &value))
            }
            (_, member) => {
                let member: &str = member.unwrap_or_default();
                let (preferred, other) = (
                    branch(&self.peer, &form.plain_value(&value)),
                    branch(&self.old, &format!("{value}.{member}")),
                );
                format!("var {name} {}\n{preferred} else {other}", self.coder.draft.qualified("time", member))
            }
        };
        if defined.is_some() {
            self.coder.draft.rewrite(code);
        } else {
            self.coder.draft.prepare(code);
        }
        for part in &parts[usize::from(defined.is_some())..] {
            self.replace(part, &name);
        }
        let (draft, &Form::Cast(_, to)) = (&mut self.coder.draft, form) else { return };
        for limit in
            run.iter().filter_map(|read| widening::limit_of(draft.body, read)).collect::<Vec<&Expr>>()
        {
            if !matches!(limit.kind, ExprKind::Literal) {
                draft.edit(limit.span.clone(), format!("{to}({})", draft.body.text(&limit.span)));
            }
        }
    }

    fn whole(&mut self, run: &[&Use<'f>]) {
        let is_value = |read: &&&Use<'f>| matches!(read.action, Action::Read);
        let defined: Option<&str> =
            run.first().filter(is_value).and_then(|first| self.defined_as(run, first.at.expr(0)?));
        let name: String = defined.map_or_else(|| self.new_variable(), str::to_owned);
        let preference: String = self.preference(&name);
        if defined.is_some() {
            self.coder.draft.follow(preference);
        } else {
            self.coder.draft.prepare(format!("{name} := {}\n{preference}", self.old));
        }
        for read in &run[usize::from(defined.is_some())..] {
            let Some(expr) = read.at.expr(0) else { continue };
            match (read.action, read.at.expr(1)) {
                (Action::Read, _) => self.replace(expr, &name),
                (_, Some(not @ Expr { kind: ExprKind::Unary { operator: Operator::Not, .. }, .. })) => {
                    self.replace(not, &format!("{name} == nil"))
                }
                _ => self.replace(expr, &format!("{name} != nil")),
            }
        }
    }

    fn replace(&mut self, expr: &Expr, text: &str) {
        let draft = &mut self.coder.draft;
        draft.explain(format!("// Use {text} for {}.", draft.body.text(&expr.span)));
        draft.edit(expr.span.clone(), text);
    }

    /// Overwrites `name` with the peer's value, if that is set.
    fn preference(&mut self, name: &str) -> String {
        let (form, container) = (&self.coder.encoding.form, self.coder.encoding.container);
        let one: String = self.coder.draft.temporary(&form.peer_words());
        if self.is_pointer && self.coder.encoding.peer_go.is_pointer {
            return block(&format!("if {one} := {}; {one} != nil", self.peer), &format!("{name} = {one}"));
        }
        if let (Form::Cast(from, to), true) = (form, self.is_pointer) {
            let value: String = self.coder.draft.temporary(&["preferred"]);
            let body = format!("{value} := {}\n{name} = &{value}", cast(&one, to, from));
            return block(&format!("if {one} := {}; {}", self.peer, form.is_set(&one)), &body);
        }
        if container == Container::None {
            return block(
                &format!("if {one} := {}; {}", self.peer, form.is_set(&one)),
                &self.coder.decoded(&one, name),
            );
        }
        let all: String = self.coder.draft.temporary(&["encoded"]);
        let key: String = self.coder.draft.temporary(if container == Container::List {
            &["i", "index"]
        } else {
            &["key", "k"]
        });
        let each: String = block(
            &format!("for {key}, {one} := range {all}"),
            &self.coder.decoded(&one, &format!("{name}[{key}]")),
        );
        let body = format!("{name} = make({}, len({all}))\n{each}", self.coder.old_type());
        block(&format!("if {all} := {}; len({all}) > 0", self.peer), &body)
    }
}
