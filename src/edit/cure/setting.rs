//! The statements that give one member of a variable its value.

use super::values::{TARGET, Value};
use crate::edit::go::Draft;
use crate::edit::go::layout::block;

pub struct Setting<'a> {
    pub variable: &'a str,
    pub member: &'a str,
    pub has_setter: bool,
    pub earlier: Earlier<'a>,
}

/// What the member holds before.
#[derive(Clone, Copy, PartialEq)]
pub enum Earlier<'a> {
    Zero,
    /// A value that must go, even if none is sent.
    Replaced,
    /// A value that stays, as in a merge, unless the condition `is_set` holds.
    Kept {
        is_set: &'a str,
    },
}

impl Setting<'_> {
    pub fn code(&self, draft: &mut Draft<'_, '_>, value: Value) -> String {
        let Self { variable, member, has_setter, earlier } = *self;
        match value {
            Value::Expression(value) => self.if_set(self.statement(&value)),
            Value::Prepared { code, value } => self.if_set(format!("{code}\n{}", self.statement(&value))),
            // A setter would turn nil into zero, so it goes behind the code's own test.
            Value::Statements { code, .. }
                if only_assigns(&code) && has_setter && earlier == Earlier::Replaced =>
            {
                format!("{variable}.Clear{member}()\n{}", self.within(&code))
            }
            Value::Statements { code, .. } if only_assigns(&code) && earlier != Earlier::Replaced => {
                self.within(&code)
            }
            Value::Statements { code, .. } if earlier == Earlier::Zero && !has_setter => {
                code.replace(TARGET, &format!("{variable}.{member}"))
            }
            value @ Value::Statements { .. } => {
                let (code, name) = value.into_parts(draft, member);
                self.if_set(format!("{}\n{}", code.unwrap_or_default(), self.statement(&name)))
            }
        }
    }

    fn statement(&self, value: &str) -> String {
        let Self { variable, member, .. } = self;
        if self.has_setter {
            format!("{variable}.Set{member}({value})")
        } else {
            format!("{variable}.{member} = {value}")
        }
    }

    /// `code`, with each of its assignments made to the member.
    fn within(&self, code: &str) -> String {
        let line = |line: &str| match line.split_once(&format!("{TARGET} = ")) {
            Some((indent, value)) => format!("{indent}{}", self.statement(value)),
            None => line.to_owned(),
        };
        code.lines().map(line).collect::<Vec<String>>().join("\n")
    }

    fn if_set(&self, code: String) -> String {
        match self.earlier {
            Earlier::Kept { is_set } if !is_set.is_empty() => block(&format!("if {is_set}"), &code),
            _ => code,
        }
    }
}

/// Whether `code` never reads or indexes its target, as that for a list or a map does.
fn only_assigns(code: &str) -> bool {
    code.matches(TARGET).count() == code.matches(&format!("{TARGET} = ")).count()
}
