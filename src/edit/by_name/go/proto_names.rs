//! Where protojson is told to spell fields by their names in the schema.

use anyhow::Result;

use super::Search;
use super::body::Body;
use super::library::PROTO_NAME_OPTIONS;
use crate::base::source::Span;
use crate::edit::by_name::spelling::words_in;
use crate::edit::by_name::{NameUse, Way};
use crate::edit::go::tree;
use crate::golang::syntax::{Expr, ExprKind};
use crate::golang::typed::Unit;
use crate::schema::{Element, Method};

/// For `callee`, a function or method of protojson that is given the message.
pub fn for_call<'p>(search: &Search<'p>, body: &Body<'p>, callee: &Expr) -> Result<Vec<NameUse>> {
    // A plain function has the default options.
    let (ExprKind::Selector { operand: options, name }, None) = (&callee.kind, body.typing.callee(callee))
    else {
        return Ok(Vec::new());
    };
    // A decoder takes both names, whatever its options.
    if body.text(name) == "Unmarshal" {
        return Ok(Vec::new());
    }
    let options: &Expr = body.first_value(options).unwrap_or(options);
    let is_literal =
        matches!(tree::addressed(options).unwrap_or(options).bare().kind, ExprKind::Composite { .. });
    let mut found: Vec<NameUse> = Vec::new();
    for option in PROTO_NAME_OPTIONS {
        let units: Vec<Unit<'p>> = match body.package_value(options) {
            Some(unit) => vec![unit, body.unit],
            None if is_literal => vec![body.unit],
            None => search.checkout.units_with(option)?,
        };
        found.extend(units.into_iter().flat_map(|unit| turned_on(unit, option)));
    }
    Ok(found)
}

/// The options of a gateway's marshaler, which every message behind a route meets.
pub fn in_gateway(search: &Search<'_>) -> Result<Vec<NameUse>> {
    let is_routed =
        |method: &Method| method.options.0.iter().any(|setting| setting.name.contains("google.api.http"));
    let mut methods = search.schema.files().flat_map(|file| file.methods());
    if search.target.element != Element::Field
        || !methods.any(|it| is_routed(it) && search.holders.travel_in(it))
    {
        return Ok(Vec::new());
    }
    let units = search.checkout.units_with("JSONPb")?.into_iter();
    Ok(units
        .flat_map(|unit| PROTO_NAME_OPTIONS.into_iter().flat_map(move |option| turned_on(unit, option)))
        .collect())
}

/// Where `unit` gives `option` a value other than `false`.
fn turned_on(unit: Unit<'_>, option: &str) -> Vec<NameUse> {
    let (text, start) = (unit.text(), unit.span().start);
    let is_on = |word: &Span| {
        let value: Option<&str> = text[word.end..].trim_start().strip_prefix([':', '=']);
        value.is_some_and(|value| !value.trim_start().starts_with("false"))
    };
    let at = |word: Span| unit.file().syntax.at(&(start + word.start..start + word.end));
    words_in(text, option)
        .filter(is_on)
        .map(|word| NameUse { location: at(word), way: Way::ProtoNames })
        .collect()
}
