//! The step that compares Go structs with their messages.

use std::collections::HashSet;

use anyhow::Result;

use super::{Baseline, Diagnostic, Run, rules_for};
use crate::base::finding::{Severity, Subject};
use crate::drift::{Analysis, Comparison, Drift, Fit, Pairs};
use crate::golang::typed::Program;
use crate::rules::unused_allow::Unused;
use crate::rules::{self, Check, Rule};
use crate::schema::Schema;

/// What `drift` is asked for.
#[derive(Clone, Copy, Default)]
pub struct DriftQuery<'q> {
    /// Only the findings that are new since this revision.
    pub since: Option<&'q str>,
    /// Only the pairs whose struct or message has this name.
    pub name: Option<&'q str>,
    /// The pairs that the code shows, even though some are configured.
    pub discovers: bool,
}

/// A pair that was compared, and the subjects of its findings.
pub struct Compared<'s> {
    pub comparison: Comparison<'s>,
    pub findings: Vec<(&'static str, Subject)>,
}

/// The findings of one comparison.
struct Examined<'s> {
    comparison: Comparison<'s>,
    diagnostics: Vec<Diagnostic>,
    /// The keys under `ignore` that silence something.
    used_ignores: Vec<String>,
}

impl<'a> Run<'a> {
    /// The configured pairs, as `lint` checks them.
    pub fn drift<'s>(&mut self, schema: &'s Schema) -> Vec<Compared<'s>>
    where
        'a: 's,
    {
        let examined = self.examine(schema, Pairs::Configured, true);
        self.report(examined)
    }

    /// The configured pairs or, where there is no `[[drift]]` entry, those that the code shows.
    pub fn drift_of_any_pair<'s>(
        &mut self,
        schema: &'s Schema,
        query: DriftQuery<'_>,
    ) -> Result<Vec<Compared<'s>>>
    where
        'a: 's,
    {
        let discovers = query.discovers || self.workspace.config.drift.is_none();
        let pairs = if discovers { Pairs::Witnessed } else { Pairs::Configured };
        let mut examined = self.examine(schema, pairs, query.since.is_none() && query.name.is_none());
        examined.retain(|pair| query.name.is_none_or(|name| pair.comparison.is_called(name)));
        if let Some(revision) = query.since {
            self.drop_old(&mut examined, pairs, revision)?;
        }
        Ok(self.report(examined))
    }

    /// The pairs that the code shows and that are not configured.
    pub fn discovered_drift(&mut self, schema: &Schema) {
        let mut examined = self.examine(schema, Pairs::Witnessed, false);
        examined.retain(|pair| pair.comparison.is_discovered());
        self.report(examined);
    }

    /// Adds, as warnings, what is new since `revision` in the pairs that are not configured.
    pub fn drift_of_other_pairs(&mut self, schema: &Schema, revision: &str) -> Result<()> {
        let known_problems = self.outcome.problems.len();
        let mut examined = self.examine(schema, Pairs::Witnessed, false);
        // These pairs are not the project's promise, so what hides them does not fail the run.
        let hindrances = self.outcome.problems.split_off(known_problems);
        self.outcome.notes.extend(
            hindrances
                .first()
                .map(|problem| format!("not all Go code was searched for new drift: {problem:#}")),
        );
        examined.retain(|pair| pair.comparison.is_discovered());
        self.drop_old(&mut examined, Pairs::Witnessed, revision)?;
        for diagnostic in examined.iter_mut().flat_map(|pair| &mut pair.diagnostics) {
            diagnostic.severity = Severity::Warning;
        }
        self.report(examined);
        Ok(())
    }

    /// `is_all` says that every finding will be reported, so that an allow comment without one is unused.
    fn examine<'s>(&mut self, schema: &'s Schema, pairs: Pairs, is_all: bool) -> Vec<Examined<'s>>
    where
        'a: 's,
    {
        self.allows.read(schema.files());
        let rules = drift_rules();
        if !self.is_any_on(&rules) {
            return Vec::new();
        }
        let analysis = Analysis { workspace: self.workspace, toolchain: self.toolchain, schema };
        let (examined, Drift { allows, ignores, problems, note }) = Examined::all(&analysis, pairs);

        // Without entries, a comment may serve a pair that only `drift` finds.
        let has_all_pairs = pairs == Pairs::Witnessed || self.workspace.config.drift.is_some();
        for (rule, _) in rules {
            self.complete_if(
                rule,
                is_all && has_all_pairs && problems.is_empty() && schema.problems.is_empty(),
            );
        }
        let used: HashSet<&String> = examined.iter().flat_map(|pair| &pair.used_ignores).collect();
        let unused = ignores.into_iter().filter(|(key, _)| is_all && !used.contains(key));
        self.unused.extend(unused.map(|(key, location)| Unused::Ignore(key, location)));
        note.into_iter().for_each(|note| self.note(note));
        self.allows.add(allows);
        self.outcome.problems.extend(problems);
        examined
    }

    fn drop_old(&mut self, examined: &mut [Examined<'_>], pairs: Pairs, revision: &str) -> Result<()> {
        let Self { workspace, toolchain, .. } = *self;
        if examined.iter().all(|pair| pair.diagnostics.is_empty()) {
            return toolchain.revision(&workspace.root, revision).map(drop);
        }
        let earlier = workspace.at(revision, toolchain)?;
        let schema = earlier.schema();
        let (old, drift) =
            Examined::all(&Analysis { workspace: &earlier, toolchain, schema: &schema }, pairs);
        if let Some(problem) = schema.problems.iter().chain(&drift.problems).next() {
            self.outcome
                .notes
                .push(format!("some findings may be older than they seem, as at {revision}: {problem:#}"));
        }
        let mut baseline = Baseline::of(old.into_iter().flat_map(|pair| pair.diagnostics));
        examined.iter_mut().for_each(|pair| baseline.drop_from(&mut pair.diagnostics));
        Ok(())
    }

    fn report<'s>(&mut self, examined: Vec<Examined<'s>>) -> Vec<Compared<'s>> {
        let compared = |Examined { comparison, diagnostics, .. }: Examined<'s>| {
            let findings =
                diagnostics.iter().map(|found| (found.rule.id, found.finding.subject.clone())).collect();
            self.outcome.diagnostics.extend(diagnostics);
            Compared { comparison, findings }
        };
        examined.into_iter().map(compared).collect()
    }
}

