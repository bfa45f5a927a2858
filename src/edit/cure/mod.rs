//! The cures of drift findings: a new field, the Go that carries it, and a crossed read put right.

mod carry;
mod field;
mod style;
mod uncross;
mod values;

use std::sync::Arc;

pub use self::carry::carry;
pub use self::field::{Planner, Wire, field_shape};
pub use self::uncross::uncross;
use super::go::{Body, Edit, layout};
use crate::base::finding::Finding;
use crate::base::fix::{FieldName, Fix};
use crate::base::source::Location;
use crate::drift::{Comparison, GoOption};
use crate::golang::syntax::{Declaration, GoFile};

/// What to write in one conversion.
pub struct Cure {
    /// The lines, to follow a verb: "add …".
    pub lines: String,
    /// `None` if a person must write them.
    pub fix: Option<Fix>,
}

impl Cure {
    fn new(comparison: &Comparison<'_>, field: &str, Edit { patch, lines }: Edit) -> Self {
        let needs = FieldName { file: comparison.file.path().to_owned(), name: field.to_owned() };
        Self { lines: layout::quoted(&lines), fix: patch.ok().map(|patch| Fix::Code { patch, needs }) }
    }

    /// `finding`, with this as its help and its fix.
    pub fn attach(self, mut finding: Finding, verb: &str, comparison: &Comparison<'_>) -> Finding {
        finding.help = format!("{verb}{}", self.lines);
        if let Some(command) = command_for(comparison, finding.subject.name()).filter(|_| self.fix.is_some())
        {
            let joint = if self.lines.contains('\n') { "\n" } else { ", " };
            finding.help += &format!("{joint}or run `{command}`");
        }
        finding.fixes.extend(self.fix);
        finding
    }
}

/// The command that applies the cures of `option`, if one does.
pub fn command_for(comparison: &Comparison<'_>, option: &str) -> Option<&'static str> {
    let command = if comparison.is_discovered() { "protowarden fix --discovered" } else { "protowarden fix" };
    Some(command).filter(|_| !comparison.debatable.contains(option))
}

/// Where `option` is among the options of `comparison`.
fn index_of<'a>(comparison: &Comparison<'a>, option: &GoOption<'a>) -> usize {
    comparison.options.element_offset(option).unwrap_or(comparison.options.len())
}

/// Gives `work` the function, or the package's variable, that `location` is in.
fn in_body<T>(location: &Location, work: impl FnOnce(&Body<'_>) -> T) -> Option<T> {
    // The analysis has reported a file that does not parse.
    let file = GoFile::parse(Arc::clone(&location.source)).ok()?;
    let offset: usize = location.span.start;
    if let Some(function) = file.functions.iter().find(|function| function.span.contains(&offset)) {
        return Some(work(&Body::of_function(&file, function)));
    }
    let mut values = file.declarations.iter().flat_map(|declaration| match declaration {
        Declaration::Value(spec) => spec.values.as_slice(),
        Declaration::Type(_) => &[],
    });
    values.find(|value| value.span.contains(&offset)).map(|value| work(&Body::of_value(&file, value)))
}
