//! Plans what `fix` changes: the schema, the generated code, and the Go that the policy allows.

use std::collections::HashSet;

use anyhow::Result;

use super::regenerated::Regenerated;
use super::{Outcome, Policy};
use crate::base::allow::Allow;
use crate::base::change::Change;
use crate::base::fix::Fix;
use crate::edit::fix;
use crate::edit::go::EditedFiles;
use crate::edit::peers::{Gap, Migration, Side, Users};
use crate::rules::kubernetes::rule_for;
use crate::schema::{FullName, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::Tests;
use crate::workspace::Workspace;

/// The change that cures `outcome`, and a note for each step that is left to the user.
pub fn plan_fix(
    workspace: &Workspace,
    toolchain: &Toolchain,
    policy: &Policy,
    schema: &Schema,
    outcome: &Outcome,
) -> Result<(Change, Vec<String>)> {
    let schema_edits: Change = fix::plan(schema, outcome.curable())?;
    let edited: Schema = workspace.under(&schema_edits).schema().complete()?;
    let regenerated = Regenerated::after(workspace, toolchain, schema, schema_edits)?;

    let mut go = EditedFiles::default();
    go.apply(outcome.curable().flat_map(|finding| &finding.fixes).filter_map(|fix| match fix {
        Fix::Code { patch, needs } if regenerated.has(needs) => Some(patch),
        _ => None,
    }))?;
    let under_way = Migration::all_in(schema).iter().map(|migration| &migration.old.full_name).collect();
    let choice = Choice { policy, regenerated: &regenerated, under_way };
    let migrations: Vec<Migration<'_>> = Migration::all_in(&edited);
    if let Some(users) = Users::find(workspace, toolchain, &edited, &migrations, Tests::Included)? {
        users.complete()?.migrate(&mut go, &|gaps, allows| choice.narrow(gaps, allows))?;
    }

    let mut notes: Vec<String> = regenerated.notes();
    if !notes.is_empty() {
        notes.push("then run `protowarden fix` again, for the Go that needs it".to_owned());
    }
    Ok((regenerated.with(&go), notes))
}

/// What decides which gaps to close.
struct Choice<'a> {
    policy: &'a Policy,
    regenerated: &'a Regenerated,
    /// The fields that had a peer before this run.
    under_way: HashSet<&'a FullName>,
}

impl Choice<'_> {
    fn narrow(&self, gaps: &mut Vec<Gap>, allows: &[Allow]) {
        gaps.retain(|gap| {
            let rule = rule_for(gap.side);
            self.policy.is_on(rule) && !gap.is_allowed(rule.id, allows) && self.regenerated.has(&gap.peer)
        });
        // A test's messages must stay equal to those that the code makes. A test that was written
        // while the peer was there may leave it out on purpose.
        let is_left = |gap: &&Gap| gap.side == Side::Writer && !gap.is_in_test && gap.patch.is_err();
        let left: HashSet<FullName> = gaps.iter().filter(is_left).map(|gap| gap.field.clone()).collect();
        let follows_code = |gap: &Gap| !self.under_way.contains(&gap.field) && !left.contains(&gap.field);
        gaps.retain(|gap| !gap.is_in_test || (gap.side == Side::Writer && follows_code(gap)));
    }
}
