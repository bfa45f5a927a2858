//! Mistakes that every compiler refuses, and that the files at hand are enough to prove.

mod labels;
mod names;
mod numbers;
mod types;

use super::{ProtoFile, Schema};
use crate::base::finding::{Finding, Subject};
use crate::base::source::Span;

impl Schema {
    pub fn mistakes_in(&self, file: &ProtoFile) -> Vec<Finding> {
        let mut mistakes = Mistakes { schema: self, file, findings: Vec::new() };
        mistakes.check_names();
        mistakes.check_numbers();
        // The statement that did not parse may be `syntax`, which decides the labels.
        if file.damage.is_none() || file.syntax_statement.is_some() {
            mistakes.check_labels();
        }
        mistakes.check_types();
        mistakes.findings
    }
}

struct Mistakes<'a> {
    schema: &'a Schema,
    file: &'a ProtoFile,
    findings: Vec<Finding>,
}

impl Mistakes<'_> {
    fn add(&mut self, subject: impl Into<Subject>, span: &Span, message: String, help: &str) {
        let finding = Finding::new(subject, self.file.at(span), message);
        self.findings.push(finding.label("protoc refuses this").help(help));
    }
}
