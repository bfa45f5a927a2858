use anyhow::Result;

use super::options::catalogue;
use crate::evolve::breaking::Level;
use crate::finding::Rule;
use crate::report::terminal;
use crate::rules;

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id [default: list them all]
    rule: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let catalogue = catalogue();
    terminal::out(&match &args.rule {
        Some(id) => page(rules::find(id, &catalogue)?),
        None => {
            let width = catalogue.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
            catalogue
                .iter()
                .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.severity.name(), rule.summary))
                .collect()
        }
    })
}

/// Markdown, and so also the rule's page in `docs/rules/`.
fn page(rule: &Rule) -> String {
    let levels = match (Level::Wire.has(rule), Level::WireJson.has(rule)) {
        (true, true) => ", from `breaking` at both levels",
        (true, false) => ", from `breaking --level wire`",
        (false, true) => ", from `breaking --level wire-json`",
        (false, false) => "",
    };
    format!(
        "# {}\n\n{}\n\nDefault: {}{levels}.\n\n{}",
        rule.id,
        rule.summary,
        rule.severity.name(),
        rule.text
    )
}
