//! `// protowarden:allow RULE: reason`, in proto and in Go. Each silences one finding.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use camino::Utf8PathBuf;

use super::unused_allow;
use crate::finding::{Finding, Rule};
use crate::source::{Location, Source, Span};

pub const MARKER: &str = "protowarden:allow";

pub(super) struct Allow {
    pub rule: String,
    pub reason: String,
    pub location: Location,
    /// The line of code that it stands on or above.
    line: usize,
    is_used: bool,
}

#[derive(Default)]
pub struct Allows {
    by_file: HashMap<Utf8PathBuf, Vec<Allow>>,
}

impl Allows {
    pub fn read(&mut self, source: &Arc<Source>, comments: &[Span]) {
        if memchr::memmem::find(source.text.as_bytes(), MARKER.as_bytes()).is_none() {
            return;
        }
        let allow = |(index, comment): (usize, &Span)| {
            let body = source.slice(comment).trim_start_matches(['/', '*']).trim_end_matches("*/").trim();
            let rest = body.strip_prefix(MARKER)?;
            let (rule, reason) = rest.split_once(':').unwrap_or((rest, ""));
            let line = if source.starts_line(comment.start) {
                next_code(source, &comments[index..])
            } else {
                comment.start
            };
            let (rule, reason) = (rule.trim().to_owned(), reason.trim().to_owned());
            Some(Allow {
                rule,
                reason,
                location: source.at(comment.clone()),
                line: source.line_of(line),
                is_used: false,
            })
        };
        self.by_file.insert(source.path.clone(), comments.iter().enumerate().filter_map(allow).collect());
    }

    pub fn silence(&mut self, mut findings: Vec<Finding>) -> Vec<Finding> {
        // Where one line has several findings, a reason that names the subject picks among them.
        findings.retain(|finding| !self.use_one(finding, finding.subject.rsplit('.').next()));
        findings.retain(|finding| !self.use_one(finding, None));
        findings
    }

    fn use_one(&mut self, finding: &Finding, named: Option<&str>) -> bool {
        std::iter::once(&finding.location).chain(&finding.anchors).any(|place| {
            let lines: RangeInclusive<usize> = place.line()..=place.source.line_of(place.span.end);
            let fits = |allow: &&mut Allow| {
                let is_named = named.is_none_or(|name| {
                    allow
                        .reason
                        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                        .any(|word| word == name)
                });
                !allow.is_used
                    && allow.rule == finding.rule.id
                    && !allow.reason.is_empty()
                    && lines.contains(&allow.line)
                    && is_named
            };
            let found = self.by_file.get_mut(place.path()).and_then(|allows| allows.iter_mut().find(fits));
            found.map(|allow| allow.is_used = true).is_some()
        })
    }

    /// Findings for the comments that silenced nothing, though their rule is among those that `ran`.
    pub fn unused(&self, ran: &[&Rule], catalogue: &[&'static Rule]) -> Vec<Finding> {
        let unused = self.by_file.values().flatten().filter(|allow| !allow.is_used);
        unused.filter_map(|allow| unused_allow::check(allow, ran, catalogue)).collect()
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
