//! The Go that turns a struct field's value into its message field's, and back.

mod elements;
mod plain;

use super::form::{Form, Level};
use super::types::{self, StructMember};
use super::wire::{Element, Wire};
use crate::drift::{Direction, Shape};
use crate::edit::go::layout::block;
use crate::edit::go::{Draft, Failure};
use crate::edit::peers::Container;
use crate::golang::typed::{GoType, Program};
use crate::kubernetes::Replacement;

/// How a target gets its value.
pub(super) enum Value {
    Expression(String),
    /// An expression that needs `code` to run first.
    Prepared {
        code: String,
        value: String,
    },
    /// Statements, in which [`TARGET`] stands for a target of the type `ty` that starts out as zero.
    Statements {
        ty: String,
        code: String,
    },
}

/// No Go code has a `$` outside its strings.
pub(super) const TARGET: &str = "$target";

pub(super) struct Converter<'a, 'b, 'f> {
    pub draft: &'a mut Draft<'b, 'f>,
    pub member: StructMember<'a>,
    pub wire: &'a Wire,
    /// `None` if the two types tell how to convert.
    pub form: Option<&'a Form>,
    /// Where the field's own pointer cannot be read.
    pub presence: Option<Presence>,
}

/// How to ask whether a scalar field is set, and for its value.
pub(super) struct Presence {
    pub test: String,
    pub value: String,
}

/// One value on its way: the conditions under which there is one, and the statements that make it.
#[derive(Default)]
struct Computed {
    tests: Vec<String>,
    steps: Vec<String>,
    value: String,
    /// It is in a loop, so its variables need no name of their own in the block.
    is_in_loop: bool,
}

impl Value {
    /// The statements to run first, and then one expression. `member` names a variable, if it takes one.
    pub fn into_parts(self, draft: &mut Draft<'_, '_>, member: &str) -> (Option<String>, String) {
        match self {
            Self::Expression(value) => (None, value),
            Self::Prepared { code, value } => (Some(code), value),
            Self::Statements { ty, code } => {
                let name: String = draft.variable(&[member, &format!("{member}Value")]);
                (Some(format!("var {name} {ty}\n{}", code.replace(TARGET, &name))), name)
            }
        }
    }
}

impl Computed {
    fn of(value: &str) -> Self {
        Self { value: value.to_owned(), ..Self::default() }
    }

    /// All of it, ending in the statement that `set` makes of the value.
    fn code(&self, set: impl Fn(&str) -> String) -> String {
        let code: String = [&self.steps[..], &[set(&self.value)]].concat().join("\n");
        if self.tests.is_empty() { code } else { block(&format!("if {}", self.tests.join(" && ")), &code) }
    }

    fn test(&mut self, test: String) {
        if !self.tests.iter().any(|earlier| earlier.ends_with(&test)) {
            let needs_brackets = test.contains("||") && !self.tests.is_empty();
            self.tests.push(if needs_brackets { format!("({test})") } else { test });
        }
    }
}

