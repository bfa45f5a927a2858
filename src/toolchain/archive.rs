//! Unpacks a zip archive into one folder and nowhere else.

use std::fs::{self, OpenOptions};
use std::io::{self, Cursor, Read};

use anyhow::{Result, ensure};
use camino::Utf8Path;
use zip::ZipArchive;

use crate::base::{limits, paths};

pub fn unpack(archive: &[u8], folder: &Utf8Path) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(archive))?;
    let mut room = limits::UNPACKED_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let name = entry.name()?.into_owned();
        ensure!(
            paths::stays_inside(&name) && !entry.is_symlink(),
            "its entry `{name}` leads outside the folder"
        );
        if entry.is_dir() {
            continue;
        }
        let size = entry.size();
        ensure!(size <= room, "it unpacks to over the limit of {} MiB", limits::UNPACKED_BYTES / limits::MIB);
        room -= size;

        let path = folder.join(&name);
        fs::create_dir_all(paths::folder_of(&path))?;
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if name.starts_with("bin/") { 0o755 } else { 0o644 },
        );
        let written =
            io::copy(&mut entry.take(size + 1), &mut options.write(true).create_new(true).open(&path)?)?;
        ensure!(written == size, "its entry `{name}` is not of the size that it declares");
    }
    Ok(())
}
