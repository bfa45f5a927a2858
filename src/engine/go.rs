//! The step that looks at how Go code uses the schema's messages.

use super::{Run, rules_for};
use crate::rules::Check;
use crate::schema::Schema;

impl Run<'_> {
    pub fn go(&mut self, schema: &Schema) {
        for (rule, check) in rules_for(|check| if let Check::Go(check) = check { Some(check) } else { None })
        {
            self.record(rule, check(schema));
            self.complete_if(rule, schema.problems.is_empty());
        }
    }
}
