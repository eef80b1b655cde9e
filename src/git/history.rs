//! Questions about history: which commits there are, what they change, and which contains which.
//!
//! A `selection` is a list of arguments for `git rev-list`, such as `[tip, "--not", base]`.

use super::{Git, refs, to_git2};
use crate::error::{Error, Result};
use crate::model::id::Oid;
use crate::model::path::RepoPath;

pub struct ListedCommit {
    pub id: Oid,
    pub parents: Vec<Oid>,
    /// One `Key: value` on each line.
    pub trailers: String,
}

impl Git {
    /// The commit that a revision names, if this repository has it.
    pub fn commit_named(&self, revision: &str) -> Result<Option<Oid>> {
        let call = self.call(&["rev-parse", "--verify", "--quiet", "--end-of-options"]);
        let output = call.args([format!("{revision}^{{commit}}")]).output()?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().parse().ok())
    }

    /// The tip of `branch` in this clone, then its tip on `origin` as last fetched. One that does
    /// not exist is left out.
    pub fn branch_tips(&self, branch: &str) -> Vec<Oid> {
        let names = [refs::branch(branch), format!("refs/remotes/origin/{branch}")];
        names.iter().filter_map(|name| self.resolve(name).ok()?).collect()
    }

    /// The commits of `selection`, parents first.
    pub fn list_commits(&self, selection: &[&str]) -> Result<Vec<ListedCommit>> {
        let format = "--format=%H %P%x00%(trailers:only,unfold)%x00";
        let call =
            self.call(&["rev-list", "--topo-order", "--reverse", "--no-commit-header", format]);
        let fields = call.args(selection).args(["--"]).fields()?;
        let listed = |pair: &[String]| {
            let ids = pair[0].split_whitespace().map(str::parse);
            let mut ids = ids.collect::<Result<Vec<Oid>, _>>().map_err(Error::environment)?;
            Ok(ListedCommit { id: ids.remove(0), parents: ids, trailers: pair[1].clone() })
        };
        fields.chunks_exact(2).map(listed).collect()
    }

    /// The paths that the commits of `selection` change. Merge commits are ignored.
    pub fn paths_changed_by(&self, selection: &[&str]) -> Result<Vec<RepoPath>> {
        let ids = self.call(&["rev-list"]).args(selection).args(["--"]).bytes()?;
        let diff = ["diff-tree", "--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id"];
        let paths = self.call(&diff).input(ids).fields()?;
        Ok(paths.into_iter().map(RepoPath::from_git).collect())
    }

    /// The patch id of each of `changes`. A change is a commit and what to compare it with, which
    /// for `None` is its parent.
    ///
    /// Two changes have the same id if they add and remove the same lines, wherever in their files.
    /// An empty change is left out of the result.
    pub fn patch_ids(&self, changes: &[(&Oid, Option<&Oid>)]) -> Result<Vec<(Oid, String)>> {
        let line = |(to, from): &(&Oid, Option<&Oid>)| match from {
            Some(from) => format!("{to} {from}\n"),
            None => format!("{to}\n"),
        };
        let diff =
            ["diff-tree", "--stdin", "-p", "-U0", "--full-index", "--no-renames", "--no-ext-diff"];
        let patches =
            self.call(&diff).input(changes.iter().map(line).collect::<String>()).bytes()?;
        let ids = self.call(&["patch-id", "--stable"]).input(patches).text()?;
        let pairs = ids.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.filter_map(|(id, commit)| Some((commit.parse().ok()?, id.to_owned()))).collect())
    }

    /// The commits of `selection` that change one of `paths`. Merge commits are ignored.
    pub fn commits_changing(&self, selection: &[&str], paths: &[RepoPath]) -> Result<Vec<Oid>> {
        let names = paths.iter().filter(|path| !path.as_str().contains('\n'));
        let input: String = names.map(|path| format!("{path}\n")).collect();
        let call =
            self.call(&["rev-list", "--stdin", "--no-merges", "--full-history"]).args(selection);
        let ids = call.input(format!("--\n{input}")).text()?;
        Ok(ids.lines().filter_map(|id| id.parse().ok()).collect())
    }

    /// Whether `commit` is `ancestor` or descends from it. It is an error if git cannot tell, as
    /// when either commit is missing. This starts the `git` program.
    pub fn contains(&self, commit: &Oid, ancestor: &Oid) -> Result<bool> {
        let mut call =
            self.call(&["merge-base", "--is-ancestor", ancestor.as_str(), commit.as_str()]);
        let output = call.output()?;
        match output.status.code() {
            Some(0) => Ok(true),
            Some(1) => Ok(false),
            _ => Err(call.failure(&output)),
        }
    }

    /// The newest commit that both descend from.
    pub fn merge_base(&self, one: &Oid, other: &Oid) -> Option<Oid> {
        self.call(&["merge-base", one.as_str(), other.as_str()]).oid().ok()
    }

    /// As [`Git::contains`], but answers false if it cannot tell, and starts no process. It is for
    /// commits that this clone may lack, such as those that another clone's state names.
    pub fn is_known_to_contain(&self, commit: &Oid, ancestor: &Oid) -> bool {
        let walk = |repository: &git2::Repository| {
            repository.graph_descendant_of(to_git2(commit)?, to_git2(ancestor)?)
        };
        commit == ancestor || self.with_objects(walk).unwrap_or(false)
    }
}
