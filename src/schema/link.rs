//! A set of files, parsed and linked to what they import.

use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{ImportIndex, Imported};
use super::model::{Enum, Import, Message, ProtoFile};
use super::parser::parse_leniently;
use super::resolve::{Symbols, View};
use super::surroundings::{Beside, Surroundings};
use super::type_ref::{FileHead, TypeRef};
use crate::base::source::Source;

pub struct Schema {
    /// The project's own files come first, then its damaged ones, then those that are only imported.
    files: Vec<ProtoFile>,
    own_count: usize,
    damaged_count: usize,
    /// For each own file, whether a tool wrote it.
    is_generated: Vec<bool>,
    /// Own files that could not be read or parsed, once for each of their problems.
    pub unread: Vec<Utf8PathBuf>,
    /// Why those are missing from [`Self::own_files`].
    pub problems: Vec<anyhow::Error>,
}

/// A file, with the name that pairs it across revisions: its import name in a buf module, else its path.
#[derive(Clone, Copy)]
pub struct NamedFile<'a> {
    pub name: &'a str,
    pub file: &'a ProtoFile,
}

impl<'a> NamedFile<'a> {
    pub fn by_path(file: &'a ProtoFile) -> Self {
        Self { name: file.path().as_str(), file }
    }
}

impl Schema {
    /// Reads `own` and whatever `index` finds of their imports. A file that fails does not stop the others.
    pub fn load(
        own: &[Utf8PathBuf],
        index: &ImportIndex<'_>,
        read: impl Fn(&Utf8Path) -> Result<Arc<Source>> + Sync,
    ) -> Self {
        let parsed: Vec<Result<ProtoFile>> =
            own.par_iter().map(|path| Ok(parse_leniently(&read(path)?))).collect();
        let mut damaged: Vec<ProtoFile> = Vec::new();
        let (mut files, mut problems, mut unread) = (Vec::with_capacity(own.len()), Vec::new(), Vec::new());
        for (path, parsed) in own.iter().zip(parsed) {
            match parsed {
                Ok(file) if file.damage.is_none() => files.push(file),
                Ok(file) => {
                    problems.extend(file.damage.errors.iter().cloned().map(Into::into));
                    unread.resize(problems.len(), path.clone());
                    damaged.push(file);
                }
                Err(problem) => {
                    problems.push(problem);
                    unread.push(path.clone());
                }
            }
        }
        let (own_count, damaged_count) = (files.len(), damaged.len());
        files.append(&mut damaged);

        // Each round reads what the files of the round before import.
        let mut seen: FxHashSet<String> = own.iter().map(|path| path.as_str().to_owned()).collect();
        let mut imported: Vec<Vec<Option<Imported>>> = Vec::new();
        while imported.len() < files.len() {
            let first = imported.len();
            imported.par_extend(files[first..].par_iter().map(|file| {
                file.imports.iter().map(|import| index.resolve(file.path(), &import.name)).collect()
            }));
            let found = imported[first..].iter().flatten().flatten();
            let next: Vec<&Imported> = found.filter(|it| seen.insert(it.path.as_str().to_owned())).collect();
            let sources =
                next.into_par_iter().filter_map(|it| it.source.clone().or_else(|| read(&it.path).ok()));
            // Someone else's file that does not parse counts as absent.
            files.par_extend(sources.map(|source| parse_leniently(&source)).filter(|it| it.damage.is_none()));
        }
        place_imports(&mut files, &imported);

        let symbols: Vec<Symbols> = files.par_iter().map(Symbols::new).collect();
        files.par_iter_mut().enumerate().for_each(|(slot, file)| View::new(&symbols, slot).link(file));
        Self { files, own_count, damaged_count, is_generated: vec![false; own_count], unread, problems }
    }

    /// Drops the problems of the unread files that `may_be_broken` accepts.
    pub fn excusing(mut self, may_be_broken: impl Fn(&Utf8Path) -> bool) -> Self {
        self.excuse(may_be_broken);
        self
    }

    /// Returns the problems that it drops. Their files go to the end of `unread`.
    pub fn excuse(&mut self, may_be_broken: impl Fn(&Utf8Path) -> bool) -> Vec<anyhow::Error> {
        let with_problems = self.unread.drain(..self.problems.len()).zip(self.problems.drain(..));
        let (excused, kept): (Vec<_>, Vec<_>) = with_problems.partition(|(path, _)| may_be_broken(path));
        let (paths, problems): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
        self.unread.splice(..0, paths);
        self.problems = problems;
        let (paths, problems): (Vec<_>, Vec<_>) = excused.into_iter().unzip();
        self.unread.extend(paths);
        problems
    }

