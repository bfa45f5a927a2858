//! The modules that a new service must require before its first code can be generated and built.

use std::collections::BTreeSet;

use super::Discovery;
use crate::golang::GoMod;
use crate::targets::imports::module_for;
use crate::workspace::catalogue::{self, Trigger};
use crate::workspace::generated::Proto;

impl Discovery<'_> {
    pub fn lacking_modules(&self, own: &[&Proto]) -> BTreeSet<&'static str> {
        let mut lacking: BTreeSet<&str> = BTreeSet::new();
        let is_for_go = |file: &&&Proto| {
            self.belongs_to_own_module(file) || self.sources.contains_key(file.path.as_path())
        };
        for file in own.iter().filter(is_for_go) {
            let go_mod =
                GoMod::nearest(self.learner.files, &file.path).map(|it| GoMod::read(self.learner.files, &it));
            let Some(Ok(go_mod)) = go_mod else { continue };
            let triggers =
                [Trigger::Files, Trigger::Services].into_iter().filter(|it| file.schema.contents.has(*it));
            for trigger in triggers {
                // Any library will do, and the catalogue has the usual one first.
                let plugins = catalogue::all().iter().filter(|known| known.writes_for == trigger);
                let runtimes: Vec<&str> = plugins.filter_map(|known| known.runtime.as_deref()).collect();
                lacking.extend(
                    runtimes.first().filter(|_| runtimes.iter().all(|it| go_mod.requirement(it).is_none())),
                );
            }
            let absent =
                file.schema.imports.iter().filter(|it| self.learner.imports.find(&file.path, it).is_none());
            lacking
                .extend(absent.filter_map(|it| module_for(it)).filter(|it| go_mod.requirement(it).is_none()));
        }
        lacking
    }
}
