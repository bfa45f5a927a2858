//! Lists the struct fields of a struct, with those that it gets from the structs that it embeds.

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::comparison::{Carrier, ComparedField};
use super::shape::{Fit, Shape, Shapes};
use super::transfer::Owner;
use crate::base::problem::Problem;
use crate::golang::typed::{StructField, StructType, TypeName};

/// In the order declared. An embedded struct that `has_field` is one struct field, and any other gives its own.
/// A field that is not exported counts if `is_wanted`.
pub(super) fn of<'a>(
    (owner, fields): (Owner, &StructType),
    shapes: Shapes<'_>,
    has_field: &dyn Fn(&str) -> bool,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<ComparedField<'a>>> {
    let mut go_fields: Vec<(Vec<usize>, ComparedField<'a>)> = Vec::new();
    let mut level: Vec<Pending> = Pending::all(&owner, fields, &[], &[]);
    let mut seen: FxHashSet<String> = FxHashSet::default();
    // Level by level, as a field hides those of the same name that are embedded deeper.
    while !level.is_empty() {
        for Pending { field, owner, promoted_from, position } in std::mem::take(&mut level) {
            let is_lock = field.ty.core_name().is_some_and(|name| *name.package == *"sync");
            let is_go_field = field.is_exported() || is_wanted(&field.name);
            if !seen.insert(field.name.to_string()) || is_lock || !(is_go_field || field.is_embedded) {
                continue;
            }
            match shape_of(&field, shapes)? {
                Shape::Struct(name, inner) if field.is_embedded && !has_field(&field.name) => {
                    let promoted_from = [promoted_from, vec![field.name.to_string()]].concat();
                    level.extend(Pending::all(
                        &Owner::of_struct(name.as_ref()),
                        &inner,
                        &promoted_from,
                        &position,
                    ));
                }
                shape if is_go_field => {
                    let file = shapes.program.file(field.location.path());
                    let go_field = ComparedField {
                        doc: file.map(|file| file.syntax.doc(&field.declaration)).unwrap_or_default(),
                        go: field,
                        owner,
                        promoted_from,
                        shape,
                        carrier: Carrier::None,
                        field: None,
                        superseded: Vec::new(),
                        fit: Fit::Unknown,
                        has_old_gap: false,
                    };
                    go_fields.push((position, go_field));
                }
                _ => {}
            }
        }
    }
    go_fields.sort_by(|(one, _), (other, _)| one.cmp(other));
    Ok(go_fields.into_iter().map(|(_, go_field)| go_field).collect())
}

struct Pending {
    field: StructField,
    owner: Owner,
    promoted_from: Vec<String>,
    /// Its index in its struct, after those of the embedded fields that lead there.
    position: Vec<usize>,
}

impl Pending {
    fn all(owner: &Owner, fields: &StructType, promoted_from: &[String], position: &[usize]) -> Vec<Self> {
        let pending = |(index, field): (usize, &StructField)| Self {
            field: field.clone(),
            owner: owner.clone(),
            promoted_from: promoted_from.to_vec(),
            position: [position, &[index]].concat(),
        };
        fields.fields.iter().enumerate().map(pending).collect()
    }
}

/// Whether it holds data alone. A lock, a timer, a channel, a function or an interface makes it a live object, whose
/// unexported fields are its own state.
pub(super) fn is_record(fields: &StructType, shapes: Shapes<'_>) -> bool {
    let is_live = |field: &StructField| {
        let is_machinery = |name: &TypeName| {
            ["context", "sync", "sync/atomic"].contains(&&*name.package)
                || name.is("time", "Timer")
                || name.is("time", "Ticker")
        };
        field.ty.core_name().is_some_and(is_machinery)
            || matches!(shapes.of(&field.ty), Ok(Shape::Unsendable | Shape::Interface))
    };
    !fields.fields.iter().any(is_live)
}

fn shape_of(field: &StructField, shapes: Shapes<'_>) -> Result<Shape> {
    let is_out_of_reach = |error: &anyhow::Error| {
        error.downcast_ref::<Problem>().is_some_and(|problem| problem.location.is_none())
    };
    match shapes.of(&field.ty) {
        // The table says that such a type was not checked. An embedded one may hide struct fields, though.
        Err(error) if !field.is_embedded && is_out_of_reach(&error) => Ok(Shape::Unknown),
        shape => {
            shape.with_context(|| format!("cannot read the type of `{}` at {}", field.name, field.location))
        }
    }
}
