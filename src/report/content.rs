//! What every format shows.

use anyhow::Error;

use crate::base::finding::Finding;
use crate::base::problem::Problem;
use crate::base::secrets;
use crate::base::source::Location;
use crate::engine::{Diagnostic, Outcome};

/// What a run found, and what it could not examine.
#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    pub problems: Vec<Error>,
    /// Lines for stderr that belong after the findings, where they are seen.
    pub closing: Vec<String>,
    /// Text for people that follows the findings on stdout.
    pub appendix: String,
    /// The findings decide the exit code but are not printed, as stdout holds a patch.
    pub is_silent: bool,
    /// An edit left work that must be done before the code builds. That counts as an error.
    pub is_unfinished: bool,
}

impl From<Outcome> for Report {
    fn from(Outcome { diagnostics, problems, notes }: Outcome) -> Self {
        Self { diagnostics, problems, closing: notes, ..Self::default() }
    }
}

impl From<Error> for Report {
    fn from(problem: Error) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }
}

/// An error in the parts that every format shows.
pub struct ErrorParts<'a> {
    pub message: String,
    pub location: Option<&'a Location>,
    pub help: &'a str,
}

impl<'a> From<&'a Error> for ErrorParts<'a> {
    fn from(error: &'a Error) -> Self {
        let problem = error.downcast_ref::<Problem>();
        Self {
            message: secrets::hidden(&format!("{error:#}")),
            location: problem.and_then(|problem| problem.location.as_ref()),
            help: problem.and_then(|problem| problem.help.as_deref()).unwrap_or_default(),
        }
    }
}

/// The message, its consequence, the related places and the cure, for formats that have one text for all.
pub fn full_text(finding: &Finding) -> String {
    let consequence = if finding.label.is_empty() { String::new() } else { format!(": {}", finding.label) };
    let related: String =
        finding.related.iter().map(|(place, message)| format!("\n{place}: {message}")).collect();
    format!("{}{consequence}{related}\nhelp: {}", finding.message, finding.help)
}
