//! Lists commits, and works out the trees that undoing or merging them gives.

use super::{Git, refs};
use crate::error::{Error, Result};
use crate::model::id::Oid;
use crate::model::path::RepoPath;

pub struct Listed {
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

    /// Where a branch is in this clone, and then where it was last seen on `origin`.
    pub fn copies_of(&self, branch: &str) -> Vec<Oid> {
        let names = [refs::branch(branch), format!("refs/remotes/origin/{branch}")];
        names.iter().filter_map(|name| self.resolve(name).ok()?).collect()
    }

    /// The commits that `selection`, in the words of `git rev-list`, gives. Parents come first.
    pub fn list(&self, selection: &[&str]) -> Result<Vec<Listed>> {
        let format = "--format=%H %P%x00%(trailers:only,unfold)%x00";
        let call =
            self.call(&["rev-list", "--topo-order", "--reverse", "--no-commit-header", format]);
        let fields = call.args(selection).args(["--"]).fields()?;
        let listed = |pair: &[String]| {
            let ids = pair[0].split_whitespace().map(str::parse);
            let mut ids = ids.collect::<Result<Vec<Oid>, _>>().map_err(Error::environment)?;
            Ok(Listed { id: ids.remove(0), parents: ids, trailers: pair[1].clone() })
        };
        fields.chunks_exact(2).map(listed).collect()
    }

    /// The paths that the commits of `selection` change. Merges count for nothing.
    pub fn touched(&self, selection: &[&str]) -> Result<Vec<RepoPath>> {
        let ids = self.call(&["rev-list"]).args(selection).args(["--"]).bytes()?;
        let diff = ["diff-tree", "--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id"];
        let paths = self.call(&diff).input(ids).fields()?;
        Ok(paths.into_iter().map(RepoPath::from_git).collect())
    }

    /// An id for the change of each of `changes`, which are a commit and what to compare it with,
    /// or only a commit. Equal ids mean the same lines, wherever in their files. A change of
    /// nothing has none.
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

    /// The commits of `selection` that change one of `paths`. Merges count for nothing.
    pub fn changing(&self, selection: &[&str], paths: &[RepoPath]) -> Result<Vec<Oid>> {
        let names = paths.iter().filter(|path| !path.as_str().contains('\n'));
        let input: String = names.map(|path| format!("{path}\n")).collect();
        let call =
            self.call(&["rev-list", "--stdin", "--no-merges", "--full-history"]).args(selection);
        let ids = call.input(format!("--\n{input}")).text()?;
        Ok(ids.lines().filter_map(|id| id.parse().ok()).collect())
    }

    /// The text files of `commit` that hold one of `words`.
    pub fn files_with(&self, commit: &Oid, words: &[String]) -> Result<Vec<RepoPath>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let grep = ["grep", "-lzIwF", "--no-color", "--full-name", "--no-recurse-submodules"];
        let patterns = words.iter().flat_map(|word| ["-e", word]);
        // It exits with 1 if it finds none.
        let output = self.call(&grep).args(patterns).args([commit.as_str(), "--"]).output()?;
        let found = String::from_utf8_lossy(&output.stdout);
        let paths = found.split_terminator('\0').filter_map(|entry| entry.split_once(':'));
        Ok(paths.map(|(_, path)| RepoPath::from_git(path)).collect())
    }

    /// The top of the checkout that holds `folder`, if that has the same history as this one.
    pub fn clone_at(&self, folder: &std::path::Path) -> Option<std::path::PathBuf> {
        let top = folder.ancestors().find(|it| it.join(".git").exists())?;
        let other = Self::open(top).ok()?;
        let roots = other.call(&["rev-list", "--max-parents=0", "HEAD", "--"]).text().ok()?;
        let mut roots = roots.lines().filter_map(|root| root.parse().ok());
        let has_ours = self.head().is_ok_and(|(head, _)| other.has_commit(&head));
        (has_ours || roots.any(|root| self.has_commit(&root))).then_some(other.root)
    }

    /// The tree of `onto` with `commits` undone in that order, unless they are in conflict.
    pub fn undone(&self, commits: &[Oid], onto: &Oid) -> Result<Option<Oid>> {
        let mut onto = onto.clone();
        for commit in commits {
            let Ok(tree) = self.reverted_tree(commit, &onto)? else { return Ok(None) };
            onto = self.stand_in(&tree, &onto)?;
        }
        self.tree_of(&onto).map(Some)
    }

    /// What git itself makes of merging two commits, with any conflicts marked in the files.
    pub fn merged(&self, ours: &Oid, theirs: &Oid) -> Result<Option<Oid>> {
        let output =
            self.call(&["merge-tree", "--write-tree", ours.as_str(), theirs.as_str()]).output()?;
        Ok(String::from_utf8_lossy(&output.stdout).lines().next().and_then(|it| it.parse().ok()))
    }
}
