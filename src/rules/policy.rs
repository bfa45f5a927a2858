//! Which rules are off, and which are errors.

use std::collections::HashMap;

use crate::finding::{Finding, Rule, Severity};
use crate::names;
use crate::problem::Problem;

/// A later word on a rule replaces an earlier one.
#[derive(Default)]
pub struct Policy {
    /// `None` turns a rule off.
    levels: HashMap<&'static str, Option<Severity>>,
}

impl Policy {
    pub fn allow(&mut self, rule: &Rule) {
        self.levels.insert(rule.id, None);
    }

    pub fn deny(&mut self, rule: &Rule) {
        self.levels.insert(rule.id, Some(Severity::Error));
    }

    pub fn is_on(&self, rule: &Rule) -> bool {
        self.level(rule).is_some()
    }

    pub fn apply(&self, findings: Vec<Finding>) -> Vec<Finding> {
        findings
            .into_iter()
            .filter_map(|finding| Some(Finding { severity: self.level(finding.rule)?, ..finding }))
            .collect()
    }

    fn level(&self, rule: &Rule) -> Option<Severity> {
        self.levels.get(rule.id).copied().unwrap_or(Some(rule.severity))
    }
}

pub fn find(id: &str, catalogue: &[&'static Rule]) -> Result<&'static Rule, Problem> {
    catalogue.iter().copied().find(|rule| rule.id == id).ok_or_else(|| {
        let question = names::did_you_mean(&id.replace('_', "-"), catalogue.iter().map(|rule| rule.id))
            .unwrap_or_default();
        Problem::new(format!("there is no rule `{id}`"))
            .help(format!("{question} `protowarden explain` lists them all"))
    })
}
