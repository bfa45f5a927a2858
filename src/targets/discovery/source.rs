//! The `.proto` files of a checkout, and which of them a generated file came from.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::output::Output;
use crate::base::paths;
use crate::base::source::Source;
use crate::golang::{self, ModuleRoot};
use crate::kubernetes;
use crate::schema::{self, ImportIndex, Syntax};

/// What discovery needs of a `.proto` file. For one that does not parse, that is only its path.
#[derive(Default)]
pub struct Candidate {
    pub path: Utf8PathBuf,
    pub is_parsed: bool,
    pub go_import_path: Option<String>,
    pub go_package_name: Option<String>,
    pub imports: Vec<String>,
    pub option_names: Vec<String>,
    pub has_service: bool,
    pub sets_api_level: bool,
    pub is_generated: bool,
}

impl Candidate {
    fn read(path: &Utf8Path) -> Self {
        let Some(file) = Source::read(path).ok().and_then(|source| schema::parse(&source).ok()) else {
            return Self { path: path.to_owned(), ..Self::default() };
        };
        let go_package = golang::go_package(&file);
        let package_name = |(path, name): (&str, Option<&str>)| {
            name.or(path.rsplit('/').next())
                .unwrap_or_default()
                .replace(|letter: char| !letter.is_alphanumeric(), "_")
        };
        Self {
            path: path.to_owned(),
            is_parsed: true,
            go_import_path: go_package.map(|(path, _)| path.to_owned()),
            go_package_name: go_package.map(package_name),
            imports: file.imports.iter().map(|import| import.name.clone()).collect(),
            option_names: file.options.0.iter().map(|option| option.name.clone()).collect(),
            has_service: !file.services.is_empty(),
            sets_api_level: matches!(file.syntax, Syntax::Editions(year) if year > 2023 || file.source.text.contains("api_level")),
            is_generated: kubernetes::is_go_to_protobuf_output(&file.head()),
        }
    }
}

pub struct Candidates<'a> {
    pub index: ImportIndex<'a>,
    modules: &'a [ModuleRoot],
    by_path: HashMap<&'a Utf8Path, Candidate>,
}

impl<'a> Candidates<'a> {
    pub fn read(root: &'a Utf8Path, protos: &[&'a Utf8PathBuf], modules: &'a [ModuleRoot]) -> Self {
        let by_path = protos.par_iter().map(|path| (path.as_path(), Candidate::read(path))).collect();
        Self {
            index: ImportIndex::new(
                root,
                protos.iter().copied(),
                modules.iter().map(ModuleRoot::import_prefix),
            ),
            modules,
            by_path,
        }
    }

    pub fn get(&self, path: &Utf8Path) -> Option<&Candidate> {
        self.by_path.get(path)
    }

    pub fn module_of(&self, path: &Utf8Path) -> Option<&ModuleRoot> {
        ModuleRoot::around(self.modules, path)
    }

    /// The Go import path of the package that `file` is in.
    pub fn go_import_path(&self, file: &Utf8Path) -> Option<String> {
        Some(self.module_of(file)?.import_path(file))
    }

    /// A shared file name is not enough: place or `go_package` must also tie the source to `output`.
    pub fn source_of(&self, output: &Output) -> Option<&Candidate> {
        let folder = paths::folder_of(&output.path);
        let by_own_name = || Some(format!("{}.proto", output.path.file_name()?.split('.').next()?));
        let name = Utf8PathBuf::from(output.header.source.clone().or_else(by_own_name)?);
        let file_name = name.file_name()?;
        let ending_in = |ending: &Utf8Path| self.index.ending_in(ending).filter_map(|path| self.get(path));
        let nearness = |candidate: &&Candidate| paths::shared_depth(&candidate.path, folder);

        let aims_here = |candidate: &&Candidate| {
            let is_here = |path: &String| {
                folder.ends_with(path) || self.go_import_path(&output.path).as_ref() == Some(path)
            };
            candidate.go_import_path.as_ref().is_some_and(is_here)
        };
        let is_plausible = |candidate: &&Candidate| {
            let name_folder = paths::folder_of(&name);
            let is_mirrored = !name_folder.as_str().is_empty() && folder.ends_with(name_folder);
            is_mirrored
                || candidate.go_package_name.as_ref().is_none_or(|package| *package == output.header.package)
        };
        self.get(&folder.join(file_name))
            .or_else(|| ending_in(&name).filter(aims_here).max_by_key(nearness))
            .or_else(|| ending_in(&name).filter(is_plausible).max_by_key(nearness))
            .or_else(|| ending_in(file_name.into()).filter(aims_here).max_by_key(nearness))
    }
}
