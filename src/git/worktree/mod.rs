//! The lead's worktrees: making one, filling it with a commit's files, and removing it.
//!
//! A worktree in which the lead starts commands has [a private
//! repository](super::private_repository). One that a person has claimed is a linked worktree of
//! the user's repository. For both kinds the lead keeps its own index outside the folder, so
//! nothing that happens to the worktree's index, `HEAD` or `.git` changes what the lead sees there.

mod rescue;
mod snapshot;
mod submodule;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::program::Call;
use super::{Git, lfs};
use crate::error::{Context, Result};
use crate::model::id::Oid;
use crate::sys::lock::Lock;
use crate::sys::{failpoint, files, text};

/// These override the user's settings, so that a worktree holds every file and its index is one
/// file that can be copied.
const SETTINGS: [&str; 7] = [
    NO_SPARSE_CHECKOUT,
    lfs::SEARCH_ALL_REMOTES,
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "core.bare=false",
    "submodule.recurse=false",
];

const NO_SPARSE_CHECKOUT: &str = "core.sparseCheckout=false";

/// Entries of a git directory that show a half-done operation, each with the operation's name.
const UNFINISHED: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

pub struct Worktree<'a> {
    git: &'a Git,
    pub path: PathBuf,
    /// The lead's own index of the worktree.
    index: PathBuf,
}

impl<'a> Worktree<'a> {
    /// The worktree at `path`, which need not exist yet. The caller makes sure that nobody else
    /// uses it.
    pub fn at(git: &'a Git, path: PathBuf) -> Self {
        Self { git, index: path.with_extension("index"), path }
    }

    /// The path of a file or folder that belongs to this worktree but lies next to it, not in it.
    pub fn sibling_path(&self, extension: &str) -> PathBuf {
        self.index.with_extension(extension)
    }

    fn submodule_indexes(&self) -> PathBuf {
        self.sibling_path("submodules")
    }

    pub fn exists(&self) -> bool {
        self.path.is_dir() && self.index.is_file()
    }

    /// Whether it exists, and is not one that a person has claimed.
    pub fn is_private(&self) -> bool {
        self.exists() && self.linked_git_dir().is_none()
    }

    /// Its git directory inside the user's, if it is a linked worktree.
    fn linked_git_dir(&self) -> Option<PathBuf> {
        let mut linked = self.git.linked_worktrees();
        linked.find(|(folder, _)| *folder == self.path).map(|(_, git_dir)| git_dir)
    }

    /// The git directory that a command in the worktree uses.
    fn git_dir(&self) -> PathBuf {
        self.linked_git_dir().unwrap_or(self.path.join(".git"))
    }

    /// A call of git on these files, with the user's repository and the lead's index.
    fn call(&self, args: &[&str]) -> Call {
        Call::plumbing(&self.path, &SETTINGS, args)
            .env("GIT_DIR", &self.git.common_dir)
            .env("GIT_WORK_TREE", &self.path)
            .env("GIT_INDEX_FILE", &self.index)
    }

    /// Runs a `git worktree` command on this worktree. It takes a lock, because such commands can
    /// fail when they run side by side.
    fn run_worktree_command(&self, args: &[&str], commit: Option<&Oid>) -> Result<()> {
        let _lock =
            Lock::wait_for("the lock on worktrees", &self.git.lock_dir().join("worktrees"))?;
        let call = Call::plumbing(&self.git.common_dir, &[NO_SPARSE_CHECKOUT], args)
            .env("GIT_DIR", &self.git.common_dir);
        call.args([&self.path]).args(commit.map(Oid::as_str)).run()
    }

    /// Makes the files those of `commit`, in a new private repository with `HEAD` detached at it.
    /// Untracked files are deleted, except those that match a gitignore pattern in `keep`.
    pub fn reset(&self, commit: &Oid, keep: &[String]) -> Result<()> {
        let is_new = !self.is_private();
        if is_new {
            self.remove()?;
            text::make_parent(&self.index)?;
        }
        self.git.create_private_repository(&self.path.join(".git"), commit)?;
        failpoint::pass();
        self.check_out(commit)?;
        if !is_new {
            self.call(&["clean", "-ffdxq"])
                .args(keep.iter().flat_map(|pattern| ["-e", pattern]))
                .run()?;
        }
        self.fill_submodules()?;
        failpoint::pass();
        Ok(())
    }

