//! Makes code that sets an old field set its peer too.

use std::ptr;

use super::encoding::Coder;
use super::known;
use super::migration::{Container, Encoding, Migration};
use super::uses::{Action, Function, Use};
use crate::edit::go::layout::block;
use crate::edit::go::{Body, Draft, Edit, Role, Timing, tree};
use crate::golang::syntax::{Expr, ExprKind, Stmt, StmtKind};
use crate::kubernetes::Replacement;

pub fn edit<'f>(
    function: &Function<'f>,
    migration: &Migration<'_>,
    encoding: &Encoding,
    write: &Use<'f>,
) -> Edit {
    let draft = Draft::new(&function.body, write.anchor.clone());
    let coder = Coder { draft, function, encoding, field: migration.old.name() };
    let mut writer = Writer { coder, body: &function.body, migration, write };
    writer.set_peer();
    writer.coder.draft.finish()
}

/// The read whose value `write` hands on unchanged, if both fields' peers can do the same.
pub fn copied<'a, 'f>(
    function: &'a Function<'f>,
    migration: &Migration<'_>,
    write: &Use<'f>,
) -> Option<(&'f Migration<'f>, &'a Use<'f>)> {
    let (from, read) = function.old_read(write.value()?)?;
    let (ours, theirs) = (migration.encoding.as_ref()?, from.encoding.as_ref()?);
    let is_whole = !matches!(write.action, Action::Append(_) | Action::Insert { .. });
    let is_alike = ours.form == theirs.form && !ours.is_string_pointer && !theirs.is_string_pointer;
    let is_plain = !from.is_choice()
        && !migration.is_choice()
        && read.receiver.is_some_and(|receiver| tree::is_pure(function.body.file, receiver));
    (is_whole && is_alike && is_plain).then_some((from, read))
}

struct Writer<'b, 'f> {
    coder: Coder<'b, 'f>,
    body: &'b Body<'f>,
    migration: &'b Migration<'b>,
    write: &'b Use<'f>,
}

