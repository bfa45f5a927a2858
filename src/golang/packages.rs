//! Looks up type declarations. A file is parsed only when it may hold the one that is wanted.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use tree_sitter::Node;

use super::constraints::{builds_by_default, can_build};
use super::file::{GoFile, children, fields};
use super::types::{GoType, Scope, TypeName};
use crate::base::source::Source;
use crate::base::{limits, source};

/// Says where a package is.
pub trait Locator {
    /// May download its module. `None` for the standard library.
    fn fetch(&self, package: &str) -> Result<Option<Utf8PathBuf>>;
    /// Leaves out the module cache, whose content differs from one machine to the next.
    fn local(&self, package: &str) -> Option<Utf8PathBuf>;
}

pub struct Declaration {
    pub ty: GoType,
    pub is_alias: bool,
}

/// A file that cannot be read has no bytes.
type Unparsed = (Utf8PathBuf, Vec<u8>);

pub struct Packages<'a> {
    locator: &'a dyn Locator,
    homes: RefCell<HashMap<String, Option<Utf8PathBuf>>>,
    names: RefCell<HashMap<String, Option<String>>>,
    folders: RefCell<HashMap<Utf8PathBuf, Rc<[Unparsed]>>>,
    files: RefCell<HashMap<Utf8PathBuf, Rc<GoFile>>>,
}

impl<'a> Packages<'a> {
    pub fn new(locator: &'a dyn Locator) -> Self {
        Self {
            locator,
            homes: RefCell::default(),
            names: RefCell::default(),
            folders: RefCell::default(),
            files: RefCell::default(),
        }
    }

    /// Gives the name of a package that may not have been generated yet.
    pub fn learn_name(&self, package: &str, name: &str) {
        self.names.borrow_mut().insert(package.to_owned(), Some(name.to_owned()));
    }

    pub(super) fn name_of(&self, package: &str) -> Option<String> {
        let read = || {
            let mut sources = go_files(&self.folder_at_hand(package)?)
                .into_iter()
                .filter_map(|path| Source::read(&path).ok());
            let source = sources.find(|source| can_build(source))?;
            source
                .text
                .lines()
                .find_map(|line| Some(line.strip_prefix("package ")?.split_whitespace().next()?.to_owned()))
        };
        self.names.borrow_mut().entry(package.to_owned()).or_insert_with(read).clone()
    }

    /// Every file parsed so far.
    pub fn parsed(&self) -> Vec<Rc<GoFile>> {
        self.files.borrow().values().cloned().collect()
    }

    pub fn adopt(&self, file: GoFile) -> Rc<GoFile> {
        Rc::clone(self.files.borrow_mut().entry(file.source.path.clone()).or_insert_with(|| Rc::new(file)))
    }

    /// `None` if the package is the standard library's or has no such type.
    pub fn declaration(&self, name: &TypeName, arguments: &[GoType]) -> Result<Option<Declaration>> {
        let folder = self.locator.fetch(&name.package)?;
        self.homes.borrow_mut().insert(name.package.clone(), folder.clone());
        folder.map_or(Ok(None), |folder| self.declaration_in(&folder, name, arguments))
    }

    /// For knowledge that only refines an answer: nothing is downloaded, and an error means "not known".
    pub fn declaration_at_hand(&self, name: &TypeName) -> Option<Declaration> {
        self.declaration_in(&self.folder_at_hand(&name.package)?, name, &[]).ok()?
    }

    /// The type that `name` is another name for, or `name` itself.
    pub fn unaliased(&self, name: &TypeName) -> TypeName {
        let target = |name: &TypeName| {
            let folder = self.folder_at_hand(&name.package)?;
            let alias = format!("{} = ", name.name);
            self.sources_in(&folder)
                .iter()
                .find(|(_, bytes)| memchr::memmem::find(bytes, alias.as_bytes()).is_some())?;
            self.declaration_at_hand(name).filter(|declaration| declaration.is_alias)?.ty.core_name().cloned()
        };
        std::iter::successors(Some(name.clone()), target)
            .take(limits::GO_TYPE_DEPTH)
            .last()
            .unwrap_or_else(|| name.clone())
    }

    pub(super) fn declares(&self, package: &str, name: &str) -> bool {
        self.folder_at_hand(package)
            .is_some_and(|folder| matches!(self.file_declaring(&folder, name), Ok(Some(_))))
    }

