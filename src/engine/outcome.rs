//! What a run gives back.

use anyhow::Error;

use crate::base::finding::{Finding, Severity};
use crate::base::fix::Applicability;
use crate::edit::numbering;
use crate::rules::Rule;
use crate::schema::Schema;

/// A finding, with the rule that made it and its weight in this run.
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub finding: Finding,
}

/// What a run found, and why some rules could not run.
#[derive(Default)]
pub struct Outcome {
    pub diagnostics: Vec<Diagnostic>,
    pub problems: Vec<Error>,
    /// What the run left out that a user might take for checked.
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub(super) fn new(rule: &'static Rule, finding: Finding) -> Self {
        Self { rule, severity: rule.severity, finding }
    }

    pub(super) fn order(&self) -> impl Ord {
        let Finding { location, subject, .. } = &self.finding;
        (location.path(), location.span.start, self.rule.id, subject)
    }
}

impl Outcome {
    /// Numbers the fields that the fixes would add to `schema`.
    pub(super) fn with_numbers(mut self, schema: Option<&Schema>) -> Self {
        if let Some(schema) = schema {
            numbering::number_new_fields(schema, self.diagnostics.iter_mut().map(|it| &mut it.finding));
        }
        self
    }

    /// The findings whose fixes are at least as sure as `least_sure`.
    pub fn curable(&self, least_sure: Applicability) -> impl Iterator<Item = &Finding> {
        let findings = self.diagnostics.iter().map(|diagnostic| &diagnostic.finding);
        findings.filter(move |finding| finding.applicability <= least_sure)
    }
}
