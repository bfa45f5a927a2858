//! The findings of an earlier revision, by which those of today are told from new ones.

use std::collections::{HashMap, HashSet};

use super::outcome::Diagnostic;
use crate::base::finding::{Finding, Subject};

/// What stays the same about a finding when its line or its file moves, or its function is renamed.
type Identity = (&'static str, Subject);

pub struct Baseline(HashMap<Identity, Vec<Diagnostic>>);

impl Baseline {
    pub fn of(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let mut by_identity: HashMap<Identity, Vec<Diagnostic>> = HashMap::new();
        for diagnostic in diagnostics {
            by_identity.entry(identity(&diagnostic)).or_default().push(diagnostic);
        }
        Self(by_identity)
    }

    /// Each old finding accounts for one of `diagnostics`. Among namesakes, the most alike are taken first.
    pub fn drop_from(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        let likenesses: [fn(&Finding, &Finding) -> bool; 5] = [
            |old, new| {
                old.function == new.function
                    && old.location.path() == new.location.path()
                    && old.message == new.message
            },
            |old, new| {
                old.function == new.function
                    && (old.location.path() == new.location.path() || old.message == new.message)
            },
            |old, new| old.function == new.function,
            |old, new| old.location.path() == new.location.path() || old.message == new.message,
            |_, _| true,
        ];
        for is_alike in likenesses {
            diagnostics.retain(|new| {
                let Some(namesakes) = self.0.get_mut(&identity(new)) else { return true };
                let found = namesakes.iter().position(|old| {
                    is_alike(&old.finding, &new.finding) && !is_worse(&old.finding, &new.finding)
                });
                found.map(|index| namesakes.swap_remove(index)).is_none()
            });
        }
    }
}

fn identity(Diagnostic { rule, finding, .. }: &Diagnostic) -> Identity {
    (rule.id, finding.subject.clone())
}

/// A file that was stale or unformatted may be so in further ways.
fn is_worse(old: &Finding, new: &Finding) -> bool {
    match (&new.diff, &new.subject) {
        (Some(_), _) => !changed_lines(new).is_subset(&changed_lines(old)),
        (None, Subject::File(_)) => old.message != new.message,
        (None, _) => false,
    }
}

fn changed_lines(finding: &Finding) -> HashSet<&str> {
    finding.diff.iter().flat_map(|diff| diff.lines()).filter(|line| line.starts_with(['+', '-'])).collect()
}
