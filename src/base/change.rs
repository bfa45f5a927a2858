//! A set of files to write and delete, planned in memory and then written all or not at all.

use std::fs::{self, File};
use std::io::{self, Write};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use tempfile::TempPath;

use crate::base::boundary::Boundary;
use crate::base::interrupt::Uninterrupted;
use crate::base::problem::Problem;
use crate::base::{patch, paths};

/// Starts the name of a file that waits to be renamed into place.
const STAGED_PREFIX: &str = ".protowarden-staged-";

#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub path: Utf8PathBuf,
    /// What the change was planned from. `None` if the file does not exist yet.
    pub old: Option<Vec<u8>>,
    /// `None` deletes the file.
    pub new: Option<Vec<u8>>,
}

/// A file, and its new content. `None` deletes it.
pub type Replacement<'a> = (&'a Utf8Path, Option<&'a [u8]>);

impl FileChange {
    /// For a finding, with the path as messages print it.
    pub fn diff(&self) -> String {
        let (path, old, new) = (paths::shown(&self.path), self.old.as_deref(), self.new.as_deref());
        String::from_utf8_lossy(&patch::unified(&format!("a/{path}"), &format!("b/{path}"), old, new))
            .into_owned()
    }

    /// Fails if someone has saved, created or deleted the file since it was read. Another run that has made
    /// the very same edit is no loss.
    fn check_disk(&self) -> Result<(), Problem> {
        let now: Option<Vec<u8>> = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.map_err(|error| unwritable(self, &error))?),
        };
        let event: &str = match (&self.old, &now) {
            (old, now) if old == now || (now.is_some() && *now == self.new) => return Ok(()),
            (None, _) => "created",
            (_, None) => "deleted",
            _ => "changed",
        };
        Err(Problem::new(format!("{} was {event} during this run", paths::shown(&self.path)))
            .help("nothing was written; run the command again"))
    }
}

/// Holds only files that differ, so that the others keep their time.
#[derive(Clone, Debug, Default)]
pub struct Change {
    files: Vec<FileChange>,
}

/// An edit that starts from the result of the one before it is joined to that.
impl FromIterator<FileChange> for Change {
    fn from_iter<I: IntoIterator<Item = FileChange>>(edits: I) -> Self {
        let differs = |file: &FileChange| file.old != file.new;
        let mut edits: Vec<FileChange> = edits.into_iter().filter(differs).collect();
        edits.sort_by(|one, other| one.path.cmp(&other.path));
        let mut files: Vec<FileChange> = Vec::with_capacity(edits.len());
        for edit in edits {
            match files.last_mut() {
                Some(last) if *last == edit => {}
                Some(last) if last.path == edit.path && last.new == edit.old => last.new = edit.new,
                _ => files.push(edit),
            }
        }
        files.retain(differs);
        Self { files }
    }
}

impl IntoIterator for Change {
    type Item = FileChange;
    type IntoIter = std::vec::IntoIter<FileChange>;

    fn into_iter(self) -> Self::IntoIter {
        self.files.into_iter()
    }
}

