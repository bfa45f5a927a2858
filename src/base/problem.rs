//! The error that stops a job: its cause, where it is, and what to do next.

use std::fmt;

use crate::base::source::Location;

#[derive(Debug)]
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