impl<'s> Examined<'s> {
    fn all(analysis: &Analysis<'s>, pairs: Pairs) -> (Vec<Self>, Drift) {
        let (rules, mut examined) = (drift_rules(), Vec::new());
        let drift = analysis
            .run(pairs, &mut |comparison, program| examined.push(Self::new(comparison, program, &rules)));
        (examined, drift)
    }

    fn new(
        comparison: Comparison<'s>,
        program: &Program<'_>,
        rules: &[(&'static Rule, &rules::drift::Check)],
    ) -> Self {
        let nested = comparison.options.iter().filter(|option| matches!(option.fit, Fit::Nested(..)));
        let mut used_ignores: Vec<String> =
            nested.filter_map(|option| comparison.ignored.get(&*option.go.name).cloned()).collect();
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for (rule, check) in rules {
            for finding in check(&comparison, program) {
                match comparison.ignored.get(finding.subject.name()) {
                    Some(key) => used_ignores.push(key.clone()),
                    None if finding.may_be_meant => {
                        diagnostics.push(Diagnostic {
                            severity: Severity::Warning,
                            ..Diagnostic::new(rule, finding)
                        });
                    }
                    None => diagnostics.push(Diagnostic::new(rule, finding)),
                }
            }
        }
        Self { comparison, diagnostics, used_ignores }
    }
}

fn drift_rules() -> Vec<(&'static Rule, &'static rules::drift::Check)> {
    rules_for(|check| if let Check::Drift(check) = check { Some(check) } else { None })
}
