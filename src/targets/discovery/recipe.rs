//! How one `.proto` file is compiled, and the layout that puts each output where it is.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::output::Output;
use super::source::Candidate;
use crate::base::paths;
use crate::targets::GoPlugin;
use crate::toolchain::CompilerVersion;
use crate::workspace::config::generate::PluginConfig;

/// Files with equal recipes make up a target.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Recipe {
    pub root: ImportRoot,
    pub compiler: Option<CompilerVersion>,
    pub steps: BTreeMap<GoPlugin, Step>,
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct ImportRoot {
    pub folder: Utf8PathBuf,
    /// The part of a file's name that is not on disk, as when a larger repository was compiled.
    pub prefix: String,
}

impl ImportRoot {
    /// The root under which `file` has the name `name`.
    pub fn of(file: &Utf8Path, name: &str, top: &Utf8Path) -> Self {
        let (folder, prefix) = without_common_ending(file, name, top);
        Self { folder, prefix }
    }

    pub fn name_of(&self, file: &Utf8Path) -> String {
        paths::slashed(&self.prefix, &paths::relative(file, &self.folder))
    }
}

/// One plugin's part in a recipe.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Step {
    /// `None` leaves it to `go.mod`.
    pub version: Option<String>,
    pub out: Utf8PathBuf,
    pub layout: Layout,
    pub options: Vec<String>,
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Layout {
    SourceRelative,
    /// By `go_package`, less this module path, which may be empty.
    Module(String),
    /// Moved by a script after generation: by source path, less this folder.
    Moved(String),
}

impl Step {
    pub fn recorded_in(output: &Output, source: &Candidate, root: &ImportRoot, top: &Utf8Path) -> Self {
        let folder = paths::folder_of(&output.path);
        let source_folder = paths::relative(paths::folder_of(&source.path), &root.folder);
        let go_package =
            source.go_import_path.as_ref().filter(|path| !path.is_empty() && !path.starts_with(['.', '/']));
        let (out, layout) = match (without_common_ending(folder, &source_folder, top), go_package) {
            ((out, rest), _) if rest.is_empty() || rest == "." => (out, Layout::SourceRelative),
            (_, Some(go_package)) => {
                let (out, module) = without_common_ending(folder, go_package, top);
                (out, Layout::Module(module))
            }
            (_, None) => (folder.to_owned(), Layout::Moved(paths::slashed(&root.prefix, &source_folder))),
        };
        Self { version: output.header.version.clone(), out, layout, options: output.options(source) }
    }

    pub fn config(&self, plugin: GoPlugin, root: &ImportRoot, mappings: &[String]) -> PluginConfig {
        let (layout, strip_prefix) = match &self.layout {
            Layout::SourceRelative => (None, None),
            Layout::Moved(folder) => (None, Some(folder.clone())),
            Layout::Module(module) => {
                let option =
                    if module.is_empty() { "paths=import".to_owned() } else { format!("module={module}") };
                (Some(option), (!root.prefix.is_empty()).then(String::new))
            }
        };
        PluginConfig {
            name: Some(plugin.name().to_owned()),
            version: self.version.clone(),
            out: (self.out != root.folder).then(|| paths::relative(&self.out, &root.folder)),
            strip_prefix,
            options: layout.into_iter().chain(self.options.iter().chain(mappings).cloned()).collect(),
            ..PluginConfig::default()
        }
    }
}

/// What is left of `path` and `name` when the parts that both end in are taken off. `top` is left at least.
fn without_common_ending(mut path: &Utf8Path, mut name: &str, top: &Utf8Path) -> (Utf8PathBuf, String) {
    while path != top && !name.is_empty() {
        let (start, last) = name.rsplit_once('/').unwrap_or(("", name));
        if path.file_name() != Some(last) {
            break;
        }
        (path, name) = (paths::folder_of(path), start);
    }
    (path.to_owned(), name.to_owned())
}