    /// Makes the worktree anew for a person: as a linked worktree at `commit`, on a new branch
    /// whose full ref name is `name`.
    pub fn link(&self, name: &str, commit: &Oid) -> Result<()> {
        self.remove()?;
        text::make_parent(&self.path)?;
        let add = ["worktree", "add", "--force", "--force", "--detach", "--no-checkout"];
        self.run_worktree_command(&add, Some(commit))?;
        let git_dir = self.linked_git_dir().ok_or("git did not set it up");
        let git_dir = git_dir.cannot(format_args!("use {}", self.path.display()))?;
        self.check_out(commit)?;
        self.fill_submodules()?;
        self.git.swap_ref(name, None, commit, "exec-lead: claim")?;
        self.call(&["symbolic-ref", "HEAD", name]).env("GIT_DIR", git_dir).run()
    }

    /// Makes a private repository at `git_dir`, which a command in a linked worktree can use in
    /// place of the user's.
    pub fn make_private_repository(&self, git_dir: &Path, commit: &Oid) -> Result<()> {
        self.git.create_private_repository(git_dir, commit)?;
        self.copy_index_to(git_dir)
    }

    /// The name of the git operation, such as a rebase, that was left half done in the worktree.
    pub fn unfinished(&self) -> Option<&'static str> {
        let git_dir = self.git_dir();
        UNFINISHED.into_iter().find(|(name, _)| git_dir.join(name).exists()).map(|(_, what)| what)
    }

    /// Makes the tracked files those of `commit`, and leaves `HEAD` and untracked files alone.
    pub fn check_out(&self, commit: &Oid) -> Result<()> {
        files::remove(&self.sibling_path("index.lock"))?;
        self.call(&["read-tree", "--reset", "-u", commit.as_str()]).run()?;
        let git_dir = self.git_dir();
        if git_dir.is_dir() && !git_dir.is_symlink() {
            self.copy_index_to(&git_dir)?;
        }
        Ok(())
    }

    fn copy_index_to(&self, git_dir: &Path) -> Result<()> {
        // A command may have replaced the index with a symbolic link, which the copy would follow.
        files::remove(&git_dir.join("index"))?;
        fs::copy(&self.index, git_dir.join("index")).cannot("copy an index")?;
        Ok(())
    }

    /// Updates the file times in the lead's index, so that [`Worktree::check_out`] does not rewrite files
    /// whose content is unchanged.
    pub fn refresh_index(&self) -> Result<()> {
        self.call(&["update-index", "-q", "--ignore-submodules", "--refresh"]).output()?;
        Ok(())
    }

    /// Dates the private repository's index into the future, so that `git status` in the worktree
    /// reads no file until the next [`Worktree::check_out`]. Git otherwise reads every file that is as
    /// new as the index, to see whether it has changed.
    pub fn postdate_own_index(&self) {
        let later = SystemTime::now() + Duration::from_secs(2);
        let _ = fs::File::open(self.path.join(".git/index")).and_then(|it| it.set_modified(later));
    }

    /// Rebuilds the lead's index from `commit` if it is missing, and leaves the files alone.
    pub fn ensure_index(&self, commit: &Oid) -> Result<()> {
        if self.exists() {
            return Ok(());
        }
        text::make_parent(&self.index)?;
        self.call(&["read-tree", commit.as_str()]).run()
    }

    fn forget_index(&self) -> Result<()> {
        files::remove(&self.index)
    }

    /// Deletes the worktree. The caller must have saved any work in it.
    pub fn remove(&self) -> Result<()> {
        for submodule in self.submodules().unwrap_or_default() {
            submodule.remove()?;
        }
        let is_linked = self.linked_git_dir().is_some();
        for own in [self.index.clone(), self.sibling_path("attempt"), self.submodule_indexes()] {
            files::remove(&own)?;
        }
        files::remove(&self.path)?;
        failpoint::pass();
        if is_linked {
            // The folder is gone, so this only unregisters the worktree. It fails if git has pruned
            // the worktree already, which is harmless.
            let _ = self.run_worktree_command(&["worktree", "remove", "--force", "--force"], None);
        }
        Ok(())
    }
}
