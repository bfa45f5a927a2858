//! The steps that look at each schema file by itself.

use rayon::prelude::*;

use super::{Run, rules_for};
use crate::edit::format;
use crate::rules::Check;
use crate::schema::{ProtoFile, Schema};
use crate::workspace::inventory;

impl Run<'_> {
    pub(super) fn files(&mut self, schema: &Schema) {
        // Test data is often wrong on purpose.
        let root = &self.workspace.root;
        let files: Vec<&ProtoFile> = schema
            .files()
            .chain(schema.damaged_files())
            .filter(|file| !inventory::is_test_data(root, file.path()))
            .collect();
        for (rule, check) in
            rules_for(|check| if let Check::File(check) = check { Some(check) } else { None })
        {
            self.record(rule, files.par_iter().flat_map_iter(|file| check(schema, file)).collect());
            self.complete_if(rule, schema.problems.is_empty());
        }
    }

    /// Does nothing unless `[lint] format` is on.
    pub fn format(&mut self) {
        let rules = rules_for(|check| if let Check::Format(check) = check { Some(check) } else { None });
        if !self.workspace.config.lint.format || !self.is_any_on(&rules) {
            return;
        }
        let Some(plan) = self.attempt(format::plan(self.workspace, &self.workspace.inventory().protos))
        else {
            return;
        };
        for (rule, check) in rules {
            self.record(rule, plan.change.files().par_iter().map(check).collect());
            self.complete_if(rule, plan.problems.is_empty());
        }
        self.outcome.problems.extend(plan.problems);
    }
}
