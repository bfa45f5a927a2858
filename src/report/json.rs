//! Version 1 of the JSON report. Keys may be added, and are never removed or changed.

use anyhow::Result;
use camino::Utf8Path;
use serde::Serialize;

use super::content::{ErrorParts, Report};
use super::diff;
use crate::base::finding::Severity;
use crate::base::paths;
use crate::base::source::Location;
use crate::engine::Diagnostic;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<JsonFinding<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<JsonError<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    severity: Severity,
    subject: String,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    place: JsonLocation,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<JsonRelated<'a>>,
}

#[derive(Serialize)]
struct JsonRelated<'a> {
    #[serde(flatten)]
    place: JsonLocation,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonError<'a> {
    message: String,
    help: &'a str,
    #[serde(flatten)]
    place: Option<JsonLocation>,
}

#[derive(Serialize)]
struct JsonLocation {
    path: String,
    line: usize,
    column: usize,
}

pub fn render(report: &Report, working_folder: &Utf8Path) -> Result<String> {
    let place = |location: &Location| {
        let (line, column) = location.start();
        JsonLocation { path: paths::relative(location.path(), working_folder), line, column }
    };
    let findings = report.diagnostics.iter().map(|Diagnostic { rule, severity, finding }| JsonFinding {
        rule: rule.id,
        severity: *severity,
        subject: finding.subject.to_string(),
        message: &finding.message,
        help: &finding.help,
        place: place(&finding.location),
        diff: diff::whole(finding),
        related: finding
            .related
            .iter()
            .map(|(at, message)| JsonRelated { place: place(at), message })
            .collect(),
    });
    let failures = report.problems.iter().map(ErrorParts::from);
    let errors = failures.map(|ErrorParts { message, location, help }| JsonError {
        message,
        help,
        place: location.map(place),
    });
    Ok(serde_json::to_string_pretty(&Document {
        version: 1,
        findings: findings.collect(),
        errors: errors.collect(),
    })? + "\n")
}
