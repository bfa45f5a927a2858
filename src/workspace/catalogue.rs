//! What is known of each plugin. The facts are in `catalogue.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use memchr::memmem;
use prost::encoding::{WireType, encode_key};
use serde::Deserialize;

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

/// How much of an imported file can reach a plugin's output.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "kebab-case")]
pub enum Reads {
    /// Its declarations and its Go package.
    #[default]
    Names,
    Comments,
    /// Any byte of the request, for all that we know.
    Everything,
}

/// What a `.proto` file must have for a plugin to write code for it.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    #[default]
    Files,
    Messages,
    Services,
    HttpRules,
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

/// A plugin that Go does not build for us.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OtherPlugin {
    /// Its names in the Buf registry, without the host.
    pub remote: Vec<String>,
    pub program: String,
    /// The language, if protoc writes it.
    pub builtin: Option<String>,
    /// The package that holds it, in one of these.
    npm: Option<String>,
    pypi: Option<String>,
    go: Option<String>,
}

impl OtherPlugin {
    pub fn install_line(&self, version: Option<&str>) -> Option<String> {
        let at =
            |sign: &str| version.map(|it| [sign, it.trim_start_matches('v')].concat()).unwrap_or_default();
        let npm = self.npm.as_ref().map(|package| format!("npm install --save-dev {package}{}", at("@")));
        let pypi = self.pypi.as_ref().map(|package| format!("pip install {package}{}", at("==")));
        let go =
            self.go.as_ref().map(|package| format!("go install {package}@{}", version.unwrap_or("latest")));
        npm.or(pypi).or(go)
    }
}

/// The name, without its host, and the version of a plugin of the Buf registry.
pub fn split_remote(reference: &str) -> (&str, Option<&str>) {
    let (name, version) = reference.split_once(':').map_or((reference, None), |(name, it)| (name, Some(it)));
    // The registry's first plugins had a revision after the version, as in `v1.28.1-1`.
    let version =
        version.and_then(|it| if name.contains("/plugins/") { it.split('-').next() } else { Some(it) });
    (name.split_once('/').map_or(name, |(_, rest)| rest), version)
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

/// Text that an output, or its source without comments and blanks, has or lacks.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Clue {
    pub gives: String,
    /// `{package}` stands for the source's package.
    has: Vec<String>,
    lacks: Vec<String>,
    source_has: Vec<String>,
    source_lacks: Vec<String>,
    /// The word between these two is the option's value, unless it is the `usual` one. `{service}` stands
    /// for a service's name, and `{go-package}` for that of the Go package with the messages.
    between: Option<[String; 2]>,
    usual: String,
}

/// What clues are looked for in.
#[derive(Default)]
pub struct Sample<'a> {
    pub output: &'a str,
    pub source: &'a str,
    pub package: &'a str,
    pub service: &'a str,
    pub go_package: &'a str,
    /// The encoded file options of the output's descriptor.
    pub file_options: &'a [u8],
}

impl Sample<'_> {
    fn has_option_from_plugin(&self, name: &str, number: u32) -> bool {
        let mut key: Vec<u8> = Vec::new();
        encode_key(number, WireType::Varint, &mut key);
        memmem::find(self.file_options, &key).is_some() && !self.source.contains(&format!(".{name})"))
    }
}

impl Clue {
    fn option(&self, sample: &Sample<'_>) -> Option<String> {
        let Some(marks) = &self.between else { return self.holds(sample).then(|| self.gives.clone()) };
        let [before, after] = marks
            .clone()
            .map(|it| it.replace("{service}", sample.service).replace("{go-package}", sample.go_package));
        let rests = sample.output.split(&before).skip(1);
        let values = rests.filter_map(|rest| Some(rest.split_inclusive('\n').next()?.split_once(&after)?.0));
        // One service's name may be the end of another's.
        let value = values
            .filter(|value| value.chars().all(char::is_alphanumeric))
            .min_by_key(|value| value.len())?;
        (value != self.usual).then(|| [&self.gives, value].concat())
    }

    pub fn holds(&self, sample: &Sample<'_>) -> bool {
        let is_in = |text: &str, mark: &String| {
            memmem::find(text.as_bytes(), mark.replace("{package}", sample.package).as_bytes()).is_some()
        };
        self.source_has.iter().all(|mark| is_in(sample.source, mark))
            && !self.source_lacks.iter().any(|mark| is_in(sample.source, mark))
            && self.has.iter().all(|mark| is_in(sample.output, mark))
            && !self.lacks.iter().any(|mark| is_in(sample.output, mark))
    }
}

#[derive(Default, Deserialize)]
struct Catalogue {
    plugin: Vec<KnownPlugin>,
    other: Vec<OtherPlugin>,
}

fn parse() -> Result<Catalogue, toml::de::Error> {
    toml::from_str(include_str!("catalogue.toml"))
}

// The test below reports a mistake in the file.
static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| parse().unwrap_or_default());

pub fn all() -> &'static [KnownPlugin] {
    &CATALOGUE.plugin
}

pub fn others() -> &'static [OtherPlugin] {
    &CATALOGUE.other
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
    use crate::base::paths;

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
}
