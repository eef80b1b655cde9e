//! Waits for the disk, and detects a full one, so that it is not mistaken for the failure of a member
//! or a test.

use std::fs::File;
use std::path::Path;
use std::{io, thread};

use crate::error::{Error, Result};

/// A disk with less room than this counts as full. The limit is above zero because a program that
/// ran out of room has often removed its half-written files again.
const LEAST_FREE_BYTES: u64 = 1 << 20;

/// Fails if the disk of `folder`, or that of temporary files, is full.
pub fn ensure_room(folder: &Path) -> Result<()> {
    let is_full = |folder: &&Path| {
        rustix::fs::statvfs(*folder).is_ok_and(|disk| {
            (disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_FREE_BYTES)
                || (disk.f_files > 0 && disk.f_favail == 0)
        })
    };
    match [folder, &std::env::temp_dir()].into_iter().find(is_full) {
        Some(full) => Err(Error::environment(format!("{}: its disk is full", full.display()))),
        None => Ok(()),
    }
}

/// Returns when all of `files`, which may be folders, are on the disk.
///
/// Each gets a sync of its own, since only some file systems let one file's sync cover the others.
/// But the syncs run at the same time, so they share the disk's flushes and the journal's commits.
pub fn sync_together(files: &[&File]) -> io::Result<()> {
    const MOST_THREADS: usize = 16;
    let sync = |files: &[&File]| files.iter().try_for_each(rustix::fs::fsync);
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for share in files.chunks(files.len().div_ceil(MOST_THREADS).max(1)) {
            match thread::Builder::new().spawn_scoped(scope, move || sync(share)) {
                Ok(thread) => threads.push(thread),
                Err(_) => sync(share)?,
            }
        }
        for thread in threads {
            thread.join().map_err(|_| io::Error::other("a sync has panicked"))??;
        }
        Ok(())
    })
}
