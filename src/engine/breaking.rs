//! The step that compares the schema with an earlier revision of it.

use rayon::prelude::*;

use super::{Run, rules_for};
use crate::base::finding::Finding;
use crate::rules::Check;
use crate::rules::breaking::Level;
use crate::schema::Schema;
use crate::schema::history::{History, Revision};

impl Run<'_> {
    /// Returns whether nothing broke, before any allow comment.
    pub fn breaking(&mut self, old: Schema, new: Schema, level: Level) -> bool {
        self.allows.read(new.own_files());
        let rules = rules_for(|check| match check {
            Check::Breaking(check) if check.levels.contains(&level) => Some(check.run),
            _ => None,
        });
        let (before, after) = rayon::join(|| Revision::of(&old), || Revision::of(&new));
        let history = History::between(&before, &after);
        let findings: Vec<Vec<Finding>> = rules.par_iter().map(|(_, check)| check(&history)).collect();

        let is_whole = old.problems.is_empty() && new.problems.is_empty();
        let is_unbroken = is_whole && findings.iter().all(Vec::is_empty);
        for ((rule, _), findings) in rules.into_iter().zip(findings) {
            self.record(rule, findings);
            self.complete_if(rule, is_whole);
        }
        self.outcome.problems.extend(new.problems.into_iter().chain(old.problems));
        is_unbroken
    }
}
