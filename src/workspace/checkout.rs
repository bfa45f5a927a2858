//! The one listing of a checkout: the files that git tracks or would track, of the kinds that we read.

use std::path::{Path, PathBuf};
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use ignore::{DirEntry, WalkBuilder};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Patterns;
use super::vendor::is_vendored;
use crate::base::paths;
use crate::base::process::Failure;
use crate::toolchain::git;

/// With more paths than this, git is asked about the whole checkout.
const MOST_PATHSPECS: usize = 100;

#[derive(Default)]
pub struct Checkout {
    pub files: Vec<Utf8PathBuf>,
    /// The `.proto` files of submodules.
    pub in_submodules: Vec<Utf8PathBuf>,
    pub unchecked_out: Vec<Utf8PathBuf>,
    /// With U+FFFD for the bytes at fault.
    pub not_utf8: Vec<Utf8PathBuf>,
}

/// What git's index has directly in one folder.
type Tracked<'a> = FxHashMap<&'a str, Entry>;

#[derive(Clone, Copy, Eq, PartialEq)]
enum Entry {
    /// A file or a submodule.
    Leaf,
    /// One that a sparse checkout may leave out.
    SparseLeaf,
    Folder,
}

/// One tracked folder, compared with the disk.
#[derive(Default)]
struct Survey {
    files: Vec<Utf8PathBuf>,
    submodules: Vec<Utf8PathBuf>,
    unchecked_out: Vec<Utf8PathBuf>,
    /// Files and folders that git has yet to call new or ignored, from the root.
    unknown: Vec<String>,
}

struct Lister<'a> {
    root: &'a Utf8Path,
    exclude: &'a Patterns,
    checkout: Checkout,
}

impl Checkout {
    pub fn list(root: &Utf8Path, exclude: &Patterns) -> Self {
        let new = || Lister { root, exclude, checkout: Self::default() };
        let mut lister = new();
        // An unpacked archive has no repository, and a container may lack git or the right to use it.
        let has_asked_git = paths::repository_root(root).is_some() && lister.ask_git().is_ok();
        if !has_asked_git || (lister.checkout.files.is_empty() && !root.join(".git").exists()) {
            lister = new();
            for path in walk(root) {
                lister.add(&path);
            }
        }
        lister.checkout
    }
}

