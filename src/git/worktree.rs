//! One of the lead's own worktrees.
//!
//! The lead keeps an index of its own beside it, so nothing that a member does to the worktree's
//! index, `HEAD` or `.git` file changes what the lead sees there.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Git;
use super::program::Call;
use super::submodule::{self, Submodule};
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

/// What else those, or a killed git, leave there.
const LEFTOVERS: [&str; 6] = [
    "index.lock",
    "HEAD.lock",
    "reftable/tables.list.lock",
    "sequencer",
    "MERGE_MSG",
    "REBASE_HEAD",
];

pub struct Worktree<'a> {
    git: &'a Git,
    pub path: PathBuf,
}

impl<'a> Worktree<'a> {
    /// It need not exist yet. The caller makes sure that nobody else uses it.
    pub fn at(git: &'a Git, path: PathBuf) -> Self {
        Self { git, path }
    }

    /// A file of the lead's that belongs to this worktree and lies outside it.
    pub fn beside(&self, extension: &str) -> PathBuf {
        self.path.with_extension(extension)
    }

    pub fn exists(&self) -> bool {
        self.path.is_dir() && self.beside("index").is_file()
    }

    /// The folder in which git keeps this worktree's `HEAD`, if the two still name each other.
    fn git_dir(&self) -> Option<PathBuf> {
        let pointer = |file: PathBuf| {
            let text = fs::read_to_string(&file).ok()?;
            file.parent()?
                .join(text.trim_start_matches("gitdir: ").trim_end_matches('\n'))
                .canonicalize()
                .ok()
        };
        let git_dir = pointer(self.path.join(".git"))?;
        let is_ours = git_dir.starts_with(self.git.common_dir.join("worktrees"))
            && pointer(git_dir.join("gitdir"))? == self.path.join(".git").canonicalize().ok()?;
        is_ours.then_some(git_dir)
    }

    fn call(&self, args: &[&str]) -> Call {
        Call::plumbing(&self.path, &SETTINGS, args)
            .env("GIT_DIR", &self.git.common_dir)
            .env("GIT_WORK_TREE", &self.path)
            .env("GIT_INDEX_FILE", self.beside("index"))
    }

    /// Git loses races between commands that add or remove worktrees.
    fn administer(&self, args: &[&str], commit: Option<&Oid>) -> Result<()> {
        let _lock = Lock::wait(&self.git.local_dir().join("worktrees.lock"))?;
        let call = Call::plumbing(&self.git.common_dir, &SETTINGS[..1], args)
            .env("GIT_DIR", &self.git.common_dir);
        call.args([&self.path]).args(commit.map(Oid::as_str)).run()
    }

    /// Makes the files those of `commit`, with `HEAD` detached at it. Untracked files go, but for
    /// those that the gitignore patterns in `keep` match. Returns whether the worktree is new.
    pub fn reset(&self, commit: &Oid, keep: &[String]) -> Result<bool> {
        let known = self.git_dir().filter(|_| self.exists());
        if known.is_none() {
            self.erase()?;
            text::make_parent(&self.path)?;
            self.administer(
                &["worktree", "add", "--force", "--force", "--detach", "--no-checkout"],
                Some(commit),
            )?;
        }
        let git_dir = self
            .git_dir()
            .ok_or("git did not set it up")
            .cannot(format_args!("use {}", self.path.display()))?;
        let mut leftovers = LEFTOVERS.into_iter().chain(UNFINISHED.map(|(name, _)| name));
        leftovers.try_for_each(|name| remove(&git_dir.join(name)))?;
        failpoint::pass();
        self.lay(commit)?;
        if known.is_some() {
            self.detach(&git_dir, commit)?;
            self.call(&["clean", "-ffdxq"])
                .args(keep.iter().flat_map(|pattern| ["-e", pattern]))
                .run()?;
        }
        self.submodules()?.iter().try_for_each(Submodule::fill)?;
        failpoint::pass();
        Ok(known.is_none())
    }

    fn submodules(&self) -> Result<Vec<Submodule>> {
        submodule::all(&self.path, &[&self.git.root, self.git.main_checkout()], |args| {
            self.call(args)
        })
    }

    /// The commit that `HEAD` names, and its branch unless it is detached.
    pub fn head(&self) -> Option<(Oid, Option<String>)> {
        Git::open(&self.git_dir()?).ok()?.head().ok()
    }

    /// The operation of git's that was left half done in it.
    pub fn unfinished(&self) -> Option<&'static str> {
        let git_dir = self.git_dir()?;
        UNFINISHED.into_iter().find(|(name, _)| git_dir.join(name).exists()).map(|(_, what)| what)
    }

    fn detach(&self, git_dir: &Path, commit: &Oid) -> Result<()> {
        let own = git2::Repository::open(git_dir).cannot("open a worktree")?;
        let moved =
            super::raw(commit).and_then(|oid| own.reference("HEAD", oid, true, "exec-lead"));
        moved.map(drop).cannot(format_args!("move the HEAD of {}", self.path.display()))
    }

    /// Frees the branch that it is on, for the user to check out.
    pub fn leave_branch(&self) -> Result<()> {
        self.git_dir()
            .zip(self.head())
            .map_or(Ok(()), |(git_dir, (at, _))| self.detach(&git_dir, &at))
    }

    /// Makes the branch `name` at `commit`, and puts this worktree on it.
    pub fn attach(&self, name: &str, commit: &Oid) -> Result<()> {
        let git_dir = self
            .git_dir()
            .ok_or("it is gone")
            .cannot(format_args!("use {}", self.path.display()))?;
        self.git.swap(name, None, commit, "exec-lead: claim")?;
        self.call(&["symbolic-ref", "HEAD", name]).env("GIT_DIR", git_dir).run()
    }

    /// Makes the tracked files those of `commit`, and leaves `HEAD` and untracked files alone.
    pub fn lay(&self, commit: &Oid) -> Result<()> {
        remove(&self.beside("index.lock"))?;
        self.call(&["read-tree", "--reset", "-u", commit.as_str()]).run()?;
        match self.git_dir() {
            Some(git_dir) => fs::copy(self.beside("index"), git_dir.join("index"))
                .map(drop)
                .cannot("copy an index"),
            None => Ok(()),
        }
    }

    /// Makes the lead's index anew from `commit` if it is gone, and leaves the files alone.
    pub fn ensure_index(&self, commit: &Oid) -> Result<()> {
        if self.exists() { Ok(()) } else { self.call(&["read-tree", commit.as_str()]).run() }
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
        self.git.await_collector();
        self.submodules()?.iter().try_for_each(Submodule::rescue)?;
        remove(&self.beside("index.lock"))?;
        let paths = self.changed(but)?;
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
        self.submodules().iter().flatten().for_each(Submodule::release);
        self.erase()?;
        failpoint::pass();
        // With its folder gone, this only forgets it. It fails if git has done so already.
        let _ = self.administer(&["worktree", "remove", "--force", "--force"], None);
        Ok(())
    }

    fn erase(&self) -> Result<()> {
        ["index", "attempt"].iter().try_for_each(|it| remove(&self.beside(it)))?;
        remove(&self.path)
    }
}

impl Git {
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
