//! The user's own checkouts. The lead looks at them, and only `land` changes one.

use std::path::{Path, PathBuf};

use super::program::Call;
use super::{Git, refs, typed};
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
            Ok((typed(head.peel_to_commit()?.id()), branch))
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
        self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git")).unwrap_or(&self.root)
    }

    /// Every checkout of this repository. The lead's own worktrees are none, but claims are.
    pub fn checkouts(&self) -> Vec<PathBuf> {
        let mut checkouts = vec![self.root.clone(), self.main_checkout().to_owned()];
        checkouts.extend(self.linked_worktrees().map(|(folder, _)| folder));
        checkouts.sort();
        checkouts.dedup();
        checkouts
    }

    /// The files at or below `paths` that differ from `HEAD`, untracked and ignored ones included.
    pub fn uncommitted(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        if self.objects().is_bare() {
            return Ok(Vec::new());
        }
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignored",
            "--",
        ];
        let entries = self.call(&status).args(paths.iter().map(RepoPath::as_str)).fields()?;
        Ok(entries.iter().filter_map(|entry| entry.get(3..)).map(RepoPath::from_git).collect())
    }

    /// Whether `git add` would refuse one of `paths`.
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
        let has_it = |repository: git2::Repository| {
            let head = repository.find_reference("HEAD").ok()?;
            head.symbolic_target_bytes().filter(|target| *target == wanted.as_bytes())?;
            repository.workdir()?.canonicalize().ok()
        };
        let main = git2::Repository::open(&self.common_dir).cannot("open the repository")?;
        let mut linked = self.linked_worktrees().map(|(_, git_dir)| git_dir);
        Ok(has_it(main).or_else(|| linked.find_map(|it| has_it(git2::Repository::open(it).ok()?))))
    }

    /// `git merge --ff-only` in `checkout`: it keeps uncommitted edits, or refuses.
    pub fn fast_forward(&self, checkout: &Path, commit: &Oid) -> Result<()> {
        let merge = ["merge", "--ff-only", "--no-autostash", "--quiet", commit.as_str()];
        Call::as_user(checkout, &merge).run()
    }

    /// A file's path from the repository's root, if it lies inside.
    pub fn locate(&self, file: &Path) -> Option<RepoPath> {
        let file = std::path::absolute(file).ok()?;
        let real = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
        Some(RepoPath::from_git(real.strip_prefix(&self.root).ok()?.to_string_lossy()))
    }
}
