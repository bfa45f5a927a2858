//! Notices changes on disk that the editor does not report: those of the branch, and all of them where it
//! watches no files, as Neovim on Linux.

use std::collections::BTreeSet;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use crate::toolchain::git;
use crate::workspace::Workspace;

pub const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// A pause is this many times as long as a look takes, so that a large checkout costs no larger share of a core.
const PAUSE_PER_LOOK: u32 = 200;

/// When a file or a folder last changed, and its size. `None` if it is absent.
type Stamp = Option<(Option<SystemTime>, u64)>;

pub struct Watch {
    stamps: Vec<(Utf8PathBuf, Stamp)>,
    pub pause: Duration,
}

impl Watch {
    pub fn start(workspace: &Workspace, editor_watches_files: bool) -> Self {
        let mut paths: Vec<Utf8PathBuf> = git::branch_files(&workspace.root);
        if !editor_watches_files {
            let files = || workspace.inventory().files().chain([&workspace.config_source.path]);
            // A folder changes when it gains or loses a file.
            let above = files().flat_map(|file| file.ancestors().skip(1));
            let folders: BTreeSet<&Utf8Path> = above.filter(|it| it.starts_with(&workspace.root)).collect();
            paths.extend(files().cloned().chain(folders.into_iter().map(Utf8Path::to_owned)));
        }
        let stamps = paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect();
        Self { stamps, pause: SHORTEST_PAUSE }
    }

    pub fn has_seen_change(&mut self) -> bool {
        let start = Instant::now();
        let has_changed: bool = self.stamps.iter().any(|(path, known)| stamp(path) != *known);
        self.pause = (start.elapsed() * PAUSE_PER_LOOK).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        has_changed
    }
}

fn stamp(path: &Utf8Path) -> Stamp {
    path.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}
