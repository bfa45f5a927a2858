//! What running the discovered recipes has shown about them, and the other recipes that are worth a try.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::Unmanaged;
use crate::workspace::catalogue::{self, KnownPlugin, NonGoPlugin, Sample};
use crate::workspace::config::generate::PluginConfig;

#[derive(Clone, Default)]
pub struct Corrections {
    pub picks: Vec<Pick>,
    /// The outputs that no recipe gave.
    pub refuted: Vec<Unmanaged>,
    /// The Go packages that an import had to be looked for in.
    pub go_packages: BTreeSet<String>,
}

/// How the recipe that gives an output differs from the first guess.
#[derive(Clone, Deserialize, Serialize)]
pub struct Pick {
    pub output: Utf8PathBuf,
    pub tweaks: Vec<Tweak>,
}

#[derive(Clone, Deserialize, Serialize)]
pub enum Tweak {
    /// Another plugin of the catalogue that writes the same header.
    Flavour(String),
    Version(String),
    With(String),
    Without(String),
}

impl PluginConfig {
    pub fn tweaked(&self, tweaks: &[Tweak]) -> Self {
        let mut config = self.clone();
        for tweak in tweaks.iter().cloned() {
            match tweak {
                Tweak::Flavour(name) => config.name = Some(name),
                Tweak::Version(version) => (config.version, config.go_mod) = (Some(version), None),
                Tweak::With(option) => {
                    config.options.retain(|other| other.split('=').next() != option.split('=').next());
                    config.options.push(option);
                }
                Tweak::Without(option) => config.options.retain(|other| *other != option),
            }
        }
        config
    }

    /// Each single change to what discovery had to guess. `output` rules some versions out.
    pub fn tweaks(&self, output: &str) -> Vec<Tweak> {
        if let Some(plugin) = self.non_go() {
            return self.tweaks_of_non_go(plugin, output);
        }
        let (Some(known), mut tweaks) = (self.known(), Vec::new()) else { return Vec::new() };
        if self.inferred.plugin {
            let is_flavour = |other: &&KnownPlugin| {
                other.name != known.name
                    && (&other.header, &other.module, other.is_protogen)
                        == (&known.header, &known.module, known.is_protogen)
                    && other.suffix == known.suffix
            };
            tweaks
                .extend(catalogue::all().iter().filter(is_flavour).map(|it| Tweak::Flavour(it.name.clone())));
            tweaks.extend(known.tries.iter().map(|option| self.toggle(option)));
        }
        if self.inferred.version {
            let possible = known.possible_versions(&Sample { output, ..Sample::default() });
            let others = possible.into_iter().filter(|version| Some(*version) != self.version.as_deref());
            tweaks.extend(others.map(|version| Tweak::Version(version.to_owned())));
        }
        tweaks
    }

    fn tweaks_of_non_go(&self, plugin: &NonGoPlugin, output: &str) -> Vec<Tweak> {
        let options = if self.inferred.plugin { plugin.options_to_try(output) } else { Vec::new() };
        let versions: Vec<String> = match plugin.version_in(output) {
            // A template runs one version on all files, and the latest that they record has been tried.
            Some(recorded) if self.inferred.plugin => vec![recorded],
            None if self.inferred.version => plugin.guesses.iter().skip(1).cloned().collect(),
            _ => Vec::new(),
        };
        let untried = versions.into_iter().filter(|version| Some(version) != self.version.as_ref());
        untried.map(Tweak::Version).chain(options.iter().map(|option| self.toggle(option))).collect()
    }

    fn toggle(&self, option: &String) -> Tweak {
        if self.options.contains(option) {
            Tweak::Without(option.clone())
        } else {
            Tweak::With(option.clone())
        }
    }
}
