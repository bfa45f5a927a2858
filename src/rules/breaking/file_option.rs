//! The check that the rules about one file option share.

use super::BREAKS_CODE;
use crate::base::finding::{Finding, Subject};
use crate::schema::history::History;

/// `usual` is the option's value in a file that does not set it.
pub fn changes(history: &History<'_>, option: &str, usual: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.files {
        let [before, after] = [old, new].map(|file| file.options.plain(option).unwrap_or(usual));
        if before == after {
            continue;
        }
        let location = new.options.get(option).map_or_else(|| new.at_package(), |it| new.at(&it.statement));
        let message = format!("`{option}` changed from {before:?} to {after:?}");
        let finding = Finding::new(Subject::File(new.path().to_owned()), location, message);
        findings.push(finding.label(BREAKS_CODE).help("restore the option"));
    }
    findings
}
