//! GitHub's workflow commands and job summary. Escaping keeps users' text from ending a command or starting another.
//!
//! The runner annotates ten findings of a level, and logs only a command's message. So the message has the place too.

use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::content::{ErrorParts, Report, full_text};
use super::text::{code, prose};
use crate::base::finding::Severity;
use crate::base::source::Location;
use crate::base::{names, paths};
use crate::engine::Diagnostic;

/// GitHub drops a step's summary of over 1 MiB, and the action gives half of that to `diff`.
const SUMMARY_BYTES: usize = 500_000;

/// A finding, or a reason why the run could not finish.
struct Item<'a> {
    severity: Severity,
    title: &'a str,
    location: Option<&'a Location>,
    text: String,
}

pub fn render(report: &Report, repository: &Utf8Path) -> String {
    let command = |Item { severity, title, location, text }: Item<'_>| {
        let place: String = location.map(|location| place(location, repository)).unwrap_or_default();
        let start: String = location.map(|location| line_of(location, repository) + ": ").unwrap_or_default();
        format!(
            "::{} {place}title={}::{}\n",
            severity.name(),
            property(title),
            data(&format!("{start}[{title}] {text}"))
        )
    };
    items(report).map(command).collect()
}

/// Does nothing outside a workflow, or with nothing to report.
pub fn add_to_job_summary(report: &Report, repository: &Utf8Path) -> Result<()> {
    let mut items: Vec<Item<'_>> = items(report).collect();
    let path = std::env::var_os("GITHUB_STEP_SUMMARY").unwrap_or_default();
    if path.is_empty() || items.is_empty() {
        return Ok(());
    }
    items.sort_by_key(|item| item.severity != Severity::Error);
    let mut summary: String = "## Findings\n\n".to_owned();
    for (index, Item { severity, title, location, text }) in items.iter().enumerate() {
        let place: String =
            location.map(|it| format!(" at {}", code(&line_of(it, repository)))).unwrap_or_default();
        let lines: Vec<String> = text.lines().map(prose).collect();
        let entry: String = format!("- **{}** `{title}`{place}: {}\n", severity.name(), lines.join("<br>"));
        if summary.len() + entry.len() > SUMMARY_BYTES {
            summary += &format!("- and {} in the log\n", names::counted(items.len() - index, "more finding"));
            break;
        }
        summary += &entry;
    }
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| writeln!(file, "{summary}"))
        .context("cannot write to the file that GITHUB_STEP_SUMMARY names")
}

fn items(report: &Report) -> impl Iterator<Item = Item<'_>> {
    let findings = report.diagnostics.iter().map(|Diagnostic { rule, severity, finding }| Item {
        severity: *severity,
        title: rule.id,
        location: Some(&finding.location),
        text: full_text(finding),
    });
    let errors =
        report.problems.iter().map(ErrorParts::from).map(|ErrorParts { message, location, help }| Item {
            severity: Severity::Error,
            title: "protowarden",
            location,
            text: format!("{message}\nhelp: {help}"),
        });
    findings.chain(errors)
}

fn line_of(location: &Location, repository: &Utf8Path) -> String {
    format!("{}:{}", paths::relative(location.path(), repository), location.line())
}

fn place(location: &Location, repository: &Utf8Path) -> String {
    let ((line, column), (end_line, end_column)) = (location.start(), location.end());
    // GitHub takes columns only within one line.
    let extent = if line == end_line {
        format!("col={column},endColumn={end_column}")
    } else {
        format!("endLine={end_line}")
    };
    format!("file={},line={line},{extent},", property(&paths::relative(location.path(), repository)))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
