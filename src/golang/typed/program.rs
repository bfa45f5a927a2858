//! The Go packages of a checkout, each read when it is first needed.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use elsa::{FrozenMap, FrozenVec};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::generated::Generated;
use super::known;
use super::package::{Callable, Entry, FileId, Package, PackageFile};
use super::types::{Declared, GoType, TypeName};
use crate::base::source::Source;
use crate::golang::constraints::Build;
use crate::golang::naming::is_major_version;
use crate::golang::syntax::{Declaration, Extent, GoFile, TypeSpec, ValueSpec};

/// Says where packages are, and gives the text of their files.
pub trait Locator: Sync {
    /// The Go files of a package that is at hand, in the order of their names.
    fn files_of(&self, package: &str) -> Vec<Utf8PathBuf>;
    /// Puts a package at hand, which may download its module. Returns whether it was not before.
    fn fetch(&self, package: &str) -> Result<bool>;
    /// The import path of the package that `file` is in.
    fn package_of(&self, file: &Utf8Path) -> String;
    fn read(&self, file: &Utf8Path) -> Result<Arc<Source>>;
    /// The file with whatever mistakes it has. A locator may keep what it has parsed.
    fn parse(&self, source: Arc<Source>, extent: Extent) -> Arc<GoFile> {
        Arc::new(GoFile::as_typed(source, extent))
    }
}

pub struct Program<'a> {
    pub generated: Generated<'a>,
    locator: &'a dyn Locator,
    files: FrozenVec<Box<PackageFile>>,
    file_indices: RefCell<FxHashMap<String, usize>>,
    packages: FrozenMap<String, Box<Package>, FxBuildHasher>,
    pub(super) declared: RefCell<FxHashMap<TypeName, Option<Rc<Declared>>>>,
    /// The types of functions and of a package's variables, by where their names start.
    pub(super) value_types: RefCell<FxHashMap<(FileId, usize), GoType>>,
    /// How many variables wait for the type of the next.
    pub(super) waiting_variables: Cell<usize>,
}

/// What a name at the top level of a package stands for.
#[derive(Clone, Copy)]
pub(super) enum Item<'p> {
    Type(&'p PackageFile, &'p TypeSpec),
    Value(&'p PackageFile, &'p ValueSpec),
    Function(Callable<'p>),
}

const TEST_SUFFIX: &str = "_test";

impl<'a> Program<'a> {
    pub fn new(locator: &'a dyn Locator, generated: Generated<'a>) -> Self {
        Self {
            generated,
            locator,
            files: FrozenVec::new(),
            file_indices: RefCell::default(),
            packages: FrozenMap::default(),
            declared: RefCell::default(),
            value_types: RefCell::default(),
            waiting_variables: Cell::new(0),
        }
    }

    /// Takes in a file of the checkout, unless it was read already. Its package then does not read it again.
    pub fn adopt(&self, syntax: impl Into<Arc<GoFile>>) -> &PackageFile {
        let syntax: Arc<GoFile> = syntax.into();
        if let Some(known) = self.file(&syntax.source.path) {
            return known;
        }
        let package = self.locator.package_of(&syntax.source.path);
        let index = self.add_file(syntax, &package);
        &self.files[index]
    }

