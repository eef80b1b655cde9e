//! Access to the repository.
//!
//! The `git2` library reads objects and moves refs. The `git` program does whatever the user's
//! configuration and filters must apply to. Most files here add methods to [`Git`].

pub mod carrier;
mod checkout;
mod commits;
mod gc;
pub mod history;
mod hooks;
pub mod ignored;
mod index;
mod keeping;
mod lfs;
mod private_repository;
pub mod program;
pub mod push;
mod ref_locks;
pub mod refs;
pub mod remote;
mod remote_branch;
mod repacking;
pub mod replay;
mod settings;
pub mod tree;
mod uncommitted;
pub mod worktree;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use parking_lot::{Mutex, MutexGuard};

use crate::error::{Context, Error, Result};
use crate::model::id::Oid;
use crate::sys::text;

/// An open repository, which threads can share.
pub struct Git {
    /// The top of the worktree that the user is in or, in a bare repository, its git directory.
    pub root: PathBuf,
    git_dir: PathBuf,
    /// The git directory that all linked worktrees share: usually the main checkout's `.git`.
    pub common_dir: PathBuf,
    objects: Mutex<git2::Repository>,
    flags: git2::RepositoryOpenFlags,
    /// Whether `objects` syncs its writes to the disk.
    is_durable: AtomicBool,
    /// When the last `git gc` had run, at the time that the repository was opened.
    last_gc_at_open: Option<SystemTime>,
}

impl Git {
    /// The repository that git would use from the current directory.
    pub fn discover() -> Result<Self> {
        let repository = git2::Repository::open_from_env().map_err(|fault| match fault.code() {
            git2::ErrorCode::NotFound => Error::input("this folder is not in a git repository")
                .hint("change to your project's folder, or run `git init`"),
            _ => Error::environment(format!("cannot open the repository: {}", fault.message()))
                .hint("see whether `git status` works here"),
        })?;
        Ok(Self { flags: git2::RepositoryOpenFlags::FROM_ENV, ..Self::of(repository)? })
    }

    pub fn open(folder: &Path) -> Result<Self> {
        Self::of(git2::Repository::open(folder).cannot(format_args!("open {}", folder.display()))?)
    }

    fn of(repository: git2::Repository) -> Result<Self> {
        let real =
            |path: &Path| path.canonicalize().cannot(format_args!("find {}", path.display()));
        Ok(Self {
            root: real(repository.workdir().unwrap_or(repository.path()))?,
            git_dir: real(repository.path())?,
            common_dir: real(repository.commondir())?,
            last_gc_at_open: gc::last_run(repository.commondir()),
            objects: Mutex::new(repository),
            flags: git2::RepositoryOpenFlags::empty(),
            is_durable: false.into(),
        })
    }

    /// The folder of the lead's locks.
    ///
    /// A lock whose file was deleted keeps nobody out. So the locks lie outside [`Git::local_dir`],
    /// which people delete to free space, and no name ends in `.lock`, since people delete those
    /// too.
    pub fn lock_dir(&self) -> PathBuf {
        self.common_dir.join("exec-lead-locks")
    }

    /// The folder of caches and logs. Deleting it loses no work.
    pub fn local_dir(&self) -> PathBuf {
        self.common_dir.join("exec-lead")
    }

    /// Locks the `git2` handle. Holding it while calling another method of `Git` deadlocks. To read
    /// or write objects, use [`Git::with_objects`], which also copes with a repack.
    pub fn objects(&self) -> MutexGuard<'_, git2::Repository> {
        self.objects.lock()
    }

    /// Makes each later write through `git2` reach the disk before it returns.
    pub fn make_durable(&self) -> Result<()> {
        if !self.is_durable.load(Ordering::Relaxed) {
            *self.objects() = self.open_durably()?;
            self.is_durable.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Opens another handle with the same flags, so that it reads the same configuration even where
    /// the environment has chosen that.
    fn reopen(&self) -> Result<git2::Repository, git2::Error> {
        let flags = self.flags | git2::RepositoryOpenFlags::NO_SEARCH;
        git2::Repository::open_ext(&self.git_dir, flags, [""; 0])
    }

    /// Opens another handle, which syncs its writes to the disk.
    ///
    /// `git2` syncs only under a setting that makes the `git` program warn, so the setting goes in
    /// a file that only `git2` loads.
    pub fn open_durably(&self) -> Result<git2::Repository> {
        const SETTING: &str = "[core]\n\tfsyncObjectFiles = true\n";
        let path = self.local_dir().join("durable.config");
        if text::tail(&path, 100).as_deref() != Some(SETTING) {
            text::replace(&path, SETTING)?;
        }
        let repository = self.reopen().cannot("open the repository")?;
        let configured = repository
            .config()
            .and_then(|mut config| config.add_file(&path, git2::ConfigLevel::App, true));
        configured.cannot("configure the repository")?;
        Ok(repository)
    }
}

fn is_sha256(oid: &Oid) -> bool {
    oid.as_str().len() == 64
}

pub fn to_git2(oid: &Oid) -> Result<git2::Oid, git2::Error> {
    let format = if is_sha256(oid) { git2::ObjectFormat::Sha256 } else { git2::ObjectFormat::Sha1 };
    git2::Oid::from_str_ext(oid.as_str(), format)
}

pub fn from_git2(oid: git2::Oid) -> Oid {
    oid.to_string().parse().expect("git2 prints an id in hexadecimal")
}
