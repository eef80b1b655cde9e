//! Lends worktrees from an item's pools, and removes them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::executor::Executor;
use super::folders::Folder;
use super::{agent_folders, siblings};
use crate::error::{Context, Result};
use crate::git::Git;
use crate::git::worktree::Worktree;
use crate::model::attempt::Start;
use crate::model::id::ItemId;
use crate::model::path::RepoPath;
use crate::model::scope::Scope;
use crate::store::local;
use crate::sys::lock::Lock;
use crate::sys::{files, text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pool {
    /// Members work in these.
    Members,
    /// The lead runs the suites in these. No member is ever given one.
    Suites,
    /// Each claim gets a new one, which is never used again.
    Claims,
}

impl Pool {
    /// The pool of an attempt's worktree.
    pub fn of(start: &Start) -> Self {
        if start.claim.is_some() { Self::Claims } else { Self::Members }
    }

    pub fn path(self, git: &Git, item: &ItemId, number: u32) -> PathBuf {
        local::worktrees_dir(git)
            .join(local::folder_name(item.as_str()))
            .join(format!("{}-{number}", self.name()))
    }

    pub fn worktree<'a>(self, executor: &Executor<'a>, number: u32) -> Worktree<'a> {
        Worktree::at(executor.git, executor.folder.join(format!("{}-{number}", self.name())))
    }

    /// The name of the pool's worktrees on disk.
    fn name(self) -> &'static str {
        match self {
            Self::Members => "member",
            Self::Suites => "judge",
            Self::Claims => "claim",
        }
    }

    fn locks(self, executor: &Executor) -> PathBuf {
        local::lock_dir(executor.git, &executor.item).join(format!("{}s", self.name()))
    }
}

/// The use of one worktree, which nobody else gets until this is dropped.
pub struct Lease<'a> {
    pub(super) executor: &'a Executor<'a>,
    pub worktree: Worktree<'a>,
    /// The worktree's number in its pool.
    pub number: u32,
    /// No other lease in this repository has this number, so commands can derive a port from it.
    pub slot: u32,
    _locks: [Lock; 2],
}

impl<'a> Lease<'a> {
    /// Takes the free worktree with the lowest number that is not among the `reserved`.
    pub fn take(executor: &'a Executor<'a>, pool: Pool, reserved: &[u32]) -> Result<Self> {
        let (number, lock) = Lock::first_free(&pool.locks(executor), reserved)?;
        Self::of(executor, pool, number, lock)
    }

    /// Takes a worktree of the suites. The one in which `scope` has last run is preferred, since it has
    /// most of those tests' build.
    pub fn take_for_tests(executor: &'a Executor<'a>, scope: &Scope) -> Result<Self> {
        let mut last_scopes = executor.last_scopes.lock();
        let locks = Pool::Suites.locks(executor);
        for (&number, _) in last_scopes.iter().filter(|(_, last)| *last == scope) {
            if let Some(lock) = Lock::try_take(&locks.join(number.to_string()))? {
                return Self::of(executor, Pool::Suites, number, lock);
            }
        }
        let lease = Self::take(executor, Pool::Suites, &[])?;
        last_scopes.insert(lease.number, scope.clone());
        Ok(lease)
    }

    fn of(
        executor: &'a Executor<'a>,
        pool: Pool,
        number: u32,
        worktree_lock: Lock,
    ) -> Result<Self> {
        let (slot, slot_lock) = Lock::first_free(&executor.git.lock_dir().join("slots"), &[])?;
        if let Some(all_worktrees) = executor.folder.parent() {
            local::note_worktrees_dir(executor.git, all_worktrees);
        }
        let worktree = pool.worktree(executor, number);
        Ok(Self { executor, worktree, number, slot, _locks: [worktree_lock, slot_lock] })
    }

    /// The worktree's folder for a path of the repository. It is created if it is missing, as it
    /// may be before a bootstrap task.
    pub fn dir(&self, path: &RepoPath) -> Result<PathBuf> {
        let dir = if path.is_root() {
            self.worktree.path.clone()
        } else {
            self.worktree.path.join(path.as_str())
        };
        fs::create_dir_all(&dir).cannot(format_args!("create {}", dir.display()))?;
        Ok(dir)
    }

    /// The variables that members, suites and `setup` all get.
    pub fn variables(&self) -> Vec<(String, OsString)> {
        vec![
            ("EXEC_LEAD_ITEM".to_owned(), self.executor.item.as_str().into()),
            ("EXEC_LEAD_SLOT".to_owned(), self.slot.to_string().into()),
        ]
    }
}

/// Notes beside the worktree that it holds the files of this attempt from now on.
pub fn assign(worktree: &Worktree, start: &Start) -> Result<()> {
    text::write(&worktree.sibling_path("attempt"), assignment_note(start))
}

/// Whether the worktree was assigned to another attempt. That happens with an attempt that another
/// clone started, since its worktree's number means something else here.
pub fn holds_other_work(worktree: &Worktree, start: &Start) -> bool {
    fs::read_to_string(worktree.sibling_path("attempt"))
        .is_ok_and(|noted| noted != assignment_note(start))
}

fn assignment_note(start: &Start) -> String {
    start.claim.clone().unwrap_or_else(|| format!("{} on {}", start.id, start.on.head()))
}

/// The worktrees in `folder`. This includes those of which only git's entry, or only one of the
/// lead's files beside them, is left.
pub fn all_in(git: &Git, folder: &Path) -> BTreeSet<(Pool, u32)> {
    let on_disk = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let known_to_git =
        git.linked_worktrees().map(|(path, _)| path).filter(|it| it.parent() == Some(folder));
    let identify = |path: PathBuf| {
        let (name, number) = path.file_stem()?.to_str()?.split_once('-')?;
        let pools = [Pool::Members, Pool::Suites, Pool::Claims];
        Some((pools.into_iter().find(|pool| pool.name() == name)?, number.parse().ok()?))
    };
    on_disk.chain(known_to_git).filter_map(identify).collect()
}

/// Removes a worktree, unless somebody is using it. The caller must have saved the work in it.
pub fn remove(executor: &Executor, pool: Pool, number: u32) -> Result<()> {
    let Some(_lock) = Lock::try_take(&pool.locks(executor).join(number.to_string()))? else {
        return Ok(());
    };
    let worktree = pool.worktree(executor, number);
    worktree.remove()?;
    agent_folders::forget(&worktree)?;
    for note in ["setup", "index.lock", "filling", "built"] {
        files::remove(&worktree.sibling_path(note))?;
    }
    for folder in Folder::ALL {
        files::remove(&folder.of(&worktree))?;
    }
    Ok(())
}

/// Removes all worktrees that nobody is using, except those of claims. The caller must know that
/// they hold no unsaved work.
pub fn remove_unused(executor: &Executor) -> Result<()> {
    for (pool, number) in all_in(executor.git, &executor.folder) {
        if pool != Pool::Claims {
            remove(executor, pool, number)?;
        }
    }
    if all_in(executor.git, &executor.folder).is_empty() {
        siblings::unlink(executor);
    }
    // The item's folder and the repository's go too, but only if they are empty.
    for folder in executor.folder.ancestors().take(2) {
        let _ = fs::remove_dir(folder);
    }
    local::remove_empty_top_dirs();
    Ok(())
}
