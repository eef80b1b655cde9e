//! File locks, which die with their process and so never need cleaning up.
//!
//! The file holds the id of the process that took it last.

use std::fs::{File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use super::text::make_parent;
use super::wait::{self, PATIENCE, Wait};
use crate::error::{Context, Result};

pub struct Lock(File);

impl Lock {
    fn taken(file: File) -> Self {
        // The width is fixed, so that this covers the last holder's id. It only serves messages.
        let _ = file.write_all_at(format!("{:<10}", std::process::id()).as_bytes(), 0);
        Self(file)
    }

    /// As [`Lock::wait`], and tells the user who holds it if that takes long. `what` names the lock.
    pub fn wait_for(what: &str, path: &Path) -> Result<Self> {
        if let Some(lock) = Self::try_take(path)? {
            return Ok(lock);
        }
        let reason = || {
            // Another thread of this process says for itself what it is waiting for.
            let is_own = holder_id(path) == Some(std::process::id());
            let holder = Self::holder(path).unwrap_or_else(|| "another process".to_owned());
            (!is_own).then(|| format!("waiting for {what}, held by {holder}"))
        };
        thread::scope(|scope| {
            let (_waiting, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                let mut wait = Wait::start();
                while ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    wait.goes_on(reason);
                }
            });
            Self::wait(path)
        })
    }

    /// The process that holds it, in words for the user.
    pub fn holder(path: &Path) -> Option<String> {
        wait::describe(holder_id(path)?)
    }

    pub fn wait(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().cannot(format_args!("lock {}", path.display()))?;
        Ok(Self::taken(file))
    }

    /// `None` if someone else holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self::taken(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(fault) => Err(fault).cannot(format_args!("lock {}", path.display())),
        }
    }

    /// The lowest number in `folder` that nobody holds and that is not among the `reserved`.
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

    /// Looks, and creates nothing. The look itself holds the lock for an instant.
    pub fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

fn holder_id(path: &Path) -> Option<u32> {
    std::fs::read_to_string(path).ok()?.trim().parse().ok()
}

fn open(path: &Path) -> Result<File> {
    make_parent(path)?;
    File::options()
        .create(true)
        .write(true)
        .truncate(false)
        .open(path)
        .cannot(format_args!("open {}", path.display()))
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is starting shares the descriptor.
        let _ = self.0.unlock();
    }
}
