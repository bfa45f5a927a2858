//! The one way to read a project's files: the disk, with any layers that stand in for parts of it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use elsa::sync::FrozenMap;

use super::boundary::Boundary;
use super::change::{Change, Replacement};
use super::problem::Problem;
use super::source::Source;
use super::{limits, paths};

/// The default is the whole disk, for files that are no project's. A clone is cheap.
#[derive(Clone, Default)]
pub struct Files {
    unwritten: Arc<Unwritten>,
    /// It lies between `unwritten` and the disk.
    commit: Option<Arc<dyn Layer>>,
    boundary: Option<Arc<Boundary>>,
    /// The texts that were read from the disk, so that each is read once and a run sees one state of it.
    read: Arc<FrozenMap<String, Arc<Source>>>,
}

/// Files that stand in for others. An answer of `None` leaves the question to what lies below.
pub trait Layer: Send + Sync {
    fn has(&self, path: &Utf8Path) -> Option<bool>;
    fn content(&self, path: &Utf8Path) -> Option<io::Result<Vec<u8>>>;
    /// The files that it has in `folder`, at any depth.
    fn paths_below(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf>;
}

impl Files {
    /// The disk, on which no link leads out of the checkout around `root`.
    pub fn of_checkout(root: &Utf8Path) -> Self {
        Self { boundary: Some(Arc::new(Boundary::around(root))), ..Self::default() }
    }

    /// The same disk, with `commit` over it and nothing else.
    pub fn at(&self, commit: Arc<dyn Layer>) -> Self {
        Self { unwritten: Arc::default(), commit: Some(commit), ..self.clone() }
    }

    /// As they will be once `change` is written.
    pub fn under(&self, change: &Change) -> Self {
        self.replacing(&change.replacements())
    }

    pub fn replacing(&self, replacements: &[Replacement<'_>]) -> Self {
        let mut unwritten: Unwritten = Unwritten::clone(&self.unwritten);
        unwritten.0.extend(replacements.iter().map(|&(path, new)| (path.to_owned(), new.map(Arc::from))));
        Self { unwritten: Arc::new(unwritten), ..self.clone() }
    }

    /// A file that people write, as text.
    pub fn source(&self, path: &Utf8Path) -> Result<Arc<Source>> {
        let decoded = |bytes: io::Result<Vec<u8>>| {
            decode(path, bytes.with_context(|| format!("cannot read {}", paths::shown(path)))?)
        };
        if let Some(laid) = self.in_layers(path) {
            return decoded(laid.and_then(|bytes| within(limits::SOURCE_BYTES, bytes)));
        }
        let known = || self.read.map_get(path.as_str(), Arc::clone);
        if let Some(source) = known() {
            return Ok(source);
        }
        let source: Arc<Source> = decoded(self.read_from_disk(path, limits::SOURCE_BYTES))?;
        self.read.insert(path.to_string(), Arc::clone(&source));
        // Another thread may have been first.
        Ok(known().unwrap_or(source))
    }

    /// A file of any kind, up to the limit for a generated one.
    pub fn bytes(&self, path: &Utf8Path) -> io::Result<Vec<u8>> {
        match self.in_layers(path) {
            Some(laid) => within(limits::OUTPUT_BYTES, laid?),
            None => self.read_from_disk(path, limits::OUTPUT_BYTES),
        }
    }

    /// The first `count` bytes of a file, or more.
    pub fn head(&self, path: &Utf8Path, count: usize) -> io::Result<Vec<u8>> {
        self.in_layers(path).unwrap_or_else(|| {
            self.check_links(path)?;
            let mut head: Vec<u8> = Vec::with_capacity(count);
            File::open(path)?.take(count as u64).read_to_end(&mut head)?;
            Ok(head)
        })
    }

    /// Fails if `path` is on the other side of a link out of the checkout.
    pub fn check_links(&self, path: &Utf8Path) -> io::Result<()> {
        self.boundary.as_ref().map_or(Ok(()), |boundary| boundary.check(path))
    }

    /// `None` for a file that is as on disk.
    pub fn in_layers(&self, path: &Utf8Path) -> Option<io::Result<Vec<u8>>> {
        self.layers().find_map(|layer| layer.content(path))
    }

    pub fn is_file(&self, path: &Utf8Path) -> bool {
        self.layers().find_map(|layer| layer.has(path)).unwrap_or_else(|| path.is_file())
    }

    pub fn is_folder(&self, path: &Utf8Path) -> bool {
        path.is_dir() || self.laid_below(path).next().is_some()
    }

    pub fn exists(&self, path: &Utf8Path) -> bool {
        self.is_file(path) || self.is_folder(path)
    }

    /// The files directly in `folder`, sorted. A folder that cannot be listed is empty.
    pub fn list(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        let on_disk = folder.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.into_path());
        let laid = self.laid_below(folder).filter(|path| paths::folder_of(path) == folder);
        let is_hidden = |path: &Utf8Path| self.layers().find_map(|layer| layer.has(path)) == Some(false);
        paths::sorted(on_disk.chain(laid).filter(|path| !is_hidden(path)))
    }

    /// The files that the layers have in `folder`, at any depth.
    pub fn laid_below(&self, folder: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> {
        self.layers().flat_map(move |layer| layer.paths_below(folder))
    }

    /// The topmost first.
    fn layers(&self) -> impl Iterator<Item = &dyn Layer> {
        [&*self.unwritten as &dyn Layer].into_iter().chain(self.commit.as_deref())
    }

    fn read_from_disk(&self, path: &Utf8Path, limit: u64) -> io::Result<Vec<u8>> {
        self.check_links(path)?;
        // Asked before opening, as opening a pipe would block.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        check_size(metadata.len(), limit)?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// The new side of a change, or an editor's buffers.
#[derive(Clone, Default)]
struct Unwritten(BTreeMap<Utf8PathBuf, Option<Arc<[u8]>>>);

impl Layer for Unwritten {
    fn has(&self, path: &Utf8Path) -> Option<bool> {
        self.0.get(path).map(Option::is_some)
    }

    fn content(&self, path: &Utf8Path) -> Option<io::Result<Vec<u8>>> {
        Some(self.0.get(path)?.as_deref().map(<[u8]>::to_vec).ok_or(io::ErrorKind::NotFound.into()))
    }

    fn paths_below(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        let below = self.0.range(folder.to_owned()..).take_while(|(path, _)| path.starts_with(folder));
        below.filter(|(_, content)| content.is_some()).map(|(path, _)| path.clone()).collect()
    }
}

fn decode(path: &Utf8Path, bytes: Vec<u8>) -> Result<Arc<Source>> {
    match String::from_utf8(bytes) {
        // To protoc and to Go such a file is one line, which a first comment would hide whole.
        Ok(text) if !text.contains('\n') && text.contains('\r') => {
            let message = format!("{} ends its lines with CR alone", paths::shown(path));
            bail!(Problem::new(message).help("save the file with LF or CRLF line endings"))
        }
        Ok(text) => Ok(Source::new(path, text)),
        Err(error) => {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = memchr::memchr_iter(b'\n', valid).count() + 1;
            let message = format!("{} is not UTF-8 at line {line}", paths::shown(path));
            bail!(Problem::new(message).help("save the file as UTF-8"))
        }
    }
}

fn within(limit: u64, bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    check_size(bytes.len() as u64, limit).map(|()| bytes)
}

fn check_size(size: u64, limit: u64) -> io::Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it is over the limit of {} MiB; split it, or list it under `exclude` in protowarden.toml",
        limit / limits::MIB
    )))
}
