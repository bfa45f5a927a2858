//! The cache folder. An installed entry appears all at once, and is replaced if its content changes.

use std::env;
use std::fs::{self, File};
use std::io;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use etcetera::BaseStrategy;

use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::scratch::Scratch;

/// Lists the other files of an entry, with their checksums.
const SEAL: &str = "contents";

#[derive(Clone)]
pub struct Cache {
    /// `None` on an account without a home folder.
    root: Option<Utf8PathBuf>,
}

impl Cache {
    pub fn locate(working_folder: &Utf8Path) -> Self {
        let chosen = env::var("PROTOWARDEN_CACHE").ok().filter(|folder| !folder.is_empty());
        let standard = || {
            Utf8PathBuf::try_from(etcetera::choose_base_strategy().ok()?.cache_dir().join("protowarden")).ok()
        };
        Self { root: chosen.map(|folder| paths::join(working_folder, folder)).or_else(standard) }
    }

    pub fn path(&self, entry: &str) -> Result<Utf8PathBuf> {
        let unknown = || {
            Problem::new("there is no home folder to keep a cache in")
                .help("set PROTOWARDEN_CACHE to a folder")
        };
        Ok(self.root.as_ref().ok_or_else(unknown)?.join(entry))
    }

    /// The folder of `entry`, if it is there as it was installed.
    pub fn installed(&self, entry: &str) -> Option<Utf8PathBuf> {
        let folder = self.path(entry).ok()?;
        let is_whole = fs::read_to_string(folder.join(SEAL)).ok()? == listing(&folder).ok()?;
        is_whole.then_some(folder)
    }

    /// The folder of `entry`. If it is absent or damaged, one run calls `fill` while the others wait.
    pub fn install(&self, entry: &str, fill: impl FnOnce(&Utf8Path) -> Result<()>) -> Result<Utf8PathBuf> {
        if let Some(folder) = self.installed(entry) {
            return Ok(folder);
        }
        let folder = self.path(entry)?;
        let unwritable = |error: io::Error| {
            Problem::new(format!("cannot write to the cache at {folder}: {error}"))
                .help("free some space, or set PROTOWARDEN_CACHE to a writable folder")
        };
        let _lock = lock(&self.path(&format!("{entry}.lock"))?).map_err(unwritable)?;
        if let Some(folder) = self.installed(entry) {
            return Ok(folder);
        }
        let staging = self.path(&format!("{entry}.partial"))?;
        let staging = remove(&staging).and_then(|()| Scratch::at(&staging)).map_err(unwritable)?;
        fill(staging.path())?;
        seal_and_move(staging.path(), &folder).map_err(unwritable)?;
        Ok(folder)
    }
}

/// The system releases the lock when its holder ends, however it ends.
fn lock(path: &Utf8Path) -> io::Result<File> {
    fs::create_dir_all(paths::folder_of(path))?;
    let file = File::create(path)?;
    file.lock()?;
    Ok(file)
}

fn seal_and_move(staging: &Utf8Path, folder: &Utf8Path) -> io::Result<()> {
    fs::write(staging.join(SEAL), listing(staging)?)?;
    remove(folder)?;
    fs::rename(staging, folder)
}

fn remove(path: &Utf8Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// A line for each file. A CRC finds damage at a fraction of a SHA-256's cost, which every run would pay.
fn listing(folder: &Utf8Path) -> io::Result<String> {
    let mut lines: Vec<String> = Vec::new();
    for entry in folder.read_dir_utf8()? {
        let entry = entry?;
        let name = entry.file_name();
        if entry.file_type()?.is_dir() {
            lines.extend(listing(entry.path())?.lines().map(|line| format!("{name}/{line}\n")));
        } else if name != SEAL {
            // A program that lost its execute bit is as damaged as one that lost its bytes.
            let mode = if which::which(entry.path()).is_ok() { "runs" } else { "data" };
            lines.push(format!("{name} {mode} {:08x}\n", crc_of(entry.path())?));
        }
    }
    lines.sort();
    Ok(lines.concat())
}

fn crc_of(path: &Utf8Path) -> io::Result<u32> {
    let mut summed = flate2::CrcWriter::new(io::sink());
    io::copy(&mut io::BufReader::with_capacity(64 * 1024, File::open(path)?), &mut summed)?;
    Ok(summed.crc().sum())
}
