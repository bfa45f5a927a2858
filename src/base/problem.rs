//! The error that stops a job: its cause, where it is, and what to do next.

use std::fmt;
use std::sync::Arc;

use crate::base::paths;
use crate::base::source::{Location, Source};

#[derive(Clone, Debug)]
pub struct Problem {
    message: String,
    pub location: Option<Location>,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, help: None }
    }

    pub fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl Source {
    /// An error at the first of git's conflict markers, if the file has any.
    pub fn conflict(self: &Arc<Self>) -> Option<Problem> {
        let mut markers = self.text.match_indices("<<<<<<<");
        let (start, marker) = markers.find(|(start, _)| self.before(*start).is_empty())?;
        let message = format!("{} has an unresolved merge conflict", paths::shown(&self.path));
        let help = "resolve this file first, then run the command again; conflicts in generated \
                    files need no editing, as `protowarden generate` replaces them";
        Some(Problem::new(message).at(self.at(start..start + marker.len())).help(help))
    }
}
