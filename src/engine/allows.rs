//! Matches allow comments to findings. Each comment silences one finding.

use std::collections::{HashMap, HashSet};
use std::iter;

use camino::Utf8PathBuf;

use super::outcome::Diagnostic;
use crate::base::allow::Allow;
use crate::schema::ProtoFile;

#[derive(Default)]
pub struct Allows {
    /// The comments that have silenced nothing yet.
    by_file: HashMap<Utf8PathBuf, Vec<Allow>>,
    kept: HashSet<(Utf8PathBuf, usize)>,
}

impl Allows {
    pub fn read<'a>(&mut self, files: impl IntoIterator<Item = &'a ProtoFile>) {
        self.add(files.into_iter().flat_map(|file| Allow::all_in(&file.source, &file.comments)));
    }

    /// Several steps may read one file, and its comments count once.
    pub fn add(&mut self, allows: impl IntoIterator<Item = Allow>) {
        for allow in allows {
            let known = self.by_file.entry(allow.location.path().to_owned()).or_default();
            let start = |allow: &Allow| allow.location.span.start;
            if let Err(index) = known.binary_search_by_key(&start(&allow), start) {
                known.insert(index, allow);
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Allow> {
        self.by_file.values().flatten()
    }

    /// These comments count as used, even if they silence nothing in this run.
    pub fn keep(&mut self, is_used: impl Fn(&Allow) -> bool) {
        self.kept.extend(self.by_file.values().flatten().filter(|allow| is_used(allow)).map(position));
    }

    /// Removes what the comments allow from `diagnostics`, and returns the comments that are unused.
    pub fn silence(mut self, diagnostics: &mut Vec<Diagnostic>) -> impl Iterator<Item = Allow> + use<> {
        // Where one line has several findings, a reason that names the subject picks among them.
        diagnostics.retain(|diagnostic| !self.use_one(diagnostic, true));
        diagnostics.retain(|diagnostic| !self.use_one(diagnostic, false));
        let Self { by_file, kept } = self;
        by_file.into_values().flatten().filter(move |allow| !kept.contains(&position(allow)))
    }

    fn use_one(&mut self, Diagnostic { rule, finding, .. }: &Diagnostic, needs_name: bool) -> bool {
        let anchors = finding.anchors.iter().map(|anchor| (anchor, needs_name));
        for (place, needs_name) in
            iter::once((&finding.location, needs_name || finding.shares_place)).chain(anchors)
        {
            let Some(allows) = self.by_file.get_mut(place.path()) else { continue };
            let fits = |allow: &Allow| {
                allow.rule == rule.id
                    && !allow.reason.is_empty()
                    && allow.stands_at(place)
                    && (!needs_name || allow.reason_names(finding.subject.name()))
            };
            if let Some(index) = allows.iter().position(fits) {
                allows.remove(index);
                return true;
            }
        }
        false
    }
}

fn position(allow: &Allow) -> (Utf8PathBuf, usize) {
    (allow.location.path().to_owned(), allow.location.span.start)
}