    /// Counts the damaged files among the own ones, with what could be read of them. No verdict on a change
    /// may rest on that, as a statement that was passed over would look deleted.
    pub fn admitting_damaged(mut self) -> Self {
        self.own_count += std::mem::take(&mut self.damaged_count);
        self.is_generated.resize(self.own_count, false);
        self
    }

    /// Takes the files that a tool wrote out of [`Self::files`].
    pub fn setting_aside(mut self, is_generated: impl Fn(&FileHead) -> bool) -> Self {
        self.is_generated = self.own_files().iter().map(|file| is_generated(&file.head())).collect();
        self
    }

    pub fn among(mut self, surroundings: Arc<dyn Surroundings>) -> Self {
        for file in &mut self.files {
            file.surroundings = Beside(Some(Arc::clone(&surroundings)));
        }
        self
    }

    /// The files that the project's people edit.
    pub fn files(&self) -> impl Iterator<Item = &ProtoFile> {
        self.own_files()
            .iter()
            .zip(&self.is_generated)
            .filter(|(_, is_generated)| !**is_generated)
            .map(|(file, _)| file)
    }

    pub fn own_files(&self) -> &[ProtoFile] {
        &self.files[..self.own_count]
    }

    /// The project's files that have syntax errors. What could be read of them may have other mistakes.
    pub fn damaged_files(&self) -> &[ProtoFile] {
        &self.files[self.own_count..][..self.damaged_count]
    }

    /// Whether one of `problems` is that of the file.
    pub fn has_problem_in(&self, path: &Utf8Path) -> bool {
        self.unread.iter().take(self.problems.len()).any(|unread| unread == path)
    }

    /// `file`, the files that it imports, and those that they pass on with `import public`.
    pub fn visible_from<'a>(&'a self, file: &'a ProtoFile) -> Vec<&'a ProtoFile> {
        let (mut visible, mut seen): (Vec<&ProtoFile>, FxHashSet<&Utf8Path>) =
            (vec![file], FxHashSet::default());
        let mut pending: Vec<&Import> = file.imports.iter().collect();
        while let Some(import) = pending.pop() {
            if let Some(imported) = self.file_of(import).filter(|it| seen.insert(it.path())) {
                visible.push(imported);
                pending.extend(imported.imports.iter().filter(|import| import.is_public));
            }
        }
        visible
    }

    /// The project's files, and those that are only imported.
    pub fn all_files(&self) -> &[ProtoFile] {
        &self.files
    }

    pub fn messages(&self) -> impl Iterator<Item = (&ProtoFile, &Message)> {
        self.files().flat_map(|file| file.messages.iter().map(move |message| (file, message)))
    }

    pub fn file_of(&self, import: &Import) -> Option<&ProtoFile> {
        self.files.get(import.slot?)
    }

    /// The file that declares a type or an extension.
    pub fn home_of(&self, ty: &TypeRef) -> Option<&ProtoFile> {
        self.files.get(ty.slot()?)
    }

    pub fn message_of(&self, ty: &TypeRef) -> Option<(&ProtoFile, &Message)> {
        let file = self.files.get(ty.slot()?)?;
        Some((file, file.message(ty.name.as_str())?))
    }

    pub fn enum_of(&self, ty: &TypeRef) -> Option<&Enum> {
        self.enum_with_file(ty).map(|(_, declared)| declared)
    }

    pub fn enum_with_file(&self, ty: &TypeRef) -> Option<(&ProtoFile, &Enum)> {
        let file = self.files.get(ty.slot()?)?;
        Some((file, file.enumeration(ty.name.as_str())?))
    }

    /// The schema, if every file of it could be read.
    pub fn complete(mut self) -> Result<Self> {
        if self.problems.is_empty() { Ok(self) } else { Err(self.problems.swap_remove(0)) }
    }
}

/// `imported` has, for each import of each file, the file that it means.
fn place_imports(files: &mut [ProtoFile], imported: &[Vec<Option<Imported>>]) {
    let slots: FxHashMap<String, usize> =
        files.iter().enumerate().map(|(slot, file)| (file.path().as_str().to_owned(), slot)).collect();
    for (file, found) in files.iter_mut().zip(imported) {
        for (import, found) in file.imports.iter_mut().zip(found) {
            let Some(Imported { path, is_guessed, .. }) = found else { continue };
            import.slot = slots.get(path.as_str()).copied();
            import.is_guessed = *is_guessed;
        }
    }
}

#[cfg(test)]
impl Schema {
    /// Files given as `(path, text)`.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let root = Utf8Path::new("/repo");
        let paths: Vec<_> = files.iter().map(|(path, _)| root.join(path)).collect();
        let read = |path: &Utf8Path| {
            let (_, text) = files.iter().find(|(name, _)| root.join(name) == path).unwrap();
            Ok(Source::new(path, text.to_string()))
        };
        Self::load(&paths, &ImportIndex::new(root, &paths, []), read).complete().unwrap()
    }
}
