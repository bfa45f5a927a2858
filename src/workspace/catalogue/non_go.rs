//! The plugins that write another language than Go, or a document. Their files are read as plain text.

use std::sync::LazyLock;

use serde::Deserialize;

use super::clue::{Clue, Sample};
use super::terms::{Reads, Shows, Trigger, split_remote};
use crate::base::names;
use crate::toolchain::Release;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct NonGoPlugin {
    /// What `protowarden.toml` calls it.
    pub name: String,
    /// Its names in the Buf registry, without the host.
    pub remote: Vec<String>,
    /// `None` for one whose files we only know.
    pub from: Option<Supplier>,
    pub program: String,
    /// For one that is part of protoc: the `python` of `--python_out`.
    pub language: Option<String>,
    /// The library that its code calls, if the two are released together.
    pub runtime: Option<String>,
    /// What replaces `.proto` in the name of an output, or ends the name of a merged one.
    suffixes: Vec<String>,
    /// Those of the files that have the services, where the others have the messages.
    service_suffixes: Vec<String>,
    /// Text in the comments at the top of its files.
    mark: Option<String>,
    /// Tells its files, if they have no such mark.
    when: Option<Clue>,
    shows: Shows,
    pub writes_for: Trigger,
    /// `None` for [`Reads::Everything`].
    pub reads: Option<Reads>,
    /// It writes one file for all sources.
    pub merges: bool,
    /// The name of that file, if no option gives it another.
    pub merged_name: Option<String>,
    /// The text in front of the version that its files record.
    version_after: Option<String>,
    /// Versions that show in files which record none.
    versions: Vec<Clue>,
    /// Tells the files of the versions that can no longer be installed, and gives those in words.
    too_old: Option<Clue>,
    /// The plugin whose files beside its own have the version of protoc that ran both.
    pub dated_by: Option<String>,
    /// Where its code repeats the version of protoc, whose releases of one series write the same otherwise.
    pub stamps: Vec<String>,
    /// The version to use when nothing gives one, and then those that are tried in turn.
    pub guesses: Vec<String>,
    /// The text in front of the options that its files record.
    options_after: Option<String>,
    /// Options that show in the code. `{file}` stands for the name of the output.
    options: Vec<Clue>,
    /// Options that are tried in turn where the first guess does not give the file.
    tries: Vec<String>,
    /// More of these, each with the text in front of its value in the file.
    tries_after: Vec<[String; 2]>,
}

/// Where a plugin is installed from.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Supplier {
    Go(GoPackage),
    Npm(String),
    Pypi(String),
    /// The pinned protoc.
    Protoc,
    /// That, or for another release the one in this Python package.
    ProtocOrPypi(String),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoPackage {
    pub module: String,
    /// The folder of its `main` package in the module.
    #[serde(default)]
    pub folder: String,
}

/// A release of grpcio-tools, the Python package that holds protoc.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProtocWheel {
    pub version: String,
    pub protoc: Release,
    /// What it needs and does not ask for.
    #[serde(default)]
    pub with: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Catalogue {
    plugin: Vec<NonGoPlugin>,
    protoc_wheel: Vec<ProtocWheel>,
}

fn parse() -> Result<Catalogue, toml::de::Error> {
    toml::from_str(include_str!("non_go.toml"))
}

// The test below reports a mistake in the file.
static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| parse().unwrap_or_default());

pub fn all() -> &'static [NonGoPlugin] {
    &CATALOGUE.plugin
}

pub fn named(name: &str) -> Option<&'static NonGoPlugin> {
    all().iter().find(|plugin| plugin.name == name)
}

/// `reference` names a plugin of the Buf registry, as a template does.
pub fn for_remote(reference: &str) -> Option<&'static NonGoPlugin> {
    all().iter().find(|plugin| plugin.remote.iter().any(|remote| remote == split_remote(reference).0))
}

/// The earliest first.
pub fn protoc_wheels() -> &'static [ProtocWheel] {
    &CATALOGUE.protoc_wheel
}

impl NonGoPlugin {
    /// Its executable, or its language in protoc.
    pub fn label(&self) -> &str {
        self.language.as_deref().unwrap_or(&self.program)
    }

    pub fn go_package(&self) -> Option<String> {
        let Some(Supplier::Go(GoPackage { module, folder })) = &self.from else { return None };
        Some(if folder.is_empty() { module.clone() } else { format!("{module}/{folder}") })
    }

    /// Whether it wrote the file `name`, which starts with `text`. `comments` are those at its top.
    pub fn is_author(&self, name: &str, comments: &str, text: &str) -> bool {
        self.stem_of(name).is_some()
            && (self.mark.as_ref().is_some_and(|mark| comments.contains(mark))
                || self.when.as_ref().is_some_and(|clue| clue.holds(&sample(text))))
    }

