//! `fix`: schema edits, regenerated code and Go edits, as one change.

mod regenerated;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use camino::Utf8Path;

pub use self::regenerated::Regenerated;
use super::Context;
use super::options::Reporting;
use crate::base::allow::Allow;
use crate::base::change::Change;
use crate::base::fix::Fix;
use crate::base::source::Source;
use crate::base::{names, paths};
use crate::drift::Tests;
use crate::edit::fix;
use crate::edit::go::EditedFiles;
use crate::edit::peers::{Gap, Migration, Side, Users};
use crate::engine::{Outcome, Policy};
use crate::report::{self, Format, Report, terminal};
use crate::rules::kubernetes::rule_for;
use crate::schema::{FullName, Schema};

#[derive(clap::Args)]
pub struct Args {
    /// Also cure the pairs that `drift` finds without a `[[drift]]` entry
    #[arg(long)]
    discovered: bool,
    /// Show the change, and write nothing. The plugins still run
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let (policy, format) = (args.reporting.policy(context)?, args.reporting.format);
    let (schema, outcome) = lint(args, context, &policy)?;
    // A run that fails changes nothing.
    if !outcome.problems.is_empty() {
        return Ok(outcome.into());
    }
    let schema_edits: Change = fix::plan(&schema, outcome.curable())?;
    let edited: Schema = with_edits(context, &schema_edits)?;
    let regenerated = Regenerated::after(context, &schema, schema_edits)?;

    let mut go = EditedFiles::default();
    let fixes = outcome.curable().flat_map(|finding| &finding.fixes);
    let cures = fixes.filter_map(|fix| if let Fix::Go(cure) = fix { Some(cure) } else { None });
    go.apply(cures.filter(|cure| regenerated.has(&cure.needs)).map(|cure| &cure.patch))?;
    let under_way = Migration::all_in(&schema).iter().map(|migration| &migration.old.full_name).collect();
    migrate(context, &edited, &mut go, &Choice { policy: &policy, regenerated: &regenerated, under_way })?;

    let mut notes: Vec<String> = regenerated.notes();
    notes.extend(
        (!notes.is_empty()).then(|| "then run `protowarden fix` again, for the Go that needs it".to_owned()),
    );
    let change: Change = regenerated.with(&go);
    if args.diff {
        report::print_diff(&change.diff(), format)?;
        terminal::note(&format!("fix would change {}", names::counted(change.files().len(), "file")));
        return Ok(Report { is_silent: format == Format::Human, closing: notes, ..outcome.into() });
    }
    change.apply(&context.workspace.root)?;
    let is_unchanged: bool = change.files().is_empty();
    let mut report = Report::from(if is_unchanged { outcome } else { lint(args, context, &policy)?.1 });
    report.closing.extend(change.files().iter().map(|file| format!("fixed {}", paths::shown(&file.path))));
    report.closing.extend(is_unchanged.then(|| "there is nothing that `fix` can change".to_owned()));
    report.closing.extend(notes);
    Ok(report)
}

fn lint(args: &Args, context: &Context, policy: &Policy) -> Result<(Schema, Outcome)> {
    let mut schema: Schema = context.schema()?;
    let mut run = context.run(policy);
    run.lint(&schema);
    if args.discovered {
        run.discovered_drift(&schema);
    }
    let mut outcome: Outcome = run.finish(Some(&schema));
    outcome.problems.splice(0..0, schema.problems.drain(..));
    Ok((schema, outcome))
}

/// The schema as it will be once `edits` are written.
fn with_edits(context: &Context, edits: &Change) -> Result<Schema> {
    let read = |path: &Utf8Path| -> Result<Arc<Source>> {
        let edited = edits.files().iter().find(|file| file.path == path).and_then(|file| file.new.clone());
        edited.map_or_else(|| Source::read(path), |bytes| Source::decode(path, bytes))
    };
    context.workspace.schema_of(&context.workspace.inventory().protos, read).complete()
}

/// Makes Go code use the peers of `schema`.
fn migrate(context: &Context, schema: &Schema, go: &mut EditedFiles, choice: &Choice<'_>) -> Result<()> {
    let migrations: Vec<Migration<'_>> = Migration::all_in(schema);
    match Users::find(&context.workspace, &context.toolchain, schema, &migrations, Tests::Included)? {
        Some(users) => users.complete()?.migrate(go, &|gaps, allows| choice.narrow(gaps, allows)),
        None => Ok(()),
    }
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
