//! Plans `fix SUBJECT…`: the named struct fields cross the wire, or nothing is changed.

use anyhow::{Result, bail};

use super::questions::Proposal;
use super::{Editing, Plan};
use crate::base::change::Change;
use crate::base::finding::Finding;
use crate::base::fix::{FieldFix, FieldName, Fix};
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::drift::{Aim, Analysis, Drift, Pairs};
use crate::edit::cure::{Carriage, Request};
use crate::edit::go::EditedFiles;
use crate::edit::{fix, numbering};
use crate::engine::regenerated::Regenerated;
use crate::golang::GeneratedCode;
use crate::schema::Schema;
use crate::workspace::Workspace;

impl Editing<'_> {
    pub fn carry(&self, schema: &Schema, subjects: &[String]) -> Result<Plan> {
        let Carriage { mut findings, obstacles, notes } = self.carriage(self.workspace, schema, subjects)?;
        refuse_any(obstacles)?;
        numbering::number_new_fields(schema, &mut findings);
        let unnumbered = findings.iter().filter(|it| new_fields(it).any(|field| field.is_none()));
        refuse_any(unnumbered.map(|it| (it.location.clone(), format!("`{}`: {}", it.subject, it.help))))?;

        let Regenerated { change, stale_outputs } = self.regenerated(schema, &findings)?;
        let mut go = EditedFiles::default();
        go.apply(fix::patches(&findings).map(|(_, patch)| patch))?;
        let change: Change = change.into_iter().chain(go.changes()).collect();
        self.confirm(&change, subjects, &findings, &stale_outputs)?;

        let proposal = Proposal { change, users: &[], stale_outputs: &stale_outputs };
        let mut plan: Plan = self.questions(&[]).ask(proposal)?.approve()?;
        plan.notes.extend(notes);
        Ok(plan)
    }

    /// Fails if some Go could not be read, as that may hold a conversion.
    fn carriage(&self, workspace: &Workspace, schema: &Schema, subjects: &[String]) -> Result<Carriage> {
        let mut request = Request::new(schema, subjects)?;
        let analysis = Analysis { workspace, toolchain: self.toolchain, schema };
        let fields: Vec<&str> = request.field_names();
        let mut drift: Drift =
            analysis.run_for(Aim::Carry(&fields), Pairs::All, &mut |comparison, program| {
                request.examine(&comparison, program)
            });
        if let Some(problem) = drift.problems.drain(..).next() {
            return Err(problem);
        }
        Ok(request.finish(&drift)?)
    }

    /// No plugin runs where the generated code has every field already.
    fn regenerated(&self, schema: &Schema, findings: &[Finding]) -> Result<Regenerated> {
        let change: Change = fix::plan(schema, findings)?;
        if change.files().is_empty() && lacking(schema, findings).is_none() {
            return Ok(Regenerated { change, stale_outputs: Vec::new() });
        }
        Regenerated::after(self.workspace, self.toolchain, schema, change)
    }

    /// Reads the result as the next run would, which must find nothing to do.
    fn confirm(
        &self,
        change: &Change,
        subjects: &[String],
        findings: &[Finding],
        stale_outputs: &[String],
    ) -> Result<()> {
        if change.files().is_empty() {
            return Ok(());
        }
        let workspace: Workspace = self.workspace.under(change);
        let schema: Schema = workspace.schema().complete()?;
        if let Some(FieldName { message, name, .. }) = lacking(&schema, findings) {
            let additions = findings.iter().flat_map(|finding| new_fields(finding).flatten());
            let additions: String = additions.map(|field| format!("add `{field}`, ")).collect();
            let reasons: String = stale_outputs.iter().map(|line| format!("\n  {line}")).collect();
            bail!(
                Problem::new(format!(
                    "nothing is changed, as the generated code would lack `{message}.{name}`{reasons}"
                ))
                .help(format!("{additions}run your own generator, and then this command again"))
            );
        }
        let Carriage { findings, obstacles, .. } = self.carriage(&workspace, &schema, subjects)?;
        let left = fix::patches(&findings).map(|(subject, patch)| {
            (patch.location(), format!("`{subject}`: the new copy would not be seen to arrive"))
        });
        refuse_any(left.chain(obstacles))
    }
}

/// The declarations that `finding` adds. One that got no number has none.
fn new_fields(finding: &Finding) -> impl Iterator<Item = Option<String>> {
    finding.fixes.iter().filter_map(|fix| match fix {
        Fix::Field(FieldFix { add: Some(field), .. }) => Some(field.declaration()),
        _ => None,
    })
}

/// A field that the new Go uses, and that the generated code of `schema` does not have.
fn lacking<'f>(schema: &Schema, findings: &'f [Finding]) -> Option<&'f FieldName> {
    let code = GeneratedCode::of(schema);
    findings.iter().flat_map(fix::needed_fields).find(|field| !code.has(field))
}

fn refuse_any(obstacles: impl IntoIterator<Item = (Location, String)>) -> Result<()> {
    let places: String =
        obstacles.into_iter().map(|(place, reason)| format!("\n{place}: {reason}")).collect();
    if places.is_empty() {
        return Ok(());
    }
    let help = "write these by hand, and run it again for the rest\n\
                where a conversion is meant to leave it out, say so there: \
                `// protowarden:allow drift-unassigned: FIELD is …`";
    bail!(Problem::new(format!("nothing is changed, as not all of it can be carried:{places}")).help(help))
}
