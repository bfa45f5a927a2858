use anyhow::Result;

use crate::engine::catalogue;
use crate::report::{rule_page, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id [default: list them all]
    rule: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    terminal::out(&match &args.rule {
        Some(id) => rule_page(catalogue::find(id)?),
        None => {
            let width = catalogue::rules().map(|rule| rule.id.len()).max().unwrap_or(0);
            catalogue::rules()
                .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.severity.name(), rule.summary))
                .collect()
        }
    })
}
