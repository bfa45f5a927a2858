//! What is known of each plugin. The facts are in `go.toml` and `non_go.toml`.

mod clue;
pub mod non_go;
mod terms;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use memchr::memmem;
use serde::Deserialize;

pub use self::clue::{Clue, Sample};
pub use self::non_go::NonGoPlugin;
pub use self::terms::{Reads, Shows, Trigger, split_remote};
use crate::base::paths;
use crate::golang::semver;
use crate::schema::ProtoFile;
use crate::workspace::config::generate::Scope;

pub const PROTOBUF_MODULE: &str = "google.golang.org/protobuf";
/// The option of grpc-gateway's plugins that names a YAML file of HTTP rules.
pub const SERVICE_FILE_OPTION: &str = "grpc_api_configuration";

/// Whether a plugin with this option must see its files in one run: to merge them into one output, or
/// because it refuses an HTTP rule for a method that it does not see.
pub fn joins_files(option: &str) -> bool {
    ["allow_merge", "allow_merge=true"].contains(&option) || option.starts_with(SERVICE_FILE_OPTION)
}

/// Which triggers a schema has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contents {
    pub has_messages: bool,
    pub has_services: bool,
    pub has_http_rules: bool,
}

impl Contents {
    pub fn of(file: &ProtoFile) -> Self {
        let mut options = file.methods().flat_map(|method| &method.options.0);
        Self {
            has_messages: !file.messages.is_empty(),
            has_services: !file.services.is_empty(),
            has_http_rules: options.any(|option| option.name.contains("api.http)")),
        }
    }

    pub fn has(self, trigger: Trigger) -> bool {
        match trigger {
            Trigger::Files => true,
            Trigger::Messages => self.has_messages,
            Trigger::Services => self.has_services,
            Trigger::HttpRules => self.has_http_rules,
        }
    }
}

/// Whether an encoded descriptor sets `google.api.http`, going by how that option starts on the wire.
pub fn has_http_rule(descriptor: &[u8]) -> bool {
    memmem::find(descriptor, b"\x82\xd3\xe4\x93\x02").is_some()
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct KnownPlugin {
    /// What `protowarden.toml` calls it.
    pub name: String,
    pub package: String,
    /// The module that holds `package`.
    pub module: String,
    /// The generator that its files name. Empty if they have no header.
    pub header: String,
    /// Tells its files from those of another entry with that header.
    pub when: Clue,
    /// File options that it sets itself, with their numbers. One that the source lacks tells as `when` does.
    sets: BTreeMap<String, u32>,
    /// Its names in the Buf registry, without the host.
    pub remote: Vec<String>,
    /// Those of them that set an option.
    pub remote_options: BTreeMap<String, String>,
    /// Names other than its own under which it is installed.
    pub other_programs: Vec<String>,
    /// What replaces `.proto` in the name of its output.
    pub suffix: String,
    /// That of a second file which the same run may write.
    pub twin_suffix: Option<String>,
    /// It writes into a folder below the Go package, named after that package with this ending.
    pub subpackage: Option<String>,
    /// Its output holds the structs and the descriptor.
    pub holds_messages: bool,
    pub writes_for: Trigger,
    pub reads: Reads,
    pub scope: Scope,
    /// It is built on protobuf-go's `protogen`, so it takes `module=` and a package name in `M`.
    pub is_protogen: bool,
    /// It takes a package name in `M`, though it is not built on `protogen`.
    pub maps_package_names: bool,
    /// It has no `paths` option, and always follows the path of the source.
    pub is_placed_by_source: bool,
    /// Its HTTP rules may come from a YAML file, and not from the source.
    pub takes_service_file: bool,
    /// The option that it needs for messages with Go's opaque API.
    pub opaque_option: Option<String>,
    pub needs_option: Option<String>,
    /// For one that calls straight into the packages of its own run: the sign that all were in it.
    pub joint_run: Option<Clue>,
    /// It gets `paths=source_relative` and its `scope` also when it is given by `package`, not by name.
    pub has_defaults_as_package: bool,
    /// The module that its code calls. A project that requires it is taken to use the plugin.
    pub runtime: Option<String>,
    /// The version in its header is that of `runtime`.
    pub header_dates_runtime: bool,
    /// What Go adds to the version in its header.
    pub version_suffix: String,
    /// Its release for each range of `runtime`, the latest first.
    pub releases: Vec<Release>,
    /// Versions that show in the code.
    pub versions: Vec<Clue>,
    /// The first and the last versions that can have written the code. They overrule a `go.mod`, which
    /// often moves on without a run of the plugin.
    earliest: Vec<Clue>,
    latest: Vec<Clue>,
    /// The version to use when nothing gives one.
    pub fallback: Option<String>,
    /// Options that show in the code. Several values of one option are joined by `+`.
    pub options: Vec<Clue>,
    /// Options that are tried in turn where the first guess does not give the file.
    pub tries: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Release {
    /// The earliest that it goes with.
    runtime: String,
    /// It is taken only for a schema of this edition or a later one.
    #[serde(default)]
    edition: u16,
    plugin: String,
}

/// A plugin of the Buf registry that is a Go program, and of which no more is known.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoRemote {
    /// Without the host.
    name: String,
    pub package: String,
    /// The version to use when the template gives none.
    pub fallback: String,
}

#[derive(Default, Deserialize)]
struct Catalogue {
    plugin: Vec<KnownPlugin>,
    remote: Vec<GoRemote>,
}

fn parse() -> Result<Catalogue, toml::de::Error> {
    toml::from_str(include_str!("go.toml"))
}

// The test below reports a mistake in the file.
static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| parse().unwrap_or_default());

