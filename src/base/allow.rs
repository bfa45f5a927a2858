//! `// protowarden:allow RULE: reason`, in proto and in Go.

use std::sync::Arc;

use super::source::{Location, Source, Span};

pub const MARKER: &str = "protowarden:allow";

pub struct Allow {
    pub rule: String,
    pub reason: String,
    pub location: Location,
    /// The line of code that it stands on or above.
    pub line: usize,
}

impl Allow {
    /// Those among a file's `comments`.
    pub fn all_in(source: &Arc<Source>, comments: &[Span]) -> Vec<Self> {
        if memchr::memmem::find(source.text.as_bytes(), MARKER.as_bytes()).is_none() {
            return Vec::new();
        }
        let allow = |(index, comment): (usize, &Span)| {
            let body = source.slice(comment).trim_start_matches(['/', '*']).trim_end_matches("*/").trim();
            let rest = body.strip_prefix(MARKER)?;
            let (rule, reason) = rest.split_once(':').unwrap_or((rest, ""));
            let is_above = source.starts_line(comment.start);
            let code = if is_above { next_code(source, &comments[index..]) } else { comment.start };
            Some(Self {
                rule: rule.trim().to_owned(),
                reason: reason.trim().to_owned(),
                location: source.at(comment.clone()),
                line: source.line_of(code),
            })
        };
        comments.iter().enumerate().filter_map(allow).collect()
    }

    /// The rule's id, also where the colon after it was forgotten.
    pub fn id(&self) -> &str {
        self.rule.split_whitespace().next().unwrap_or_default()
    }

    /// Whether the code that it is about is on one of the lines of `place`.
    pub fn stands_at(&self, place: &Location) -> bool {
        self.location.path() == place.path()
            && (place.line()..=place.source.line_of(place.span.end)).contains(&self.line)
    }

    pub fn reason_names(&self, name: &str) -> bool {
        self.reason.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name)
    }
}

/// Where the code resumes after the first of `comments` and those that follow it directly.
fn next_code(source: &Source, comments: &[Span]) -> usize {
    let mut offset = comments.first().map_or(0, |first| first.start);
    for comment in comments {
        if comment.start != offset {
            break;
        }
        offset = source.text.len() - source.text[comment.end..].trim_start().len();
    }
    offset
}
