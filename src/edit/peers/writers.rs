//! Makes code that sets an old field set its peer too.

use std::ptr;

use super::encoding::{Coder, cast};
use super::known;
use super::migration::{Container, Form, Migration};
use super::ownership::{self, Ownership};
use super::uses::{Action, Function, Use, Uses};
use crate::edit::go::layout::{self, block};
use crate::edit::go::{Body, Draft, Edit, tree};
use crate::golang::GoField;
use crate::golang::ir::{OpId, OpKind, Root};
use crate::golang::syntax::{Expr, ExprKind, Stmt, StmtKind};
use crate::golang::typed::{Access, Basic, GoType};

/// `None` if the types do not tell how.
pub fn edit<'f>(
    function: &Function<'f>,
    uses: &Uses<'f>,
    write: &Use<'f>,
    ownership: &Ownership<'f>,
) -> Option<Edit> {
    let (body, migration) = (&function.body, uses.migration);
    let (draft, encoding) = (Draft::new(body, write.anchor.clone()), migration.encoding.as_ref()?);
    let coder = Coder { draft, encoding, field: migration.old.name() };
    let mut writer = Writer { coder, function, body, uses, write };
    writer.check_statement();
    let given = write.value().filter(|_| copied(function, migration, write).is_none());
    if let Some(change) = given.and_then(|value| ownership.change_after(body.code, write, body.op(value)?)) {
        writer.coder.draft.doubt(format!("{change} may change the value after it is put in the message"));
    }
    writer.set_peer();
    Some(writer.coder.draft.finish())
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
    let gives_pointer = theirs.peer_go.is_pointer && read.access == Access::Field;
    let is_alike = ours.form == theirs.form
        && gives_pointer == (ours.peer_go.is_pointer && write.access == Access::Field);
    let is_plain =
        !from.is_choice() && !migration.is_choice() && function.body.code.is_repeatable(&read.receiver?.span);
    (is_whole && is_alike && is_plain).then_some((from, read))
}

struct Writer<'b, 'f> {
    coder: Coder<'b, 'f>,
    function: &'b Function<'f>,
    body: &'b Body<'f>,
    uses: &'b Uses<'f>,
    write: &'b Use<'f>,
}