    /// The name of an output without what this plugin adds.
    pub fn stem_of<'n>(&self, output: &'n str) -> Option<&'n str> {
        self.service_suffixes.iter().chain(&self.suffixes).find_map(|suffix| output.strip_suffix(suffix))
    }

    /// One that merges may be told any name for its file.
    pub fn may_write(&self, extension: &str) -> bool {
        self.merges || self.suffixes.iter().any(|suffix| suffix.rsplit('.').next() == Some(extension))
    }

    /// Whether `output` is what it calls its file for the source `proto`.
    pub fn is_output_for(&self, output: &str, proto: &str) -> bool {
        let source = proto.strip_suffix(".proto").unwrap_or(proto);
        // Python has no dash in the name of a module.
        let is_alike = |stem: &str| names::fold_alike(&stem.replace('-', "_"), &source.replace('-', "_"));
        !self.merges && self.stem_of(output).is_some_and(is_alike)
    }

    pub fn shown_in(&self, output: &str) -> Shows {
        if self.service_suffixes.iter().any(|it| output.ends_with(it)) { Shows::Services } else { self.shows }
    }

    /// The version that a file records, with a `v` in front.
    pub fn version_in(&self, text: &str) -> Option<String> {
        let rest = rest_of_line(text, self.version_after.as_ref()?)?.trim_start_matches([' ', 'v']);
        let version = rest.split(|it: char| !it.is_ascii_alphanumeric() && !".-".contains(it)).next()?;
        version.starts_with(|it: char| it.is_ascii_digit()).then(|| format!("v{version}"))
    }

    /// A version that writes such a file, for one that records none.
    pub fn version_for(&self, text: &str) -> Option<&str> {
        self.versions.iter().find(|clue| clue.holds(&sample(text))).map(|clue| clue.gives.as_str())
    }

    /// What a file says or shows of the version that wrote it, for a message.
    pub fn age_of(&self, text: &str) -> Option<String> {
        let too_old = || self.too_old.as_ref().filter(|clue| clue.holds(&sample(text)));
        self.version_in(text).or_else(|| Some(too_old()?.gives.clone()))
    }

    pub fn options_in(&self, name: &str, text: &str) -> Vec<String> {
        let recorded = self.options_after.as_ref().and_then(|start| rest_of_line(text, start));
        let recorded = recorded.unwrap_or_default().trim_matches('"').split_terminator(',');
        let shown = self.options.iter().filter(|clue| clue.holds(&sample(text)));
        recorded.map(str::to_owned).chain(shown.map(|clue| clue.gives.replace("{file}", name))).collect()
    }

    /// The options that may have gone into `text`.
    pub fn options_to_try(&self, text: &str) -> Vec<String> {
        let with_value = self.tries_after.iter().filter_map(|[option, start]| {
            let value = rest_of_line(text, start)?.trim_matches('"');
            (!value.is_empty() && !value.contains(',')).then(|| format!("{option}={value}"))
        });
        self.tries.iter().cloned().chain(with_value).collect()
    }

    /// How users install it themselves.
    pub fn install_line(&self) -> Option<String> {
        match self.from.as_ref()? {
            Supplier::Go(_) => Some(format!("go install {}@latest", self.go_package()?)),
            Supplier::Npm(package) => Some(format!("npm install --save-dev {package}")),
            Supplier::Pypi(package) => Some(format!("pip install {package}")),
            Supplier::Protoc | Supplier::ProtocOrPypi(_) => None,
        }
    }
}

fn sample(output: &str) -> Sample<'_> {
    Sample { output, ..Sample::default() }
}

fn rest_of_line<'t>(text: &'t str, start: &str) -> Option<&'t str> {
    Some(text.split_once(start)?.1.lines().next()?.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::golang::semver;

    #[test]
    fn every_entry_is_complete() {
        for plugin in parse().unwrap().plugin {
            assert!(!plugin.label().is_empty() && !plugin.suffixes.is_empty(), "{}", plugin.name);
            assert!(plugin.mark.is_some() || plugin.when.is_some(), "{}", plugin.name);
            assert!(plugin.guesses.iter().all(|version| semver(version).is_some()), "{}", plugin.name);
            assert!(plugin.dated_by.iter().all(|name| named(name).is_some()), "{}", plugin.name);
        }
    }

    #[test]
    fn the_wheels_are_in_order() {
        assert!(protoc_wheels().is_sorted_by_key(|wheel| semver(&wheel.version).unwrap()));
    }
}
