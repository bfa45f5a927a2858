//! Discovery beside `[[generate]]` targets, which speak only for the schemas that they name.

use camino::Utf8Path;

use super::{Aim, Discovery};

impl Discovery<'_> {
    pub fn is_configured(&self, schema: &Utf8Path) -> bool {
        matches!(self.aim, Aim::Run { configured } if configured.contains(schema))
    }

    /// Of the other schemas, one that the base has without code may have been left out on purpose.
    pub fn leave_out_configured(&mut self) {
        let mut sources = std::mem::take(&mut self.sources);
        sources.retain(|path, _| !self.is_configured(path));
        for (path, known) in &mut sources {
            let has_code = !known.outputs.is_empty() || self.foreign.contains_key(path);
            known.is_dormant |= !has_code && !self.history.is_new(path);
        }
        self.sources = sources;

        let index = self.learner.index;
        let mut unmanaged = std::mem::take(&mut self.unmanaged);
        unmanaged.retain(|file| {
            let source = index.file(&file.path).and_then(|output| index.source_of(output));
            !self.is_configured(source.map_or(&file.path, |source| &source.path))
        });
        self.unmanaged = unmanaged;
        // A template that nothing needs may be in any state.
        if self.sources.values().all(|known| known.is_dormant) {
            self.obstacles.clear();
        }
        if self.sources.values().all(|known| known.is_dormant || !self.is_in_template(known)) {
            self.skipped.clear();
        }
    }
}