impl<'f> Writer<'_, 'f> {
    fn set_peer(&mut self) {
        let GoField { name: peer, in_builder, accessor, .. } = &self.coder.encoding.peer_go;
        let message: &str = self.write.receiver.map_or("", |receiver| self.body.text(&receiver.span));
        let statement: String = match self.write.action {
            Action::Element(element) => {
                let is_builder = self.write.at.expr(1).is_some_and(|literal| self.body.is_builder(literal));
                let value: String = self.whole(&element.value);
                return self.coder.draft.add_element(
                    element,
                    if is_builder { in_builder } else { peer },
                    &value,
                );
            }
            Action::Assign(value) => format!("{message}.{peer} = {}", self.whole(value)),
            Action::Set(value) => format!("{message}.Set{accessor}({})", self.whole(value)),
            Action::Clear if self.coder.encoding.peer_go.has_presence => {
                format!("{message}.Clear{accessor}()")
            }
            Action::Clear => format!("{message}.Set{accessor}({})", self.coder.encoding.form.peer_zero()),
            Action::Append(value) => {
                format!("{message}.{peer} = append({message}.{peer}, {})", self.element(value))
            }
            Action::Insert { key, value } => {
                format!("{message}.{peer}[{}] = {}", self.body.text(&key.span), self.element(value))
            }
            Action::Read | Action::Has | Action::Overwrite | Action::Change => {
                self.coder.draft.doubt("the peer must be set after the field's last change");
                let old = format!("{message}.{}", self.uses.migration.old_go.name);
                format!("{message}.{peer} = {}", self.converted(&old, !self.is_nullable()))
            }
        };
        self.coder.draft.follow(statement);
    }

    fn check_statement(&mut self) {
        let (body, write, draft) = (self.body, self.write, &mut self.coder.draft);
        let Some(receiver) = write.receiver else { return };
        let statement: Option<&Stmt> = write.at.statements().last();
        let is_in_block = write
            .anchor
            .as_ref()
            .zip(statement)
            .is_some_and(|(anchor, statement)| ptr::eq(anchor.statement, statement));
        let key: Option<&Expr> = if let Action::Insert { key, .. } = write.action { Some(key) } else { None };
        let is_copied = |other: &Use<'f>| copied(self.function, self.uses.migration, other).is_some();
        if !is_in_block
            || statement
                .is_some_and(|statement| matches!(statement.kind, StmtKind::Go(_) | StmtKind::Defer(_)))
        {
            draft.doubt("no statement can follow it");
        } else if !body.code.is_repeatable(&receiver.span)
            || key.is_some_and(|key| !body.code.is_repeatable(&key.span) || self.uses.reads_within(key))
        {
            draft.doubt("a part of it would be evaluated twice");
        } else if matches!(write.action, Action::Append(_) | Action::Insert { .. })
            && (!ownership::is_on_new_message(body.code, write) || self.uses.old.iter().any(is_copied))
        {
            draft.doubt("the message may have come with the old field alone");
        }
    }

    /// The peer's value, where the old field's is `value`.
    fn whole(&mut self, value: &'f Expr) -> String {
        if let Some((from, read)) = copied(self.function, self.uses.migration, self.write)
            && let Some(GoField { name, getter, .. }) =
                from.encoding.as_ref().map(|encoding| &encoding.peer_go)
        {
            let message: &str = self.body.text(&(value.span.start..read.name.start));
            let getter = getter.as_ref().filter(|_| read.access == Access::Get);
            return getter
                .map_or_else(|| format!("{message}{name}"), |getter| format!("{message}{getter}()"));
        }
        let is_single = self.coder.encoding.container == Container::None;
        match &value.kind {
            _ if self.body.text(&value.span) == "nil" => {
                if is_single && !self.wants_pointer() { self.coder.encoding.form.peer_zero() } else { "nil" }
                    .to_owned()
            }
            _ if is_single => {
                let is_set = |op: OpId| known::is_set(self.body.code, op);
                self.single(value, !self.is_nullable() || self.body.op(value).is_some_and(is_set))
            }
            ExprKind::Composite { elements, .. } if elements.is_empty() => {
                format!("{}{{}}", self.coder.peer_type())
            }
            ExprKind::Call { arguments, .. }
                if matches!(self.kind(value), Some(OpKind::Make(_)))
                    && !arguments.is_empty()
                    && arguments.iter().all(|size| self.can_repeat(size)) =>
            {
                let sizes: &str =
                    arguments.first().map_or(")", |ty| self.body.text(&(ty.span.end..value.span.end)));
                format!("make({}{sizes}", self.coder.peer_type())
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
        let form: &Form = &self.coder.encoding.form;
        if let Some(plain) =
            form.plain_member().and_then(|member| known::plain_value(self.body, self.write, value, member))
        {
            let plain: String = self.repeated(plain);
            return self.coder.well_known(&plain);
        }
        if let Form::Cast(from, to) = form
            && !self.is_nullable()
            && !self.wants_pointer()
        {
            return self.widened(value, from, to);
        }
        let name: String = self.named(value);
        let is_pointee =
            tree::addressed(value).is_some_and(|target| self.body.text(&target.bare().span) == name);
        self.one(&name, is_set, is_pointee)
    }

    /// `value` as a `to`. In `int32(n)` the peer gets all of `n`, which is what it is for.
    fn widened(&mut self, value: &'f Expr, from: &str, to: &str) -> String {
        let is_cut = from == "int32" && matches!(self.kind(value), Some(OpKind::Convert(_)));
        let uncut = tree::call(value).filter(|_| is_cut).and_then(|call| call.arguments.first());
        match uncut.map(|inner| (inner, self.body.typing.type_of(inner))) {
            Some((inner, GoType::Basic(Basic::Integer { bits, is_signed: true }))) if to == "int64" => {
                cast(&self.repeated(inner), if *bits == Some(64) { to } else { from }, to)
            }
            _ if matches!(value.kind, ExprKind::Literal) && to.contains("int") => self.repeated(value),
            // A float constant is rounded to the type that it is given to.
            _ if from == "float32" && self.body.typing.type_of(value).is_unknown() => {
                cast(&cast(&self.repeated(value), "", from), from, to)
            }
            _ => cast(&self.repeated(value), from, to),
        }
    }

    fn converted(&mut self, value: &str, is_set: bool) -> String {
        match self.coder.encoding.container {
            Container::None => self.one(value, is_set, false),
            Container::List | Container::Map(_) => self.each(value),
        }
    }

    /// `is_pointee` says that `value` is what the old field's pointer to a scalar points to.
    fn one(&mut self, value: &str, is_set: bool, is_pointee: bool) -> String {
        let needs_star =
            self.is_nullable() && matches!(self.coder.encoding.form, Form::Cast(..)) && !is_pointee;
        let encoded: Option<String> =
            self.coder.encoded(&format!("{}{value}", if needs_star { "*" } else { "" }));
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
            self.coder.draft.prepare_always(code);
            return if is_pointer { format!("&{name}") } else { name };
        }
        let setting: String = match encoded {
            Some(encoded) if is_pointer => {
                let text: String = self.coder.draft.temporary(&self.coder.encoding.form.peer_words());
                format!("{text} := {encoded}\n{name} = &{text}")
            }
            Some(encoded) => format!("{name} = {encoded}"),
            None => {
                let head = format!("if {name}, err = {value}.Marshal(); err != nil");
                format!("var err error\n{}", self.coder.check(&head, "err", "marshal"))
            }
        };
        let ty = format!("{}{}", if is_pointer { "*" } else { "" }, self.coder.peer_type());
        self.coder
            .draft
            .prepare_always(format!("var {name} {ty}\n{}", block(&format!("if {value} != nil"), &setting)));
        name
    }

    fn each(&mut self, values: &str) -> String {
        let (name, ty) = (self.peer_variable(), self.coder.peer_type());
        let kind: &str = if let Form::Rest(_, ty) = &self.coder.encoding.form { &ty.name } else { "item" };
        let item: String = self.coder.draft.temporary(&[kind, "item"]);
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
        self.coder.draft.prepare_always(format!("{declaration}\n{}", block(&head, &(preparation + &step))));
        name
    }

    fn kind(&self, value: &Expr) -> Option<&'f OpKind> {
        self.body.op(value).map(|op| self.body.code.kind(op))
    }

    fn peer_variable(&mut self) -> String {
        self.coder.draft.variable(&[&self.coder.encoding.peer_go.name])
    }

    fn wants_pointer(&self) -> bool {
        self.coder.encoding.peer_go.is_pointer && self.write.access == Access::Field
    }

    /// Whether the value that the old field gets can be nil.
    fn is_nullable(&self) -> bool {
        let is_pointer = self.uses.migration.old_go.is_pointer && self.write.access == Access::Field;
        is_pointer || matches!(self.coder.encoding.form, Form::Rest(..))
    }

    /// Whether `value` is the same once the old field is set.
    fn can_repeat(&self, value: &'f Expr) -> bool {
        self.body.code.is_repeatable(&value.span) && !self.uses.reads_within(value)
    }

    /// Text that gives `value` again, beside the write.
    fn repeated(&mut self, value: &'f Expr) -> String {
        let text: &str = self.body.text(&value.span);
        if self.can_repeat(value) && !text.contains('\n') { text.to_owned() } else { self.in_variable(value) }
    }

    /// Text that gives `value`, or what it points to, again and at no cost, also in front of the statement.
    fn named(&mut self, value: &'f Expr) -> String {
        let target: &Expr = tree::addressed(value).unwrap_or(value).bare();
        let is_in_variable =
            self.kind(value).and_then(OpKind::place).is_some_and(|it| !matches!(it.root, Root::Value(_)));
        if !is_in_variable || matches!(target.kind, ExprKind::Unary { .. }) || !self.can_repeat(value) {
            return self.in_variable(value);
        }
        // Go reads a variable after the calls of its statement, even after those that stand to its right.
        let code = self.body.code;
        let literal =
            code.literal_of(self.write.op).into_iter().flat_map(|it| code.ir.ops_within(code.span(it)));
        if !code.leave_alone(literal.filter(|op| *op > self.write.op), &code.inputs(&value.span)) {
            self.coder.draft.doubt("a call beside it may change the value");
        }
        self.coder.draft.hoisted(value);
        layout::dedented(&self.body.file.source, &target.span)
    }

    /// Evaluates `value` once, in front of the statement.
    fn in_variable(&mut self, value: &'f Expr) -> String {
        let old: &str = &self.uses.migration.old_go.name;
        let name: String = self.coder.draft.variable(&[old, &format!("{old}Value")]);
        let text: String = self.coder.draft.hoisted(value);
        self.coder.draft.prepare_always(format!("{name} := {text}"));
        self.coder.draft.edit(value.span.clone(), &name);
        self.coder.draft.explain(format!("// Give {name} to {old} too."));
        name
    }
}