impl<'f> Writer<'_, 'f> {
    fn set_peer(&mut self) {
        let peer: String = self.migration.peer_name();
        let message: &str = self.write.receiver.map_or("", |receiver| self.body.text(&receiver.span));
        self.check_statement();
        let statement: String = match self.write.action {
            Action::Element(element) => {
                let value: String = self.whole(&element.value);
                return self.coder.draft.add_element(element, &peer, &value);
            }
            Action::Assign(value) => format!("{message}.{peer} = {}", self.whole(value)),
            Action::Set(value) => format!("{message}.Set{peer}({})", self.whole(value)),
            Action::Clear => format!("{message}.Clear{peer}()"),
            Action::Append(value) => {
                format!("{message}.{peer} = append({message}.{peer}, {})", self.element(value))
            }
            Action::Insert { key, value } => {
                format!("{message}.{peer}[{}] = {}", self.body.text(&key.span), self.element(value))
            }
            Action::Read | Action::Has | Action::Overwrite | Action::Change => {
                self.coder.draft.doubt("the peer must be set after the field's last change");
                let old = format!("{message}.Get{}()", self.migration.old_name());
                format!("{message}.{peer} = {}", self.converted(&old, false))
            }
        };
        self.coder.draft.follow(statement);
    }

    fn check_statement(&mut self) {
        let (file, draft) = (self.body.file, &mut self.coder.draft);
        let Some(receiver) = self.write.receiver else { return };
        let statement: Option<&Stmt> = self.write.place.statements().last();
        let is_in_block = self
            .write
            .anchor
            .as_ref()
            .zip(statement)
            .is_some_and(|(anchor, statement)| ptr::eq(anchor.statement, statement));
        let key_is_pure =
            !matches!(self.write.action, Action::Insert { key, .. } if !tree::is_pure(file, key));
        if !is_in_block || statement.is_some_and(|statement| matches!(statement.kind, StmtKind::Later(_))) {
            draft.doubt("no statement can follow it");
        } else if !tree::is_pure(file, receiver) || !key_is_pure {
            draft.doubt("a call in it would run twice");
        } else if matches!(self.write.action, Action::Append(_) | Action::Insert { .. })
            && !known::is_on_new_message(self.body, self.write)
        {
            draft.doubt("the message may have come with the old field alone");
        }
    }

    /// The peer's value, where the old field's is `value`.
    fn whole(&mut self, value: &'f Expr) -> String {
        if let Some((from, read)) = copied(self.coder.function, self.migration, self.write) {
            let (before, name) = (self.body.text(&(value.span.start..read.name.start)), from.peer_name());
            return if value.span.end == read.name.end {
                format!("{before}{name}")
            } else {
                format!("{before}Get{name}()")
            };
        }
        let (encoding, text) = (self.coder.encoding, self.body.text(&value.span));
        match &value.kind {
            _ if text == "nil" => {
                let is_text = self.coder.encoding.form == Replacement::String
                    && encoding.container == Container::None
                    && !self.wants_pointer();
                if is_text { "\"\"" } else { "nil" }.to_owned()
            }
            ExprKind::Composite { elements, .. } if elements.is_empty() => {
                format!("{}{{}}", self.coder.peer_type())
            }
            ExprKind::Call { arguments, .. }
                if text.starts_with("make(")
                    && tree::call(self.body.file, value).is_some_and(|call| {
                        call.arguments.iter().all(|argument| tree::is_pure(self.body.file, argument))
                    }) =>
            {
                let sizes: &str =
                    arguments.first().map_or(")", |ty| self.body.text(&(ty.span.end..value.span.end)));
                format!("make({}{sizes}", self.coder.peer_type())
            }
            _ if encoding.container == Container::None => {
                self.single(value, known::is_set(self.body, self.write, value))
            }
            _ => {
                let list: String = self.named(value);
                self.converted(&list, true)
            }
        }
    }

    /// As protobuf has no nil element, none is looked for.
    fn element(&mut self, value: &'f Expr) -> String {
        self.single(value, true)
    }

    fn single(&mut self, value: &'f Expr, is_set: bool) -> String {
        let member: Option<&str> = self.coder.encoding.plain_member();
        if let Some(plain) = member.and_then(|member| known::plain_value(self.body, value, member)) {
            let plain: String = if tree::is_pure(self.body.file, plain) {
                self.body.text(&plain.span).to_owned()
            } else {
                self.in_variable(plain)
            };
            return self.coder.well_known(&plain);
        }
        let name: String = self.named(value);
        self.one(&name, is_set)
    }

    fn converted(&mut self, value: &str, is_set: bool) -> String {
        match self.coder.encoding.container {
            Container::None => self.one(value, is_set),
            Container::List | Container::Map(_) => self.each(value),
        }
    }

    fn one(&mut self, value: &str, is_set: bool) -> String {
        let encoded: Option<String> = self.coder.encoded(value);
        if let Some(encoded) = encoded.clone().filter(|_| is_set && !self.wants_pointer()) {
            return encoded;
        }
        let name: String = self.peer_variable();
        let is_pointer: bool = self.wants_pointer();
        if is_set {
            let error: String = self.coder.draft.error_variable("marshal_err");
            let code = encoded.map_or_else(
                || self.coder.marshalled(value, &name, &error),
                |encoded| format!("{name} := {encoded}"),
            );
            self.prepare(code);
            return if is_pointer { format!("&{name}") } else { name };
        }
        let setting: String = match encoded {
            Some(encoded) if is_pointer => {
                let text: String = self.coder.draft.temporary(&["text"]);
                format!("{text} := {encoded}\n{name} = &{text}")
            }
            Some(encoded) => format!("{name} = {encoded}"),
            None => {
                let head = format!("if {name}, err = {value}.Marshal(); err != nil");
                format!("var err error\n{}", self.coder.check(&head, "err", "marshal"))
            }
        };
        let ty = format!("{}{}", if is_pointer { "*" } else { "" }, self.coder.peer_type());
        self.prepare(format!("var {name} {ty}\n{}", block(&format!("if {value} != nil"), &setting)));
        name
    }

    fn each(&mut self, values: &str) -> String {
        let (name, ty) = (self.peer_variable(), self.coder.peer_type());
        let item: String = self.coder.draft.temporary(&[&self.coder.encoding.rest.name, "item"]);
        let (preparation, encoded) = match self.coder.encoded(&item) {
            Some(encoded) => (String::new(), encoded),
            None => {
                let data: String = self.coder.draft.temporary(&["data", "encoded"]);
                (self.coder.marshalled(&item, &data, "err") + "\n", data)
            }
        };
        let (declaration, key, step) = if self.coder.encoding.container == Container::List {
            (format!("var {name} {ty}"), "_".to_owned(), format!("{name} = append({name}, {encoded})"))
        } else {
            let key: String = self.coder.draft.temporary(&["key", "k"]);
            (
                format!("{name} := make({ty}, len({values}))"),
                key.clone(),
                format!("{name}[{key}] = {encoded}"),
            )
        };
        let head = format!("for {key}, {item} := range {values}");
        self.prepare(format!("{declaration}\n{}", block(&head, &(preparation + &step))));
        name
    }

    fn prepare(&mut self, code: String) {
        if self.write.anchor.as_ref().is_some_and(|anchor| anchor.timing != Timing::Once) {
            self.coder.draft.doubt("its statement does not always evaluate it");
        }
        self.coder.draft.prepare(code);
    }

    fn peer_variable(&mut self) -> String {
        let name: String = self.migration.peer_name();
        self.coder.draft.variable(&[&name])
    }

    fn wants_pointer(&self) -> bool {
        self.coder.encoding.is_string_pointer && !matches!(self.write.action, Action::Set(_))
    }

    /// Text that gives `value`, or what it points to, again and at no cost.
    fn named(&mut self, value: &'f Expr) -> String {
        let target: &Expr = tree::addressed(value).unwrap_or(value).bare();
        let is_path =
            matches!(target.kind, ExprKind::Name | ExprKind::Selector { .. } | ExprKind::Index { .. })
                || tree::call(self.body.file, target).is_some_and(|call| tree::is_getter(call.name));
        if !is_path || !tree::is_pure(self.body.file, target) {
            return self.in_variable(value);
        }
        // The old field would see such a change through its pointer, and the peer would not.
        let is_seen =
            |role: Role| role == Role::Filled || (role == Role::Assigned && tree::addressed(value).is_some());
        let root = tree::root(target).and_then(|root| self.body.locals.named_by(root));
        let mut later = root
            .iter()
            .flat_map(|local| &local.mentions)
            .filter(|mention| mention.span.start > value.span.end);
        let path: &str = self.body.text(&target.span);
        if later.any(|mention| {
            is_seen(mention.role) && self.body.file.source.after(mention.span.start).starts_with(path)
        }) {
            self.coder.draft.doubt("the value is changed after it is put in the message");
        }
        self.coder.draft.hoisted(target)
    }

    /// Evaluates `value` once, in front of the statement.
    fn in_variable(&mut self, value: &Expr) -> String {
        let old: String = self.migration.old_name();
        let name: String = self.coder.draft.variable(&[&old, &format!("{old}Value")]);
        let text: String = self.coder.draft.hoisted(value);
        self.prepare(format!("{name} := {text}"));
        self.coder.draft.edit(value.span.clone(), &name);
        self.coder.draft.explain(format!("// Give {name} to {old} too."));
        name
    }
}
