//! The steps that look at generated code and its tools.

use std::rc::Rc;

use super::{Outcome, Run, rules_for};
use crate::generate::{self, Compiler, Plan, Purpose};
use crate::rules::Check;
use crate::schema::Schema;
use crate::targets::Targets;

impl Run<'_> {
    /// Those that are written down, worked out once. `None` if that failed, and then the run has the reason.
    pub fn targets(&mut self) -> Option<Rc<Targets>> {
        if self.targets.is_none() {
            self.targets =
                Some(self.attempt(Targets::written_down(self.workspace, self.toolchain)).map(Rc::new));
        }
        self.targets.clone().flatten()
    }

    pub(super) fn tool_versions(&mut self, schema: &Schema) {
        let rules = rules_for(|check| if let Check::Targets(check) = check { Some(check) } else { None });
        if !self.is_any_on(&rules) {
            return;
        }
        // Discovery would be most of the time of `lint`.
        let is_written_down = Targets::are_written_down(self.workspace);
        let targets = is_written_down.then(|| self.targets()).flatten();
        if is_written_down && targets.is_none() {
            return;
        }
        for (rule, check) in rules {
            let Some(findings) = self.attempt(check(self.workspace, targets.as_deref(), schema)) else {
                continue;
            };
            self.record(rule, findings);
            self.complete_if(rule, schema.problems.is_empty());
        }
    }

    /// For an earlier revision. It runs the plugins, so only if there is a finding `today` to account for.
    pub fn generated_code_if_found(&mut self, today: &Outcome, compiler: Compiler) {
        let is_found = today.diagnostics.iter().any(|it| matches!(it.rule.check, Check::Generated(_)));
        if !is_found {
            return;
        }
        let Some(targets) = self.attempt(Targets::of(self.workspace, self.toolchain)) else { return };
        if let Some(plan) =
            self.attempt(generate::plan(self.workspace, &targets, compiler, Purpose::Check, self.toolchain))
        {
            self.generated(&plan);
        }
    }

    pub fn generated(&mut self, plan: &Plan) {
        for (rule, check) in
            rules_for(|check| if let Check::Generated(check) = check { Some(check) } else { None })
        {
            self.record(rule, check(plan));
            self.complete_if(rule, true);
        }
    }
}
