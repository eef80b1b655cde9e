//! Applies a commit's change on another commit, without a worktree.

use super::program::Call;
use super::{Git, raw, typed};
use crate::error::{Context, Result};
use crate::model::id::Oid;

pub enum Replay {
    Applied(Oid),
    /// The change is there already.
    Empty,
    /// The files in conflict.
    Conflict(Vec<String>),
}

impl Git {
    /// `commit` itself if `onto` is its parent.
    pub fn replay(&self, commit: &Oid, onto: &Oid) -> Result<Replay> {
        if self.parent_of(commit)? == *onto {
            return Ok(Replay::Applied(commit.clone()));
        }
        Ok(match self.replayed_tree(commit, onto)? {
            Err(files) => Replay::Conflict(files),
            Ok(tree) if tree == self.tree_of(onto)? => Replay::Empty,
            Ok(tree) => Replay::Applied(self.commit(&tree, onto, &self.message_of(commit)?)?),
        })
    }

    /// The tree that a replay gives, or the files in conflict.
    pub fn replayed_tree(&self, commit: &Oid, onto: &Oid) -> Result<Result<Oid, Vec<String>>> {
        self.await_collector();
        let stand_in = self.stand_in(&self.tree_of(onto)?, &self.parent_of(commit)?)?;
        // A guessed folder rename could carry a new file across a role's boundary.
        let settings = ["merge.directoryRenames=false"];
        let merge = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"];
        let mut call = Call::plumbing(&self.root, &settings, &merge)
            .env("GIT_DIR", &self.git_dir)
            .args([stand_in.as_str(), commit.as_str()]);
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
        let inverse = self.stand_in(&self.tree_of(&self.parent_of(commit)?)?, commit)?;
        self.replayed_tree(&inverse, onto)
    }

    /// Whether undoing all that changed between `from` and `to` would leave `commit` as it is.
    pub fn has_none_of(&self, commit: &Oid, from: &Oid, to: &Oid) -> Result<bool> {
        let inverse = self.stand_in(&self.tree_of(from)?, to)?;
        Ok(self.replayed_tree(&inverse, commit)? == Ok(self.tree_of(commit)?))
    }

    /// A commit of `tree` on `parent`, which makes `parent` the merge base. Git 2.39 has no
    /// `--merge-base`.
    pub(super) fn stand_in(&self, tree: &Oid, parent: &Oid) -> Result<Oid> {
        let write = |repository: &git2::Repository| {
            let (tree, parent) =
                (repository.find_tree(raw(tree)?)?, repository.find_commit(raw(parent)?)?);
            repository.commit(
                None,
                &parent.author(),
                &parent.committer(),
                "replay",
                &tree,
                &[&parent],
            )
        };
        self.with_objects(write).map(typed).cannot("prepare a replay")
    }
}
