//! File locks. The system releases them when their process dies, so they never need cleaning up.
//!
//! A lock's file holds the id of the process that took it last.

use std::fs::{File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use super::text::make_parent;
use super::wait::{self, NOTICE_AFTER, Wait};
use crate::error::{Context, Result};

/// A lock, held until it is dropped. It is exclusive unless it comes from [`Lock::try_share`].
pub struct Lock(File);

impl Lock {
    fn taken(file: File) -> Self {
        // The id is padded, so that it overwrites all of a longer one.
        let _ = file.write_all_at(format!("{:<10}", std::process::id()).as_bytes(), 0);
        Self(file)
    }

    /// Waits for the lock, and tells the user who holds it if that takes long. `what` names the
    /// lock in that notice.
    pub fn wait_for(what: &str, path: &Path) -> Result<Self> {
        if let Some(lock) = Self::try_take(path)? {
            return Ok(lock);
        }
        let reason = || {
            // If another thread of this process holds the lock, that thread reports its own wait.
            let is_own = Self::holder_id(path) == Some(std::process::id());
            let holder = Self::holder(path).unwrap_or_else(|| "another process".to_owned());
            (!is_own).then(|| format!("waiting for {what}, held by {holder}"))
        };
        thread::scope(|scope| {
            // Dropping the sender, once the lock is taken, ends the reporting thread.
            let (_waiting, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                let mut wait = Wait::start();
                while ended.recv_timeout(NOTICE_AFTER) == Err(RecvTimeoutError::Timeout) {
                    wait.still_waiting(reason);
                }
            });
            Self::wait(path)
        })
    }

    /// Describes for the user the process that took the lock last, if it is still alive.
    pub fn holder(path: &Path) -> Option<String> {
        wait::describe_process(Self::holder_id(path)?)
    }

    /// The id of the process that took the lock last.
    pub fn holder_id(path: &Path) -> Option<u32> {
        std::fs::read_to_string(path).ok()?.trim().parse().ok()
    }

    /// Waits for the lock without telling the user.
    pub fn wait(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().cannot(format_args!("lock {}", path.display()))?;
        Ok(Self::taken(file))
    }

    /// Takes the lock without waiting. Returns `None` if someone else holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self::taken(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(fault) => Err(fault).cannot(format_args!("lock {}", path.display())),
        }
    }

    /// As [`Lock::try_take`], but others may share the lock at the same time.
    pub fn try_share(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock_shared() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(fault) => Err(fault).cannot(format_args!("lock {}", path.display())),
        }
    }

    /// Of the locks named 0, 1, 2 and so on in `folder`, takes the first that is free and not
    /// `reserved`. Returns its number too.
    pub fn first_free(folder: &Path, reserved: &[u32]) -> Result<(u32, Self)> {
        let mut number = 0;
        loop {
            if !reserved.contains(&number)
                && let Some(lock) = Self::try_take(&folder.join(number.to_string()))?
            {
                return Ok((number, lock));
            }
            number += 1;
        }
    }

    /// Whether someone holds the lock. This creates no file, but holds a free lock for an instant.
    pub fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

fn open(path: &Path) -> Result<File> {
    make_parent(path)?;
    File::options()
        .create(true)
        .read(true)
        .write(true)
        .truncate(false)
        .open(path)
        .cannot(format_args!("open {}", path.display()))
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing the file is not enough: a child process that another thread is just starting
        // shares the descriptor, and would keep the lock.
        let _ = self.0.unlock();
    }
}
