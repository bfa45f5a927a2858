//! What a run found: each generated file is current, in the change, or named with a reason.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use crate::base::change::{Change, FileChange};
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::targets::{Corrections, Unmanaged};

#[derive(Default)]
pub struct Plan {
    /// It deletes the `orphans` that are proven.
    pub change: Change,
    /// Why a file of the change is stale, as a clause, where its two texts do not show it.
    pub causes: BTreeMap<Utf8PathBuf, String>,
    /// The generated files that are as they should be.
    pub current: usize,
    /// Those that a sparse checkout leaves out.
    pub not_checked_out: usize,
    /// Those that git ignores, which a check passes over.
    pub ignored: usize,
    pub orphans: Vec<Orphan>,
    /// The files that are wrong, and that no recipe is proven to replace.
    pub stuck: Vec<Stuck>,
    /// The files that are neither checked nor written.
    pub left_alone: Vec<Unmanaged>,
    pub unchecked_plugins: Vec<UncheckedPlugin>,
    pub clashes: Vec<Clash>,
    /// Why the change may not be written without `--force`.
    pub refusal: Option<Problem>,
    /// What a configuration must say to do the same.
    pub corrections: Corrections,
}

pub struct Orphan {
    pub path: Utf8PathBuf,
    /// What is gone.
    pub reason: String,
    /// A recipe gave it, so nothing is lost with it.
    pub is_proven: bool,
    pub(super) content: Vec<u8>,
}

impl Orphan {
    pub fn deletion(&self) -> FileChange {
        FileChange { path: self.path.clone(), old: Some(self.content.clone()), new: None }
    }
}

/// Two generated files that no program can have both of.
pub struct Clash {
    pub path: Utf8PathBuf,
    pub other: Utf8PathBuf,
    /// The name of a file or a declaration that both register.
    pub name: String,
}

pub struct Stuck {
    pub path: Utf8PathBuf,
    pub wrong: Wrong,
    /// Why it is not written.
    pub reason: String,
}

pub enum Wrong {
    /// Each thing in which it differs from its schema, as a clause. There is at least one.
    Stale(Vec<String>),
    /// The same for one thing, where the schema is a Go struct.
    UnlikeStruct(String, Location),
    /// It is missing, or not what its recipe gives. The clause says what shows it to be stale, if anything does.
    Differs(FileChange, Option<String>),
    /// The base's recipes gave the base's copy, and now nothing checks it.
    NoLongerChecked,
}

pub struct UncheckedPlugin {
    pub name: String,
    pub out: Utf8PathBuf,
    pub reason: String,
    pub cure: String,
}
