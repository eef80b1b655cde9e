//! One of the lead's worktrees.
//!
//! One in which the lead starts commands has [a repository of its own](super::private). One that a
//! person has claimed is a linked worktree of the user's repository. For both, the lead keeps an
//! index beside the folder, so nothing that happens to the worktree's own index, `HEAD` or `.git`
//! changes what the lead sees there.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::program::Call;
use super::submodule::Submodule;
use super::{Git, private};
use crate::error::{Context, Result};
use crate::model::id::Oid;
use crate::sys::failpoint;
use crate::sys::lock::Lock;
use crate::sys::text;

/// A pool's worktrees hold every file, and their index is one file that can be copied.
const SETTINGS: [&str; 6] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "core.bare=false",
    "submodule.recurse=false",
];

/// What shows, in a worktree's git directory, that an operation is half done.
const UNFINISHED: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// Local refs that keep work which would otherwise go with a worktree.
const RESCUED: &str = "refs/exec-lead-rescued";

pub struct Worktree<'a> {
    pub(super) git: &'a Git,
    pub path: PathBuf,
    pub(super) index: PathBuf,
}

impl<'a> Worktree<'a> {
    /// It need not exist yet. The caller makes sure that nobody else uses it.
    pub fn at(git: &'a Git, path: PathBuf) -> Self {
        Self { git, index: path.with_extension("index"), path }
    }

    /// A file or folder that belongs to this worktree and lies outside it.
    pub fn beside(&self, extension: &str) -> PathBuf {
        self.index.with_extension(extension)
    }

    pub(super) fn submodule_indexes(&self) -> PathBuf {
        self.beside("submodules")
    }

    pub fn exists(&self) -> bool {
        self.path.is_dir() && self.index.is_file()
    }

    /// Its folder in the user's git directory, if it is a linked worktree.
    fn linked_git_dir(&self) -> Option<PathBuf> {
        let mut linked = self.git.linked_worktrees();
        linked.find(|(folder, _)| *folder == self.path).map(|(_, git_dir)| git_dir)
    }

    pub(super) fn call(&self, args: &[&str]) -> Call {
        Call::plumbing(&self.path, &SETTINGS, args)
            .env("GIT_DIR", &self.git.common_dir)
            .env("GIT_WORK_TREE", &self.path)
            .env("GIT_INDEX_FILE", &self.index)
    }

    /// Git loses races between commands that add or remove linked worktrees.
    fn administer(&self, args: &[&str], commit: Option<&Oid>) -> Result<()> {
        let _lock =
            Lock::wait_for("the lock on worktrees", &self.git.lock_dir().join("worktrees"))?;
        let call = Call::plumbing(&self.git.common_dir, &SETTINGS[..1], args)
            .env("GIT_DIR", &self.git.common_dir);
        call.args([&self.path]).args(commit.map(Oid::as_str)).run()
    }

    /// Makes the files those of `commit`, in a new repository with `HEAD` detached at it. Untracked
    /// files go, but for those that the gitignore patterns in `keep` match. Returns whether the
    /// worktree is new.
    pub fn reset(&self, commit: &Oid, keep: &[String]) -> Result<bool> {
        let is_new = !self.exists() || self.linked_git_dir().is_some();
        if is_new {
            self.remove()?;
            text::make_parent(&self.index)?;
        }
        self.git.lend_to(&self.path.join(".git"), commit)?;
        failpoint::pass();
        self.lay(commit)?;
        if !is_new {
            self.call(&["clean", "-ffdxq"])
                .args(keep.iter().flat_map(|pattern| ["-e", pattern]))
                .run()?;
        }
        self.submodules()?.iter().try_for_each(Submodule::fill)?;
        failpoint::pass();
        Ok(is_new)
    }

    /// Makes it anew for a person: a linked worktree, on the new branch `name` at `commit`.
    pub fn link(&self, name: &str, commit: &Oid) -> Result<()> {
        self.remove()?;
        text::make_parent(&self.path)?;
        let add = ["worktree", "add", "--force", "--force", "--detach", "--no-checkout"];
        self.administer(&add, Some(commit))?;
        let git_dir = self.linked_git_dir().ok_or("git did not set it up");
        let git_dir = git_dir.cannot(format_args!("use {}", self.path.display()))?;
        self.lay(commit)?;
        self.submodules()?.iter().try_for_each(Submodule::fill)?;
        self.git.swap(name, None, commit, "exec-lead: claim")?;
        self.call(&["symbolic-ref", "HEAD", name]).env("GIT_DIR", git_dir).run()
    }

