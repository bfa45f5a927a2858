//! `--fix` and `--diff`, which `lint` and `drift` share.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Context;
use super::options::Fixing;
use crate::base::finding::Finding;
use crate::base::fix::{Applicability, Fix};
use crate::base::{names, paths};
use crate::edit::fix;
use crate::engine::Outcome;
use crate::report::{self, Format, Report, terminal};
use crate::schema::Schema;
use crate::workspace::Workspace;

/// Runs `examine` and, if asked, fixes what it finds and runs it again. It is told which run is the last.
pub fn examine_and_fix(
    context: &Context,
    schema: Schema,
    fixing: &Fixing,
    least_sure: Applicability,
    format: Format,
    examine: impl Fn(&Workspace, &Schema, bool) -> Result<Outcome>,
) -> Result<Report> {
    let examined = |workspace: &Workspace, mut schema: Schema, is_last: bool| -> Result<(Schema, Outcome)> {
        let mut outcome = examine(workspace, &schema, is_last)?;
        outcome.problems.splice(0..0, schema.problems.drain(..));
        Ok((schema, outcome))
    };
    let (schema, outcome) = examined(&context.workspace, schema, !fixing.fix && !fixing.diff)?;
    // A run that fails changes nothing.
    if !(fixing.fix || fixing.diff) || !outcome.problems.is_empty() {
        // Freeing a large schema takes a tenth of the run, and the report need not wait for that.
        rayon::spawn(move || drop(schema));
        return Ok(outcome.into());
    }

    let change = fix::plan(&schema, outcome.curable(least_sure))?;
    if fixing.diff {
        report::print_diff(&change.patch(&context.workspace.root)?, format)?;
        terminal::note(&format!("--fix would change {}", names::counted(change.files().len(), "file")));
        return Ok(Report { is_silent: format == Format::Human, ..outcome.into() });
    }
    change.apply(&context.workspace.root)?;
    let fixed: Workspace = context.workspace.under(&change);
    let mut report = Report::from(examined(&fixed, fixed.schema(), true)?.1);
    report.closing.extend(change.files().iter().map(|file| format!("fixed {}", paths::shown(&file.path))));
    let edits_field = |finding: &&Finding| finding.fixes.iter().any(|fix| matches!(fix, Fix::Field(_)));
    let commands: BTreeSet<String> =
        outcome.curable(least_sure).filter(edits_field).map(fix::command_for).collect();
    if !change.files().is_empty() && !commands.is_empty() {
        report
            .closing
            .push(format!("next, run {} to regenerate and to edit the Go", names::quoted(commands)));
    }
    Ok(report)
}