impl Change {
    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    pub fn replacements(&self) -> Vec<Replacement<'_>> {
        self.files.iter().map(|file| (file.path.as_path(), file.new.as_deref())).collect()
    }

    /// What `git apply` takes, in the checkout around `root`.
    pub fn patch(&self, root: &Utf8Path) -> Result<Vec<u8>> {
        let boundary = Boundary::around(root);
        let of_file = |file: &FileChange| {
            let name: String = paths::relative(&file.path, boundary.real_top());
            patch::for_git(&name, file.old.as_deref(), file.new.as_deref())
        };
        Ok(self.resolved(&boundary)?.files.iter().flat_map(of_file).collect())
    }

    /// Writes nothing unless each file is still what the change was planned from.
    pub fn apply(&self, root: &Utf8Path) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        self.resolved(&Boundary::around(root))?.write(root)
    }

    /// With each file once, under its real path. A link stays a link: what it points to is replaced.
    fn resolved(&self, boundary: &Boundary) -> Result<Self, Problem> {
        let resolved = |file: &FileChange| {
            let path: io::Result<Utf8PathBuf> = match (&file.new, file.path.file_name()) {
                (None, Some(name)) => boundary.resolve(paths::folder_of(&file.path)).map(|it| it.join(name)),
                _ => boundary.resolve(&file.path),
            };
            let problem = |error: io::Error| unwritable(file, &error).help("no file was changed");
            Ok(FileChange { path: path.map_err(problem)?, ..file.clone() })
        };
        let change: Self = self.files.iter().map(resolved).collect::<Result<_, Problem>>()?;
        if let Some([file, _]) = change.files.array_windows().find(|[one, other]| one.path == other.path) {
            let message =
                format!("{} would get two edits, and one would undo the other", paths::shown(&file.path));
            return Err(Problem::new(message).help(
                "nothing was written; if a link leads to it, list that under `exclude` in protowarden.toml",
            ));
        }
        Ok(change)
    }

    /// Writes every file beside its destination first, so that nothing is replaced until all fit.
    fn write(&self, root: &Utf8Path) -> Result<()> {
        // Where a folder can be locked, any staged file that the holder sees is a killed run's.
        let lock = File::open(root).and_then(|folder| folder.lock().map(|()| folder));
        let _whole = Uninterrupted::begin();
        let mut folders: Vec<&Utf8Path> =
            self.files.iter().map(|file| paths::folder_of(&file.path)).collect();
        folders.dedup();
        if lock.is_ok() {
            for folder in &folders {
                remove_staged(folder);
            }
        }

        let absent =
            folders.iter().flat_map(|folder| folder.ancestors().take_while(|folder| !folder.exists()));
        let mut new_folders: Vec<&Utf8Path> = absent.collect();
        let outcome = self.stage_and_rename();
        if outcome.is_err() {
            new_folders.sort_unstable_by(|one, other| other.cmp(one));
            for folder in new_folders {
                // One that is not empty is no longer ours alone.
                let _ = fs::remove_dir(folder);
            }
        }
        outcome
    }

    fn stage_and_rename(&self) -> Result<()> {
        let steps: Vec<Result<Step, Problem>> = self.files.par_iter().map(Step::prepare).collect();
        let steps: Vec<Step> = steps.into_iter().collect::<Result<_, _>>()?;
        // As late as can be, since an editor does not wait for our lock.
        if let Some(problem) = self.files.par_iter().find_map_first(|file| file.check_disk().err()) {
            return Err(problem.into());
        }
        Ok(self.commit(steps)?)
    }

    /// Takes one step for each file. If any fails, undoes the others.
    fn commit(&self, steps: Vec<Step>) -> Result<(), Problem> {
        let outcomes: Vec<io::Result<()>> = steps.into_par_iter().map(Step::take).collect();
        let (mut done, mut first_failure) = (Vec::new(), None);
        for (file, outcome) in self.files.iter().zip(outcomes) {
            match outcome {
                Ok(()) => done.push(file),
                Err(error) => first_failure = first_failure.or(Some(unwritable(file, &error))),
            }
        }
        let Some(problem) = first_failure else { return Ok(()) };
        let not_restored = |file: &FileChange| {
            restore(file).err().map(|error| format!("{} ({error})", paths::shown(&file.path)))
        };
        let left_changed: Vec<String> = done.into_iter().filter_map(not_restored).collect();
        if left_changed.is_empty() {
            return Err(problem);
        }
        let files = left_changed.join(", ");
        Err(problem.help(format!(
            "these files were changed and could not be put back: {files}; restore them from git"
        )))
    }
}

/// What is left to do to one file once all that can fail early has been done.
enum Step {
    Rename(Staged),
    Delete(Utf8PathBuf),
}

impl Step {
    fn prepare(file: &FileChange) -> Result<Self, Problem> {
        match &file.new {
            Some(new) => {
                Staged::new(&file.path, new).map(Self::Rename).map_err(|error| unwritable(file, &error))
            }
            None => Ok(Self::Delete(file.path.clone())),
        }
    }

    fn take(self) -> io::Result<()> {
        match self {
            Self::Rename(staged) => staged.rename(),
            Self::Delete(path) => fs::remove_file(path),
        }
    }
}

/// Replaces one file so that a reader sees all of its old content or all of the new.
pub fn write_atomically(path: &Utf8Path, content: &[u8]) -> io::Result<()> {
    let _whole = Uninterrupted::begin();
    Staged::new(path, content)?.rename()
}

struct Staged {
    temporary: TempPath,
    destination: Utf8PathBuf,
}

