//! The cures of drift findings: a new field, the Go that carries it, and a crossed read put right.

mod addition;
mod carry;
mod field;
mod helpers;
mod setting;
mod style;
mod uncross;
mod values;

pub use self::addition::add_fields;
pub use self::carry::carry;
pub use self::field::{Planner, Wire, field_shape};
pub use self::uncross::uncross;
use super::go::{Edit, layout};
use crate::base::finding::Finding;
use crate::base::fix::{Applicability, FieldName, Fix};
use crate::drift::{Comparison, GoOption};

/// What to write in one conversion.
pub struct Cure {
    /// The lines, to follow a verb: "add …".
    pub lines: String,
    /// `None` if a person must write them.
    pub fix: Option<Fix>,
}

impl Cure {
    fn new(comparison: &Comparison<'_>, field: &str, Edit { patch, lines }: Edit) -> Self {
        let needs = FieldName {
            file: comparison.file.path().to_owned(),
            message: comparison.message.name.to_string(),
            name: field.to_owned(),
        };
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
        finding.applicability = applicability(comparison);
        finding.fixes.extend(self.fix);
        finding
    }
}

/// A configured pair is the user's word that its fields should cross.
fn applicability(comparison: &Comparison<'_>) -> Applicability {
    if comparison.is_discovered() { Applicability::IfNamed } else { Applicability::Always }
}

/// The command that applies the cures of `option`, if one does.
pub fn command_for(comparison: &Comparison<'_>, option: &str) -> Option<&'static str> {
    let command = if comparison.is_discovered() { "protowarden fix --discovered" } else { "protowarden fix" };
    Some(command).filter(|_| !comparison.is_discovered() || comparison.has_proven_loss(option))
}

/// Where `option` is among the options of `comparison`.
fn index_of<'a>(comparison: &Comparison<'a>, option: &GoOption<'a>) -> usize {
    comparison.options.element_offset(option).unwrap_or(comparison.options.len())
}
