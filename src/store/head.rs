//! The state's ref: the lock around it, moving it, and mending it after the user's own fetch.
//!
//! A refspec such as `+refs/*:refs/*` lets a fetch overwrite or prune the ref. So a file that no
//! refspec reaches names the last commit that this clone put there.

use std::fs;
use std::path::PathBuf;

use super::merge;
use crate::error::Result;
use crate::git::{Git, refs};
use crate::model::id::Oid;
use crate::sys::lock::Lock;

fn marker(git: &Git) -> PathBuf {
    git.local_dir().join("state.last")
}

fn lock_path(git: &Git) -> PathBuf {
    git.local_dir().join("state.lock")
}

/// Whoever moves the state, the notes or an item's branch holds this.
pub fn lock(git: &Git) -> Result<Lock> {
    let lock = Lock::wait(&lock_path(git))?;
    mend(git, &lock)?;
    Ok(lock)
}

/// For readers, who never wait: a writer that holds the lock has mended the ref already.
pub fn current(git: &Git) -> Result<Option<Oid>> {
    if displaced(git)?.is_some()
        && let Some(lock) = Lock::try_take(&lock_path(git))?
    {
        mend(git, &lock)?;
    }
    git.resolve(refs::STATE)
}

pub fn advance(git: &Git, _lock: &Lock, old: Option<&Oid>, new: &Oid) -> Result<()> {
    git.swap(refs::STATE, old, new, "record")?;
    // Without the marker only this safety net is gone.
    let _ = fs::write(marker(git), new.as_str());
    Ok(())
}

/// The last commit of this clone's, if the ref has lost it.
fn displaced(git: &Git) -> Result<Option<Oid>> {
    let last: Option<Oid> = fs::read_to_string(marker(git)).ok().and_then(|text| text.parse().ok());
    let now = git.resolve(refs::STATE)?;
    Ok(last.filter(|last| {
        !now.is_some_and(|now| git.descends(&now, last)) && git.has_commit(last) && git.is_shared()
    }))
}

fn mend(git: &Git, lock: &Lock) -> Result<()> {
    let Some(last) = displaced(git)? else { return Ok(()) };
    let now = git.resolve(refs::STATE)?;
    let whole = match &now {
        Some(now) => merge::union(git, Some(&last), now, refs::STATE).map_err(|fault| {
            fault.hint(format!(
                "to keep it and go back to this clone's own: git update-ref refs/exec-lead-refused/{} {now} && git update-ref {} {last}",
                now.short(),
                refs::STATE
            ))
        })?,
        None => last,
    };
    advance(git, lock, now.as_ref(), &whole)
}
