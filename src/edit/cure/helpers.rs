//! The project's own functions that turn a value into an enum or a message, and back.

use super::field::{Element, Wire};
use crate::drift::{Comparison, Conversion, Copying, Direction};
use crate::edit::go::{Body, Step};
use crate::edit::peers::Container;
use crate::golang::syntax::{Expr, ExprKind, Node};
use crate::golang::typed::{Callable, GoType};

/// A call with a gap for the value: `encodeLevel(` and `)`.
pub struct Helper {
    before: String,
    after: String,
}

impl Helper {
    /// One that converts between the Go type `ty` and one value of `wire`, as `conversion` does.
    pub fn find(
        body: &Body<'_>,
        comparison: &Comparison<'_>,
        conversion: &Conversion,
        ty: &GoType,
        wire: &Wire,
    ) -> Option<Self> {
        let is_alike = |copy: &&Copying| {
            comparison.options.get(copy.option).is_some_and(|other| {
                let is_single = other.field.is_some_and(|field| {
                    field.ty.name == wire.type_name && Container::of(field) == Container::None
                });
                is_single && is_same(&other.go.ty, ty)
            })
        };
        let mut siblings = conversion.copies.iter().filter(is_alike);
        siblings
            .find_map(|copy| Self::as_in(body, copy))
            .or_else(|| Self::by_signature(body, conversion.direction, ty, wire))
    }

    pub fn around(&self, value: &str) -> String {
        format!("{}{value}{}", self.before, self.after)
    }

    /// `f(from.Member)` or `from.Member.f()`
    fn as_in(body: &Body<'_>, copy: &Copying) -> Option<Self> {
        let call: &Expr = body.ancestry_of(&copy.value).expr(0)?;
        let ExprKind::Call { callee, arguments, is_spread: false } = &call.kind else { return None };
        let given: &Expr = match &arguments[..] {
            [] => body.receiver_of(call)?,
            [only] => only,
            _ => return None,
        };
        let is_member = matches!(body.place_of(given)?.steps.last(), Some(Step::Member(_)))
            && !matches!(given.kind, ExprKind::Unary { .. });
        let is_free = arguments.is_empty()
            || body.locals.within(Node::Expr(callee)).iter().all(|local| local.statement.is_none());
        let (before, after) =
            (body.text(&(call.span.start..given.span.start)), body.text(&(given.span.end..call.span.end)));
        (is_member && is_free && !before.contains('\n'))
            .then(|| Self { before: before.to_owned(), after: after.to_owned() })
    }

    /// The one function of the conversion's package that takes the one type and gives the other.
    fn by_signature(body: &Body<'_>, direction: Direction, ty: &GoType, wire: &Wire) -> Option<Self> {
        let is_wire = |other: &GoType| {
            matches!(other, GoType::Pointer(_)) == (wire.element == Element::Message)
                && other.name().is_some_and(|name| {
                    body.program.generated.go_names(wire.type_name.as_str()).contains(name)
                })
        };
        let files = body.program.files().filter(|file| file.package == body.home.package);
        let functions = files
            .flat_map(|file| file.syntax.functions.iter().map(move |function| Callable { file, function }));
        let mut fitting = functions.filter(|callable| {
            let GoType::Function(signature) = body.program.signature(*callable) else { return false };
            let ([taken], [given]) = (&signature.parameters[..], &signature.results[..]) else {
                return false;
            };
            let (own, theirs) = direction.sides(given, taken);
            callable.function.receiver.is_none() && is_same(own, ty) && is_wire(theirs)
        });
        let name: String = fitting.next().filter(|_| fitting.next().is_none())?.name();
        body.locals
            .called(&name)
            .next()
            .is_none()
            .then(|| Self { before: format!("{name}("), after: ")".to_owned() })
    }
}

/// Of named types, and pointers to them.
fn is_same(one: &GoType, other: &GoType) -> bool {
    one.name().is_some()
        && one.name() == other.name()
        && matches!(one, GoType::Pointer(_)) == matches!(other, GoType::Pointer(_))
}
