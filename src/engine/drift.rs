//! The steps that compare Go structs with their messages: the configured pairs, the audit and the gate.

use std::collections::HashSet;

use super::{Diagnostic, Outcome, Run, rules_for};
use crate::base::allow::{self, Allow};
use crate::base::finding::{Evidence, Finding, Severity, Subject};
use crate::base::names;
use crate::drift::{Analysis, Comparison, Drift, Fit, Pairs};
use crate::golang::typed::Program;
use crate::rules::unused_allow::Unused;
use crate::rules::{self, Check, Rule};
use crate::schema::Schema;
use crate::workspace::Base;

/// What `drift` is asked for.
#[derive(Clone, Copy)]
pub struct DriftQuery<'q> {
    /// Only what the change since then did.
    pub base: Option<&'q Base>,
    /// Only the pairs whose struct or message has this name.
    pub name: Option<&'q str>,
    /// The pairs that the code shows, even though some are configured.
    pub discovers: bool,
    /// Also their gaps that have no witness.
    pub all_gaps: bool,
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
    pub fn drift(&mut self, schema: &Schema) {
        let examined: Vec<Examined<'_>> = self.examine(schema, Pairs::Configured, true);
        self.report(examined, None);
    }

    /// What the change since `base` does to the pairs that are not configured.
    pub fn drift_of_change(&mut self, schema: &Schema, base: &Base) {
        let (configured, _) = Examined::all(&self.analysis(schema), Pairs::Configured);
        let examined: Vec<Examined<'_>> = self.examine_change(schema, base, &configured);
        self.report(examined, None);
    }

    /// The whole of the command `drift`.
    pub fn finish_drift<'s>(self, schema: &'s Schema, query: DriftQuery<'_>) -> (Vec<Compared<'s>>, Outcome)
    where
        'a: 's,
    {
        match query.base {
            Some(base) => self.finish_gate(schema, base, query.name),
            None => self.finish_audit(schema, query),
        }
    }

    fn finish_gate<'s>(
        mut self,
        schema: &'s Schema,
        base: &Base,
        name: Option<&str>,
    ) -> (Vec<Compared<'s>>, Outcome)
    where
        'a: 's,
    {
        let configured: Vec<Examined<'s>> = self.examine(schema, Pairs::Configured, false);
        let needs_baseline: bool = configured.iter().any(|pair| !pair.diagnostics.is_empty());
        let others: Vec<Examined<'s>> = self.examine_change(schema, base, &configured);
        let pairs: Vec<Compared<'s>> = self.report(configured.into_iter().chain(others).collect(), name);
        if !needs_baseline {
            return (pairs, self.finish(Some(schema)));
        }
        let outcome: Outcome = self.finish_since(base, schema, |run, schema, _| {
            let configured: Vec<Examined<'_>> = run.examine(schema, Pairs::Configured, false);
            run.report(configured, name);
        });
        (pairs, outcome)
    }

    fn finish_audit<'s>(mut self, schema: &'s Schema, query: DriftQuery<'_>) -> (Vec<Compared<'s>>, Outcome)
    where
        'a: 's,
    {
        let discovers: bool = query.discovers
            || query.all_gaps
            || query.name.is_some()
            || self.workspace.config.drift.is_none();
        let pairs: Pairs = if discovers { Pairs::Witnessed } else { Pairs::Configured };
        let examined: Vec<Examined<'s>> = self.examine(schema, pairs, query.name.is_none());
        let pairs: Vec<Compared<'s>> = self.report(examined, query.name);
        if query.name.is_none() {
            self.go(schema);
        }
        let mut outcome: Outcome = self.settle();
        outcome.diagnostics.sort_by_key(|found| found.finding.evidence);
        let listed: usize =
            outcome.diagnostics.partition_point(|found| found.finding.evidence != Evidence::None);
        if let unlisted @ 1.. = outcome.diagnostics.len() - listed
            && !query.all_gaps
        {
            outcome.diagnostics.truncate(listed);
            let gaps: String = names::counted(unlisted, "gap");
            outcome.notes.push(format!("not shown: {gaps} with no witness; `--all-gaps` lists them"));
        }
        (pairs, outcome.with_numbers(Some(schema)))
    }

    fn analysis<'s>(&self, schema: &'s Schema) -> Analysis<'s>
    where
        'a: 's,
    {
        Analysis { workspace: self.workspace, toolchain: self.toolchain, schema }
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
        let (examined, mut drift) = Examined::all(&self.analysis(schema), pairs);
        let is_complete: bool = drift.problems.is_empty() && schema.problems.is_empty();
        if is_all {
            let used: HashSet<&String> = examined.iter().flat_map(|pair| &pair.used_ignores).collect();
            let unused = drift.ignores.drain(..).filter(|(key, _)| !used.contains(key));
            self.unused.extend(unused.map(|(key, location)| Unused::Ignore(key, location)));
        }
        self.take_in(drift);

        // Without entries, `lint` has no business with the comments for drift.
        if is_all && is_complete && (pairs != Pairs::Configured || self.workspace.config.drift.is_some()) {
            rules.iter().for_each(|(rule, _)| self.complete_if(rule, true));
            self.keep_answers(schema, pairs, &examined);
        }
        examined
    }

    /// A comment in a pair that is not configured may have answered the gate. It is in use while its gap exists.
    fn keep_answers(&mut self, schema: &Schema, pairs: Pairs, examined: &[Examined<'_>]) {
        let ids: Vec<&str> = drift_rules().iter().map(|(rule, _)| rule.id).collect();
        let is_for_drift = |allow: &Allow| ids.contains(&allow.rule.as_str()) && !allow.reason.is_empty();
        let is_idle =
            |allow: &Allow| is_for_drift(allow) && !examined.iter().any(|pair| pair.has_finding_at(allow));
        if !self.allows.iter().any(is_idle) {
            return;
        }
        let all: Option<Vec<Examined<'_>>> =
            (pairs == Pairs::Configured).then(|| Examined::all(&self.analysis(schema), Pairs::All).0);
        let discovered =
            all.as_deref().unwrap_or(examined).iter().filter(|pair| pair.comparison.is_discovered());
        self.allows.keep(|allow| {
            is_for_drift(allow)
                && discovered
                    .clone()
                    .any(|pair| pair.has_finding_at(allow) || pair.comparison.has_gap_at(allow))
        });
    }

    fn examine_change<'s>(
        &mut self,
        schema: &'s Schema,
        base: &Base,
        configured: &[Examined<'_>],
    ) -> Vec<Examined<'s>>
    where
        'a: 's,
    {
        let (rules, mut examined) = (drift_rules(), Vec::new());
        if !self.is_any_on(&rules) {
            return examined;
        }
        let drift = self.analysis(schema).judge_change(base, &mut |comparison, program| {
            let is_same = |Examined { comparison: other, .. }: &Examined<'_>| {
                other.go == comparison.go && other.message.name == comparison.message.name
            };
            if !configured.iter().any(is_same) {
                let mut pair = Examined::new(comparison, program, &rules);
                // One `switch` may serve pairs of both kinds.
                pair.diagnostics.retain(|found| !configured.iter().any(|other| other.has(found)));
                examined.push(pair);
            }
        });
        if let Some(drift) = self.attempt(drift) {
            self.take_in(drift);
        }
        examined
    }

    fn take_in(&mut self, Drift { allows, problems, notes, .. }: Drift) {
        notes.into_iter().for_each(|note| self.note(note));
        self.allows.add(allows);
        self.outcome.problems.extend(problems);
    }

    /// Records the findings of the pairs that are called `name`, or of all.
    fn report<'s>(&mut self, mut examined: Vec<Examined<'s>>, name: Option<&str>) -> Vec<Compared<'s>> {
        examined.retain(|pair| name.is_none_or(|name| pair.comparison.is_called(name)));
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
        let nested = comparison.go_fields.iter().filter(|go_field| matches!(go_field.fit, Fit::Nested(..)));
        let mut used_ignores: Vec<String> =
            nested.filter_map(|go_field| comparison.ignored.get(&*go_field.go.name).cloned()).collect();
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for (rule, check) in rules {
            for finding in check(&comparison, program) {
                match comparison.ignored.get(finding.subject.name()) {
                    Some(key) => used_ignores.push(key.clone()),
                    None if comparison.is_discovered() => diagnostics.push(in_discovered_pair(rule, finding)),
                    None => diagnostics.push(Diagnostic::new(rule, finding)),
                }
            }
        }
        Self { comparison, diagnostics, used_ignores }
    }

    fn has_finding_at(&self, allow: &Allow) -> bool {
        self.diagnostics.iter().any(|Diagnostic { rule, finding, .. }| {
            rule.id == allow.rule
                && finding.anchors.iter().chain([&finding.location]).any(|it| allow.stands_at(it))
        })
    }

    fn has(&self, diagnostic: &Diagnostic) -> bool {
        self.diagnostics.iter().any(|own| own.order() == diagnostic.order())
    }
}

/// Nobody has said that such a pair must agree, so only a change can be at fault. Its author is asked.
fn in_discovered_pair(rule: &'static Rule, mut finding: Finding) -> Diagnostic {
    if finding.evidence == Evidence::Change {
        let comment: String =
            format!("// {} {}: {}, because …", allow::MARKER, rule.id, finding.subject.name());
        finding.help += &format!("\nif that is meant, write `{comment}` above this line");
        return Diagnostic::new(rule, finding);
    }
    if finding.evidence == Evidence::Rule {
        finding.evidence = Evidence::None;
    }
    Diagnostic { severity: Severity::Warning, ..Diagnostic::new(rule, finding) }
}

fn drift_rules() -> Vec<(&'static Rule, &'static rules::drift::Check)> {
    rules_for(|check| if let Check::Drift(check) = check { Some(check) } else { None })
}