    /// A repository for a command in a linked worktree to use in place of the user's.
    pub fn stand_in_repository(&self, git_dir: &Path, commit: &Oid) -> Result<()> {
        self.git.lend_to(git_dir, commit)?;
        self.copy_index_to(git_dir)
    }

    /// The commit that its `HEAD` names, which is copied into the user's repository if it is new.
    pub fn head(&self) -> Result<Option<Oid>> {
        let Some(head) = self.own_head() else { return Ok(None) };
        self.git.take_from(&self.path, &head)?;
        Ok(Some(head))
    }

    fn own_head(&self) -> Option<Oid> {
        Some(Git::open(&self.path.join(".git")).ok()?.head().ok()?.0)
    }

    /// Keeps the commits that only a branch or the stash of its own repository holds, and returns
    /// their refs. The commits under `HEAD` need none, since their files are in the worktree.
    pub fn rescue_branches(&self) -> Result<Vec<String>> {
        let mut new = private::put_aside(&self.path);
        new.retain(|commit| !self.git.has_commit(commit));
        let mut kept = Vec::new();
        let Ok(own) = Git::open(&self.path.join(".git")) else { return Ok(kept) };
        let head = self.own_head();
        for commit in BTreeSet::from_iter(new) {
            if own.has_commit(&commit) && !head.iter().any(|head| own.descends(head, &commit)) {
                self.git.take_from(&self.path, &commit)?;
                kept.push(self.git.rescue(&commit)?);
            }
        }
        Ok(kept)
    }

