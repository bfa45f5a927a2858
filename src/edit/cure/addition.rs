//! Cures a struct field that its message lacks: a new field, and its copy in each conversion.

use super::carry::carry_by;
use super::field::Planner;
use super::types::StructMember;
use super::ways::Ways;
use super::wire::Wire;
use super::{applicability, nested};
use crate::base::finding::Finding;
use crate::base::fix::{Applicability, FieldFix, Fix, NewField};
use crate::base::names;
use crate::drift::{ComparedField, Comparison};
use crate::edit::fix::command_for;
use crate::edit::go::Model;
use crate::golang::typed::Program;

/// The findings of `missing`, each with its help and its fixes.
pub fn add_fields<'a>(
    comparison: &Comparison<'a>,
    program: &Program<'_>,
    missing: Vec<(&ComparedField<'a>, Finding)>,
) -> Vec<Finding> {
    if missing.is_empty() {
        return Vec::new();
    }
    let model = Model::new(program);
    let ways = Ways::new(comparison, &model);
    let mut planner = Planner::new(&ways);
    let (mut findings, mut wires): (Vec<Finding>, Vec<(&ComparedField<'_>, Wire)>) = (Vec::new(), Vec::new());
    let mut additions: Vec<(Finding, NewField, bool)> = Vec::new();
    for (go_field, mut finding) in missing {
        finding.applicability = applicability(comparison);
        match field_for(&ways, &mut planner, go_field) {
            Ok((mut field, wire)) => {
                if !field.messages.is_empty() {
                    let names: String = names::quoted(field.messages.iter().map(|message| &message.name));
                    field.advice = format!("\nwith the new {names}");
                }
                additions.push((finding, field, true));
                wires.push((go_field, wire));
            }
            Err(help) => findings.push(finding.help(help)),
        }
    }
    for conversion in comparison.conversions.iter().filter(|conversion| conversion.is_whole) {
        let cures = additions.iter_mut().zip(carry_by(&ways, conversion, &wires));
        for ((finding, field, is_carried), cure) in cures {
            field.advice += &format!("\nthen at {}, add{}", conversion.site.location, cure.lines);
            *is_carried &= cure.fixes.is_ok();
            finding.fixes.extend(cure.fixes.into_iter().flatten());
        }
    }
    findings.extend(additions.into_iter().map(|(mut finding, mut field, is_carried)| {
        if is_carried {
            field.advice.insert_str(0, &format!(", or run `{}`", command_for(&finding)));
        } else {
            finding.applicability = finding.applicability.max(Applicability::Partial);
        }
        finding.with_fix(addition(comparison, field))
    }));
    findings
}

/// The new field for `go_field`, with the messages that it needs. The error says what to do instead.
pub(super) fn field_for(
    ways: &Ways<'_>,
    planner: &mut Planner<'_, '_>,
    go_field: &ComparedField<'_>,
) -> Result<(NewField, Wire), String> {
    let (Comparison { file, message, is_schema_ours, .. }, member) =
        (ways.comparison, StructMember::of(go_field));
    if !is_schema_ours {
        return Err(
            "the schema is another module's: send the value in another way, or ask for a field there"
                .to_owned(),
        );
    }
    // It had a field when the code was generated.
    let number: Option<i32> = ways.program.generated.code(file).number_of(file, message, &go_field.go.name);
    if let Some(field) = message.fields.iter().find(|field| Some(field.number) == number) {
        return Err(format!(
            "its field, number {}, is now called `{}`: undo that and run `protowarden rename`, which edits the Go too",
            field.number,
            field.name()
        ));
    }
    let planned = planner.new_field(member).and_then(|(field, wire)| {
        Ok((NewField { messages: nested::messages(ways, member, &wire)?, ..field }, wire))
    });
    planned.map_err(|reason| {
        let entry: &str = if ways.comparison.is_discovered() {
            ""
        } else {
            "\nor name it under `rename` or `ignore` in protowarden.toml"
        };
        format!("add a field by hand, as {reason}{entry}")
    })
}

pub(super) fn addition(comparison: &Comparison<'_>, field: NewField) -> Fix {
    let (file, message) = (comparison.file.path().to_owned(), comparison.message.name.to_string());
    Fix::Field(FieldFix { file, message, add: Some(field), supersede: None })
}