impl Staged {
    fn new(path: &Utf8Path, content: &[u8]) -> io::Result<Self> {
        let destination: Utf8PathBuf = path.to_owned();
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

fn restore(file: &FileChange) -> io::Result<()> {
    match &file.old {
        Some(old) => write_atomically(&file.path, old),
        None => fs::remove_file(&file.path),
    }
}

fn remove_staged(folder: &Utf8Path) {
    for entry in folder.read_dir_utf8().into_iter().flatten().flatten() {
        if entry.file_name().starts_with(STAGED_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn unwritable(file: &FileChange, error: &io::Error) -> Problem {
    let verb = if file.new.is_some() { "write" } else { "delete" };
    Problem::new(format!("cannot {verb} {}: {error}", paths::shown(&file.path)))
        .help("no file was changed; check its permissions and the free space, then run the command again")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Replaces `a`, creates `b`, deletes `c` and replaces `d`.
    fn change_in(root: &Utf8Path) -> Change {
        let file = |name: &str, old: Option<&str>, new: Option<&str>| {
            if let Some(old) = old {
                fs::write(root.join(name), old).unwrap();
            }
            FileChange { path: root.join(name), old: old.map(Vec::from), new: new.map(Vec::from) }
        };
        Change::from_iter([
            file("a", Some("old a"), Some("new a")),
            file("b", None, Some("new b")),
            file("c", Some("old c"), None),
            file("d", Some("old d"), Some("new d")),
        ])
    }

    fn contents(root: &Utf8Path) -> [String; 3] {
        ["a", "b", "c"].map(|name| fs::read_to_string(root.join(name)).unwrap_or("absent".to_owned()))
    }

    /// The steps, prepared before a folder takes the place of `d`.
    fn steps_of_which_the_last_fails(change: &Change, root: &Utf8Path) -> Vec<Step> {
        let steps = change.files.iter().map(|file| Step::prepare(file).unwrap()).collect();
        fs::remove_file(root.join("d")).unwrap();
        fs::create_dir(root.join("d")).unwrap();
        steps
    }

    #[test]
    fn a_change_writes_and_deletes() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        let change = change_in(root);
        assert!(change.files[2].diff().contains("+++ /dev/null"));
        change.apply(root).unwrap();
        assert_eq!(contents(root), ["new a", "new b", "absent"]);
    }

    #[test]
    fn a_file_that_is_no_longer_as_planned_stops_the_whole_change() {
        for (name, content, said) in [
            ("a", Some("saved"), "a was changed"),
            ("b", Some("saved"), "b was created"),
            ("c", Some("saved"), "c was changed"),
            ("d", None, "d was deleted"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let root = Utf8Path::from_path(folder.path()).unwrap();
            let change = change_in(root);
            match content {
                Some(content) => fs::write(root.join(name), content).unwrap(),
                None => fs::remove_file(root.join(name)).unwrap(),
            }
            let before = (contents(root), root.read_dir().unwrap().count());
            assert!(change.apply(root).unwrap_err().to_string().contains(said));
            assert_eq!((contents(root), root.read_dir().unwrap().count()), before);
        }
    }

    #[test]
    fn two_edits_of_one_file_are_joined_or_refused() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        fs::write(root.join("a"), "1").unwrap();
        let edit = |old: &str, new: &str| FileChange {
            path: root.join("a"),
            old: Some(old.into()),
            new: Some(new.into()),
        };
        let rivals = Change::from_iter([edit("1", "2"), edit("1", "3")]);
        assert!(rivals.apply(root).unwrap_err().to_string().contains("two edits"));
        assert!(rivals.patch(root).is_err());
        assert_eq!(contents(root)[0], "1");
        Change::from_iter([edit("1", "2"), edit("1", "2"), edit("2", "3")]).apply(root).unwrap();
        assert_eq!(contents(root)[0], "3");
    }

    #[test]
    fn a_late_failure_puts_the_other_files_back() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        let change = change_in(root);
        let problem = change.commit(steps_of_which_the_last_fails(&change, root)).unwrap_err();
        assert!(problem.help.unwrap().starts_with("no file was changed"));
        assert_eq!(contents(root), ["old a", "absent", "old c"]);
    }

    #[test]
    fn a_file_that_cannot_be_put_back_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        let change = change_in(root);
        let steps = steps_of_which_the_last_fails(&change, root);
        let Step::Rename(Staged { temporary, .. }) = &steps[0] else { panic!("`a` is written") };
        let mut permissions = temporary.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(temporary, permissions).unwrap();

        let help = change.commit(steps).unwrap_err().help.unwrap();
        assert!(help.contains("could not be put back") && help.contains("a (it is read-only)"), "{help}");
        assert_eq!(contents(root), ["new a", "absent", "old c"]);
    }
}
