//! The step that looks at how Go code uses fields that have a peer.

use anyhow::Result;

use super::{Run, rules_for};
use crate::edit::peers::{Gap, Migration, Users};
use crate::rules::Check;
use crate::schema::Schema;
use crate::workspace::Tests;

impl Run<'_> {
    pub fn go(&mut self, schema: &Schema) {
        let rules = rules_for(|check| if let Check::Go(check) = check { Some(check) } else { None });
        if !self.is_any_on(&rules) {
            return;
        }
        let known_problems: usize = self.outcome.problems.len();
        let gaps = self.gaps(schema);
        let gaps: Vec<Gap> = self.attempt(gaps).unwrap_or_default();
        for (rule, check) in rules {
            self.record(rule, gaps.iter().filter_map(check).collect());
            self.complete_if(
                rule,
                schema.problems.is_empty() && self.outcome.problems.len() == known_problems,
            );
        }
    }

    /// Tests are left out, as they may play an old client or server on purpose.
    fn gaps(&mut self, schema: &Schema) -> Result<Vec<Gap>> {
        let migrations: Vec<Migration<'_>> = Migration::all_in(schema);
        let users = Users::find(self.workspace, self.toolchain, schema, &migrations, Tests::Excluded)?;
        let Some(mut users) = users else { return Ok(Vec::new()) };
        self.outcome.problems.append(&mut users.problems);
        let (gaps, allows) = users.gaps()?;
        self.allows.add(allows);
        Ok(gaps)
    }
}
