//! Diagnostics in the manner of rustc's.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use anyhow::Error;

use super::content::ErrorParts;
use crate::base::finding::Severity;
use crate::base::source::Location;
use crate::base::{names, paths, secrets};
use crate::engine::Diagnostic;

pub fn finding(Diagnostic { rule, severity, finding }: &Diagnostic) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let group = Group::with_title(level.primary_title(&finding.message).id(rule.id));
    // A finding without a label is about a whole file, which its message names.
    let group = if finding.label.is_empty() {
        group
    } else {
        with_source(group, &finding.location, AnnotationKind::Primary, &finding.label)
    };
    let elsewhere = finding.related.iter().filter(|(place, _)| *place != finding.location);
    let group = elsewhere
        .fold(group, |group, (place, message)| with_source(group, place, AnnotationKind::Context, message));
    format!("{}\n{}\n", render(group, &finding.help), diff(&super::diff::start(finding)))
}

pub fn error(error: &Error) -> String {
    let ErrorParts { message, location, help } = error.into();
    let (title, details) = message.split_once('\n').unwrap_or((&message, ""));
    let mut group = Group::with_title(Level::ERROR.primary_title(title));
    if let Some(location) = location {
        group = with_source(group, location, AnnotationKind::Primary, "");
    }
    if !details.is_empty() {
        group = group.element(Level::NOTE.message(details));
    }
    // The line that it shows may be that of a mirror's address.
    secrets::hidden(&render(group, help))
}

pub fn summary(errors: usize, warnings: usize) -> String {
    let counts = [(errors, "error"), (warnings, "warning")].into_iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, noun)| names::counted(count, noun)).collect::<Vec<_>>().join(", ")
}

pub fn diff(diff: &str) -> String {
    let paint = |line: &str| {
        let style: Style = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => Style::new().bold(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", line.strip_suffix('\n').unwrap_or(line))
    };
    diff.split_inclusive('\n').map(paint).collect()
}

fn with_source<'a>(
    group: Group<'a>,
    location: &'a Location,
    kind: AnnotationKind,
    label: &'a str,
) -> Group<'a> {
    let (source, path) = (&location.source, paths::shown(location.path()));
    let lines = source.lines_around(&location.span);
    let text = source.slice(&lines).trim_end_matches(['\r', '\n']);
    if text.is_empty() {
        return group.element(Origin::path(path).line(location.line()));
    }
    let [start, end] = [location.span.start, location.span.end]
        .map(|offset| text.floor_char_boundary(offset.saturating_sub(lines.start)));
    let annotation = kind.span(start..end).label(Some(label).filter(|label| !label.is_empty()));
    group.element(Snippet::source(text).line_start(location.line()).path(path).annotation(annotation))
}

fn render<'a>(group: Group<'a>, help: &'a str) -> String {
    let group = if help.is_empty() { group } else { group.element(Level::HELP.message(help)) };
    Renderer::styled().render(&[group])
}
