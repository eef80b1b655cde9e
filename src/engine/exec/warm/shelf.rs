//! Keeps a repository's warm copies beside its worktrees, one for each workspace, within their bound.
//!
//! A copy never changes, and counts only once its label is written. So no lock is needed: one who
//! reads a copy while it is removed finds files missing, and starts cold.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::engine::exec::executor::Executor;
use crate::engine::exec::folders::Folder;
use crate::engine::exec::setup_record::Record;
use crate::error::Result;
use crate::formats::pattern::pattern;
use crate::git::Git;
use crate::git::worktree::Worktree;
use crate::model::path::RepoPath;
use crate::model::time::Moment;
use crate::rules::environment::warm::relocation::Location;
use crate::rules::environment::warm::{self, BUILDS_LAST, INSTALLS_LAST};
use crate::store::local;
use crate::sys::{clock, files, text};

/// No item's id has a `~`.
const FOLDER: &str = "~warm";
const LABEL: &str = "label.json";

/// The parts of a copy. Each is a folder of it, and goes to its own place in a worktree.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Part {
    /// Cargo's builds of dependencies. Cargo checks them itself, so they suit any commit.
    Builds,
    /// What `setup` and the suite's command have installed in the worktree.
    InWorktree,
    Installed,
    PythonStamps,
}

impl Part {
    pub fn in_copy(self, copy: &Path) -> PathBuf {
        copy.join(match self {
            Self::Builds => "builds",
            Self::InWorktree => "worktree",
            Self::Installed => "installed",
            Self::PythonStamps => "stamps",
        })
    }

    pub fn in_worktree(self, worktree: &Worktree) -> PathBuf {
        match self {
            Self::Builds | Self::InWorktree => worktree.path.clone(),
            Self::Installed => Folder::Installed.of(worktree),
            Self::PythonStamps => Folder::python_stamps(worktree),
        }
    }
}

/// What one part holds. The figures show whether it is still whole, as after a power cut it may not be.
#[derive(Serialize, Deserialize)]
pub(super) struct Contents {
    pub part: Part,
    pub files: u64,
    pub bytes: u64,
    /// The files and links that contain the first worktree's path.
    pub rewritten: BTreeSet<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    pub workspace: RepoPath,
    pub made: Moment,
    /// These two go back to an earlier copy, if the worktree started from one.
    pub first_installed: Moment,
    pub first_built: Moment,
    pub conditions: String,
    pub origin: Location,
    /// `None` if the copy has only the builds.
    pub setup: Option<Record>,
    pub shortfalls: BTreeSet<String>,
    pub contents: Vec<Contents>,
    pub max_bytes: u64,
}

pub struct WarmCopy {
    pub path: PathBuf,
    pub(super) label: Label,
}

impl WarmCopy {
    pub fn bytes(&self) -> u64 {
        self.label.contents.iter().map(|contents| contents.bytes).sum()
    }

    /// The bound under which it was made.
    pub fn max_bytes(&self) -> u64 {
        self.label.max_bytes
    }

    pub(super) fn suits(&self, conditions: &str) -> bool {
        self.label.conditions == conditions
            && warm::is_within(INSTALLS_LAST, self.label.first_installed, clock::wall())
    }

    pub(super) fn has_recent_builds(&self) -> bool {
        warm::is_within(BUILDS_LAST, self.label.first_built, clock::wall())
    }
}

fn folder(git: &Git) -> PathBuf {
    local::worktrees_dir(git).join(FOLDER)
}

/// The copies on `shelf`, whether whole or not. If the worktrees lie in a temporary folder, any command
/// can have put a link there. So links are passed over, and so are names that the lead does not give.
fn entries(shelf: &Path) -> Vec<PathBuf> {
    if !files::is_reached_without_links(shelf) {
        return Vec::new();
    }
    let is_copy = |entry: &fs::DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir())
            && pattern!("^[0-9a-f]{32}$").is_match(&entry.file_name().to_string_lossy())
    };
    let found = fs::read_dir(shelf).into_iter().flatten().flatten();
    found.filter(is_copy).map(|entry| entry.path()).collect()
}

/// The repository's copies, newest first.
pub fn all(git: &Git) -> Vec<WarmCopy> {
    let read = |path: PathBuf| {
        let label = serde_json::from_slice(&fs::read(path.join(LABEL)).ok()?).ok()?;
        Some(WarmCopy { path, label })
    };
    let mut copies: Vec<_> = entries(&folder(git)).into_iter().filter_map(read).collect();
    copies.sort_by_key(|copy| std::cmp::Reverse(copy.label.made));
    copies
}

pub(super) fn find(executor: &Executor) -> Option<WarmCopy> {
    all(executor.git).into_iter().find(|copy| copy.label.workspace == executor.workspace)
}

pub(super) fn place_for_new(git: &Git) -> PathBuf {
    folder(git).join(clock::random_id())
}

/// Labels the copy at `path`, and removes those that it replaces or leaves no room for.
pub(super) fn put(git: &Git, path: &Path, label: &Label) -> Result<()> {
    text::replace(&path.join(LABEL), serde_json::json!(label).to_string())?;
    let mut workspaces = BTreeSet::new();
    let mut bytes = 0;
    for copy in all(git) {
        if workspaces.insert(copy.label.workspace.clone())
            && bytes + copy.bytes() <= label.max_bytes
        {
            bytes += copy.bytes();
        } else {
            remove(&copy.path)?;
        }
    }
    remove_expired(git);
    Ok(())
}

/// This covers every repository's copies, since no command would ever run in one that was deleted.
fn remove_expired(git: &Git) {
    let own = local::worktrees_dir(git);
    let repositories = fs::read_dir(own.parent().unwrap_or(&own)).into_iter().flatten().flatten();
    for path in repositories.flat_map(|repository| entries(&repository.path().join(FOLDER))) {
        let age = path.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        let limit = if path.join(LABEL).exists() { BUILDS_LAST } else { INSTALLS_LAST };
        if age > Some(limit) {
            let _ = remove(&path);
        }
    }
}

pub(super) fn remove_of_workspace(executor: &Executor) -> Result<()> {
    let copies = all(executor.git);
    let mut own = copies.iter().filter(|copy| copy.label.workspace == executor.workspace);
    own.try_for_each(|copy| remove(&copy.path))
}

/// Removes all of the repository's copies, including half-made ones.
pub fn remove_all(git: &Git) -> Result<()> {
    entries(&folder(git)).iter().try_for_each(|path| remove(path))
}

pub(super) fn remove(path: &Path) -> Result<()> {
    files::remove(&path.join(LABEL))?;
    files::remove(path)?;
    // The shelf and the repository's folder go too, but only if they are empty.
    for folder in path.ancestors().skip(1).take(2) {
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}
