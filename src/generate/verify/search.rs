//! Looks for the flavour, options and version that give an old file, where discovery's first guess does not.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::likeness;
use super::proof::{by_plugin, tweaked};
use crate::generate::execution::Execution;
use crate::generate::input::batch::Unit;
use crate::generate::input::sources::Descriptors;
use crate::generate::output::files::Output;
use crate::targets::{Pick, Tweak};

/// A file that `is_stale` cannot come back from today's schema, so it gets the recipe that comes nearest.
pub fn picks(
    execution: Execution<'_>,
    outputs: &[&Output<'_>],
    is_stale: impl Fn(&Utf8Path) -> bool + Sync,
) -> Vec<Pick> {
    by_plugin(outputs).into_iter().flat_map(|group| climb(execution, group, &is_stale)).collect()
}

/// Takes the one tweak that brings the files nearest, and again, until none helps.
fn climb(
    execution: Execution<'_>,
    mut open: Vec<&Output<'_>>,
    is_stale: &(impl Fn(&Utf8Path) -> bool + Sync),
) -> Vec<Pick> {
    let first_distance = |output: &&Output<'_>| {
        let distance = likeness::distance(&output.old_text()?, &output.new_text(), output.is_go());
        Some((output.file.path.clone(), distance))
    };
    let mut distances: HashMap<Utf8PathBuf, usize> = open.iter().filter_map(first_distance).collect();
    open.retain(|output| distances.get(&output.file.path).is_some_and(|distance| *distance > 0));
    let (mut picks, mut taken): (Vec<Pick>, Vec<Tweak>) = (Vec::new(), Vec::new());
    let pick = |output: &Output<'_>, tweaks: &[Tweak]| Pick {
        output: output.file.path.clone(),
        tweaks: tweaks.to_vec(),
    };

    while let Some(model) = open.first().copied() {
        let units = open.iter().flat_map(|output| output.unit);
        let files: BTreeSet<&Utf8Path> = units.flat_map(Unit::files).map(|input| input.file.path()).collect();
        let try_out = |tweak: Tweak| {
            let tweaks = [taken.as_slice(), &[tweak]].concat();
            let attempts = tweaked(execution, model, &files, &tweaks, &Descriptors::new()).into_iter();
            (tweaks, attempts.filter_map(|it| Some((it.path, it.distance?))).collect::<HashMap<_, _>>())
        };
        let candidates = model.plugin.config.tweaked(&taken).tweaks(&model.old_text().unwrap_or_default());
        let trials: Vec<(Vec<Tweak>, HashMap<Utf8PathBuf, usize>)> =
            candidates.into_par_iter().map(try_out).collect();
        open.retain(|output| {
            let exact = trials.iter().find(|(_, distances)| distances.get(&output.file.path) == Some(&0));
            picks.extend(exact.map(|(tweaks, _)| pick(output, tweaks)));
            exact.is_none()
        });
        let total = |distances: &HashMap<Utf8PathBuf, usize>| -> Option<usize> {
            open.iter().map(|output| distances.get(&output.file.path)).sum()
        };
        let best = trials
            .into_iter()
            .filter_map(|trial| Some((total(&trial.1)?, trial)))
            .min_by_key(|(sum, _)| *sum);
        match best.filter(|(sum, _)| Some(*sum) < total(&distances)) {
            Some((_, nearer)) => (taken, distances) = nearer,
            None => break,
        }
    }
    let nearest = open.iter().filter(|output| !taken.is_empty() && is_stale(&output.file.path));
    picks.extend(nearest.map(|output| pick(output, &taken)));
    picks
}
