//! SARIF 2.1.0, as code scanning reads it.

use std::collections::HashMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::content::{ErrorParts, Report, full_text};
use super::line_hash::line_hashes;
use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::finding::{Finding, Subject};
use crate::base::paths;
use crate::base::source::Location;
use crate::engine::Diagnostic;
use crate::rules::Rule;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(report: &Report, repository: &Utf8Path) -> Result<String> {
    let mut rules: Vec<&Rule> = report.diagnostics.iter().map(|diagnostic| diagnostic.rule).collect();
    rules.sort_by_key(|rule| rule.id);
    rules.dedup_by_key(|rule| rule.id);

    let mut repeats: HashMap<Digest, usize> = HashMap::new();
    let mut hashes: HashMap<Utf8PathBuf, Vec<String>> = HashMap::new();
    let result = |Diagnostic { rule, severity, finding }: &Diagnostic| {
        let identity = identity(rule, finding, repository);
        let occurrence = *repeats.entry(identity).and_modify(|count| *count += 1).or_insert(1);
        let place = &finding.location;
        let lines = hashes.entry(place.path().to_owned()).or_insert_with(|| hashes_of(place.path()));
        let mut result = json!({
            "ruleId": rule.id,
            "ruleIndex": rules.partition_point(|other| other.id < rule.id),
            "level": severity,
            "message": { "text": literal(&full_text(finding)) },
            "locations": [location(&finding.location, repository)],
            "partialFingerprints": {
                "protowarden/v1": format!("{}:{occurrence}", identity.short()),
                "primaryLocationLineHash": lines.get(place.line() - 1).or(lines.last()),
            },
        });
        let related = |(id, (place, message)): (usize, &(Location, String))| {
            let mut related = location(place, repository);
            (related["id"], related["message"]) = (id.into(), json!({ "text": literal(message) }));
            related
        };
        if !finding.related.is_empty() {
            result["relatedLocations"] = finding.related.iter().enumerate().map(related).collect();
        }
        result
    };
    let results: Vec<Value> = report.diagnostics.iter().map(result).collect();
    let notification = |failure: ErrorParts<'_>| {
        let locations = Vec::from_iter(failure.location.map(|place| location(place, repository)));
        json!({ "level": "error", "message": { "text": literal(&failure.message) }, "locations": locations })
    };
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "protowarden",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().copied().map(descriptor).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.problems.is_empty(),
                "toolExecutionNotifications": report.problems.iter().map(ErrorParts::from).map(notification).collect::<Vec<_>>(),
            }],
            "results": results,
        }],
    });
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

/// Of the file on disk, which GitHub reads too. One that is missing is the finding, and counts as empty.
fn hashes_of(path: &Utf8Path) -> Vec<String> {
    line_hashes(&String::from_utf8_lossy(&Files::default().bytes(path).unwrap_or_default()))
}

/// Holds no line number and no working folder, so an alert survives edits around it.
fn identity(rule: &Rule, finding: &Finding, repository: &Utf8Path) -> Digest {
    let subject = match &finding.subject {
        Subject::File(_) => String::new(),
        other => other.to_string(),
    };
    Digest::of_parts([rule.id, &paths::relative(finding.location.path(), repository), &subject])
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": rule.summary },
        "help": { "text": rule.text, "markdown": rule.text },
        "defaultConfiguration": { "level": rule.severity },
    })
}

fn location(location: &Location, repository: &Utf8Path) -> Value {
    let ((line, column), (end_line, end_column)) = (location.start(), location.end());
    let uri = utf8_percent_encode(&paths::relative(location.path(), repository), ESCAPED_IN_URI).to_string();
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column },
    }})
}

/// In a SARIF message, `[a](b)` is a link and `{0}` a placeholder.
fn literal(text: &str) -> String {
    text.replace("](", "] (").replace('{', "{{").replace('}', "}}")
}
