//! Matches allow comments to findings. Each comment silences one finding.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use camino::Utf8PathBuf;

use super::outcome::Diagnostic;
use crate::base::allow::Allow;
use crate::schema::ProtoFile;

#[derive(Default)]
pub struct Allows {
    /// The comments that have silenced nothing yet.
    by_file: HashMap<Utf8PathBuf, Vec<Allow>>,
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

    /// Removes what the comments allow from `diagnostics`, and returns the comments that are left over.
    pub fn silence(mut self, diagnostics: &mut Vec<Diagnostic>) -> impl Iterator<Item = Allow> + use<> {
        // Where one line has several findings, a reason that names the subject picks among them.
        diagnostics.retain(|diagnostic| !self.use_one(diagnostic, Some(diagnostic.finding.subject.name())));
        diagnostics.retain(|diagnostic| !self.use_one(diagnostic, None));
        self.by_file.into_values().flatten()
    }

    fn use_one(&mut self, Diagnostic { rule, finding, .. }: &Diagnostic, named: Option<&str>) -> bool {
        for place in std::iter::once(&finding.location).chain(&finding.anchors) {
            let Some(allows) = self.by_file.get_mut(place.path()) else { continue };
            let lines: RangeInclusive<usize> = place.line()..=place.source.line_of(place.span.end);
            let fits = |allow: &Allow| {
                allow.rule == rule.id
                    && !allow.reason.is_empty()
                    && lines.contains(&allow.line)
                    && named.is_none_or(|name| allow.reason_names(name))
            };
            if let Some(index) = allows.iter().position(fits) {
                allows.remove(index);
                return true;
            }
        }
        false
    }
}
