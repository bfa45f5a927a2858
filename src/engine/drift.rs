//! The step that compares Go structs with their messages.

use std::collections::HashSet;

use super::{Run, rules_for};
use crate::drift::{self, Comparison, Drift, Fit};
use crate::rules::Check;
use crate::rules::unused_allow::Unused;
use crate::schema::Schema;

impl Run<'_> {
    /// Returns what was compared, for the tables.
    pub fn drift<'s>(&mut self, schema: &'s Schema) -> Vec<Comparison<'s>> {
        self.allows.read(schema.files());
        let rules = rules_for(|check| if let Check::Drift(check) = check { Some(check) } else { None });
        if !self.is_any_on(&rules) {
            return Vec::new();
        }
        let Drift { comparisons, allows, ignores, problems } =
            drift::analyse(self.workspace, schema, self.toolchain);
        let mut used_ignores: HashSet<&String> = HashSet::new();
        for (rule, check) in rules {
            for comparison in &comparisons {
                let mut findings = check(comparison);
                findings.retain(|finding| {
                    let key = comparison.ignored.get(finding.subject.name());
                    used_ignores.extend(key);
                    key.is_none()
                });
                self.record(rule, findings);
            }
            self.complete_if(rule, problems.is_empty() && schema.problems.is_empty());
        }
        for comparison in &comparisons {
            let nested = comparison.options.iter().filter(|option| matches!(option.fit, Fit::Nested(..)));
            used_ignores.extend(nested.filter_map(|option| comparison.ignored.get(&option.go.name)));
        }
        let unused = ignores.into_iter().filter(|(key, _)| !used_ignores.contains(key));
        self.unused.extend(unused.map(|(key, location)| Unused::Ignore(key, location)));
        self.allows.add(allows);
        self.outcome.problems.extend(problems);
        comparisons
    }
}
