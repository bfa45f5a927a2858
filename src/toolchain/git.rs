//! Asks git for the files of a checkout and of a commit. No command here touches the work tree or runs a filter or a hook.

use std::collections::HashSet;
use std::process::Command;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::Toolchain;
use crate::base::limits;
pub use crate::base::paths::repository_root;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};

/// One commit, seen from a folder of its checkout.
#[derive(Clone)]
pub struct Revision {
    pub folder: Utf8PathBuf,
    offline: bool,
    pub commit: String,
}

pub struct Entry {
    /// Its path from the folder.
    pub name: String,
    pub kind: EntryKind,
    object: String,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum EntryKind {
    File,
    LinkOrSubmodule,
}

/// Where HEAD left the branch that a name stands for.
pub enum Fork {
    /// The name is that of a tag or a commit.
    NoBranch,
    At(String),
    /// The clone is too shallow to tell.
    Hidden {
        tip: String,
    },
    Unrelated {
        tip: String,
    },
}

/// Where the default branch is looked for. `git clone` records it as the remote's HEAD, and many checkouts for CI do not.
const DEFAULT_BRANCHES: [&[&str]; 4] = [
    &["refs/remotes/origin/HEAD"],
    &["refs/remotes/*/HEAD"],
    &["refs/remotes/origin/main", "refs/remotes/origin/master"],
    &["refs/heads/main", "refs/heads/master"],
];

impl Entry {
    /// Whether git has these very bytes, so that they need not be read. Never in a SHA-256 repository.
    pub fn has_content(&self, content: &[u8]) -> bool {
        let mut hash = ring::digest::Context::new(&ring::digest::SHA1_FOR_LEGACY_USE_ONLY);
        hash.update(format!("blob {}\0", content.len()).as_bytes());
        hash.update(content);
        hex::encode(hash.finish()) == self.object
    }
}

impl Toolchain {
    pub fn revision(&self, folder: &Utf8Path, name: &str) -> Result<Revision> {
        let mut revision: Revision = self.head(folder);
        let commit = format!("{name}^{{commit}}");
        match revision.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit], Vec::new()) {
            Ok(id) => String::from_utf8_lossy(&id).trim().clone_into(&mut revision.commit),
            Err(Failure::Exited { status, .. }) if status.code() == Some(1) => bail!(revision.unknown(name)),
            Err(failure) => {
                let message = format!("cannot look up `{name}`: `git` {failure}");
                bail!(Problem::new(message).help("run this in a git checkout, with git on the PATH"));
            }
        }
        Ok(revision)
    }

    pub fn default_branch(&self, folder: &Utf8Path) -> Result<String> {
        let head: Revision = self.revision(folder, "HEAD")?;
        let format: &str = "--format=%(if)%(symref)%(then)%(symref:short)%(else)%(refname:short)%(end)";
        for patterns in DEFAULT_BRANCHES {
            let listing: String = head.answer(&[&["for-each-ref", format], patterns].concat());
            match listing.lines().collect::<Vec<&str>>()[..] {
                [] => {}
                [branch] => return Ok(branch.to_owned()),
                _ => break,
            }
        }
        let help: &str = "name one, as in `--against origin/main`, or run `git fetch origin` and \
                          `git remote set-head origin --auto`";
        bail!(Problem::new("this clone does not say which branch is the default").help(help))
    }

    pub fn fork(&self, folder: &Utf8Path, name: &str) -> Result<Fork> {
        let head: Revision = self.head(folder);
        let full_name =
            || head.answer(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name]);
        let is_branch = |full: String| full.starts_with("refs/heads/") || full.starts_with("refs/remotes/");
        if name == "HEAD" || !is_branch(full_name()) {
            return Ok(Fork::NoBranch);
        }
        let tip: String = self.revision(folder, name)?.commit;
        // During a merge, the work tree already has what the other side brings.
        let merged: String = head.answer(&["rev-parse", "--verify", "--quiet", "MERGE_HEAD"]);
        let mut arguments: Vec<&str> = vec!["merge-base", &tip, "HEAD"];
        arguments.extend(merged.lines());
        match head.git(&arguments, Vec::new()) {
            Ok(commit) => Ok(Fork::At(String::from_utf8_lossy(&commit).trim().to_owned())),
            Err(Failure::Exited { status, .. }) if status.code() == Some(1) => {
                Ok(if head.is_shallow() { Fork::Hidden { tip } } else { Fork::Unrelated { tip } })
            }
            Err(failure) => bail!(
                Problem::new(format!("cannot find where HEAD left `{name}`: `git` {failure}"))
                    .help("give --against a commit")
            ),
        }
    }

    fn head(&self, folder: &Utf8Path) -> Revision {
        Revision { folder: folder.to_owned(), offline: self.offline, commit: "HEAD".to_owned() }
    }
}

