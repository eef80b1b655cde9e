//! Writing beside other git processes, and after ones that were killed.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::Git;
use crate::error::{Context, Result};
use crate::sys::{ancestry, failpoint};

/// Git holds a ref's lock for milliseconds. One that is this old was left by a killed process.
const STALE: Duration = Duration::from_secs(3);
/// All of a reftable's refs have this one lock.
const TABLE_LOCK: &str = "reftable/tables.list.lock";
const PAUSE: Duration = Duration::from_millis(10);

impl Git {
    /// Every write of a ref by `git2` goes through here. It waits for git's lock, and breaks one
    /// that is stale, unless that is of a branch of the user's.
    pub fn write_ref<T>(
        &self,
        name: &str,
        write: impl Fn(&git2::Repository) -> Result<T, git2::Error>,
    ) -> Result<T> {
        let is_own = name.split('/').take(3).any(|part| part.starts_with("exec-lead"));
        let locks = is_own.then(|| format!("{name}.lock")).into_iter().chain([TABLE_LOCK.into()]);
        let locks: Vec<_> = locks.map(|lock| self.common_dir.join(lock)).collect();
        let started = Instant::now();
        failpoint::pass();
        loop {
            let written = write(&self.objects());
            let is_locked = |fault: &git2::Error| {
                fault.code() == git2::ErrorCode::Locked || locks.iter().any(|lock| lock.exists())
            };
            if !written.as_ref().is_err_and(is_locked) || started.elapsed() > 2 * STALE {
                failpoint::pass();
                let written = written.map_err(|fault| fault.message().to_owned());
                return written.cannot(format_args!("write {name}"));
            }
            for lock in &locks {
                let age = fs::metadata(lock).and_then(|it| it.modified()).map(|it| it.elapsed());
                if age.is_ok_and(|age| age.unwrap_or(started.elapsed()) > STALE) {
                    let _ = fs::remove_file(lock);
                }
            }
            sleep(PAUSE);
        }
    }

    /// `git gc --prune=now` deletes each object that is written while it runs, even one that has a
    /// ref by then. So whatever writes objects waits for it first. An automatic gc spares new ones.
    pub fn await_collector(&self) {
        let is_collecting = || {
            let said = fs::read_to_string(self.common_dir.join("gc.pid")).ok()?;
            let words = ancestry::upwards_from(said.split(' ').next()?.parse().ok()?).next()?;
            let has = |word| words.iter().any(|it| it == word);
            Some(has("gc") && !has("--auto"))
        };
        while is_collecting() == Some(true) {
            sleep(PAUSE);
        }
    }
}
