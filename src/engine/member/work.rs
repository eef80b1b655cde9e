//! Makes a tree of the files in a member's worktree. New files that must not be committed by accident,
//! such as keys and large binaries, are left out.

use std::fs;
use std::path::Path;

use super::left_out;
use crate::engine::exec::{Executor, logs, setup};
use crate::error::Result;
use crate::git::tree::Tree;
use crate::git::worktree::Worktree;
use crate::model::attempt::AttemptId;
use crate::model::files::Files;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::path::{Pattern, RepoPath};
use crate::model::proof::Proof;
use crate::model::role::Role;
use crate::ops::Listener;
use crate::rules::roles::excluded_files;
use crate::sys::text;

pub struct Work {
    pub tree: Oid,
    /// Sentences that name the new files which are not in `tree`, and say why.
    left_out: Vec<String>,
}

/// The files that the tasks of `proof` name.
pub fn named_files(item: &Item, proof: Option<&Proof>) -> Vec<Pattern> {
    let tasks = proof.into_iter().flat_map(|proof| item.tasks_of(proof));
    tasks.flat_map(|task| task.files.iter().chain(&task.may_change)).cloned().collect()
}

/// `start` is the commit that the member started on. A file that matches `named` is never left out.
pub fn take(
    executor: &Executor,
    worktree: &Worktree,
    named: &[Pattern],
    start: &Oid,
) -> Result<Work> {
    let tracked = executor.git.tree(start);
    let mut left_out = Vec::new();
    let tree = worktree.snapshot_of(&setup::ignored_patterns(executor, worktree), |file| {
        let path = RepoPath::from_git(file.to_string_lossy());
        if excluded_files::is_agents_own(&path) {
            return tracked.entry(&path).is_some()
                || excluded_files::is_named(&path, named, &executor.workspace);
        }
        let Some(reason) = reason_to_leave_out(&worktree.path.join(file), &path) else {
            return true;
        };
        if tracked.entry(&path).is_some()
            || excluded_files::is_named(&path, named, &executor.workspace)
            || was_moved(worktree, &tracked, &path)
        {
            return true;
        }
        left_out.push(left_out::by_the_lead(&path, reason));
        false
    })?;
    left_out.extend(left_out::by_gitignore(executor, worktree, start, &tree)?);
    Ok(Work { tree, left_out })
}

/// Whether the file at `path` has the name or the content of a tracked file that is gone. The member
/// has then moved it, and leaving it out would delete it from the branch.
fn was_moved(worktree: &Worktree, tracked: &Tree, path: &RepoPath) -> bool {
    let is_gone = |old: &&RepoPath| fs::symlink_metadata(worktree.path.join(old.as_str())).is_err();
    let gone: Vec<_> = tracked.paths().iter().filter(is_gone).collect();
    if gone.iter().any(|old| old.file_name() == path.file_name()) {
        return true;
    }
    let contents: Vec<_> = gone.iter().filter_map(|old| Some(tracked.entry(old)?.oid)).collect();
    !contents.is_empty()
        && worktree.id_of(Path::new(path.as_str())).is_ok_and(|id| contents.contains(&id))
}

fn reason_to_leave_out(file: &Path, path: &RepoPath) -> Option<&'static str> {
    let found = fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file)?;
    let start = text::head(file, excluded_files::START_BYTES).unwrap_or_default();
    excluded_files::reason(path, found.len(), &start)
}

impl Work {
    /// Says what was left out, in the member's `log` and to whoever watches the run.
    pub fn report_left_out(
        &self,
        attempt: &AttemptId,
        log: &Path,
        listener: &dyn Listener,
    ) -> Result<()> {
        // Nothing of a validator's is committed anyway.
        if attempt.role == Role::Validate {
            return Ok(());
        }
        for said in &self.left_out {
            logs::add_note(log, said)?;
            listener.note(&format!("{attempt}: {said}"));
        }
        Ok(())
    }
}
