use std::collections::HashSet;

use anyhow::{Result, bail};

use super::options::{Fixing, Reporting};
use super::{Context, fixing};
use crate::base::finding::Subject;
use crate::base::names;
use crate::base::problem::Problem;
use crate::engine::{Compared, DriftQuery, Outcome};
use crate::report::{Format, Report, table, terminal};

/// With more pairs than this, only those with findings get a table.
const FEW_PAIRS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Show only the pairs whose struct or message has this name
    name: Option<String>,
    /// Report only the findings that are new since this git revision
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    /// Also compare the pairs that have no `[[drift]]` entry, as when there is none
    #[arg(long)]
    discovered: bool,
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let (policy, format) = (args.reporting.policy(context)?, args.reporting.format);
    let query =
        DriftQuery { since: args.against.as_deref(), name: args.name.as_deref(), discovers: args.discovered };
    let later_tables = std::cell::Cell::new(String::new());
    let report =
        fixing::examine_and_fix(context, Context::schema_if_any, &args.fixing, format, |schema, is_last| {
            let mut run = context.run(&policy);
            let pairs = run.drift_of_any_pair(schema, query)?;
            if query.since.is_none() && query.name.is_none() {
                run.go(schema);
            }
            let outcome = run.finish(Some(schema));
            if pairs.is_empty() && outcome.problems.is_empty() && schema.problems.is_empty() {
                bail!(nothing_to_compare(query.name, &outcome.notes));
            }
            if !is_last || format != Format::Human {
                return Ok(outcome);
            }
            if pairs.len() <= FEW_PAIRS || query.name.is_some() {
                terminal::out(
                    &pairs.iter().map(|pair| table::drift_table(&pair.comparison)).collect::<String>(),
                )?;
            } else {
                later_tables.set(summary_and_tables(&pairs, &outcome));
            }
            Ok(outcome)
        })?;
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

fn summary_and_tables(pairs: &[Compared<'_>], outcome: &Outcome) -> String {
    let reported: HashSet<(&str, &Subject)> =
        outcome.diagnostics.iter().map(|found| (found.rule.id, &found.finding.subject)).collect();
    let has_findings = |pair: &&Compared<'_>| {
        pair.findings.iter().any(|(rule, subject)| reported.contains(&(rule, subject)))
    };
    let tables: Vec<String> =
        pairs.iter().filter(has_findings).map(|pair| table::drift_table(&pair.comparison)).collect();
    let conversions: usize = pairs.iter().map(|pair| pair.comparison.conversions.len()).sum();
    format!(
        "compared {} in {}: {} with findings; `protowarden drift NAME` shows any pair's table\n\n{}",
        names::counted(pairs.len(), "pair"),
        names::counted(conversions, "conversion"),
        tables.len(),
        tables.concat()
    )
}
