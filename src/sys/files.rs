//! Tests for, creates, copies and removes paths, without following a symbolic link at the path itself.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};
use walkdir::WalkDir;

use super::text;
use crate::error::{Context, Result};

/// Whether anything is at `path`. Unlike [`Path::exists`], this counts a link that leads nowhere.
pub fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether the absolute `path` exists, and neither it nor any folder above it is a link.
pub fn is_reached_without_links(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

/// When anything at or below `path` was last written. `None` if nothing is there.
pub fn last_change(path: &Path) -> Option<SystemTime> {
    let entries = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()?.modified().ok()).max()
}

/// Writes `content` unless something is at `path` already. Returns whether it wrote.
pub fn write_if_absent(path: &Path, content: impl AsRef<[u8]>) -> Result<bool> {
    if is_present(path) {
        return Ok(false);
    }
    text::write(path, content)?;
    Ok(true)
}

/// Copies a file, and its time, by which build tools tell what is out of date. The copy shares the
/// file's blocks where the file system can do that, and is never a hard link.
pub fn copy_with_time(from: &Path, to: &Path, metadata: &fs::Metadata) -> std::io::Result<()> {
    fs::copy(from, to)?;
    let time = Timespec { tv_sec: metadata.mtime(), tv_nsec: metadata.mtime_nsec() };
    let times = Timestamps { last_access: time, last_modification: time };
    Ok(utimensat(CWD, to, &times, AtFlags::empty())?)
}

/// Removes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|found| {
        if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    });
    match removed {
        Err(fault) if fault.kind() == ErrorKind::NotFound => Ok(()),
        other => other.cannot(format_args!("remove {}", path.display())),
    }
}