    /// The types of a package, to offer in place of one that it lacks.
    pub fn type_names(&self, package: &str) -> Vec<String> {
        let paths = self.folder_at_hand(package).map(|folder| go_files(&folder)).unwrap_or_default();
        let files = paths.iter().filter_map(|path| GoFile::parse(Source::read(path).ok()?).ok());
        files
            .flat_map(|file| {
                type_specs(&file).map(|spec| file.field_text(spec, "name").to_owned()).collect::<Vec<_>>()
            })
            .collect()
    }

    /// The folder of a package that is local, or that had to be fetched anyway.
    fn folder_at_hand(&self, package: &str) -> Option<Utf8PathBuf> {
        self.homes
            .borrow_mut()
            .entry(package.to_owned())
            .or_insert_with(|| self.locator.local(package))
            .clone()
    }

    fn declaration_in(
        &self,
        folder: &Utf8Path,
        name: &TypeName,
        arguments: &[GoType],
    ) -> Result<Option<Declaration>> {
        let Some(file) = self.file_declaring(folder, &name.name)? else { return Ok(None) };
        Ok(type_spec(&file, &name.name).and_then(|spec| {
            let parameters = fields(spec, "type_parameters")
                .into_iter()
                .flat_map(children)
                .flat_map(|group| fields(group, "name"));
            let arguments = arguments.iter().cloned().chain(std::iter::repeat(GoType::Any));
            let type_arguments = parameters.map(|parameter| file.text(parameter)).zip(arguments).collect();
            let scope = Scope { packages: self, file: &file, package: &name.package, type_arguments };
            Some(Declaration {
                ty: scope.type_of(spec.child_by_field_name("type")?),
                is_alias: spec.kind() == "type_alias",
            })
        }))
    }

    fn file_declaring(&self, folder: &Utf8Path, name: &str) -> Result<Option<Rc<GoFile>>> {
        let sources = self.sources_in(folder);
        let mentioning = sources
            .iter()
            .filter(|(_, bytes)| bytes.is_empty() || memchr::memmem::find(bytes, name.as_bytes()).is_some());
        let (mut candidates, mut first_error): (Vec<Arc<Source>>, Option<anyhow::Error>) = (Vec::new(), None);
        for (path, _) in mentioning {
            let known = self.files.borrow().get(path).map(|file| Arc::clone(&file.source));
            match known.map_or_else(|| Source::read(path), Ok) {
                Ok(source) => candidates.push(source),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        let likely = format!("type {name}");
        candidates.sort_by_cached_key(|source| {
            (!builds_by_default(source), !can_build(source), !source.text.contains(&likely))
        });

        for source in candidates.into_iter().filter(|source| !source.text.contains("//go:build ignore")) {
            // A file that does not parse may hold the declaration that a default build would use.
            if first_error.is_some() && !builds_by_default(&source) {
                break;
            }
            let known = self.files.borrow().get(&source.path).cloned();
            match known.map_or_else(|| GoFile::parse(source).map(|file| self.adopt(file)), Ok) {
                Ok(file) if type_spec(&file, name).is_some() => return Ok(Some(file)),
                Ok(_) => {}
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        first_error.map_or(Ok(None), Err)
    }

    fn sources_in(&self, folder: &Utf8Path) -> Rc<[Unparsed]> {
        let read = |path: Utf8PathBuf| {
            let bytes = source::read_bytes(&path, limits::SOURCE_BYTES).unwrap_or_default();
            (path, bytes)
        };
        Rc::clone(
            self.folders
                .borrow_mut()
                .entry(folder.to_owned())
                .or_insert_with(|| go_files(folder).into_iter().map(read).collect()),
        )
    }
}

fn go_files(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let is_code =
        |name: &str| name.ends_with(".go") && !name.ends_with("_test.go") && !name.starts_with(['.', '_']);
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let mut files: Vec<Utf8PathBuf> =
        entries.filter(|entry| is_code(entry.file_name())).map(|entry| entry.into_path()).collect();
    files.sort_unstable();
    files
}

fn type_specs(file: &GoFile) -> impl Iterator<Item = Node<'_>> {
    children(file.root()).filter(|node| node.kind() == "type_declaration").flat_map(children)
}

fn type_spec<'a>(file: &'a GoFile, name: &str) -> Option<Node<'a>> {
    type_specs(file).find(|spec| file.field_text(*spec, "name") == name)
}