    /// Takes in the outlines of those of `sources` that were not read yet.
    pub fn adopt_outlines<'s>(&self, sources: impl IntoIterator<Item = &'s Arc<Source>>) {
        let unread: Vec<&Arc<Source>> =
            sources.into_iter().filter(|source| self.file(&source.path).is_none()).collect();
        let locator = self.locator;
        let outlines: Vec<Arc<GoFile>> =
            unread.into_par_iter().map(|source| locator.parse(Arc::clone(source), Extent::Outline)).collect();
        for outline in outlines {
            self.adopt(outline);
        }
    }

    /// Every file that was read so far.
    pub fn files(&self) -> impl Iterator<Item = &PackageFile> {
        self.files.iter()
    }

    pub fn file(&self, path: &Utf8Path) -> Option<&PackageFile> {
        self.files.get(*self.file_indices.borrow().get(path.as_str())?)
    }

    pub(super) fn file_with_id(&self, id: FileId) -> Option<&PackageFile> {
        self.files.get(id.0)
    }

    /// Makes the declaration of `name` known even if that takes a download. Fails if the declaration
    /// may be in a file that does not parse.
    pub fn require(&self, name: &TypeName) -> Result<()> {
        if known::PACKAGES.iter().any(|(path, _)| **path == *name.package) {
            return Ok(());
        }
        if self.locator.fetch(&name.package)? {
            self.declared.borrow_mut().retain(|_, declared| declared.is_some());
        }
        match self.package(&name.package) {
            Some(package) if !package.entries.contains_key(&*name.name) => {
                package.problems.take().into_iter().next().map_or(Ok(()), Err)
            }
            _ => Ok(()),
        }
    }

    /// The declaration of a package's variable or constant.
    pub fn value(&self, name: &TypeName) -> Option<(&PackageFile, &ValueSpec)> {
        if let Item::Value(file, spec) = self.item(&name.package, &name.name)? {
            Some((file, spec))
        } else {
            None
        }
    }

    /// The types of a package, to offer in place of one that it lacks.
    pub fn type_names(&self, package: &str) -> Vec<&str> {
        let names = self.package(package).into_iter().flat_map(|package| package.entries.keys());
        let is_type = |name: &&str| matches!(self.item(package, name), Some(Item::Type(..)));
        names.map(String::as_str).filter(is_type).collect()
    }

    /// The files that declare something in `package`.
    pub(super) fn files_in(&self, package: &str) -> Vec<&PackageFile> {
        let entries = self.package(package).into_iter().flat_map(|package| package.entries.values());
        let file = |(Entry::Declaration { file, .. } | Entry::Function { file, .. }): &Entry| *file;
        let indices: BTreeSet<usize> = entries.map(file).collect();
        indices.into_iter().filter_map(|index| self.files.get(index)).collect()
    }

    pub(super) fn item(&self, package: &str, name: &str) -> Option<Item<'_>> {
        Some(match *self.package(package)?.entries.get(name)? {
            Entry::Function { file, index } => {
                let file = self.files.get(file)?;
                Item::Function(Callable { file, function: file.syntax.functions.get(index)? })
            }
            Entry::Declaration { file, index } => {
                let file = self.files.get(file)?;
                match file.syntax.declarations.get(index)? {
                    Declaration::Type(spec) => Item::Type(file, spec),
                    Declaration::Value(spec) => Item::Value(file, spec),
                }
            }
        })
    }

    /// The import that `qualifier` stands for in `file`.
    pub fn import_called(&self, file: &PackageFile, qualifier: &str) -> Option<Arc<str>> {
        if let Some(known) = file.qualifiers.borrow().get(qualifier) {
            return known.clone();
        }
        let imports = &file.syntax.imports;
        let plain = || imports.iter().filter(|import| import.alias.is_none());
        let is_spelled = |path: &str| {
            path.rsplit('/').next() == Some(qualifier)
                || path.rsplit(['/', '.', '-']).find(|part| !is_major_version(part)) == Some(qualifier)
        };
        // A package's name is nearly always in its path, and that spares reading the others.
        let is_named = |path: &str| self.package_name(path).map(|name| name == qualifier);
        let mut spelled = plain().filter(|import| is_spelled(&import.path));
        let found = imports
            .iter()
            .find(|import| import.alias.as_deref() == Some(qualifier))
            .or_else(|| spelled.next().filter(|_| spelled.next().is_none() && !is_major_version(qualifier)))
            .or_else(|| {
                plain().find(|import| is_spelled(&import.path) && is_named(&import.path) != Some(false))
            })
            .or_else(|| plain().find(|import| is_named(&import.path) == Some(true)))
            .or_else(|| plain().find(|import| is_spelled(&import.path)));
        let path: Option<Arc<str>> = found.map(|import| import.path.as_str().into());
        file.qualifiers.borrow_mut().insert(qualifier.into(), path.clone());
        path
    }

    /// The name in the package's clause, if it is at hand or `go_package` gives it.
    pub fn package_name(&self, path: &str) -> Option<&str> {
        self.package(path).and_then(|package| package.name.as_deref()).or(self.generated.package_name(path))
    }

    fn package(&self, path: &str) -> Option<&Package> {
        self.packages
            .get(path)
            .or_else(|| Some(self.packages.insert(path.to_owned(), self.read_package(path)?)))
    }

    fn read_package(&self, path: &str) -> Option<Box<Package>> {
        let mut package = Box::<Package>::default();
        let is_absent = |(known, _): &&(&str, &str)| *known == path && self.locator.files_of(path).is_empty();
        let stand_in = known::PACKAGES.iter().find(|(known, _)| *known == path);
        if let Some((_, text)) = stand_in.or_else(|| known::CAST_TYPES.iter().find(is_absent)) {
            let index =
                self.add_file(GoFile::parse(Source::new(path, (*text).to_owned())).ok()?.into(), path);
            package.add(index, &self.files[index].syntax);
            return Some(package);
        }
        let (mut folder, mut paths) = (path, self.locator.files_of(path));
        if let Some(tested) = path.strip_suffix(TEST_SUFFIX).filter(|_| paths.is_empty()) {
            (folder, paths) = (tested, self.locator.files_of(tested));
        }
        if paths.is_empty() {
            return None;
        }

        let locator = self.locator;
        let unread: Vec<&Utf8PathBuf> = paths.iter().filter(|path| self.file(path).is_none()).collect();
        let outlines: Vec<Result<Arc<GoFile>>> =
            unread.par_iter().map(|path| Ok(locator.parse(locator.read(path)?, Extent::Outline))).collect();
        for outline in outlines {
            match outline {
                Ok(syntax) => _ = self.add_file(syntax, folder),
                Err(problem) => package.problems.get_mut().push(problem),
            }
        }

        let indices = self.file_indices.borrow();
        let mut members: Vec<(Build, usize)> = paths
            .iter()
            .filter_map(|path| indices.get(path.as_str()).copied())
            .filter(|&index| *self.files[index].package == *path)
            .map(|index| (Build::of(&self.files[index].syntax.source), index))
            .collect();
        let mistakes =
            members.iter().filter_map(|(_, index)| self.files[*index].syntax.require_no_mistake().err());
        package.problems.get_mut().extend(mistakes);
        // A file that does not parse may hold the declaration that a default build would use.
        let least = if package.problems.get_mut().is_empty() { Build::Elsewhere } else { Build::Default };
        members.retain(|(build, _)| *build <= least);
        members.sort_by_key(|(build, _)| *build);
        for (_, index) in members {
            package.add(index, &self.files[index].syntax);
        }
        Some(package)
    }

    fn add_file(&self, syntax: Arc<GoFile>, folder_package: &str) -> usize {
        let path = &syntax.source.path;
        let is_external_test =
            path.as_str().ends_with("_test.go") && syntax.text(&syntax.package_name).ends_with(TEST_SUFFIX);
        let package = [folder_package, if is_external_test { TEST_SUFFIX } else { "" }].concat();
        let index = self.files.len();
        self.file_indices.borrow_mut().insert(path.to_string(), index);
        self.files.push(Box::new(PackageFile {
            id: FileId(index),
            syntax,
            package: package.into(),
            qualifiers: RefCell::default(),
        }));
        index
    }
}
