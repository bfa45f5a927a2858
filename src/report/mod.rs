//! Findings and errors as text: for people, as JSON, as GitHub annotations and as SARIF.
//! Findings go to stdout, and everything else to stderr.

mod content;
mod diff;
mod github;
mod human;
mod json;
mod line_hash;
pub mod review;
mod rule_page;
mod sarif;
pub mod table;
pub mod terminal;
mod text;

use anyhow::{Error, Result};
use camino::Utf8PathBuf;

pub use self::content::{ErrorParts, Report};
pub use self::human::error as error_text;
pub use self::rule_page::rule_page;
use crate::base::finding::Severity;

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
            0 if !self.is_unfinished => Verdict::Clean,
            _ => Verdict::HasErrors,
        }
    }

    pub fn print(mut self, format: Format, folders: &Folders) -> Result<Verdict> {
        // Several jobs may trip over one file.
        let mut seen = std::collections::HashSet::new();
        self.problems.retain(|problem| {
            let ErrorParts { message, location, .. } = problem.into();
            seen.insert((message, location.map(|place| place.span.start)))
        });

        terminal::out(&match format {
            Format::Human if self.is_silent => String::new(),
            Format::Human => self.diagnostics.iter().map(human::finding).collect::<String>() + &self.appendix,
            Format::Json => json::render(&self, &folders.working)?,
            Format::Github => github::render(&self, &folders.repository),
            Format::Sarif => sarif::render(&self, &folders.repository)?,
        })?;
        // GitHub reads commands from stderr too, where nothing is escaped. It has the errors already.
        if format == Format::Github {
            github::add_to_job_summary(&self, &folders.repository)?;
        } else {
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

pub fn print_diff(patch: &[u8], format: Format) -> Result<()> {
    let text = String::from_utf8_lossy(patch);
    match format {
        Format::Human if terminal::is_for_people() => terminal::out(&human::diff(&text)),
        Format::Human => terminal::out_exactly(patch),
        // Other formats own stdout.
        _ => {
            terminal::note(&text);
            Ok(())
        }
    }
}
