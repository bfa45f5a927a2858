//! A set of files to write, planned in memory and then written all or not at all.

use std::fs::{self, File};
use std::io::{self, Write};

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use similar::TextDiff;
use tempfile::TempPath;

use crate::paths;
use crate::problem::Problem;

/// Starts the name of a file that waits to be renamed into place.
const STAGED_PREFIX: &str = ".protowarden-staged-";

#[derive(Debug)]
pub struct FileChange {
    pub path: Utf8PathBuf,
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

impl FileChange {
    pub fn diff(&self) -> String {
        let old = String::from_utf8_lossy(self.old.as_deref().unwrap_or_default());
        let new = String::from_utf8_lossy(&self.new);
        let path = paths::shown(&self.path);
        let before = if self.old.is_some() { format!("a/{path}") } else { "/dev/null".to_owned() };
        // Past the timeout the diff is still right, only longer than it need be.
        let diff = TextDiff::configure()
            .timeout(std::time::Duration::from_secs(2))
            .diff_lines(old.as_ref(), new.as_ref());
        diff.unified_diff().header(&before, &format!("b/{path}")).to_string()
    }
}

/// Holds only files that differ, so that the others keep their time.
#[derive(Debug, Default)]
pub struct Change {
    files: Vec<FileChange>,
}

impl FromIterator<FileChange> for Change {
    fn from_iter<I: IntoIterator<Item = FileChange>>(files: I) -> Self {
        let differs = |file: &FileChange| file.old.as_ref() != Some(&file.new);
        let mut files: Vec<FileChange> = files.into_iter().filter(differs).collect();
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Self { files }
    }
}

impl Change {
    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    pub fn diff(&self) -> String {
        self.files.iter().map(FileChange::diff).collect()
    }

    /// Writes every file beside its destination first, so that nothing is replaced until all fit.
    pub fn apply(&self, root: &Utf8Path) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        // Where a folder can be locked, any staged file that the holder sees is a killed run's.
        let lock = File::open(root).and_then(|folder| folder.lock().map(|()| folder));
        let mut folders: Vec<&Utf8Path> =
            self.files.iter().map(|file| paths::folder_of(&file.path)).collect();
        folders.dedup();
        if lock.is_ok() {
            folders.iter().for_each(|folder| remove_staged(folder));
        }

        let absent =
            folders.iter().flat_map(|folder| folder.ancestors().take_while(|folder| !folder.exists()));
        let mut new_folders: Vec<&Utf8Path> = absent.collect();
        let outcome = self.stage_and_rename();
        if outcome.is_err() {
            new_folders.sort_unstable_by(|one, other| other.cmp(one));
            new_folders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        }
        outcome
    }

    fn stage_and_rename(&self) -> Result<()> {
        let stage =
            |file: &FileChange| Staged::new(&file.path, &file.new).map_err(|error| unwritable(file, &error));
        let staged: Vec<Result<Staged, Problem>> = self.files.par_iter().map(stage).collect();
        let staged: Vec<Staged> = staged.into_iter().collect::<Result<_, _>>()?;
        let renamed: Vec<io::Result<()>> = staged.into_par_iter().map(Staged::rename).collect();
        let outcomes = || self.files.iter().zip(&renamed);
        if let Some(problem) =
            outcomes().find_map(|(file, outcome)| Some(unwritable(file, outcome.as_ref().err()?)))
        {
            outcomes().filter(|(_, outcome)| outcome.is_ok()).for_each(|(file, _)| restore(file));
            bail!(problem);
        }
        Ok(())
    }
}

/// Replaces one file so that a reader sees all of its old content or all of the new.
pub fn write_atomically(path: &Utf8Path, content: &[u8]) -> io::Result<()> {
    Staged::new(path, content)?.rename()
}

struct Staged {
    temporary: TempPath,
    destination: Utf8PathBuf,
}

impl Staged {
    fn new(path: &Utf8Path, content: &[u8]) -> io::Result<Self> {
        // A link stays a link: the file that it points to is the one replaced.
        let destination = if path.is_symlink() { path.canonicalize_utf8()? } else { path.to_owned() };
        let permissions = destination.metadata().ok().map(|metadata| metadata.permissions());
        let folder = paths::folder_of(&destination);
        fs::create_dir_all(folder)?;
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        // Created as any new file is, not with the private mode of a temporary one.
        let (mut file, temporary) = tempfile::Builder::new()
            .prefix(STAGED_PREFIX)
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        file.write_all(content)?;
        if let Some(permissions) = permissions {
            file.set_permissions(permissions)?;
        }
        Ok(Self { temporary, destination })
    }

    fn rename(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.destination)?)
    }
}

fn restore(file: &FileChange) {
    // The error that made this necessary is the one to report.
    let _ = match &file.old {
        Some(old) => write_atomically(&file.path, old),
        None => fs::remove_file(&file.path),
    };
}

fn remove_staged(folder: &Utf8Path) {
    for entry in folder.read_dir_utf8().into_iter().flatten().flatten() {
        if entry.file_name().starts_with(STAGED_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn unwritable(file: &FileChange, error: &io::Error) -> Problem {
    Problem::new(format!("cannot write {}: {error}", paths::shown(&file.path)))
        .help("no file was changed; check its permissions and the free space, then run the command again")
}
