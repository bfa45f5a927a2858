//! The part of `http-route-changed` that keeps the names in queries and in JSON.

use std::ptr;

use camino::Utf8PathBuf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reported;
use crate::base::finding::{Finding, Subject};
use crate::schema::history::{History, Role, WireEnum, WireField, WireMessage, WireMethod};
use crate::schema::routes::{Appearance, Route};
use crate::schema::{Enum, EnumValue, Field, Message, Schema, Side, TypeRef};

/// What old clients know by name on one side of their calls, each with a route that shows it.
#[derive(Default)]
struct Exposed<'r> {
    fields: FxHashMap<*const Field, &'r Route>,
    enums: FxHashMap<*const Enum, &'r Route>,
    entered: FxHashSet<*const Message>,
}

pub fn changed(
    history: &History<'_>,
    methods: &[(&WireMethod<'_>, &WireMethod<'_>)],
    reported: &Reported<'_>,
) -> Vec<Finding> {
    let routes: Vec<(&WireMethod<'_>, Route)> = methods
        .iter()
        .flat_map(|&(old, _)| old.routes().into_iter().flatten().map(move |route| (old, route)))
        .collect();
    if routes.is_empty() {
        return Vec::new();
    }
    let mut findings: Vec<Finding> = Vec::new();
    for side in [Side::Response, Side::Request] {
        let exposed: Exposed<'_> = Exposed::by(&routes, side);
        for (old, new) in
            history.messages.iter().filter(|(old, new)| old.file.source.text != new.file.source.text)
        {
            findings.extend(old.fields.iter().filter_map(|field| {
                of_field(field, [old, new], side, exposed.fields.get(&ptr::from_ref(field.declared))?)
            }));
        }
        for (old, new) in &history.enums {
            let Some(route) = exposed.enums.get(&ptr::from_ref(old.declared)) else { continue };
            findings.extend(
                old.declared.values.iter().filter_map(|value| of_value(value, old, new, side, route)),
            );
        }
    }
    let mut seen: FxHashSet<(Utf8PathBuf, Subject)> = FxHashSet::default();
    findings.retain(|finding| {
        !reported.has(finding.subject.clone())
            && seen.insert((finding.location.path().to_owned(), finding.subject.clone()))
    });
    findings
}

fn of_field(
    old: &WireField<'_>,
    [old_owner, owner]: [&WireMessage<'_>; 2],
    side: Side,
    route: &Route,
) -> Option<Finding> {
    if old.role != Role::Member || old.declared.is_deprecated() {
        return None;
    }
    let new: &WireField<'_> = owner.field(old.number)?;
    // Another field that has moved to this number is for `field-renumbered` to report.
    if new.name() != old.name() && old_owner.fields.iter().any(|field| field.name() == new.name()) {
        return None;
    }
    let is_known = |name: &String| {
        let knows = |field: &WireField<'_>| {
            field.json_name() == *name || (side == Side::Request && field.name() == name)
        };
        knows(new) || owner.fields.iter().any(knows)
    };
    let own_name: Option<String> = (side == Side::Request).then(|| old.name().to_owned());
    let lost: String = [old.json_name()].into_iter().chain(own_name).find(|name| !is_known(name))?;
    let finding: Finding =
        new.finding(&new.declared.name_span, &format!("is no longer called `{lost}` over HTTP"));
    Some(
        finding
            .label(consequence(side, route))
            .help("restore the name, or add a new field and deprecate the old one"),
    )
}

/// Of a number's aliases, all are read and the first is written.
fn of_value(
    value: &EnumValue,
    old: &WireEnum<'_>,
    new: &WireEnum<'_>,
    side: Side,
    route: &Route,
) -> Option<Finding> {
    let (was_first, first): (&EnumValue, &EnumValue) =
        (old.values.get(&value.number)?.first()?, new.values.get(&value.number)?.first()?);
    let is_lost: bool = match new.declared.values.iter().find(|it| it.name == value.name) {
        _ if value.options.is_deprecated() || (side == Side::Response && was_first.name != value.name) => {
            false
        }
        Some(kept) => side == Side::Response && kept.number == first.number && kept.name != first.name,
        None => true,
    };
    let owner = &new.declared.name;
    is_lost.then(|| {
        let message: String = format!(
            "value {} of `{}` is no longer called `{}` over HTTP",
            value.number,
            owner.last(),
            value.name
        );
        Finding::new(&owner.join(&first.name), new.file.at(&first.name_span), message)
            .label(consequence(side, route))
            .help("restore the name; a new one can follow it as an alias")
    })
}

fn consequence(side: Side, route: &Route) -> String {
    match side {
        Side::Request => format!("old clients send that name to `{route}`"),
        Side::Response => format!("old clients look for that name in the answer of `{route}`"),
    }
}

impl<'r> Exposed<'r> {
    fn by(routes: &'r [(&WireMethod<'_>, Route)], side: Side) -> Self {
        let mut exposed = Self::default();
        for (rpc, route) in routes {
            let Some((_, message)) = rpc.schema.message_of(&rpc.declared.payload(side).ty) else { continue };
            for field in &message.fields {
                let appearance: Appearance = route.appearance(side, field);
                if appearance == Appearance::Named {
                    exposed.fields.entry(field).or_insert(route);
                }
                if appearance != Appearance::Absent {
                    exposed.enter(rpc.schema, &field.ty, route);
                }
            }
        }
        exposed
    }

    fn enter(&mut self, schema: &Schema, ty: &TypeRef, route: &'r Route) {
        let mut pending: Vec<&TypeRef> = vec![ty];
        while let Some(ty) = pending.pop() {
            if let Some(declared) = schema.enum_of(ty) {
                self.enums.entry(declared).or_insert(route);
            } else if let Some((_, message)) = schema.message_of(ty)
                && self.entered.insert(message)
            {
                for field in &message.fields {
                    self.fields.entry(field).or_insert(route);
                    pending.push(&field.ty);
                }
            }
        }
    }
}
