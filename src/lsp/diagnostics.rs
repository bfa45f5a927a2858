//! Keeps a project's diagnostics, and tells the editor when they change.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Error;
use camino::{Utf8Path, Utf8PathBuf};
use gen_lsp_types::{
    self as lsp, Code, CodeDescription, DiagnosticRelatedInformation, DiagnosticSeverity, Message,
    MessageType, PublishDiagnosticsNotification, PublishDiagnosticsParams, Uri,
};

use super::client;
use super::documents::Documents;
use super::edits::shared_ends;
use super::event::Scope;
use super::snapshot::Snapshot;
use crate::base::finding::Severity;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::{Location, Source};
use crate::engine::Diagnostic;
use crate::engine::assist::{Examination, copies, is_found_in_one_file, is_go, is_schema};
use crate::report::{self, ErrorParts};
use crate::rules::{Rule, schema};

pub const SOURCE: &str = env!("CARGO_PKG_NAME");

/// A finding or an error, as far as an editor shows it.
pub struct Mark {
    rule: Option<&'static Rule>,
    severity: Severity,
    location: Location,
    message: String,
    related: Vec<(Location, String)>,
}

#[derive(Default)]
pub struct Board {
    marks: BTreeMap<Utf8PathBuf, Vec<Mark>>,
    /// What the editor shows, for the files that have something.
    published: HashMap<Utf8PathBuf, Vec<lsp::Diagnostic>>,
    /// The notes and errors that stand, and that it has been told of.
    said: HashSet<String>,
    /// By rule. `None` where the cache cannot hold the page.
    pages: HashMap<&'static str, Option<Uri>>,
}

impl Board {
    /// `is_own` says which files are this project's to mark.
    pub fn update(
        &mut self,
        snapshot: &Snapshot,
        scope: Scope,
        found: &Examination,
        is_own: impl Fn(&Utf8Path) -> bool,
    ) {
        let mut paths: BTreeSet<Utf8PathBuf> = snapshot.documents.schema_files().into_iter().collect();
        let mut new: Vec<Mark> = found.diagnostics().map(Mark::from).collect();
        new.extend(found.syntax_errors.iter().filter_map(Mark::of_syntax_error));
        match scope {
            // The other findings stay until the next round, so that they do not flicker.
            Scope::OpenFiles => {
                for (_, marks) in self.marks.iter_mut().filter(|(path, _)| paths.contains(*path)) {
                    marks.retain(|mark| !mark.rule.is_some_and(is_found_in_one_file));
                }
            }
            Scope::Project => {
                self.marks.clear();
                new.extend(self.explain_gaps(snapshot, found));
                paths.extend(snapshot.documents.sources().map(|it| it.path.clone()));
                paths.extend(self.published.keys().cloned());
            }
        }
        for mark in new {
            paths.insert(mark.location.path().to_owned());
            self.marks.entry(mark.location.path().to_owned()).or_default().push(mark);
        }
        for path in paths.iter().filter(|path| is_own(path)) {
            self.publish(snapshot, path);
        }
    }

    pub fn withdraw(&mut self, snapshot: &Snapshot) {
        self.marks.clear();
        for path in self.published.keys().cloned().collect::<Vec<Utf8PathBuf>>() {
            self.publish(snapshot, &path);
        }
    }

    fn publish(&mut self, snapshot: &Snapshot, path: &Utf8Path) {
        let marks: &[Mark] = self.marks.get(path).map_or(&[], Vec::as_slice);
        let mut diagnostics: Vec<lsp::Diagnostic> = Vec::new();
        for mark in marks {
            let Some(diagnostic) = mark.shown(&snapshot.documents) else { continue };
            let page = mark
                .rule
                .and_then(|it| self.pages.entry(it.id).or_insert_with(|| page(snapshot, it)).clone());
            diagnostics.push(lsp::Diagnostic {
                code_description: page.map(|href| CodeDescription { href }),
                ..diagnostic
            });
        }
        diagnostics.sort_by_key(|it| (it.range.start.line, it.range.start.character));
        let version: Option<i32> = snapshot.documents.get(path).map(|document| document.version);
        let before: Vec<lsp::Diagnostic> = self.published.remove(path).unwrap_or_default();
        if !diagnostics.is_empty() {
            self.published.insert(path.to_owned(), diagnostics.clone());
        }
        // An editor moves the marks in a buffer by itself, so it may show other places than it was told.
        if version.is_some() || diagnostics != before {
            let params = PublishDiagnosticsParams { uri: snapshot.documents.uri(path), version, diagnostics };
            snapshot.client.notify::<PublishDiagnosticsNotification>(params);
        }
    }

