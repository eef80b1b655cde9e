//! File locks, which die with their process and so never need cleaning up.

use std::fs::{File, TryLockError};
use std::path::Path;

use super::text::make_parent;
use crate::error::{Context, Result};

pub struct Lock(File);

impl Lock {
    pub fn wait(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().cannot(format_args!("lock {}", path.display()))?;
        Ok(Self(file))
    }

    /// `None` if someone else holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(fault) => Err(fault).cannot(format_args!("lock {}", path.display())),
        }
    }

    /// The lowest number in `folder` that nobody holds and that is not among the `reserved`.
    pub fn first_free(folder: &Path, reserved: &[u32]) -> Result<(u32, Self)> {
        let mut number = 0;
        loop {
            if !reserved.contains(&number)
                && let Some(lock) = Self::try_take(&folder.join(format!("{number}.lock")))?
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

fn open(path: &Path) -> Result<File> {
    make_parent(path)?;
    File::options()
        .create(true)
        .append(true)
        .open(path)
        .cannot(format_args!("open {}", path.display()))
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is starting shares the descriptor.
        let _ = self.0.unlock();
    }
}
