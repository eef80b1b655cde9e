//! Writing beside other git processes, and after ones that were killed.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use walkdir::{DirEntry, WalkDir};

use super::{Git, raw};
use crate::error::{Context, Result};
use crate::sys::failpoint;

/// Git holds a ref's lock for milliseconds. One that is this old was left by a killed process.
const STALE: Duration = Duration::from_secs(3);
/// All of a reftable's refs have this one lock.
const TABLE_LOCK: &str = "reftable/tables.list.lock";
const PAUSE: Duration = Duration::from_millis(10);

fn is_own(name: &str) -> bool {
    name.split('/').take(3).any(|part| part.starts_with("exec-lead"))
}

/// A lock that is dated in the future is as old as the time since it was first `seen`.
fn break_if_stale(lock: &Path, seen: Instant) {
    let age = fs::metadata(lock).and_then(|it| it.modified()).map(|it| it.elapsed());
    if age.is_ok_and(|age| age.unwrap_or(seen.elapsed()) > STALE) {
        let _ = fs::remove_file(lock);
    }
}

impl Git {
    /// Every write of a ref by `git2` goes through here. None leaves the ref on a broken commit.
    pub fn write_ref<T>(
        &self,
        name: &str,
        write: impl Fn(&git2::Repository) -> Result<T, git2::Error>,
    ) -> Result<T> {
        let old = self.resolve(name).unwrap_or_default();
        let written = self.when_unlocked(name, write)?;
        if let Err(lost) = self.ensure_uncollected(name, old.as_ref()) {
            self.when_unlocked(name, |repository| match &old {
                Some(old) => repository.reference(name, raw(old)?, true, "undo").map(drop),
                None => repository.find_reference(name)?.delete(),
            })?;
            return Err(lost);
        }
        Ok(written)
    }

    /// Waits for git's lock, and breaks a stale one, unless that is of a branch of the user's.
    fn when_unlocked<T>(
        &self,
        name: &str,
        write: impl Fn(&git2::Repository) -> Result<T, git2::Error>,
    ) -> Result<T> {
        let locks =
            is_own(name).then(|| format!("{name}.lock")).into_iter().chain([TABLE_LOCK.into()]);
        let locks: Vec<_> = locks.map(|lock| self.common_dir.join(lock)).collect();
        let started = Instant::now();
        failpoint::pass();
        loop {
            let written = self.with_objects(&write);
            let is_locked = |fault: &git2::Error| {
                fault.code() == git2::ErrorCode::Locked || locks.iter().any(|lock| lock.exists())
            };
            if !written.as_ref().is_err_and(is_locked) || started.elapsed() > 2 * STALE {
                failpoint::pass();
                let written = written.map_err(|fault| fault.message().to_owned());
                return written.cannot(format_args!("write {name}"));
            }
            locks.iter().for_each(|lock| break_if_stale(lock, started));
            sleep(PAUSE);
        }
    }

    /// Most of the lead's refs are written once, so no later write would break their locks.
    pub fn break_stale_locks(&self) {
        let is_own_lock = |path: &PathBuf| {
            let name = path.strip_prefix(&self.common_dir).unwrap_or(path).to_string_lossy();
            name.ends_with(".lock") && is_own(&name)
        };
        let files = WalkDir::new(self.common_dir.join("refs")).into_iter().flatten();
        let started = Instant::now();
        for lock in files.map(DirEntry::into_path).filter(is_own_lock) {
            break_if_stale(&lock, started);
            while lock.exists() && started.elapsed() < 2 * STALE {
                sleep(PAUSE);
                break_if_stale(&lock, started);
            }
        }
    }
}