impl Revision {
    /// All that the commit has below the folder, sorted by name.
    pub fn list(&self) -> Result<Vec<Entry>> {
        let listing =
            self.git(&["ls-tree", "-r", "-z", &self.commit], Vec::new()).context("`git ls-tree`")?;
        let entry = |line: &str| {
            let (about, name) = line.split_once('\t')?;
            let kind = if about.starts_with("100") { EntryKind::File } else { EntryKind::LinkOrSubmodule };
            Some(Entry { name: name.to_owned(), kind, object: about.rsplit(' ').next()?.to_owned() })
        };
        Ok(lines(&listing).filter_map(entry).collect())
    }

    /// The names with this extension that may differ between the commit and the work tree.
    pub fn changed(&self, extension: &str) -> Result<HashSet<String>> {
        let pattern = format!("*.{extension}");
        let mut arguments: Vec<&str> = vec!["-c", "core.fsmonitor=false", "diff-index", "--name-only"];
        arguments.extend(["--relative", "-z", &self.commit, "--", &pattern]);
        let listing = self.git(&arguments, Vec::new()).context("`git diff-index`")?;
        Ok(lines(&listing).map(str::to_owned).collect())
    }

    /// The commit that this one records for the submodule `entry`, seen from the submodule's folder.
    pub fn of_submodule(&self, entry: &Entry) -> Self {
        Self { folder: self.folder.join(&entry.name), offline: self.offline, commit: entry.object.clone() }
    }

    /// The latest commit, up to this one, that changed `path`.
    pub fn last_to_change(&self, path: &Utf8Path) -> Result<String> {
        let arguments = ["--literal-pathspecs", "rev-list", "-1", &self.commit, "--", path.as_str()];
        let id = self.git(&arguments, Vec::new()).context("`git rev-list`")?;
        Ok(String::from_utf8_lossy(&id).trim().to_owned())
    }

    /// The content of each entry, or `None` where the clone lacks it.
    pub fn read(&self, entries: &[&Entry]) -> Result<Vec<Option<Vec<u8>>>> {
        let request: String = entries.iter().flat_map(|entry| [&entry.object, "\n"]).collect();
        let answer =
            self.git(&["cat-file", "--batch", "--buffer"], request.into_bytes()).context("`git cat-file`")?;
        let mut rest = answer.as_slice();
        let mut next = || {
            let (about, body) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            rest = body;
            let size: usize = str::from_utf8(about).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
            rest = body.get(size + 1..)?;
            Some(body[..size].to_vec())
        };
        Ok(entries.iter().map(|_| next()).collect())
    }

