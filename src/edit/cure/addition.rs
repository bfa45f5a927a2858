//! Cures a struct field that its message lacks: a new field, and its copy in each conversion.

use super::{Planner, Wire, applicability, carry, command_for};
use crate::base::finding::Finding;
use crate::base::fix::{FieldFix, Fix, NewField};
use crate::drift::{Comparison, GoOption};
use crate::golang::typed::Program;

/// The findings of `missing`, each with its help and its fixes.
pub fn add_fields<'a>(
    comparison: &Comparison<'a>,
    program: &Program<'_>,
    missing: Vec<(&GoOption<'a>, Finding)>,
) -> Vec<Finding> {
    if missing.is_empty() {
        return Vec::new();
    }
    let mut planner = Planner::new(comparison, program);
    let (mut findings, mut wires): (Vec<Finding>, Vec<(&GoOption<'_>, Wire)>) = (Vec::new(), Vec::new());
    let mut additions: Vec<(Finding, NewField)> = Vec::new();
    for (option, mut finding) in missing {
        finding.applicability = applicability(comparison);
        if !comparison.is_schema_ours {
            findings.push(finding.help(
                "the schema is another module's: send the option in another way, or ask for a field there",
            ));
            continue;
        }
        if let Some(field) = planner.renamed_field(option) {
            findings.push(finding.help(format!(
                "its field, number {}, is now called `{}`: undo that and run `protowarden rename`, which edits the Go too",
                field.number,
                field.name()
            )));
            continue;
        }
        match planner.new_field(option) {
            Some((field, wire)) => {
                additions.push((finding, field));
                wires.push((option, wire));
            }
            None => findings.push(finding.help(format!(
                "add a field that can hold `{}`, or name the option under `rename` or `ignore` in protowarden.toml",
                option.go.written_type()
            ))),
        }
    }
    for conversion in comparison.conversions.iter().filter(|conversion| conversion.is_whole) {
        for ((finding, field), cure) in
            additions.iter_mut().zip(carry(comparison, program, conversion, &wires))
        {
            field.advice += &format!("\nthen at {}, add{}", conversion.site.location, cure.lines);
            field.needs_hand |= cure.fix.is_none();
            finding.fixes.extend(cure.fix);
        }
    }
    findings.extend(additions.into_iter().map(|(finding, mut field)| {
        if let Some(command) = command_for(comparison, finding.subject.name()).filter(|_| !field.needs_hand) {
            field.advice.insert_str(0, &format!(", or run `{command}`"));
        }
        let (file, message) = (comparison.file.path().to_owned(), comparison.message.name.to_string());
        finding.with_fix(Fix::Field(FieldFix { file, message, add: Some(field), supersede: None }))
    }));
    findings
}
