//! What undoes a copy by Go's own rules: the cast back, or the likes of `time.Unix` for `Unix`.

use super::form::{Form, Level, Piece, Template};
use super::passage::Passage;
use super::types;
use super::wire::Element;
use crate::drift::{Direction, Shape};
use crate::edit::go::Body;
use crate::golang::typed::GoType;

/// Expressions of Go and its `time` package that undo each other.
const INVERSES: [[&str; 2]; 8] = [
    ["!$", "!$"],
    ["$.Unix()", "time.Unix($, 0)"],
    ["$.UnixMilli()", "time.UnixMilli($)"],
    ["$.UnixMicro()", "time.UnixMicro($)"],
    ["$.UnixNano()", "time.Unix(0, $)"],
    ["$.Microseconds()", "time.Duration($) * time.Microsecond"],
    ["$.Milliseconds()", "time.Duration($) * time.Millisecond"],
    ["int64($.Seconds())", "time.Duration($) * time.Second"],
];

/// The form for `passage` that undoes `opposite`.
pub fn of(body: &Body<'_>, passage: Passage<'_>, opposite: &Form) -> Option<Form> {
    let Passage { member, wire, .. } = passage;
    if opposite.is_addressed || matches!(member.single_shape(), Shape::Interface) {
        return None;
    }
    let is_converted = |element: &GoType| {
        Level::of(body.program, element, opposite.level.container).as_ref() == Some(&opposite.level)
    };
    let own: GoType = types::element_of(body.program, &member.go.ty)
        .filter(is_converted)
        .unwrap_or_else(|| member.go.ty.clone());
    let value: Template = match own {
        // gogo's options gave the field the struct's own type.
        _ if opposite.value.spelling() == "$" && wire.element == Element::Other => opposite.value.clone(),
        GoType::Pointer(_) => return None,
        _ if opposite.is_cast => cast_back(body, passage, &own)?,
        _ => from_table(passage, &own, &opposite.value)?,
    };
    let form = Form::new(opposite.level.clone(), value, &body.home.package);
    Some(Form { is_cast: opposite.is_cast, takes_nil: opposite.takes_nil, ..form })
}

fn cast_back(body: &Body<'_>, passage: Passage<'_>, own: &GoType) -> Option<Template> {
    let Passage { conversion, member, wire, .. } = passage;
    let is_sent: bool = conversion.direction == Direction::ToProto;
    let can_cast: bool = match (member.single_shape(), wire.go_scalar()) {
        (Shape::Integer { .. } | Shape::Duration, scalar) => scalar.is_none_or(|it| it.contains("int")),
        // Of a type that was not read, only the widest field is sure to hold every value.
        (Shape::Unknown, Some(scalar)) => {
            scalar == "string" || scalar.ends_with("64") || !(is_sent || wire.is_bytes())
        }
        _ => false,
    };
    let ty: Piece = match wire.element {
        _ if !can_cast => return None,
        Element::Scalar(_) if is_sent => Piece::Text(wire.go_scalar()?.to_owned()),
        Element::Enum if is_sent => Piece::Name(wire.go_name(body)?.clone()),
        Element::Scalar(_) | Element::Enum => {
            own.name().cloned().map(Piece::Name).or(types::unnamed(own).map(Piece::Text))?
        }
        _ => return None,
    };
    Some(Template::call(vec![ty], "$"))
}

/// Only for the types that the table was written for, as another's `Unix` may do anything.
fn from_table(
    Passage { member, wire, .. }: Passage<'_>,
    own: &GoType,
    opposite: &Template,
) -> Option<Template> {
    let is_library: bool = matches!(member.single_shape(), Shape::Bool | Shape::Time | Shape::Duration)
        && own.name().is_none_or(|name| *name.package == *"time");
    if !is_library || !matches!(wire.go_scalar(), Some("bool" | "int64")) {
        return None;
    }
    let spelling: String = opposite.spelling();
    let mut pairs = INVERSES.iter().flat_map(|[one, other]| [(one, other), (other, one)]);
    pairs.find(|(one, _)| one.replace(' ', "") == spelling).map(|(_, other)| Template::parse(other))
}
