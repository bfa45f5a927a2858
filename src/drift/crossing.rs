//! Tells a value that was taken from the wrong member from one that is rightly made of several.

use rustc_hash::FxHashSet;

use super::conversion::Crossing;
use super::links::{Link, Pairing};
use super::shape::Shape;
use super::transfer::{Direction, Path, Role, split};
use crate::schema::TypeKind;

/// `incoming` is all that fills `go_field`, or its field.
pub(super) fn find(
    pairing: &Pairing<'_, '_>,
    go_field: usize,
    incoming: &[&Link<'_>],
    direction: Direction,
) -> Option<Crossing> {
    let Pairing { comparison, carried, .. } = pairing;
    let this = &comparison.go_fields[go_field];
    let is_choice =
        matches!(this.shape, Shape::Bool) || this.field.is_some_and(|field| field.ty.kind == TypeKind::Enum);
    let is_evident = |link: &&Link<'_>| {
        // A constant under a `switch`, or what a key looks up, is the other member's value only as an enum.
        let arrives = link.flow.role <= Role::Derived || (link.flow.role == Role::Chooses && is_choice);
        // Where nobody said that the two are a pair, the value must go straight across, and only this way.
        let is_straight = !link.flow.is_indirect
            && (link.flow.role == Role::Same || (link.is_flat && link.flow.read.is_some()))
            && !pairing.copied.contains(&(direction.opposite(), link.go_field, link.field));
        arrives && (is_straight || !comparison.is_discovered())
    };
    let (own, others): (Vec<&Link<'_>>, Vec<&Link<'_>>) =
        incoming.iter().partition(|link| pairing.is_own(link));
    let others: Vec<&Link<'_>> = others.into_iter().filter(is_evident).collect();
    let owner = |link: &Link<'_>| {
        if direction == Direction::ToGo { carried[link.field] } else { Some(link.go_field) }
    };
    let field_of = |link: &Link<'_>| &comparison.message.fields[link.field];
    // A function may rightly derive a timeout from a name, but hardly from another timeout.
    let is_alike = |link: &Link<'_>| match owner(link) {
        Some(other) => comparison.go_fields[other].go.written_type() == this.go.written_type(),
        None => this.field.is_some_and(|own| {
            own.shaped(own.ty.name.as_str()) == field_of(link).shaped(field_of(link).ty.name.as_str())
        }),
    };

    let arriving: Vec<&&Link<'_>> = own.iter().filter(|link| link.flow.role < Role::Tested).collect();
    let wrong: &Link<'_> = if arriving.is_empty() {
        let strongest = others.iter().min_by_key(|link| link.flow.role)?;
        let rivals = others
            .iter()
            .filter(|link| link.flow.role.max(Role::Derived) == strongest.flow.role.max(Role::Derived));
        let is_single =
            rivals.clone().all(|link| (link.go_field, owner(link)) == (strongest.go_field, owner(strongest)));
        Some(*strongest).filter(|link| {
            is_single && (is_alike(link) || (link.is_plain_copy() && !comparison.is_discovered()))
        })?
    } else {
        let filled: FxHashSet<&Path> = arriving.iter().map(|link| &link.flow.target).collect();
        let is_last_resort = !comparison.is_discovered() && arriving.iter().all(|link| link.flow.is_fallback);
        let is_wrong = |link: &&&Link<'_>| {
            let is_part = |path: &Path| split(path).is_some_and(|(_, rest)| !rest.is_empty());
            let fills_a_part = is_part(&link.flow.target)
                && is_part(&link.flow.source)
                && !filled.contains(&link.flow.target);
            let is_anothers_old_field = direction == Direction::ToGo && field_of(link).is_deprecated();
            let comes_first = is_last_resort && !link.flow.is_fallback;
            let is_data = link.flow.role <= Role::Derived && owner(link).is_some() && is_alike(link);
            is_data && (fills_a_part || is_anothers_old_field || comes_first)
        };
        others.iter().find(is_wrong)?
    };

    let written =
        wrong.flow.read.as_ref().filter(|_| wrong.is_flat).map(|read| read.source.slice(&read.span));
    let named: &str = if direction == Direction::ToGo {
        field_of(wrong).name()
    } else {
        &comparison.go_fields[wrong.go_field].go.name
    };
    Some(Crossing {
        from: owner(wrong),
        member: written.unwrap_or(named).to_owned(),
        statement: wrong.flow.statement.clone(),
        read: wrong.flow.read.clone().filter(|_| wrong.is_flat),
    })
}

/// In a pair that nobody has stated, it takes the other direction, or two fields that trade places, to show that
/// `crossing` is wrong.
pub(super) fn is_contradicted(
    pairing: &Pairing<'_, '_>,
    go_field: usize,
    crossing: &Crossing,
    direction: Direction,
) -> bool {
    let position =
        |go_field: usize| pairing.index.field_named(pairing.comparison.go_fields[go_field].field?.name());
    let trades_places: bool = crossing.from.is_some_and(|other| {
        let (go_field, field) = if direction == Direction::ToGo {
            (other, position(go_field))
        } else {
            (go_field, position(other))
        };
        field.is_some_and(|field| pairing.copied.contains(&(direction, go_field, field)))
    });
    !pairing.comparison.is_discovered() || trades_places || pairing.carries(direction.opposite(), go_field)
}
