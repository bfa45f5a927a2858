//! The `.proto` files of a checkout, and which of them a generated file came from.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::output::Output;
use crate::base::paths;
use crate::base::source::Source;
use crate::golang::ModuleRoot;
use crate::kubernetes;
use crate::schema::{self, ImportIndex, Token};
use crate::targets::catalogue::Contents;

/// What discovery needs of a `.proto` file. For one that does not parse, that is only its path.
#[derive(Default)]
pub struct Candidate {
    pub path: Utf8PathBuf,
    pub is_parsed: bool,
    pub package: String,
    pub go_package: Option<String>,
    /// Its top-level declarations.
    pub names: BTreeSet<String>,
    pub imports: Vec<String>,
    pub contents: Contents,
    /// Its text without comments and blanks.
    pub code: String,
    pub is_generated: bool,
}

impl Candidate {
    fn read(path: &Utf8Path) -> Self {
        let Some(file) = Source::read(path).ok().and_then(|source| schema::parse(&source).ok()) else {
            return Self { path: path.to_owned(), ..Self::default() };
        };
        let declared = file.messages.iter().map(|message| &message.name);
        let declared = declared.chain(file.enums.iter().map(|declared| &declared.name));
        let declared = declared.chain(file.services.iter().map(|service| &service.name));
        let code = schema::tokens(&file.source.text).filter(|(token, _)| *token != Token::Comment);
        Self {
            path: path.to_owned(),
            is_parsed: true,
            package: file.package.as_str().to_owned(),
            go_package: file.options.text("go_package").map(str::to_owned),
            names: declared
                .filter(|name| name.parent() == file.package.as_str())
                .map(|name| name.last().to_owned())
                .collect(),
            imports: file.imports.iter().map(|import| import.name.clone()).collect(),
            contents: Contents::of(&file),
            code: code.map(|(_, span)| file.source.slice(&span)).collect(),
            is_generated: kubernetes::is_go_to_protobuf_output(&file.head()),
        }
    }

    pub fn go_import_path(&self) -> Option<&str> {
        self.go_package.as_deref()?.split(';').next()
    }

    pub fn folder(&self) -> &Utf8Path {
        paths::folder_of(&self.path)
    }
}

/// How well a source fits an output. The fields are in the order of their weight.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Fit {
    /// It lies beside the output, or its `go_package` leads there.
    is_placed: bool,
    has_whole_name: bool,
    shared_names: usize,
    nearness: usize,
}

pub struct Candidates<'a> {
    pub index: ImportIndex<'a>,
    modules: &'a [ModuleRoot],
    by_path: HashMap<&'a Utf8Path, Candidate>,
}

