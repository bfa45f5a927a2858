//! Findings and errors as text: for people, as JSON, as GitHub annotations and as SARIF.
//! Findings go to stdout, and everything else to stderr.

mod github;
mod human;
mod json;
mod line_hash;
mod sarif;
pub mod table;
pub mod terminal;

use anyhow::{Error, Result};
use camino::Utf8PathBuf;

pub use self::human::error as error_text;
use crate::base::finding::{Finding, Severity};
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::engine::{Diagnostic, Outcome};

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Source lines with the fault underlined
    #[default]
    Human,
    Json,
    /// Workflow commands that annotate a pull request
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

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

/// The folders that paths are given from.
pub struct Folders {
    pub working: Utf8PathBuf,
    pub repository: Utf8PathBuf,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Verdict {
    Clean = 0,
    HasErrors = 1,
    CouldNotRun = 2,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        match self.count(Severity::Error) {
            _ if !self.problems.is_empty() => Verdict::CouldNotRun,
            0 => Verdict::Clean,
            _ => Verdict::HasErrors,
        }
    }

    pub fn print(mut self, format: Format, folders: &Folders) -> Result<Verdict> {
        // Several jobs may trip over one file.
        let mut seen = std::collections::HashSet::new();
        self.problems.retain(|problem| seen.insert(format!("{problem:#}")));

        terminal::out(&match format {
            Format::Human if self.is_silent => String::new(),
            Format::Human => self.diagnostics.iter().map(human::finding).collect::<String>() + &self.appendix,
            Format::Json => json::render(&self, &folders.working)?,
            Format::Github => github::render(&self, &folders.repository),
            Format::Sarif => sarif::render(&self, &folders.repository)?,
        })?;
        // GitHub reads commands from stderr too, where nothing is escaped. It has the errors already.
        if format != Format::Github {
            for problem in &self.problems {
                print_error(problem);
            }
        }
        if !self.diagnostics.is_empty() {
            terminal::note(&human::summary(self.count(Severity::Error), self.count(Severity::Warning)));
        }
        for line in &self.closing {
            terminal::note(line);
        }
        Ok(self.verdict())
    }

    fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }
}

pub fn print_error(error: &Error) {
    terminal::note(&error_text(error));
}

pub fn print_diff(diff: &str, format: Format) -> Result<()> {
    if format == Format::Human {
        return terminal::out(&human::diff(diff));
    }
    // Other formats own stdout.
    terminal::note(diff);
    Ok(())
}

/// An error in the parts that every format shows.
struct ErrorParts<'a> {
    message: String,
    location: Option<&'a Location>,
    help: &'a str,
}

impl<'a> From<&'a Error> for ErrorParts<'a> {
    fn from(error: &'a Error) -> Self {
        let problem = error.downcast_ref::<Problem>();
        Self {
            message: format!("{error:#}"),
            location: problem.and_then(|problem| problem.location.as_ref()),
            help: problem.and_then(|problem| problem.help.as_deref()).unwrap_or_default(),
        }
    }
}

/// The message, its consequence and its cure, for formats that have one text for all.
fn full_text(finding: &Finding) -> String {
    let consequence = if finding.label.is_empty() { String::new() } else { format!(": {}", finding.label) };
    format!("{}{consequence}\nhelp: {}", finding.message, finding.help)
}
