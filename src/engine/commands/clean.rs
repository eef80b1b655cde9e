//! `clean`: removes the lead's worktrees and caches. It saves all unsaved work before it removes anything.

use std::path::PathBuf;

use serde::Serialize;

use super::{convert, doctor};
use crate::engine::attempt::finish;
use crate::engine::cleanup::{self, RESCUED};
use crate::engine::exec::Executor;
use crate::engine::exec::pool::{self, Pool};
use crate::engine::exec::warm::shelf;
use crate::engine::session::Session;
use crate::engine::verify::any_branch;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::git::refs::KeepRefs;
use crate::model::config::Config;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::ops::{Listener, discarded};
use crate::store::{self, local, snapshot};
use crate::sys::{descendants, files};

#[derive(Clone, Copy)]
pub struct Options {
    pub dry_run: bool,
    /// Remove the logs too.
    pub logs: bool,
}

#[derive(Default, Serialize)]
pub struct Cleaned {
    pub removed: Vec<PathBuf>,
    /// The refs that hold the work which was found in the removed worktrees.
    pub saved: Vec<String>,
    pub kept: Vec<Kept>,
    pub warm_copies: Vec<WarmCopy>,
}

/// A copy of dependencies and builds that new worktrees start from.
#[derive(Serialize)]
pub struct WarmCopy {
    pub path: PathBuf,
    pub bytes: u64,
    /// The bound on all of the repository's copies.
    pub max_bytes: u64,
    pub is_removed: bool,
}

#[derive(Serialize)]
pub struct Kept {
    pub path: PathBuf,
    pub reason: &'static str,
}

/// Cleans up after the item `only`, or after all items that are not running.
pub fn run(
    git: &Git,
    only: Option<&ItemId>,
    options: Options,
    listener: &dyn Listener,
) -> Result<Cleaned> {
    let ids = match only {
        Some(id) => vec![id.clone()],
        None => store::names(git)?,
    };
    let mut cleaned = Cleaned::default();
    let mut saved_items = Vec::new();
    for id in ids {
        let item = discarded::any_item(git, &id)?;
        let executor = Executor::for_item(git, &item);
        if only.is_none() && local::is_running(git, &id) {
            cleaned.kept.push(Kept { path: executor.folder, reason: "its item is running" });
            continue;
        }
        let running = local::take_run_lock(git, &id)?;
        if !options.dry_run {
            descendants::end(&executor.owner, None);
        }
        let worktrees = save_work(&executor, &item, options, &mut cleaned).map_err(|fault| {
            fault.hint("nothing was removed, since some work could not be saved; mend that, and clean again")
        })?;
        saved_items.push((executor, item, worktrees, running));
    }
    let is_removed = only.is_none();
    for copy in shelf::all(git).into_iter().filter(|copy| copy.bytes() > 0) {
        let bytes = copy.bytes();
        let max_bytes = copy.max_bytes();
        cleaned.warm_copies.push(WarmCopy { path: copy.path, bytes, max_bytes, is_removed });
    }
    if options.dry_run {
        return Ok(cleaned);
    }
    if is_removed {
        shelf::remove_all(git)?;
    }
    for (executor, item, worktrees, _running) in &saved_items {
        remove(executor, item, worktrees, options, listener)?;
    }
    if only.is_none() {
        for name in [doctor::ITEM_NAME, any_branch::ITEM_NAME, convert::ITEM_NAME] {
            let name = name.parse().map_err(Error::input)?;
            pool::remove_unused(&Executor::new(git, &name, &Config::default(), &RepoPath::root()))?;
        }
    }
    Ok(cleaned)
}

/// Puts the unsaved work of the item's worktrees on refs, and returns the worktrees that may be removed.
fn save_work(
    executor: &Executor,
    item: &Item,
    options: Options,
    cleaned: &mut Cleaned,
) -> Result<Vec<(Pool, u32)>> {
    let git = executor.git;
    let mut removable = Vec::new();
    for (pool, number) in pool::all_in(git, &executor.folder) {
        let worktree = pool.worktree(executor, number);
        let path = worktree.path.clone();
        let mut claims = item.open_attempts().filter(|open| open.start.claim.is_some());
        if pool == Pool::Claims
            && !item.oversight.discarded
            && claims.any(|open| open.start.worktree == number)
        {
            cleaned.kept.push(Kept { path, reason: "its claim is open" });
            continue;
        }
        if path == git.root {
            return Err(Error::input(format!("you are in {}, which would go", path.display()))
                .hint("run this from your own checkout"));
        }
        if let Some(work) = cleanup::commit_unsaved(executor, item, pool, number)? {
            let name = KeepRefs::Attempts.name(item.id(), RESCUED, &work);
            git.ensure_ref_writable(&name, &work)?;
            if !options.dry_run {
                git.keep(KeepRefs::Attempts, item.id(), RESCUED, &work)?;
            }
            cleaned.saved.push(name);
        }
        if !options.dry_run {
            cleaned.saved.extend(worktree.rescue_branches()?);
        }
        cleaned.removed.push(path);
        removable.push((pool, number));
    }
    Ok(removable)
}

fn remove(
    executor: &Executor,
    item: &Item,
    worktrees: &[(Pool, u32)],
    options: Options,
    listener: &dyn Listener,
) -> Result<()> {
    let git = executor.git;
    // An attempt whose lead was killed is ended first, so that the next one starts from its files.
    // With a launcher, the attempt may still be running on a node.
    for start in item.open_attempts().map(|open| &open.start) {
        if start.claim.is_none()
            && !item.oversight.discarded
            && worktrees.contains(&(Pool::Members, start.worktree))
            && executor.config.launcher.is_none()
        {
            finish::interrupt(&Session::open(git, item.id(), listener)?.without_commands(), start)?;
        }
    }
    for (pool, number) in worktrees {
        pool::remove(executor, *pool, *number)?;
    }
    pool::remove_unused(executor)?;
    pool::remove_unused(&Executor::for_verifying(git, item))?;
    snapshot::forget(git, item.id());
    // An open claim's brief lies among the logs.
    if options.logs && item.open_attempts().all(|open| open.start.claim.is_none()) {
        for logs in local::log_dirs(git, item.id()) {
            files::remove(&logs)?;
        }
    }
    Ok(())
}
