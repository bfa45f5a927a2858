//! The options that several commands share.

use anyhow::{Result, bail};

use super::Context;
use crate::evolve::breaking;
use crate::finding::Rule;
use crate::problem::Problem;
use crate::report::Format;
use crate::rules::{self, Policy};

pub fn catalogue() -> Vec<&'static Rule> {
    rules::all().chain(breaking::rules()).collect()
}

#[derive(clap::Args)]
pub struct Reporting {
    /// How to print findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Turn a rule off
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Make a rule an error
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    deny: Vec<String>,
}

impl Reporting {
    /// Flags win over the configuration, and that over `denied`, so a release branch can allow one of those.
    pub fn policy(&self, context: &Context, denied: &[&Rule]) -> Result<Policy> {
        let (catalogue, mut policy) = (catalogue(), Policy::default());
        denied.iter().for_each(|rule| policy.deny(rule));

        let (lint, source) = (&context.workspace.config.lint, &context.workspace.config_source);
        let configured = |id: &toml::Spanned<String>| {
            rules::find(id.get_ref(), &catalogue).map_err(|problem| problem.at(source.at(id.span())))
        };
        let given = |id: &String| rules::find(id, &catalogue);
        let layers: [[Result<Vec<&Rule>, Problem>; 2]; 2] = [
            [&lint.allow, &lint.deny].map(|ids| ids.iter().map(configured).collect()),
            [&self.allow, &self.deny].map(|ids| ids.iter().map(given).collect()),
        ];
        for [allowed, denied] in layers {
            let (allowed, denied) = (allowed?, denied?);
            if let Some(rule) = allowed.iter().find(|rule| denied.contains(rule)) {
                bail!(
                    Problem::new(format!("`{}` is both allowed and denied", rule.id))
                        .help("keep one of the two")
                );
            }
            allowed.iter().for_each(|rule| policy.allow(rule));
            denied.iter().for_each(|rule| policy.deny(rule));
        }
        Ok(policy)
    }
}

#[derive(clap::Args)]
pub struct Fixing {
    /// Add the missing fields to the .proto files
    #[arg(long)]
    pub fix: bool,
    /// Show what --fix would change, and write nothing
    #[arg(long)]
    pub diff: bool,
}