    /// The operation of git's that was left half done in it.
    pub fn unfinished(&self) -> Option<&'static str> {
        let git_dir = self.linked_git_dir().unwrap_or(self.path.join(".git"));
        UNFINISHED.into_iter().find(|(name, _)| git_dir.join(name).exists()).map(|(_, what)| what)
    }

    /// Makes the tracked files those of `commit`, and leaves `HEAD` and untracked files alone.
    pub fn lay(&self, commit: &Oid) -> Result<()> {
        remove(&self.beside("index.lock"))?;
        self.call(&["read-tree", "--reset", "-u", commit.as_str()]).run()?;
        let git_dir = self.linked_git_dir().unwrap_or(self.path.join(".git"));
        if git_dir.is_dir() && !git_dir.is_symlink() {
            self.copy_index_to(&git_dir)?;
        }
        Ok(())
    }

    fn copy_index_to(&self, git_dir: &Path) -> Result<()> {
        // A link that a command left in its place must not be written through.
        remove(&git_dir.join("index"))?;
        fs::copy(&self.index, git_dir.join("index")).map(drop).cannot("copy an index")
    }

    /// Tells the lead's index that files whose times have changed are still the same, so that
    /// [`Worktree::lay`] does not write them again.
    pub fn refresh_index(&self) -> Result<()> {
        self.call(&["update-index", "-q", "--ignore-submodules", "--refresh"]).output().map(drop)
    }

    /// Git reads each file that is as young as its index, to see whether it has changed. After
    /// this, and until the next [`Worktree::lay`], a `git status` in the worktree reads none.
    pub fn postdate_own_index(&self) {
        let later = SystemTime::now() + Duration::from_secs(2);
        let _ = fs::File::open(self.path.join(".git/index")).and_then(|it| it.set_modified(later));
    }

    /// Makes the lead's index anew from `commit` if it is gone, and leaves the files alone.
    pub fn ensure_index(&self, commit: &Oid) -> Result<()> {
        if self.exists() {
            return Ok(());
        }
        text::make_parent(&self.index)?;
        self.call(&["read-tree", commit.as_str()]).run()
    }

    pub(super) fn forget_index(&self) -> Result<()> {
        remove(&self.index)
    }

    /// The id that a file of this worktree would have in a commit.
    pub fn id_of(&self, file: &Path) -> Result<Oid> {
        self.call(&["hash-object", "--"]).args([file]).oid()
    }

    /// Untracked paths, ignored ones too. A folder with nothing tracked in it is one entry.
    pub fn untracked(&self, but: &[String]) -> Result<Vec<String>> {
        let listing =
            self.call(&["ls-files", "-z", "--others", "--directory", "--no-empty-directory"]);
        listing.args(but.iter().flat_map(|pattern| ["-x", pattern])).fields()
    }

    /// The tree of the files as they are now, without ignored ones and new ones that `but` matches.
    /// Work inside a submodule is in no tree of this repository's, and is given a ref of its own.
    pub fn snapshot(&self, but: &[String]) -> Result<Oid> {
        self.snapshot_of(but, |_| true)
    }

    /// As [`Worktree::snapshot`], with only those changed files that `is_taken` accepts by their
    /// path. The others never enter the repository.
    pub fn snapshot_of(
        &self,
        but: &[String],
        mut is_taken: impl FnMut(&Path) -> bool,
    ) -> Result<Oid> {
        self.git.await_collector();
        self.submodules()?.iter().try_for_each(|submodule| submodule.rescue(self.git))?;
        remove(&self.beside("index.lock"))?;
        let changed = self.changed(but)?;
        let entries = changed.split_inclusive(|byte| *byte == 0);
        let taken =
            entries.filter(|it| is_taken(Path::new(OsStr::from_bytes(&it[..it.len() - 1]))));
        let paths = taken.collect::<Vec<_>>().concat();
        if !paths.is_empty() {
            self.call(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
                .input(paths)
                .run()?;
        }
        self.call(&["write-tree"]).oid().or_else(|_| {
            // `git gc` knows nothing of this index, and may have deleted what it names.
            self.call(&["add", "--renormalize", "--", "."]).run()?;
            self.call(&["write-tree"]).oid()
        })
    }

    /// The paths that differ from the index, each ended by a NUL.
    ///
    /// Git names a folder that has a repository of its own, as scaffolders make, and passes over its
    /// files. Once the index has an entry in there, it is a folder like any other.
    fn changed(&self, but: &[String]) -> Result<Vec<u8>> {
        let listing =
            ["ls-files", "-z", "--modified", "--deleted", "--others", "--exclude-standard"];
        let mut opened = Vec::new();
        loop {
            let excluded = but.iter().flat_map(|pattern| ["-x", pattern]);
            let paths = self.call(&listing).args(excluded).bytes()?;
            let closed = paths.split(|byte| *byte == 0).find(|path| path.ends_with(b"/"));
            let Some(folder) = closed.filter(|folder| *folder != opened) else { return Ok(paths) };
            let empty = self.call(&["hash-object", "--stdin"]).oid()?;
            let entry =
                [format!("100644 {empty}\t").as_bytes(), folder, b".exec-lead-absent\0"].concat();
            self.call(&["update-index", "-z", "--index-info"]).input(entry).run()?;
            opened = folder.to_vec();
        }
    }

    /// The caller has saved whatever was in it.
    pub fn remove(&self) -> Result<()> {
        self.submodules().iter().flatten().try_for_each(Submodule::remove)?;
        let is_linked = self.linked_git_dir().is_some();
        for own in [self.index.clone(), self.beside("attempt"), self.submodule_indexes()] {
            remove(&own)?;
        }
        remove(&self.path)?;
        failpoint::pass();
        if is_linked {
            // With its folder gone, this only forgets it. It fails if git has done so already.
            let _ = self.administer(&["worktree", "remove", "--force", "--force"], None);
        }
        Ok(())
    }
}

impl Git {
    /// Gives `commit` a ref that stays in this clone, and returns its name.
    pub(super) fn rescue(&self, commit: &Oid) -> Result<String> {
        let name = format!("{RESCUED}/{}", commit.short());
        self.force(&name, commit, "keep").map(|()| name)
    }

    /// Each linked worktree that git knows of, gone or not: its folder, and its git directory.
    pub fn linked_worktrees(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        let entries = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten();
        entries.flatten().filter_map(|entry| {
            let pointer = fs::read_to_string(entry.path().join("gitdir")).ok()?;
            let folder = entry.path().join(pointer.trim_end_matches('\n')).parent()?.to_owned();
            Some((folder.canonicalize().unwrap_or(folder), entry.path()))
        })
    }
}

/// Removes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|found| {
        if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    });
    match removed {
        Err(fault) if fault.kind() == ErrorKind::NotFound => Ok(()),
        other => other.cannot(format_args!("remove {}", path.display())),
    }
}