impl<'a, 'f> Converter<'a, '_, 'f> {
    /// `from` is the member's value.
    pub fn sent(&mut self, from: &str) -> Option<Value> {
        if self.takes_elements() {
            return self.each(from, Direction::ToProto);
        }
        let sent: Computed = self.one_sent(Computed::of(from), &self.member.go.ty, self.whole_form())?;
        self.value(sent, Self::wire_type)
    }

    /// `from` is the field's value, and `older` are those of the fields that it supersedes, each as its
    /// getter or as the struct's field gives it.
    pub fn received(&mut self, from: &str, older: &[(String, &'a Wire)]) -> Option<Value> {
        let ty: &GoType = &self.member.go.ty;
        if self.takes_elements() {
            return self.each(from, Direction::ToGo);
        }
        if older.is_empty() || !self.wire.element.is_message() {
            let received: Computed = self.one_received(Computed::of(from), ty, self.whole_form(), false)?;
            return self.value(received, |converter| types::written(converter.draft, ty));
        }
        let mut branches: Vec<String> = Vec::new();
        for (from, wire) in [(from.to_owned(), self.wire)].iter().chain(older) {
            let received: Computed = self.one_received_by(wire, from)?;
            branches.push(received.code(|value| format!("{TARGET} = {value}")));
        }
        Some(Value::Statements { ty: types::written(self.draft, ty)?, code: branches.join(" else ") })
    }

    /// A form is for the peer, and not for the fields that it supersedes.
    fn one_received_by(&mut self, wire: &Wire, from: &str) -> Option<Computed> {
        let (form, whole) =
            if wire.name == self.wire.name { (self.form, self.whole_form()) } else { (None, None) };
        let mut converter = Converter { draft: self.draft, member: self.member, wire, form, presence: None };
        converter.one_received(Computed::of(from), &self.member.go.ty, whole, true)
    }

    fn program(&self) -> &'f Program<'f> {
        self.draft.body.program
    }

    /// The form, if it converts all of the member.
    fn whole_form(&self) -> Option<&'a Form> {
        let level: Level = self.wire.level(self.program(), self.member.go)?;
        self.form.filter(|form| form.level == level)
    }

    /// The form, if it converts one value of the type `ty`.
    fn form_for(&self, ty: &GoType) -> Option<&'a Form> {
        let level: Level = Level::of(self.program(), ty, Container::None)?;
        self.form.filter(|form| form.level == level)
    }

    fn takes_elements(&self) -> bool {
        self.wire.container != Container::None && self.whole_form().is_none()
    }

    fn value(&mut self, one: Computed, ty: impl FnOnce(&mut Self) -> Option<String>) -> Option<Value> {
        Some(match (&one.tests[..], &one.steps[..]) {
            ([], []) => Value::Expression(one.value),
            ([], steps) => Value::Prepared { code: steps.join("\n"), value: one.value },
            _ => Value::Statements { ty: ty(self)?, code: one.code(|value| format!("{TARGET} = {value}")) },
        })
    }

    /// `one` has the type `ty`, and `form` is for that type.
    fn one_sent(&mut self, mut one: Computed, ty: &GoType, form: Option<&Form>) -> Option<Computed> {
        let shape: &Shape = self.member.single_shape();
        match (form, ty) {
            (Some(form), _) => {
                if matches!(ty, GoType::Pointer(_)) && !form.takes_nil {
                    one.test(format!("{} != nil", one.value));
                }
                self.apply(form, &mut one, Direction::ToProto)?;
            }
            (None, _) if self.is_as_field(ty) => return Some(one),
            (None, GoType::Pointer(target)) => {
                one.test(format!("{} != nil", one.value));
                if self.form.is_some() || !matches!(shape, Shape::Kubernetes(_)) {
                    one.value.insert(0, '*');
                }
                return self.one_sent(one, target, self.form_for(target));
            }
            (None, _) => one.value = self.encoded(&one.value, ty, shape)?,
        }
        one.value = self.boxed(one.value);
        Some(one)
    }

    /// `form` is for the type `ty`. `has_fallback` says that an absent message must be told from an empty one.
    fn one_received(
        &mut self,
        mut one: Computed,
        ty: &GoType,
        form: Option<&Form>,
        has_fallback: bool,
    ) -> Option<Computed> {
        let (wire, is_pointer) = (self.wire, matches!(ty, GoType::Pointer(_)));
        if form.is_none() && self.presence.is_none() && !has_fallback && self.is_as_field(ty) {
            return Some(one);
        }
        let is_addressed: bool = is_pointer && form.is_none();
        let form: Option<&Form> = form.or_else(|| self.form_for(ty.pointee()));
        let is_single: bool = wire.container == Container::None;
        if wire.element.is_message() && (is_single || one.is_in_loop) {
            // An older sender leaves it out. An unset duration is zero, but an unset timestamp is 1970.
            let takes_nil: bool = match form {
                Some(form) => form.takes_nil,
                None if one.is_in_loop => matches!(wire.element, Element::WellKnown(_)),
                None => wire.element == Element::WellKnown(Replacement::Duration),
            };
            if is_addressed || has_fallback || !takes_nil {
                self.test_message(&mut one);
            }
        } else if is_pointer && wire.go.is_pointer {
            let own = || Presence { test: format!("{} != nil", one.value), value: format!("*{}", one.value) };
            let Presence { test, value } = self.presence.take().unwrap_or_else(own);
            one.test(test);
            one.value = value;
        } else if is_addressed {
            // Nothing tells nil from zero.
            return None;
        }
        match form {
            Some(form) => self.apply(form, &mut one, Direction::ToGo)?,
            None => one.value = self.decoded(&one.value, ty.pointee(), self.member.single_shape())?,
        }
        if is_addressed {
            self.take_address(&mut one);
        }
        Some(one)
    }

    fn test_message(&mut self, one: &mut Computed) {
        if one.is_in_loop {
            return one.test(format!("{} != nil", one.value));
        }
        let name: String = self.draft.temporary(match self.wire.element {
            Element::WellKnown(Replacement::Duration) | Element::Rest(Replacement::Duration) => {
                &["d", "sent"]
            }
            Element::WellKnown(_) | Element::Rest(_) => &["t", "sent"],
            _ => &["sent", "message"],
        });
        one.test(format!("{name} := {}; {name} != nil", one.value));
        one.value = name;
    }

    fn apply(&mut self, form: &Form, one: &mut Computed, direction: Direction) -> Option<()> {
        let is_text = matches!(self.wire.go_scalar(), Some("string" | "[]byte"));
        match &form.guard {
            Some(guard) => {
                let test: String = guard.around(self.draft, &one.value)?;
                one.test(test);
            }
            // An older sender leaves it empty, which is no error.
            None if form.is_fallible && direction == Direction::ToGo && is_text && !one.is_in_loop => {
                one.test(format!("len({}) > 0", one.value));
            }
            None => {}
        }
        one.value = form.value.around(self.draft, &one.value)?;
        if form.is_fallible {
            let (name, error) = (self.variable(one), self.draft.error_variable("convertErr"));
            let step = format!("convert {}", self.wire.name);
            let failure = Failure { variable: &error, step, is_bad_input: direction == Direction::ToGo };
            let handling: String = block(&format!("if {error} != nil"), &self.draft.on_error(&failure));
            one.steps.extend([format!("{name}, {error} := {}", one.value), handling]);
            one.value = name;
        }
        if form.is_addressed {
            self.take_address(one);
        }
        Some(())
    }

    fn take_address(&mut self, one: &mut Computed) {
        let is_variable: bool = !one.steps.is_empty();
        if !is_variable && !one.value.ends_with('}') {
            let name: String = self.variable(one);
            one.steps.push(format!("{name} := {}", one.value));
            one.value = name;
        }
        one.value.insert(0, '&');
    }

    fn variable(&mut self, one: &Computed) -> String {
        let member: &str = &self.member.go.name;
        if one.is_in_loop || !one.tests.is_empty() {
            self.draft.temporary(&["value"])
        } else {
            self.draft.variable(&[member, &format!("{member}Value")])
        }
    }
}
