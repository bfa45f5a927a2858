use anyhow::Result;

use crate::engine::catalogue;
use crate::report::terminal;
use crate::rules::{Check, Rule};

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id [default: list them all]
    rule: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    terminal::out(&match &args.rule {
        Some(id) => page(catalogue::find(id)?),
        None => {
            let width = catalogue::rules().map(|rule| rule.id.len()).max().unwrap_or(0);
            catalogue::rules()
                .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.severity.name(), rule.summary))
                .collect()
        }
    })
}

/// Markdown, and so also the rule's page in `docs/rules/`.
fn page(rule: &Rule) -> String {
    let levels = match &rule.check {
        Check::Breaking(check) => format!(", from {}", check.reported_by()),
        _ => String::new(),
    };
    format!(
        "# {}\n\n{}\n\nDefault: {}{levels}.\n\n{}",
        rule.id,
        rule.summary,
        rule.severity.name(),
        rule.text
    )
}