    /// Says what could not be checked, each thing once. Returns what has a place in a configuration.
    fn explain_gaps(&mut self, snapshot: &Snapshot, found: &Examination) -> Vec<Mark> {
        let earlier: HashSet<String> = std::mem::take(&mut self.said);
        let mut is_news = |text: &String| self.said.insert(text.clone()) && !earlier.contains(text);
        for note in found.notes().filter(|note| is_news(note)) {
            snapshot.client.log(MessageType::Info, note.clone());
        }
        let mut marks: Vec<Mark> = Vec::new();
        for problem in found.problems() {
            let text: String = format!("not all is checked: {}", client::explained(problem));
            match ErrorParts::from(problem).location {
                Some(place) if !is_schema(place.path()) && !is_go(place.path()) => {
                    marks.push(Mark::of_error(problem, place));
                }
                // Half-typed text passes through states that nobody wants to hear of.
                _ if snapshot.typed_in.is_some() && !earlier.contains(&text) => {}
                _ if !is_news(&text) => {}
                // Syntax errors: those of a schema are marked already, and those of Go are for gopls.
                Some(_) => snapshot.client.log(MessageType::Warning, text),
                None => snapshot.client.show(MessageType::Warning, text),
            }
        }
        marks.dedup_by(|one, other| one.location == other.location && one.message == other.message);
        marks
    }
}

impl From<&Diagnostic> for Mark {
    fn from(Diagnostic { rule, severity, finding }: &Diagnostic) -> Self {
        let consequence =
            if finding.label.is_empty() { String::new() } else { format!(": {}", finding.label) };
        Self {
            rule: Some(rule),
            severity: *severity,
            location: finding.location.clone(),
            message: with_help(&format!("{}{consequence}", finding.message), &finding.help),
            related: finding.related.clone(),
        }
    }
}

impl Mark {
    fn of_syntax_error(error: &Problem) -> Option<Self> {
        let (location, message): (Location, String) = (error.location.clone()?, error.to_string());
        let preamble: String = format!("cannot parse {}: ", paths::shown(location.path()));
        let message: String = message.strip_prefix(&preamble).unwrap_or(&message).to_owned();
        Some(Self {
            rule: Some(&schema::INVALID),
            severity: Severity::Error,
            location,
            message,
            related: Vec::new(),
        })
    }

    fn of_error(error: &Error, location: &Location) -> Self {
        let ErrorParts { message, help, .. } = error.into();
        let (location, message) = (location.clone(), with_help(&message, help));
        Self { rule: None, severity: Severity::Error, location, message, related: Vec::new() }
    }

    /// `None` if its place has been typed over.
    pub fn shown(&self, documents: &Documents) -> Option<lsp::Diagnostic> {
        let related = self.related.iter().filter_map(|(place, message)| {
            let location: lsp::Location = documents.location(&in_buffer(place, documents)?);
            Some(DiagnosticRelatedInformation { location, message: message.clone() })
        });
        Some(lsp::Diagnostic {
            range: documents.location(&in_buffer(&self.location, documents)?).range,
            severity: Some(match self.severity {
                Severity::Error => DiagnosticSeverity::Error,
                Severity::Warning => DiagnosticSeverity::Warning,
            }),
            code: self.rule.map(|rule| Code::String(rule.id.to_owned())),
            source: Some(SOURCE.to_owned()),
            message: Message::String(self.message.clone()),
            related_information: (!self.related.is_empty()).then(|| related.collect()),
            ..lsp::Diagnostic::default()
        })
    }
}

fn with_help(message: &str, help: &str) -> String {
    if help.is_empty() { message.to_owned() } else { format!("{message}\nhelp: {help}") }
}

/// Where a place of an earlier text is now. `None` if the text changed at its start or its end.
fn in_buffer(place: &Location, documents: &Documents) -> Option<Location> {
    let Some(document) = documents.get(place.path()) else { return Some(place.clone()) };
    let (old, new): (&str, &str) = (&place.source.text, &document.source.text);
    if old == new {
        return Some(place.clone());
    }
    let (same_start, same_end) = shared_ends(old, new);
    let moved = |offset: usize| match offset {
        _ if offset <= same_start => Some(offset),
        _ if offset >= old.len() - same_end => Some(new.len() - old.len().checked_sub(offset)?),
        _ => None,
    };
    Some(document.source.at(moved(place.span.start)?..moved(place.span.end)?))
}

/// What `explain` prints, as a file that the editor can open.
fn page(snapshot: &Snapshot, rule: &Rule) -> Option<Uri> {
    let (cache, text) = (&snapshot.state.disk.settings.toolchain.cache, report::rule_page(rule));
    let page: Arc<Source> =
        Source::new(copies::path_for(cache, &format!("{}.md", rule.id), &text).ok()?, text);
    copies::write(cache, &page).ok()?;
    Some(snapshot.documents.uri(&page.path))
}
