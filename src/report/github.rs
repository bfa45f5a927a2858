//! GitHub's workflow commands. Escaping keeps users' text from ending one or starting another.

use camino::Utf8Path;

use super::content::{ErrorParts, Report, full_text};
use crate::base::finding::Severity;
use crate::base::paths;
use crate::base::source::Location;
use crate::engine::Diagnostic;

pub fn render(report: &Report, repository: &Utf8Path) -> String {
    let command = |severity: Severity, title: &str, location: Option<&Location>, text: &str| {
        let place = location.map(|location| place(location, repository)).unwrap_or_default();
        format!("::{} {place}title={}::{}\n", severity.name(), property(title), data(text))
    };
    let findings = report.diagnostics.iter().map(|Diagnostic { rule, severity, finding }| {
        command(*severity, rule.id, Some(&finding.location), &full_text(finding))
    });
    let failures = report.problems.iter().map(ErrorParts::from);
    let errors = failures.map(|failure| {
        command(
            Severity::Error,
            "protowarden",
            failure.location,
            &format!("{}\nhelp: {}", failure.message, failure.help),
        )
    });
    findings.chain(errors).collect()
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
