//! Where protojson is told to spell fields by their names in the schema.

use anyhow::Result;

use super::{Search, found};
use crate::edit::by_name::{NameUse, Reason};
use crate::golang::ir::library::PROTO_NAME_OPTIONS;
use crate::golang::ir::{Body, Call, OpId, OpKind, Root};
use crate::golang::typed::Unit;
use crate::schema::{Element, Method};

/// For `call`, of a function or method of protojson that is given the message.
pub fn for_call<'p>(search: &Search<'_, 'p>, body: &'p Body, call: &Call) -> Result<Vec<NameUse>> {
    // A plain function has the default options, and a decoder takes both names whatever its options.
    let Some(options) = call.receiver().filter(|_| body.text(&call.name) != "Unmarshal") else {
        return Ok(Vec::new());
    };
    let mut others: Vec<Unit<'p>> = Vec::new();
    let origin: &OpKind = &body[origin(body, options)].kind;
    match origin.place().and_then(|place| search.index.program.value(place.global()?)) {
        Some((file, spec)) => others.push(Unit::Values(file, spec)),
        None if matches!(origin, OpKind::Make(_)) => {}
        // The options come from elsewhere, so any function may have set them.
        None => {
            for option in PROTO_NAME_OPTIONS {
                others.extend(search.index.units_with(option)?);
            }
        }
    }
    Ok(others.into_iter().map(|unit| search.index.body(unit)).chain([body]).flat_map(turned_on).collect())
}

/// The options of a gateway's marshaler, which every message behind a route meets.
pub fn in_gateway(search: &Search<'_, '_>) -> Result<Vec<NameUse>> {
    let is_routed =
        |rpc: &&Method| rpc.options.0.iter().any(|setting| setting.name.contains("google.api.http"));
    if search.target.element != Element::Field || !search.rpcs.iter().any(is_routed) {
        return Ok(Vec::new());
    }
    let units = search.index.units_with("JSONPb")?.into_iter();
    Ok(units.flat_map(|unit| turned_on(search.index.body(unit))).collect())
}

/// What made `value`, through pointers and variables that are set once.
fn origin(body: &Body, value: OpId) -> OpId {
    let earlier = |value: &OpId| {
        let place = body[*value].kind.place().filter(|place| place.fields().next().is_none())?;
        match place.root {
            Root::Value(earlier) => Some(earlier),
            Root::Variable(variable) if body.routines.iter().all(|it| !it.parameters.contains(&variable)) => {
                let mut stored = body.accesses(variable).iter().filter_map(|op| match &body[*op].kind {
                    OpKind::Store(place, stored) if place.variable().is_some() => Some(*stored),
                    _ => None,
                });
                stored.next().filter(|only| only < value && stored.next().is_none())
            }
            _ => None,
        }
    };
    std::iter::successors(Some(value), earlier).last().unwrap_or(value)
}

/// Where `body` gives such an option a value other than `false`.
fn turned_on(body: &Body) -> impl Iterator<Item = NameUse> {
    body.ops.iter().filter_map(|op| {
        let OpKind::Store(place, value) = &op.kind else { return None };
        let (field, written) = place.fields().next_back()?;
        let is_on: bool = PROTO_NAME_OPTIONS.contains(&&*field.name) && !body[*value].kind.is_zero();
        is_on.then(|| found(body, &written.name, Reason::ProtoNames))
    })
}
