//! The cures of drift: a new field, the Go that carries it, and a crossed read put right.
//!
//! `reading` turns the copies that a pair has into `form`s, and `choice` picks the one for a new copy that
//! undoes the other direction. `values` writes the conversion, and `carry` puts it among its neighbours.

mod addition;
mod carry;
mod choice;
mod field;
mod form;
mod helpers;
mod inverse;
mod named;
mod nested;
mod passage;
mod reading;
mod setting;
mod source;
mod style;
mod types;
mod uncross;
mod values;
mod ways;
mod wire;

use std::collections::BTreeSet;

pub use self::addition::add_fields;
pub use self::carry::carry;
pub use self::field::field_shape;
pub use self::named::{Carriage, Request};
use self::nested::Function;
pub use self::uncross::uncross;
pub use self::wire::Wire;
use super::fix::command_for;
use super::go::{Body, Edit, layout};
use crate::base::finding::Finding;
use crate::base::fix::{Applicability, FieldName, Fix, Patch};
use crate::base::names;
use crate::drift::{ComparedField, Comparison};

/// What to write in one conversion.
pub struct Cure {
    /// The lines, to follow a verb: "add …". They are code only if it compiles.
    lines: String,
    /// The error is why a person must write it, to follow "as".
    fixes: Result<Vec<Fix>, String>,
}

impl Cure {
    fn new(
        comparison: &Comparison<'_>,
        body: &Body<'_>,
        field: &str,
        edit: Edit,
        functions: Vec<Function>,
    ) -> Self {
        let copy: Patch = match edit.patch {
            Ok(patch) => patch,
            Err(reason) => return Self::by_hand(reason),
        };
        let needs: Option<FieldName> = comparison.is_schema_ours.then(|| FieldName {
            file: comparison.file.path().to_owned(),
            message: comparison.message.name.to_string(),
            name: field.to_owned(),
        });
        let lines: String = match &functions[..] {
            [] => layout::quoted(&edit.lines) + &new_imports(body, &copy, edit.lines.len()),
            all => format!(" a copy by way of the new {}", names::quoted(all.iter().map(|it| &it.name.name))),
        };
        let declarations = functions.into_iter().map(|it| (it.patch, Some(it.name.to_string())));
        let fix = |(patch, declares)| Fix::Code { patch, needs: needs.clone(), declares };
        Self { lines, fixes: Ok([(copy, None)].into_iter().chain(declarations).map(fix).collect()) }
    }

    fn by_hand(reason: String) -> Self {
        Self { lines: format!(" a copy by hand, as {reason}"), fixes: Err(reason) }
    }

    /// `finding`, with this as its help and its fix.
    pub fn attach(self, mut finding: Finding, verb: &str, comparison: &Comparison<'_>) -> Finding {
        finding.applicability = applicability(comparison);
        finding.help = format!("{verb}{}", self.lines);
        if self.fixes.is_ok() {
            let joint = if self.lines.contains('\n') { "\n" } else { ", " };
            finding.help += &format!("{joint}or run `{}`", command_for(&finding));
        }
        finding.fixes.extend(self.fixes.into_iter().flatten());
        finding
    }
}

/// What a hint of `line_count` lines needs imported before it compiles.
fn new_imports(body: &Body<'_>, patch: &Patch, line_count: usize) -> String {
    let is_new = |path: &&String| body.file.imports.iter().all(|import| *import.path != ***path);
    let paths: BTreeSet<&String> = patch.imports.iter().filter(is_new).collect();
    let joint: &str = if line_count == 1 { " " } else { "\n" };
    if paths.is_empty() { String::new() } else { format!("{joint}and import {}", names::quoted(paths)) }
}

/// A configured pair is the user's word that its fields should cross.
fn applicability(comparison: &Comparison<'_>) -> Applicability {
    if comparison.is_discovered() { Applicability::IfNamed } else { Applicability::Always }
}

/// Where `go_field` is among the struct fields of `comparison`.
fn index_of<'a>(comparison: &Comparison<'a>, go_field: &ComparedField<'a>) -> usize {
    comparison.go_fields.element_offset(go_field).unwrap_or(comparison.go_fields.len())
}
