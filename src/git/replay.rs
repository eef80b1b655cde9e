//! Replays, reverts and merges commits without a worktree.

use super::program::Call;
use super::{Git, from_git2, to_git2};
use crate::error::{Context, Result};
use crate::model::id::Oid;

pub enum Replay {
    Applied(Oid),
    /// The other commit has the change already.
    Empty,
    /// The files in conflict.
    Conflict(Vec<String>),
}

impl Git {
    /// Applies the change of `commit` on `onto`, as `git cherry-pick` would. If `onto` is its
    /// parent, the result is `commit` itself.
    pub fn replay(&self, commit: &Oid, onto: &Oid) -> Result<Replay> {
        if self.parent_of(commit)? == *onto {
            return Ok(Replay::Applied(commit.clone()));
        }
        Ok(match self.replayed_tree(commit, onto)? {
            Err(files) => Replay::Conflict(files),
            Ok(tree) if tree == self.tree_of(onto)? => Replay::Empty,
            Ok(tree) => Replay::Applied(self.copy_commit(commit, &tree, onto)?),
        })
    }

    /// The tree that a replay gives, or the files in conflict.
    pub fn replayed_tree(&self, commit: &Oid, onto: &Oid) -> Result<Result<Oid, Vec<String>>> {
        self.wait_for_gc();
        let ours = self.temporary_commit(&self.tree_of(onto)?, &self.parent_of(commit)?)?;
        // If git guessed that a folder was renamed, it could move a new file to a place that its
        // role may not change.
        let settings = ["merge.directoryRenames=false"];
        let merge = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"];
        let mut call = Call::plumbing(&self.root, &settings, &merge)
            .env("GIT_DIR", &self.git_dir)
            .args([ours.as_str(), commit.as_str()]);
        let output = call.output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let mut fields = text.split_terminator('\0');
        // Exit 1 means a conflict or a bad revision. Only a conflict prints a tree.
        match fields.next().and_then(|tree| tree.parse().ok()) {
            Some(tree) if output.status.success() => Ok(Ok(tree)),
            Some(_) => Ok(Err(fields.map(str::to_owned).collect())),
            None => Err(call.failure(&output)),
        }
    }

    /// The tree of `onto` without `commit`'s change, or the files in conflict.
    pub fn reverted_tree(&self, commit: &Oid, onto: &Oid) -> Result<Result<Oid, Vec<String>>> {
        let inverse = self.temporary_commit(&self.tree_of(&self.parent_of(commit)?)?, commit)?;
        self.replayed_tree(&inverse, onto)
    }

    /// The files in which the changes between `from` and `to` are in conflict with `onto`.
    pub fn conflicts(&self, from: &Oid, to: &Oid, onto: &Oid) -> Result<Vec<String>> {
        let whole = self.temporary_commit(&self.tree_of(to)?, from)?;
        Ok(self.replayed_tree(&whole, onto)?.err().unwrap_or_default())
    }

    /// Whether `commit` has none of the changes between `from` and `to`, so that undoing them would
    /// leave its tree as it is.
    pub fn has_none_of(&self, commit: &Oid, from: &Oid, to: &Oid) -> Result<bool> {
        let inverse = self.temporary_commit(&self.tree_of(from)?, to)?;
        Ok(self.replayed_tree(&inverse, commit)? == Ok(self.tree_of(commit)?))
    }

    /// Writes a commit of `tree` on `parent`, which no ref will name. Merging with it makes
    /// `parent` the merge base, which git 2.39 has no option for.
    fn temporary_commit(&self, tree: &Oid, parent: &Oid) -> Result<Oid> {
        let write = |repository: &git2::Repository| {
            let tree = repository.find_tree(to_git2(tree)?)?;
            let parent = repository.find_commit(to_git2(parent)?)?;
            repository.commit(
                None,
                &parent.author(),
                &parent.committer(),
                "replay",
                &tree,
                &[&parent],
            )
        };
        self.with_objects(write).map(from_git2).cannot("prepare a replay")
    }

    /// The tree of `onto` with `commits` reverted in the order given, or `None` on a conflict.
    pub fn tree_without(&self, commits: &[Oid], onto: &Oid) -> Result<Option<Oid>> {
        let mut onto = onto.clone();
        for commit in commits {
            let Ok(tree) = self.reverted_tree(commit, &onto)? else { return Ok(None) };
            onto = self.temporary_commit(&tree, &onto)?;
        }
        self.tree_of(&onto).map(Some)
    }

    /// The tree that git gives for a merge of two commits, with conflict markers in its files if
    /// there are conflicts. `None` if git cannot merge them at all.
    pub fn merged_tree(&self, ours: &Oid, theirs: &Oid) -> Result<Option<Oid>> {
        let output =
            self.call(&["merge-tree", "--write-tree", ours.as_str(), theirs.as_str()]).output()?;
        Ok(String::from_utf8_lossy(&output.stdout).lines().next().and_then(|it| it.parse().ok()))
    }
}
