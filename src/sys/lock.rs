//! File locks, which die with their process and so never need cleaning up.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::text::make_parent;
use crate::error::{Context, Result};

/// This process's numbered locks, which stay its own even if their files are deleted.
static NUMBERED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub struct Lock(File, Option<PathBuf>);

impl Lock {
    pub fn wait(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().cannot(format_args!("lock {}", path.display()))?;
        Ok(Self(file, None))
    }

    /// `None` if someone else holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file, None))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(fault) => Err(fault).cannot(format_args!("lock {}", path.display())),
        }
    }

    /// The lowest number in `folder` that nobody holds and that is not among the `reserved`.
    pub fn first_free(folder: &Path, reserved: &[u32]) -> Result<(u32, Self)> {
        let (mut number, mut own) = (0, NUMBERED.lock());
        loop {
            let path = folder.join(format!("{number}.lock"));
            if !reserved.contains(&number)
                && !own.contains(&path)
                && let Some(mut lock) = Self::try_take(&path)?
            {
                own.insert(path.clone());
                lock.1 = Some(path);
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
        self.1.iter().for_each(|path| _ = NUMBERED.lock().remove(path));
    }
}