    fn unknown(&self, name: &str) -> Problem {
        let is_shallow: bool = self.is_shallow();
        let remotes: String = self.answer(&["remote"]);
        let base = name.split(['~', '^']).next().unwrap_or(name);
        let tracked = remotes
            .lines()
            .chain(["origin"])
            .find_map(|remote| Some((remote, base.strip_prefix(remote)?.strip_prefix('/')?)));
        let is_object_id = base.len() >= 7 && base.chars().all(|digit| digit.is_ascii_hexdigit());
        let (remote, refspec) = match tracked {
            Some((remote, branch)) => (remote, Some(format!("{branch}:refs/remotes/{base}"))),
            None if base == "HEAD" || is_object_id => ("origin", None),
            None => ("origin", Some(format!("{base}:{base}"))),
        };
        let words =
            ["git", "fetch"].into_iter().chain(is_shallow.then_some("--unshallow")).chain(["--tags", remote]);
        let refspec = refspec.filter(|refspec| !refspec.starts_with('-'));
        let command = shlex::try_join(words.chain(refspec.as_deref())).unwrap_or_default();
        let clone = if is_shallow { "this shallow clone" } else { "this clone" };
        Problem::new(format!("{clone} has no revision `{name}`"))
            .help(format!("check its spelling, or run `{command}`"))
    }

    fn is_shallow(&self) -> bool {
        self.answer(&["rev-parse", "--is-shallow-repository"]) == "true"
    }

    /// For questions that git answers with "no" by failing. [`Toolchain::revision`] reports a git that cannot run.
    fn answer(&self, arguments: &[&str]) -> String {
        String::from_utf8_lossy(&self.git(arguments, Vec::new()).unwrap_or_default()).trim().to_owned()
    }

    fn git(&self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let mut command = git_in(&self.folder, arguments);
        if self.offline {
            // A partial clone would fetch what it lacks. Allowing no protocol stops older gits too.
            command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")]);
        }
        Ok(process::run_as_given(&mut command, input, limits::TOOL_TIME)?.stdout)
    }
}

/// The lines of a listing made with `-z`, but for those that are not UTF-8.
fn lines(listing: &[u8]) -> impl Iterator<Item = &str> {
    let lines = listing.split(|&byte| byte == 0).filter(|line| !line.is_empty());
    lines.filter_map(|line| str::from_utf8(line).ok())
}

/// What `git ls-files -z` prints in `folder`: paths from there, each ended by a NUL.
pub fn list_files(folder: &Utf8Path, arguments: &[&str]) -> Result<Vec<u8>, Failure> {
    // A file system monitor is a program that the repository's configuration names.
    let mut command =
        git_in(folder, &["-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "-z"]);
    Ok(process::run_as_given(command.args(arguments), Vec::new(), limits::TOOL_TIME)?.stdout)
}

/// The files that git changes when HEAD or the default branch moves. Without git there are none.
pub fn branch_files(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let names =
        ["HEAD", "logs/HEAD", "refs/heads", "refs/remotes/origin", "FETCH_HEAD", "packed-refs", "reftable"];
    let mut command = git_in(folder, &["rev-parse"]);
    command.args(names.into_iter().flat_map(|name| ["--git-path", name]));
    let Ok(answer) = process::run_as_given(&mut command, Vec::new(), limits::TOOL_TIME) else {
        return Vec::new();
    };
    String::from_utf8_lossy(&answer.stdout).lines().map(|path| folder.join(path)).collect()
}

/// Those of `paths`, all below `folder`, that git ignores and does not track. Without git there are none.
pub fn ignored(folder: &Utf8Path, paths: &[&Utf8Path]) -> HashSet<Utf8PathBuf> {
    if paths.is_empty() {
        return HashSet::new();
    }
    let listing: String = paths.iter().flat_map(|path| [path.as_str(), "\0"]).collect();
    let mut command = git_in(folder, &["-c", "core.fsmonitor=false", "check-ignore", "--stdin", "-z"]);
    // It fails also when it finds none.
    let answer = process::run_as_given(&mut command, listing.into_bytes(), limits::TOOL_TIME);
    answer.map_or_else(|_| HashSet::new(), |answer| lines(&answer.stdout).map(Utf8PathBuf::from).collect())
}

fn git_in(folder: &Utf8Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments).env("GIT_TERMINAL_PROMPT", "0");
    // These would change what our patterns mean.
    for name in ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS"] {
        command.env_remove(name);
    }
    // A hook's variables hold only in the hook's own folder. They stay where nothing else names a repository.
    if repository_root(folder).is_some() {
        for name in process::GIT_REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
    }
    command
}
