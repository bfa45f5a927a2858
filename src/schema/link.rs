//! A set of files, parsed and linked to what they import.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::imports::ImportIndex;
use super::model::{Enum, Message, ProtoFile};
use super::parser::parse;
use super::resolve::{Symbols, View};
use super::type_ref::{FileHead, TypeRef};
use crate::base::source::Source;

pub struct Schema {
    /// The project's own files come first, then those that are only imported.
    files: Vec<ProtoFile>,
    own_count: usize,
    /// For each own file, whether a tool wrote it.
    is_generated: Vec<bool>,
    /// Why files are missing from `files`.
    pub problems: Vec<anyhow::Error>,
}

impl Schema {
    /// Reads `own` and whatever `index` finds of their imports. A file that fails does not stop the others.
    pub fn load(
        own: &[Utf8PathBuf],
        index: &ImportIndex<'_>,
        read: impl Fn(&Utf8Path) -> Result<Arc<Source>> + Sync,
    ) -> Self {
        let parse_all = |paths: &[Utf8PathBuf]| -> Vec<Result<ProtoFile>> {
            paths.par_iter().map(|path| Ok(parse(&read(path)?)?)).collect()
        };
        let (mut files, mut problems) = (Vec::new(), Vec::new());
        for parsed in parse_all(own) {
            match parsed {
                Ok(file) => files.push(file),
                Err(problem) => problems.push(problem),
            }
        }
        let own_count = files.len();

        let mut slots: HashMap<Utf8PathBuf, Option<usize>> =
            own.iter().map(|path| (path.clone(), None)).collect();
        let mut imported: Vec<Vec<Option<Utf8PathBuf>>> = Vec::new();
        while imported.len() < files.len() {
            let first = imported.len();
            slots.extend(
                files.iter().enumerate().skip(first).map(|(slot, file)| (file.path().to_owned(), Some(slot))),
            );
            imported.par_extend(files[first..].par_iter().map(|file| {
                file.imports.iter().map(|import| index.find_or_vendored(file.path(), &import.name)).collect()
            }));
            let mut unread: Vec<Utf8PathBuf> = Vec::new();
            for path in imported[first..].iter().flatten().flatten() {
                if !slots.contains_key(path) {
                    slots.insert(path.clone(), None);
                    unread.push(path.clone());
                }
            }
            // Someone else's file that does not parse counts as absent.
            files.extend(parse_all(&unread).into_iter().flatten());
        }

        let slot_of = |path: &Option<Utf8PathBuf>| *slots.get(path.as_ref()?)?;
        let symbols: Vec<Symbols> = files
            .par_iter()
            .zip(&imported)
            .map(|(file, paths)| Symbols::new(file, paths.iter().map(slot_of)))
            .collect();
        files.par_iter_mut().enumerate().for_each(|(slot, file)| View::new(&symbols, slot).link(file));
        Self { files, own_count, is_generated: vec![false; own_count], problems }
    }

    /// Takes the files that a tool wrote out of [`Self::files`].
    pub fn setting_aside(mut self, is_generated: impl Fn(&FileHead) -> bool) -> Self {
        self.is_generated = self.own_files().iter().map(|file| is_generated(&file.head())).collect();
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

    pub fn messages(&self) -> impl Iterator<Item = (&ProtoFile, &Message)> {
        self.files().flat_map(|file| file.messages.iter().map(move |message| (file, message)))
    }

    pub fn message_of(&self, ty: &TypeRef) -> Option<(&ProtoFile, &Message)> {
        let file = self.files.get(ty.slot()?)?;
        Some((file, file.message(ty.name.as_str())?))
    }

    pub fn enum_of(&self, ty: &TypeRef) -> Option<&Enum> {
        self.files.get(ty.slot()?)?.enums.iter().find(|declared| declared.name == ty.name)
    }

    /// The schema, if every file of it could be read.
    pub fn complete(mut self) -> Result<Self> {
        if self.problems.is_empty() { Ok(self) } else { Err(self.problems.swap_remove(0)) }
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