impl<'a> Candidates<'a> {
    pub fn read(root: &'a Utf8Path, protos: &[&'a Utf8PathBuf], modules: &'a [ModuleRoot]) -> Self {
        let by_path = protos.par_iter().map(|path| (path.as_path(), Candidate::read(path))).collect();
        let index =
            ImportIndex::new(root, protos.iter().copied(), modules.iter().map(ModuleRoot::import_prefix));
        Self { index, modules, by_path }
    }

    pub fn get(&self, path: &Utf8Path) -> Option<&Candidate> {
        self.by_path.get(path)
    }

    pub fn module_of(&self, path: &Utf8Path) -> Option<&ModuleRoot> {
        ModuleRoot::around(self.modules, path)
    }

    /// The module of the checkout that a Go package belongs in.
    pub fn module_for(&self, go_import_path: &str) -> Option<&ModuleRoot> {
        let holders =
            self.modules.iter().filter(|module| paths::below(go_import_path, &module.path).is_some());
        holders.max_by_key(|module| module.path.len())
    }

    /// The Go import path of the package that `file` is in.
    pub fn go_import_path(&self, file: &Utf8Path) -> Option<String> {
        Some(self.module_of(file)?.import_path(file))
    }

    /// The source of each output. A source that has code in its own place is no source of a copy elsewhere.
    pub fn sources_of(&self, outputs: &[&Output]) -> Vec<Option<&Candidate>> {
        let ties: Vec<Option<(Fit, &Candidate)>> =
            outputs.par_iter().map(|output| self.best_fit(output)).collect();
        let placed: HashSet<&Utf8PathBuf> =
            ties.iter().flatten().filter(|(fit, _)| fit.is_placed).map(|(_, file)| &file.path).collect();
        let kept = ties
            .into_iter()
            .map(|tie| tie.filter(|(fit, file)| fit.is_placed || !placed.contains(&file.path)));
        kept.map(|tie| tie.map(|(_, file)| file)).collect()
    }

    fn best_fit(&self, output: &Output) -> Option<(Fit, &Candidate)> {
        let by_own_name = || Some(format!("{}.proto", output.path.file_name()?.split('.').next()?));
        let name = Utf8PathBuf::from(output.source_name().map(str::to_owned).or_else(by_own_name)?);
        let namesakes = self.index.ending_in(name.file_name()?.into()).filter_map(|path| self.get(path));
        namesakes.filter_map(|file| Some((self.fit(file, output, &name)?, file))).max_by_key(|(fit, _)| *fit)
    }

    /// A shared file name is not enough: the place or the embedded descriptor must also tie the two.
    fn fit(&self, file: &Candidate, output: &Output, name: &Utf8Path) -> Option<Fit> {
        let folder = paths::folder_of(&output.path);
        let is_beside = file.folder() == folder;
        let aims_here = file.go_import_path().is_some_and(|path| {
            let is_relative_way =
                !path.trim_matches(['.', '/']).is_empty() && folder.ends_with(path.trim_start_matches("./"));
            is_relative_way || self.go_import_path(&output.path).as_deref() == Some(path)
        });
        let has_whole_name = file.path.ends_with(name);
        let is_mirrored =
            has_whole_name && name.components().count() > 1 && folder.ends_with(paths::folder_of(name));
        let is_placed = is_beside || aims_here || is_mirrored;

        let schema = output.schema.as_ref().filter(|schema| !schema.name.is_empty() && file.is_parsed);
        let shared_names = schema.map_or(0, |schema| schema.names.intersection(&file.names).count());
        let fits = match schema {
            Some(schema) if schema.package == file.package => {
                let has_same_go_package = file.go_package.is_some() && schema.go_package == file.go_package;
                is_placed
                    || (has_whole_name && (has_same_go_package || 2 * shared_names > schema.names.len()))
            }
            Some(_) => (is_placed && shared_names > 0) || (is_beside && aims_here),
            // A source that does not parse has to be reported, and nothing is written from it.
            None if !file.is_parsed => is_placed || has_whole_name,
            None => is_placed,
        };
        fits.then(|| Fit {
            is_placed,
            has_whole_name,
            shared_names,
            nearness: paths::shared_depth(&file.path, folder),
        })
    }

    /// The source of each output without messages: that of the `messages` that it belongs with.
    pub fn sources_beside(
        &self,
        outputs: &[&Output],
        messages: &BTreeMap<&Utf8Path, &Output>,
    ) -> Vec<Option<&Candidate>> {
        let source_of = |output: &&Output| {
            let own_name = output.path.file_name()?;
            let stems = own_name.match_indices(['.', '_']).rev().filter_map(|(end, _)| own_name.get(..end));
            let mut names: Vec<String> = stems.map(|stem| format!("{stem}.proto")).collect();
            if let Some(name) = output.source_name() {
                names = vec![Utf8Path::new(name).file_name()?.to_owned()];
            }
            let namesakes = names.iter().flat_map(|name| self.index.ending_in(name.as_str().into()));
            let tied =
                namesakes.filter_map(|path| Some((self.closeness(output, path, messages.get(path)?)?, path)));
            match tied.min_by_key(|(closeness, _)| std::cmp::Reverse(*closeness)) {
                Some((_, path)) => self.get(path),
                None => self.best_fit(output).map(|(_, file)| file).filter(|_| output.is_go()),
            }
        };
        outputs.par_iter().map(source_of).collect()
    }

    /// `None` if `output` does not belong with `messages`, which come from `source`.
    fn closeness(&self, output: &Output, source: &Utf8Path, messages: &Output) -> Option<usize> {
        let (folder, home) = (paths::folder_of(&output.path), paths::folder_of(&messages.path));
        let is_tied = if output.is_go() {
            let is_imported =
                self.go_import_path(&messages.path).is_some_and(|package| output.imports(&package));
            let is_named_alike = output
                .source_name()
                .is_some_and(|name| source.ends_with(name) || messages.source_name() == Some(name));
            folder == home || (is_named_alike && (is_imported || folder.parent() == Some(home)))
        } else {
            let name = Utf8Path::new(messages.source_name()?);
            let is_mirrored = name.components().count() > 1 && folder.ends_with(paths::folder_of(name));
            folder == home
                || folder == paths::folder_of(source)
                || is_mirrored
                || output.text().contains(&format!("\"title\": \"{name}\""))
        };
        is_tied.then(|| paths::shared_depth(folder, home) + usize::from(folder == home))
    }
}
