//! Which rules are off, and which are errors.

use std::collections::HashMap;

use anyhow::{Result, bail};
use toml::Spanned;

use super::catalogue;
use crate::base::finding::Severity;
use crate::base::problem::Problem;
use crate::rules::{Rule, kubernetes};
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Policy {
    /// `None` turns a rule off.
    levels: HashMap<&'static str, Option<Severity>>,
}

/// What the command line says about rules.
pub struct Flags<'a> {
    pub allow: &'a [String],
    pub deny: &'a [String],
    pub deny_rest_types: bool,
}

impl Policy {
    /// `--allow` and `--deny` win over the configuration, and that over `deny_rest_types`, so that a
    /// release branch can allow one of those rules.
    pub fn new(workspace: &Workspace, flags: &Flags<'_>) -> Result<Self> {
        let mut policy = Self::default();
        if flags.deny_rest_types {
            policy.set(&[], kubernetes::REST_TYPES)?;
        }
        let configured = |ids: &[Spanned<String>]| -> Result<Vec<&Rule>, Problem> {
            let find = |id: &Spanned<String>| {
                catalogue::find(id.get_ref())
                    .map_err(|problem| problem.at(workspace.config_source.at(id.span())))
            };
            ids.iter().map(find).collect()
        };
        policy.set(&configured(&workspace.config.lint.allow)?, &configured(&workspace.config.lint.deny)?)?;

        let given =
            |ids: &[String]| ids.iter().map(|id| catalogue::find(id)).collect::<Result<Vec<&Rule>, _>>();
        policy.set(&given(flags.allow)?, &given(flags.deny)?)?;
        Ok(policy)
    }

    fn set(&mut self, allowed: &[&Rule], denied: &[&Rule]) -> Result<()> {
        if let Some(rule) = allowed.iter().find(|rule| denied.iter().any(|other| other.id == rule.id)) {
            bail!(
                Problem::new(format!("`{}` is both allowed and denied", rule.id)).help("keep one of the two")
            );
        }
        self.levels.extend(allowed.iter().map(|rule| (rule.id, None)));
        self.levels.extend(denied.iter().map(|rule| (rule.id, Some(Severity::Error))));
        Ok(())
    }

    pub fn is_on(&self, rule: &Rule) -> bool {
        self.level(rule, rule.severity).is_some()
    }

    /// The severity of a finding of `rule` that would be `usual` if nothing were said. `None` if the rule is off.
    pub fn level(&self, rule: &Rule, usual: Severity) -> Option<Severity> {
        self.levels.get(rule.id).copied().unwrap_or(Some(usual))
    }
}
