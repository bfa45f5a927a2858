//! Judges a change: each conversion beside itself at the base.
//!
//! `reach` says which files the change can affect. Those are traced, and the ones that convert something are
//! traced again at the base. `past` is what is kept of that,
//! `lineage` finds each pair and conversion of today in it, and `verdicts` says what became of each field.

mod edited;
mod importers;
mod lineage;
mod past;
mod reach;
mod verdicts;

use anyhow::Result;
use camino::Utf8Path;
use rustc_hash::FxHashSet;

use self::lineage::Lineage;
use self::past::{Past, PastPair};
use self::reach::Reach;
use super::analysis::{Analysis, Drift, Examine, Traced};
use super::comparison::Comparison;
use super::survey::{self, Aim, Candidate, Survey};
use crate::workspace::Base;

impl<'a> Analysis<'a> {
    /// Gives `examine` the pairs that the code shows and that the change since `base` can affect. Each gap
    /// has its [`Verdict`](super::Verdict), and the new ones have their witnesses.
    pub fn judge_change(&self, base: &Base, examine: Examine<'_, 'a>) -> Result<Drift> {
        let reach: Reach = Reach::of(self, &base.workspace)?;
        if reach.is_nothing() {
            return Ok(Drift::default());
        }
        let schemas = self.schemas(true)?;
        let tree = self.tree(&self.home(schemas, &[]))?;
        let reading = self.reading(schemas, &tree);
        let mut drift: Drift = Drift::default();
        drift.notes.extend(schemas.foreign.and_then(|foreign| foreign.absence()));

        let traced: Traced<'_> =
            reading.trace_among(reach.area(&tree, FxHashSet::default()), &mut drift.problems)?;
        let survey = Survey::new(schemas, &reading.program, &traced.transfers, Aim::Report);
        let candidates: Vec<Candidate<'_, 'a>> = survey.candidates(&tree)?;
        if candidates.is_empty() && drift.problems.is_empty() {
            return Ok(drift);
        }
        let mut enums = reading.enums(&traced.files);
        let mut idle: FxHashSet<&Utf8Path> =
            traced.idle.iter().map(|file| file.syntax.source.path.as_path()).collect();
        for path in enums.files() {
            idle.remove(path);
        }
        let past: Past = Past::of(self, schemas, base, &reach, idle);

        let lineage: Lineage<'_> = Lineage::new(&past, &candidates);
        let mut comparisons: Vec<Comparison<'a>> = Vec::new();
        for candidate in &candidates {
            let earlier: Option<&PastPair> = lineage.pair_of(candidate);
            // Deleting a copy may leave too few to show the pair, or to tie its two fields.
            if candidate.is_shown || earlier.is_some_and(|pair| pair.is_shown) {
                let ties: Vec<(&str, &str)> = earlier.into_iter().flat_map(PastPair::ties).collect();
                match survey.compare_by_caller(candidate.subjects(), &ties) {
                    Ok(mut comparison) => {
                        verdicts::give(&mut comparison, earlier, &reach);
                        comparisons.push(comparison.merged());
                    }
                    Err(problem) => drift.problems.push(problem),
                }
            }
        }
        past.weigh_problems(&mut drift, &base.name);
        survey::drop_embedded(&mut comparisons);
        drift.allows = reading.allows();
        reading.find_witnesses(&mut comparisons, &traced.transfers);

        for mut comparison in comparisons {
            comparison.enum_faults = enums.faults(&comparison);
            comparison.enum_faults.retain(|fault| verdicts::is_new_enum_fault(fault, &past, &reach));
            examine(comparison, &reading.program);
        }
        Ok(drift)
    }
}

impl Past {
    /// What hid code at the base too is not the change's doing, so it is only noted.
    fn weigh_problems(&self, drift: &mut Drift, base: &str) {
        let mut of_base: FxHashSet<&str> = self.problems.iter().map(String::as_str).collect();
        let old = drift.problems.extract_if(.., |problem| of_base.remove(format!("{problem:#}").as_str()));
        drift
            .notes
            .extend(old.map(|problem| format!("not searched for drift, here or at {base}: {problem:#}")));
        if let Some(problem) = self.problems.iter().find(|problem| of_base.contains(problem.as_str())) {
            drift.notes.push(format!("a copy that was removed may be missed, and a gap may be older than it seems, as at {base}: {problem}"));
        }
    }
}
