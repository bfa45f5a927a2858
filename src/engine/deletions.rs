//! Where an allow comment counts for something that a change has deleted, and that has no line to stand above.

use super::Run;
use crate::base::allow::Allow;
use crate::base::finding::{Finding, Subject};
use crate::base::source::Location;
use crate::rules::Rule;
use crate::schema::{ProtoFile, Schema};

impl Run<'_> {
    pub(super) fn place_deletion(&self, rule: &Rule, finding: &mut Finding, old: &Schema, new: &Schema) {
        let comments: Vec<&Allow> = self.allows.iter().filter(|allow| allow.rule == rule.id).collect();
        if comments.is_empty() {
            return;
        }
        let Some(file) = file_at(new, &finding.location) else {
            // Its file is gone too, so a comment in any other counts if it names the subject.
            let naming = comments.iter().filter(|allow| names(allow, &finding.subject));
            return finding.anchors.extend(naming.map(|allow| line_of(allow)));
        };
        // The finding stands at the owner. A comment that the base has there answered an earlier deletion.
        let earlier: Vec<Allow> = match file_at(old, &finding.location) {
            Some(file) => Allow::all_in(&file.source, &file.comments),
            None => Vec::new(),
        };
        let is_inherited = |allow: &&Allow| {
            allow.stands_at(&finding.location) && earlier.iter().any(|it| it.reason == allow.reason)
        };
        finding.shares_place = comments.iter().any(is_inherited)
            && !matches!(finding.subject, Subject::File(_))
            && file.all_declarations().all(|declared| declared.subject() != finding.subject);
    }
}

fn file_at<'a>(schema: &'a Schema, location: &Location) -> Option<&'a ProtoFile> {
    schema.own_files().iter().find(|file| file.path() == location.path())
}

fn names(allow: &Allow, subject: &Subject) -> bool {
    match subject {
        Subject::File(_) => allow.reason.contains(subject.name()),
        _ => allow.reason_names(subject.name()),
    }
}

/// The start of the code that the comment is about.
fn line_of(allow: &Allow) -> Location {
    let start: usize = allow.location.source.line_start(allow.line);
    allow.location.source.at(start..start)
}