impl Lister<'_> {
    /// Reading the tracked folders ourselves takes a fraction of the time of git's search for new files,
    /// and shows which few paths it needs to look at.
    fn ask_git(&mut self) -> Result<(), Failure> {
        let index = git::list_files(self.root, &["--cached", "-t"])?;
        let mut folders: FxHashMap<&str, Tracked<'_>> = FxHashMap::from_iter([("", Tracked::default())]);
        for line in index.split(|&byte| byte == 0) {
            let Some((tag, path)) = line.split_at_checked(2) else { continue };
            match str::from_utf8(path) {
                Ok(path) => {
                    track(&mut folders, path, if tag == b"S " { Entry::SparseLeaf } else { Entry::Leaf })
                }
                Err(_) => self.add_listed(path),
            }
        }
        let surveys: Vec<Survey> =
            folders.par_iter_mut().map(|(folder, tracked)| self.survey(folder, tracked)).collect();

        let mut unknown: Vec<String> = Vec::new();
        for survey in surveys {
            self.checkout.files.extend(survey.files);
            self.checkout.unchecked_out.extend(survey.unchecked_out);
            unknown.extend(survey.unknown);
            let in_submodules = survey.submodules.iter().flat_map(|submodule| walk(submodule));
            let named = in_submodules.filter_map(|path| Utf8PathBuf::try_from(path).ok());
            let protos = named.filter(|path| path.extension() == Some("proto") && !self.exclude.covers(path));
            self.checkout.in_submodules.extend(protos);
        }
        if unknown.is_empty() {
            return Ok(());
        }
        let mut arguments: Vec<&str> = vec!["--others", "--exclude-standard", "--"];
        if unknown.len() <= MOST_PATHSPECS
            && !unknown.iter().any(|path| path.contains(char::REPLACEMENT_CHARACTER))
        {
            arguments.extend(unknown.iter().map(String::as_str));
        }
        for path in git::list_files(self.root, &arguments)?.split(|&byte| byte == 0) {
            self.add_listed(path);
        }
        Ok(())
    }

    /// Takes what it finds on disk out of `tracked`.
    fn survey(&self, from_root: &str, tracked: &mut Tracked<'_>) -> Survey {
        let (folder, mut survey) = (self.root.join(from_root), Survey::default());
        if is_vendored(self.root, &folder) || self.exclude.covers(&folder) {
            return survey;
        }
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let (name, kind) = (name.to_string_lossy(), entry.file_type());
            let is_folder = kind.as_ref().is_ok_and(fs::FileType::is_dir);
            let is_file = || kind.as_ref().is_ok_and(fs::FileType::is_file) || entry.path().is_file();
            match tracked.remove(&*name) {
                _ if name == ".git" || !(is_folder || matters(&name)) => {}
                _ if name == "vendor" && is_vendored(self.root, &folder.join("vendor")) => {}
                Some(Entry::Folder) if is_folder => {}
                Some(_) if is_folder && entry.path().join(".git").exists() => {
                    survey.submodules.push(folder.join(&*name))
                }
                Some(Entry::Leaf | Entry::SparseLeaf) if is_file() => survey.files.push(folder.join(&*name)),
                _ => survey.unknown.push(paths::slashed(from_root, &name)),
            }
        }
        for (name, entry) in tracked.iter().filter(|(name, entry)| **entry != Entry::Folder && matters(name))
        {
            let path = folder.join(name);
            match path.symlink_metadata().map_err(|error| error.kind()) {
                Err(io::ErrorKind::NotFound) if *entry == Entry::SparseLeaf => {
                    survey.unchecked_out.push(path)
                }
                Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                // The file system spells its name in another way, or reading it will say what is wrong.
                _ => survey.files.push(path),
            }
        }
        survey.files.retain(|path| !self.exclude.matches(path));
        survey.unchecked_out.retain(|path| !self.exclude.matches(path));
        survey
    }

    fn add_listed(&mut self, from_root: &[u8]) {
        match str::from_utf8(from_root) {
            Ok(name) if self.root.join(name).is_file() => self.add(self.root.join(name).as_std_path()),
            Ok(_) => {}
            Err(_) => self.add_unreadable(&self.root.join(&*String::from_utf8_lossy(from_root))),
        }
    }

    fn add(&mut self, path: &Path) {
        match Utf8Path::from_path(path) {
            Some(path) if self.is_wanted(path) => self.checkout.files.push(path.to_owned()),
            Some(_) => {}
            None => self.add_unreadable(Utf8Path::new(&*path.to_string_lossy())),
        }
    }

    fn add_unreadable(&mut self, approximately: &Utf8Path) {
        let name = approximately.as_str();
        if self.is_wanted(approximately) && !is_data(name) && !is_non_go_code(name) {
            self.checkout.not_utf8.push(approximately.to_owned());
        }
    }

    fn is_wanted(&self, path: &Utf8Path) -> bool {
        path.file_name().is_some_and(matters) && !is_vendored(self.root, path) && !self.exclude.covers(path)
    }
}

/// Enters `path` in its folder, and each folder above it in the next.
fn track<'a>(folders: &mut FxHashMap<&'a str, Tracked<'a>>, path: &'a str, entry: Entry) {
    let (mut path, mut entry) = (path, entry);
    loop {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        if let Some(known) = folders.get_mut(folder) {
            known.insert(name, entry);
            return;
        }
        folders.insert(folder, Tracked::from_iter([(name, entry)]));
        (path, entry) = (folder, Entry::Folder);
    }
}

/// The files that the `.gitignore` files leave, outside vendored code and other repositories.
pub(super) fn walk(root: &Utf8Path) -> impl Iterator<Item = PathBuf> + use<> {
    let top: Utf8PathBuf = root.to_owned();
    let enters = move |entry: &DirEntry| {
        let is_vendor = entry.file_name() == "vendor"
            && Utf8Path::from_path(entry.path()).is_some_and(|path| is_vendored(&top, path));
        let is_repository =
            || entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.path().join(".git").exists();
        entry.file_name() != ".git" && !is_vendor && !is_repository()
    };
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).ignore(false).require_git(false).filter_entry(enters);
    // Rules from above a repository's root are not that repository's.
    walk.parents(!root.join(".git").exists() && paths::repository_root(root).is_some());
    let is_file =
        |entry: &DirEntry| entry.file_type().is_some_and(|kind| kind.is_file()) || entry.path().is_file();
    // Like git, the walk passes over what it may not read.
    walk.build().flatten().filter(is_file).map(DirEntry::into_path)
}

/// Whether a file of this name is of a kind that is listed.
pub fn matters(name: &str) -> bool {
    name.ends_with(".go")
        || name.ends_with(".proto")
        || name == "go.mod"
        || is_data(name)
        || is_non_go_code(name)
}

/// Whether a file is in a language other than Go that some plugin writes.
pub fn is_non_go_code(name: &str) -> bool {
    const EXTENSIONS: [&str; 24] = [
        "c", "cc", "cpp", "cs", "dart", "erl", "ex", "h", "hpp", "html", "java", "js", "kt", "m", "md",
        "mjs", "php", "py", "pyi", "rb", "rs", "scala", "swift", "ts",
    ];
    name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

pub fn is_data(name: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending))
}
