//! The user's own checkouts. The lead only reads them, except that `land` fast-forwards one.

use std::fs;
use std::path::{Path, PathBuf};

use super::program::Call;
use super::{Git, from_git2, refs};
use crate::error::{Context, Error, Result};
use crate::model::id::Oid;
use crate::model::path::RepoPath;

impl Git {
    /// The current commit, and its branch unless `HEAD` is detached.
    pub fn head(&self) -> Result<(Oid, Option<String>)> {
        let head = self.with_objects(|repository| {
            let head = repository.head()?;
            let name = String::from_utf8_lossy(head.name_bytes());
            let branch = name.strip_prefix("refs/heads/").map(str::to_owned);
            Ok((from_git2(head.peel_to_commit()?.id()), branch))
        });
        match head {
            Err(fault) if fault.code() == git2::ErrorCode::UnbornBranch => Err(Error::input(
                "this repository has no commits yet",
            )
            .hint(
                "commit the handoff's sources and .exec-lead/config.toml: git add -A && git commit",
            )),
            head => head.cannot("read HEAD"),
        }
    }

    /// The checkout that holds the git directory, or the current one if none does.
    pub fn main_checkout(&self) -> &Path {
        match self.common_dir.parent() {
            Some(parent) if self.common_dir.ends_with(".git") => parent,
            _ => &self.root,
        }
    }

    /// Every checkout of this repository. That includes claims, but not the worktrees of the pools,
    /// which have repositories of their own.
    pub fn checkouts(&self) -> Vec<PathBuf> {
        let mut checkouts = vec![self.root.clone(), self.main_checkout().to_owned()];
        checkouts.extend(self.linked_worktrees().map(|(folder, _)| folder));
        checkouts.sort();
        checkouts.dedup();
        checkouts
    }

    /// Whether git ignores any of `paths`, so that `git add` would refuse it.
    pub fn ignores<'a>(&self, paths: impl Iterator<Item = &'a RepoPath>) -> Result<bool> {
        let names: String = paths.map(|path| format!("./{path}\0")).collect();
        let mut call = self
            .call(&["check-ignore", "--stdin", "-z"])
            .env("GIT_LITERAL_PATHSPECS", "0")
            .input(names);
        let output = call.output()?;
        match output.status.code() {
            Some(code @ (0 | 1)) => Ok(code == 0),
            _ => Err(call.failure(&output)),
        }
    }

    /// The worktree in which `branch` is checked out, if there is one.
    pub fn checkout_of(&self, branch: &str) -> Result<Option<PathBuf>> {
        let wanted = refs::branch(branch);
        let folder_if_on_branch = |repository: git2::Repository| {
            let head = repository.find_reference("HEAD").ok()?;
            if head.symbolic_target_bytes()? != wanted.as_bytes() {
                return None;
            }
            repository.workdir()?.canonicalize().ok()
        };
        let main = git2::Repository::open(&self.common_dir).cannot("open the repository")?;
        let mut linked = self.linked_worktrees().map(|(_, git_dir)| git_dir);
        Ok(folder_if_on_branch(main).or_else(|| {
            linked.find_map(|it| folder_if_on_branch(git2::Repository::open(it).ok()?))
        }))
    }

    /// Whether some worktree is in the middle of a rebase of `branch`, which detaches its HEAD.
    pub fn is_being_rebased(&self, branch: &str) -> bool {
        let wanted = refs::branch(branch);
        let linked = self.linked_worktrees().map(|(_, git_dir)| git_dir);
        linked.chain([self.common_dir.clone()]).any(|git_dir| {
            ["rebase-merge/head-name", "rebase-apply/head-name"].iter().any(|file| {
                fs::read_to_string(git_dir.join(file)).is_ok_and(|name| name.trim_end() == wanted)
            })
        })
    }

    /// The remote's branch that `branch` tracks, such as `upstream/main`.
    pub fn upstream_of(&self, branch: &str) -> Option<String> {
        let name = refs::branch(branch);
        let found = self.with_objects(|repository| repository.branch_upstream_name(&name)).ok()?;
        String::from_utf8_lossy(&found).strip_prefix("refs/remotes/").map(str::to_owned)
    }

    /// Runs `git merge --ff-only` in `checkout`, with the user's hooks. Git keeps uncommitted
    /// edits, or refuses.
    pub fn fast_forward(&self, checkout: &Path, commit: &Oid) -> Result<()> {
        let merge = ["merge", "--ff-only", "--no-autostash", "--quiet", commit.as_str()];
        Call::as_user(checkout, &merge).run()
    }

    /// The path of `file` from the repository's root, or `None` if it lies outside.
    pub fn repo_path_of(&self, file: &Path) -> Option<RepoPath> {
        let file = std::path::absolute(file).ok()?;
        let real = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
        Some(RepoPath::from_git(real.strip_prefix(&self.root).ok()?.to_string_lossy()))
    }

    /// The root of the checkout that holds `folder`, if that checkout shares history with this
    /// repository.
    pub fn clone_at(&self, folder: &Path) -> Option<PathBuf> {
        let top = folder.ancestors().find(|it| it.join(".git").exists())?;
        let other = Self::open(top).ok()?;
        let roots = other.call(&["rev-list", "--max-parents=0", "HEAD", "--"]).text().ok()?;
        let mut roots = roots.lines().filter_map(|root| root.parse().ok());
        let has_our_head = self.head().is_ok_and(|(head, _)| other.has_commit(&head));
        (has_our_head || roots.any(|root| self.has_commit(&root))).then_some(other.root)
    }

    /// The branch that is checked out, even if it has no commit yet.
    pub fn branch_name(&self) -> Option<String> {
        let repository = self.objects();
        let head = repository.find_reference("HEAD").ok()?;
        let name = String::from_utf8_lossy(head.symbolic_target_bytes()?);
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// Where git looks for hooks, by the user's own configuration.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        let asked = Call::as_user(&self.root, &["rev-parse", "--git-path", "hooks"]);
        Ok(self.root.join(asked.env("GIT_DIR", &self.git_dir).text()?))
    }

    /// The folder and the git directory of each linked worktree that git knows of, even if the
    /// folder has been deleted.
    pub fn linked_worktrees(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        let entries = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten();
        entries.flatten().filter_map(|entry| {
            let pointer = fs::read_to_string(entry.path().join("gitdir")).ok()?;
            let folder = entry.path().join(pointer.trim_end_matches('\n')).parent()?.to_owned();
            Some((folder.canonicalize().unwrap_or(folder), entry.path()))
        })
    }
}
