//! One of buf's modules: its files, the names that they are imported by, and the rules that it selects.

use camino::{Utf8Path, Utf8PathBuf};

use super::Version;
use crate::base::paths;
use crate::base::source::Location;

/// Its folders are absolute.
#[derive(Debug)]
pub struct Module {
    pub version: Version,
    pub folder: Utf8PathBuf,
    /// The folder of the `buf.work.yaml` or `buf.yaml` that lists it. Modules that share one import each other.
    pub workspace: Utf8PathBuf,
    /// Its name in the registry.
    pub name: Option<String>,
    /// The folders that imports start from: `folder`, unless a v1beta1 file lists others.
    pub roots: Vec<Utf8PathBuf>,
    /// If there are any, only the files in these folders belong to it.
    pub includes: Vec<Utf8PathBuf>,
    pub excludes: Vec<Utf8PathBuf>,
    /// Whether check plugins or policies bring rules of their own.
    pub has_plugins: bool,
    pub lint: Selection,
    pub style: StyleOptions,
    pub breaking: Selection,
}

/// Which rules run, and on which files.
#[derive(Debug, Default)]
pub struct Selection {
    /// Empty for the default rules.
    pub used: Vec<RuleName>,
    pub excepted: Vec<RuleName>,
    /// Files and folders, as an import would name them. The empty one is the whole module.
    pub ignored: Vec<String>,
    pub ignored_by_rule: Vec<(RuleName, Vec<String>)>,
    pub ignores_unstable_packages: bool,
    /// Whether buf's own rules are off, which leaves those of plugins.
    pub is_disabled: bool,
}

impl Selection {
    /// Whether it names its rules, and does not leave them to buf's default.
    pub fn is_stated(&self) -> bool {
        !self.used.is_empty()
    }
}

/// A rule or a category, as buf spells it.
#[derive(Debug)]
pub struct RuleName {
    pub name: String,
    pub location: Location,
}

#[derive(Debug)]
pub struct StyleOptions {
    pub enum_zero_value_suffix: String,
    pub service_suffix: String,
    pub allows_same_request_response: bool,
    pub allows_empty_requests: bool,
    pub allows_empty_responses: bool,
    pub allows_comment_ignores: bool,
}

impl Default for StyleOptions {
    fn default() -> Self {
        Self {
            enum_zero_value_suffix: "_UNSPECIFIED".to_owned(),
            service_suffix: "Service".to_owned(),
            allows_same_request_response: false,
            allows_empty_requests: false,
            allows_empty_responses: false,
            allows_comment_ignores: true,
        }
    }
}

impl Module {
    /// A folder of schemas with nothing configured.
    pub fn plain(folder: &Utf8Path, version: Version) -> Self {
        Self {
            version,
            folder: folder.to_owned(),
            workspace: folder.to_owned(),
            name: None,
            roots: vec![folder.to_owned()],
            includes: Vec::new(),
            excludes: Vec::new(),
            has_plugins: false,
            lint: Selection::default(),
            style: StyleOptions { allows_comment_ignores: version == Version::V2, ..StyleOptions::default() },
            breaking: Selection::default(),
        }
    }

    /// The name that `file` is imported by, if it is one of this module's.
    pub fn import_name<'f>(&self, file: &'f Utf8Path) -> Option<&'f str> {
        let name = self.roots.iter().find_map(|root| below(file, root))?;
        let is_included = self.includes.is_empty() || is_in(file, &self.includes);
        (is_included && !is_in(file, &self.excludes)).then_some(name)
    }

    pub fn holds(&self, file: &Utf8Path) -> bool {
        self.import_name(file).is_some()
    }
}

fn is_in(file: &Utf8Path, folders: &[Utf8PathBuf]) -> bool {
    folders.iter().any(|folder| below(file, folder).is_some())
}

fn below<'f>(file: &'f Utf8Path, folder: &Utf8Path) -> Option<&'f str> {
    paths::below(file.as_str(), folder.as_str().trim_end_matches('/'))
}
