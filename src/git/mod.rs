//! The repository. `git2` reads objects and swaps refs; the `git` program does whatever the
//! user's configuration and filters must apply to.

pub mod carrier;
mod checkout;
mod collector;
mod commits;
mod contention;
pub mod history;
mod hooks;
mod housekeeping;
mod pending;
mod private;
pub mod program;
pub mod refs;
pub mod remote;
pub mod replay;
mod settings;
mod submodule;
pub mod tree;
pub mod worktree;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use parking_lot::{Mutex, MutexGuard};

use crate::error::{Context, Error, Result};
use crate::model::id::Oid;
use crate::sys::text;

pub struct Git {
    /// The top of the worktree that the user is in or, in a bare repository, its git directory.
    pub root: PathBuf,
    git_dir: PathBuf,
    pub common_dir: PathBuf,
    objects: Mutex<git2::Repository>,
    flags: git2::RepositoryOpenFlags,
    is_durable: AtomicBool,
    /// The last gc before it was opened.
    collected: Option<SystemTime>,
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
            collected: collector::last_run(repository.commondir()),
            objects: Mutex::new(repository),
            flags: git2::RepositoryOpenFlags::empty(),
            is_durable: false.into(),
        })
    }

    /// Where locks live. They are apart from the folder that people delete to free space, because
    /// a lock whose file is gone keeps nobody out. For the same reason no name ends in `.lock`.
    pub fn lock_dir(&self) -> PathBuf {
        self.common_dir.join("exec-lead-locks")
    }

    /// Where caches and logs live. Deleting it loses no work.
    pub fn local_dir(&self) -> PathBuf {
        self.common_dir.join("exec-lead")
    }

    /// Never hold this across a call of another method. For objects, see [`Git::with_objects`].
    pub fn objects(&self) -> MutexGuard<'_, git2::Repository> {
        self.objects.lock()
    }

    /// Makes later writes reach the disk before they count.
    pub fn make_durable(&self) -> Result<()> {
        if !self.is_durable.load(Ordering::Relaxed) {
            *self.objects() = self.open_durably()?;
            self.is_durable.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// With the configuration that it was opened with, which the environment may have chosen.
    fn reopen(&self) -> Result<git2::Repository, git2::Error> {
        let flags = self.flags | git2::RepositoryOpenFlags::NO_SEARCH;
        git2::Repository::open_ext(&self.git_dir, flags, [""; 0])
    }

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
        configured.cannot("configure the repository").map(|()| repository)
    }
}

pub fn raw(oid: &Oid) -> Result<git2::Oid, git2::Error> {
    let format = if oid.as_str().len() == 64 {
        git2::ObjectFormat::Sha256
    } else {
        git2::ObjectFormat::Sha1
    };
    git2::Oid::from_str_ext(oid.as_str(), format)
}

pub fn typed(oid: git2::Oid) -> Oid {
    oid.to_string().parse().expect("git2 prints an id in hexadecimal")
}