pub fn all() -> &'static [KnownPlugin] {
    &CATALOGUE.plugin
}

/// `reference` is as a template has it.
pub fn go_remote(reference: &str) -> Option<&'static GoRemote> {
    CATALOGUE.remote.iter().find(|remote| remote.name == split_remote(reference).0)
}

pub fn named(name: &str) -> Option<&'static KnownPlugin> {
    all().iter().find(|plugin| plugin.name == name)
}

/// The plugin that wrote a file, given the generator in its header.
pub fn author_of(generator: &str, sample: &Sample<'_>) -> Option<&'static KnownPlugin> {
    let is_author = |plugin: &&KnownPlugin| {
        plugin.when.holds(sample)
            || plugin.sets.iter().any(|(name, number)| sample.has_option_from_plugin(name, *number))
    };
    all().iter().filter(|plugin| plugin.header == generator).find(is_author)
}

impl KnownPlugin {
    /// `None` if any release takes a schema of that edition, for all that we know.
    pub fn first_release_for(&self, edition: u16) -> Option<&str> {
        let release = self.releases.iter().find(|release| (1..=edition).contains(&release.edition))?;
        Some(&release.plugin)
    }

    /// The name of its executable.
    pub fn program(&self) -> &str {
        self.package.rsplit('/').next().unwrap_or_default()
    }

    pub fn writes_go(&self) -> bool {
        self.suffix.ends_with(".go")
    }

    /// Whether a Go package is in its module, and not in a later major version of that.
    pub fn holds(&self, package: &str) -> bool {
        let holders = all().iter().filter(|known| paths::below(package, &known.module).is_some());
        holders.map(|known| &known.module).max_by_key(|module| module.len()) == Some(&self.module)
    }

    /// Whether `version` can be one of its module, whose path ends in the major version from v2 on.
    pub fn can_have(&self, version: &str) -> bool {
        let in_path: Option<u64> = self.module.rsplit_once("/v").and_then(|(_, major)| major.parse().ok());
        semver(version).is_some_and(|version| version.major.max(1) == in_path.unwrap_or(1))
    }

    /// The earliest version of its runtime that it has a release for.
    pub fn earliest_runtime(&self) -> Option<&str> {
        self.releases.last().map(|release| release.runtime.as_str())
    }

    /// Whether the version in its header is that of its module as Go spells it.
    pub fn is_dated_by_header(&self) -> bool {
        !self.header_dates_runtime && self.version_suffix.is_empty()
    }

    /// The name of the file that it writes for `proto`.
    pub fn output_name(&self, proto: &str) -> String {
        [proto.strip_suffix(".proto").unwrap_or(proto), &self.suffix].concat()
    }

    /// Its release that goes with this version of its runtime. `edition` is 0 before editions.
    pub fn release_for(&self, runtime: &str, edition: u16) -> Option<&str> {
        let runtime = semver(runtime)?;
        let fits = |release: &&Release| {
            release.edition <= edition && semver(&release.runtime).is_some_and(|earliest| earliest <= runtime)
        };
        self.releases.iter().find(fits).map(|release| release.plugin.as_str())
    }

    /// The nearest version that can have written the sample, if `required` cannot have.
    pub fn version_in_place_of(&self, required: &str, sample: &Sample<'_>) -> Option<&str> {
        let version = |clue: &&Clue| semver(&clue.gives);
        let required = Some(semver(required)?);
        let later = self.earliest.iter().filter(|clue| version(clue) > required && clue.holds(sample));
        let earlier = self.latest.iter().filter(|clue| version(clue) < required && clue.holds(sample));
        later.max_by_key(version).or_else(|| earlier.min_by_key(version)).map(|clue| clue.gives.as_str())
    }

    /// The versions that its clues tell apart, and that can have written the sample.
    pub fn possible_versions(&self, sample: &Sample<'_>) -> BTreeSet<&str> {
        let versions = self.earliest.iter().chain(&self.latest).map(|clue| clue.gives.as_str());
        versions.filter(|version| self.version_in_place_of(version, sample).is_none()).collect()
    }

    pub fn options_shown(&self, sample: &Sample<'_>) -> Vec<String> {
        let mut options: Vec<String> = Vec::new();
        for shown in self.options.iter().filter_map(|clue| clue.option(sample)) {
            let (key, value) = shown.split_once('=').unwrap_or((&shown, ""));
            match options.iter_mut().find(|option| option.split('=').next() == Some(key)) {
                Some(option) => option.extend(["+", value]),
                None => options.push(shown),
            }
        }
        options
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_complete() {
        for plugin in parse().unwrap().plugin {
            assert!(paths::below(&plugin.package, &plugin.module).is_some(), "{}", plugin.name);
            assert_eq!(plugin.writes_go(), !plugin.header.is_empty(), "{}", plugin.name);
            let clues = plugin.versions.iter().chain(&plugin.earliest).chain(&plugin.latest);
            let versions = clues.map(|clue| &clue.gives).chain(&plugin.fallback);
            assert!(versions.into_iter().all(|version| semver(version).is_some()), "{}", plugin.name);
        }
    }

    #[test]
    fn no_two_entries_share_a_name() {
        let names = all().iter().map(|it| &it.name).chain(non_go::all().iter().map(|it| &it.name));
        assert_eq!(names.collect::<BTreeSet<_>>().len(), all().len() + non_go::all().len());
    }
}
