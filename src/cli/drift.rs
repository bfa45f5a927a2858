use std::collections::HashSet;

use anyhow::{Result, bail};

use super::options::{Against, Fixing, Reporting};
use super::{Context, fixing};
use crate::base::finding::Subject;
use crate::base::fix::Applicability;
use crate::base::names;
use crate::base::problem::Problem;
use crate::engine::{Compared, DriftQuery, Outcome, Run};
use crate::report::{Format, Report, table, terminal};
use crate::workspace::Base;

/// With more pairs than this, only those with findings get a table.
const FEW_PAIRS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Show only the pairs whose struct or message has this name
    name: Option<String>,
    #[command(flatten)]
    against: Against,
    /// Also compare the pairs that have no `[[drift]]` entry, as when there is none
    #[arg(long)]
    discovered: bool,
    /// As --discovered, and also list the gaps of those pairs that have no witness
    #[arg(long, conflicts_with = "against")]
    all_gaps: bool,
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let (policy, format) = (args.reporting.policy(context)?, args.reporting.format);
    let base: Option<Base> = args.against.open(context)?;
    let query = DriftQuery {
        base: base.as_ref(),
        name: args.name.as_deref(),
        discovers: args.discovered,
        all_gaps: args.all_gaps,
    };
    let least_sure = if args.name.is_some() { Applicability::IfNamed } else { Applicability::Partial };
    let later_tables = std::cell::Cell::new(String::new());
    let report = fixing::examine_and_fix(
        context,
        context.schema_if_any()?,
        &args.fixing,
        least_sure,
        format,
        |workspace, schema, is_last| {
            let (pairs, outcome) =
                Run::new(workspace, &context.toolchain, &policy).finish_drift(schema, query);
            // A change need not reach any pair.
            if pairs.is_empty() && base.is_none() && outcome.problems.is_empty() && schema.problems.is_empty()
            {
                bail!(nothing_to_compare(query.name, &outcome.notes));
            }
            if !is_last || format != Format::Human {
                return Ok(outcome);
            }
            let shows_all: bool = query.name.is_some() || (pairs.len() <= FEW_PAIRS && base.is_none());
            if shows_all && (base.is_none() || !pairs.is_empty()) {
                terminal::out(
                    &pairs.iter().map(|pair| table::drift_table(&pair.comparison)).collect::<String>(),
                )?;
            } else {
                later_tables.set(summary_and_tables(&pairs, &outcome, base.as_ref()));
            }
            Ok(outcome)
        },
    )?;
    Ok(Report { appendix: later_tables.take(), ..report })
}

fn nothing_to_compare(name: Option<&str>, notes: &[String]) -> Problem {
    match name {
        Some(name) => Problem::new(format!("no pair has a struct or a message called `{name}`"))
            .help("give a name such as `Options`, `config.Options` or `app.v1.Options`"),
        None => {
            let help = "no Go code copies fields between a struct and a message; \
                        to compare two anyway, add a `[[drift]]` entry with `struct` and `message` to protowarden.toml";
            Problem::new("there is no struct and message to compare")
                .help([notes, &[help.to_owned()]].concat().join("\n"))
        }
    }
}

fn summary_and_tables(pairs: &[Compared<'_>], outcome: &Outcome, base: Option<&Base>) -> String {
    let reported: HashSet<(&str, &Subject)> =
        outcome.diagnostics.iter().map(|found| (found.rule.id, &found.finding.subject)).collect();
    let has_findings = |pair: &&Compared<'_>| {
        pair.findings.iter().any(|(rule, subject)| reported.contains(&(rule, subject)))
    };
    let tables: Vec<String> =
        pairs.iter().filter(has_findings).map(|pair| table::drift_table(&pair.comparison)).collect();
    let conversions: usize = pairs.iter().map(|pair| pair.comparison.conversions.len()).sum();
    let scope: String =
        base.map(|base| format!(", within reach of the change since {}", base.name)).unwrap_or_default();
    format!(
        "compared {} in {}{scope}: {} with findings; `protowarden drift NAME` shows any pair's table\n\n{}",
        names::counted(pairs.len(), "pair"),
        names::counted(conversions, "conversion"),
        tables.len(),
        tables.concat()
    )
}
