//! Finds out which files a command has read, from their access times.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};

use crate::model::path::RepoPath;

pub struct Watch<'a> {
    root: &'a Path,
    /// `None` on a disk that keeps no access times.
    files: Option<&'a [RepoPath]>,
}

impl<'a> Watch<'a> {
    /// `spare` is a path on the same disk, where a file is made for a moment to try the disk out.
    pub fn start(root: &'a Path, files: &'a [RepoPath], spare: &Path) -> Self {
        let _ = fs::write(spare, "trial");
        mark_unread(spare);
        let keeps_times = fs::read(spare).is_ok() && was_read(spare);
        let _ = fs::remove_file(spare);
        if keeps_times {
            files.iter().for_each(|file| mark_unread(&root.join(file.as_str())));
        }
        Self { root, files: keeps_times.then_some(files) }
    }

    /// Those that were read since the start, or `None` if the disk cannot tell.
    pub fn finish(self) -> Option<Vec<&'a RepoPath>> {
        Some(self.files?.iter().filter(|file| was_read(&self.root.join(file.as_str()))).collect())
    }
}

/// Most systems note a read only if the last one is older than the last change.
fn mark_unread(file: &Path) {
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: 0 },
        last_modification: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
    };
    let _ = utimensat(CWD, file, &times, AtFlags::SYMLINK_NOFOLLOW);
}

fn was_read(file: &Path) -> bool {
    fs::symlink_metadata(file).is_ok_and(|found| found.atime() != 0)
}
