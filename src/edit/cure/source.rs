//! The value that a conversion was given: what the code calls it, and how it reads the fields of a message.

use super::form::Form;
use super::types::StructMember;
use super::values::{Converter, Presence, Value};
use super::wire::Wire;
use crate::drift::{Comparison, Conversion, Direction};
use crate::edit::go::{Body, Draft};
use crate::golang::syntax::{Expr, ExprKind, Node};
use crate::golang::typed::{GoType, TypeName};
use crate::golang::{Api, GoField};

pub struct MessageValue<'a> {
    /// As the code writes it.
    pub name: &'a str,
    pub has_getters: bool,
    /// It is a pointer that only getters read, which take nil.
    pub may_be_nil: bool,
}

impl MessageValue<'_> {
    /// The value for `member`, from `wire` or else from the fields that it supersedes.
    pub fn received(
        &self,
        draft: &mut Draft<'_, '_>,
        member: StructMember<'_>,
        wire: &Wire,
        form: Option<&Form>,
        superseded: &[Wire],
    ) -> Result<Value, String> {
        let older: Vec<(String, &Wire)> =
            superseded.iter().map(|old| (self.read(member, old), old)).collect();
        let presence: Option<Presence> = if wire.go.is_pointer { self.presence(wire) } else { None };
        let mut converter = Converter { draft, member, wire, form, presence };
        converter.received(&self.read(member, wire), &older).ok_or_else(|| member.unconverted())
    }

    /// The opaque API hides the field's pointer, and a nil message has none.
    pub fn presence(&self, wire: &Wire) -> Option<Presence> {
        let (source, GoField { name, getter, accessor, .. }) = (self.name, &wire.go);
        let test: String = match wire.api {
            Api::Hybrid | Api::Opaque => format!("{source}.Has{accessor}()"),
            Api::Open | Api::Gogo => {
                self.may_be_nil.then(|| format!("{source} != nil && {source}.{name} != nil"))?
            }
        };
        Some(Presence { test, value: format!("{source}.{}()", getter.as_ref()?) })
    }

    /// A getter turns nil into zero, so it is for a member that is no pointer, and for no other.
    pub fn read(&self, member: StructMember<'_>, wire: &Wire) -> String {
        let is_getter =
            if wire.go.is_pointer { !matches!(member.go.ty, GoType::Pointer(_)) } else { self.has_getters };
        match &wire.go.getter {
            Some(getter) if is_getter => format!("{}.{getter}()", self.name),
            _ => format!("{}.{}", self.name, wire.go.name),
        }
    }
}

/// How the code writes the value that `conversion` converts.
pub fn name_of<'a>(
    body: &'a Body<'_>,
    comparison: &Comparison<'_>,
    conversion: &'a Conversion,
) -> Option<&'a str> {
    if let Some(name) = &conversion.site.source {
        return Some(name);
    }
    // Drift names none where each copy goes through a function, as in `Stats: statsFrom(m.GetStats())`.
    let types: &[TypeName] = match conversion.direction {
        Direction::ToProto => std::slice::from_ref(&comparison.go),
        Direction::ToGo => body.program.generated.go_names(comparison.message.name.as_str()),
    };
    let mut names: Vec<&str> = Vec::new();
    for value in conversion.copies.iter().filter_map(|copy| body.ancestry_of(&copy.value).expr(0)) {
        Node::Expr(value).walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Selector { operand, .. }, .. }) = node
                && body.program.name_of(body.typing.type_of(operand)).is_some_and(|ty| types.contains(&ty))
            {
                names.push(body.text(&operand.span));
            }
            true
        });
    }
    names.dedup();
    if let [only] = names[..] { Some(only) } else { None }
}

/// The `request` of `request.Items[0]`.
pub fn root_of(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}
