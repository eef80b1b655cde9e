//! What `setup` has done in a worktree, and the inputs on which that depends.
//!
//! The inputs are the manifests, the lock files, and every tracked file that `setup` has read.
//! Without the last, a `setup` that builds or installs the project would leave an old tree to be tested.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::executor::Executor;
use crate::error::Result;
use crate::git::worktree::Worktree;
use crate::model::files::Files;
use crate::model::id::{Oid, digest};
use crate::model::path::RepoPath;
use crate::rules::confinement::mentions;
use crate::sys::{files, text};

/// What `setup` last did in a worktree. It is kept in a file beside the worktree.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The digest of the commands and of all their inputs.
    pub digest: String,
    /// Gitignore patterns of the files that it made. They stay between uses, and are never committed.
    pub made: Vec<String>,
    /// The tracked files that it has ever read, apart from manifests and the files that it names.
    pub read: BTreeSet<String>,
}

impl Record {
    pub fn of(worktree: &Worktree) -> Self {
        let bytes = fs::read(worktree.sibling_path("setup")).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn remove(worktree: &Worktree) -> Result<()> {
        files::remove(&worktree.sibling_path("setup"))
    }

    /// Whether `setup` may have built something with Cargo that the suites need.
    pub fn may_have_used_cargo(&self, executor: &Executor) -> bool {
        scripts(executor).any(|script| mentions(script, "cargo"))
            || self.read.iter().any(|path| path.ends_with(".rs"))
    }

    pub fn save(&self, worktree: &Worktree) -> Result<()> {
        text::write(&worktree.sibling_path("setup"), serde_json::json!(self).to_string())
    }
}

pub fn scripts<'a>(executor: &'a Executor) -> impl Iterator<Item = &'a String> {
    executor.config.all_suites().filter_map(|(_, suite)| suite.setup.as_ref())
}

pub fn words_of_scripts(executor: &Executor) -> Vec<String> {
    scripts(executor).filter_map(|script| shlex::split(script)).flatten().collect()
}

/// Whether `path` is a manifest, a lock file, or a file that one of the scripts' `words` names.
pub fn is_obvious_input(executor: &Executor, words: &[String], path: &RepoPath) -> bool {
    executor.suites.is_dependency_file(path)
        || words.iter().any(|word| word.rsplit('/').next() == Some(path.file_name()))
}

/// A build that has read `src/a.ts` would also read a new `src/b/c.ts`. So two files count as of
/// one kind if they have the same top folder and the same extension.
fn kind_of_file(path: &str) -> (Option<&str>, Option<&OsStr>) {
    (path.split_once('/').map(|(top, _)| top), Path::new(path).extension())
}

/// The digest of the scripts, of the content of their inputs, and of the names of all files of the
/// same kinds as those. It is empty if there is no `setup`.
pub fn digest_of_inputs(
    executor: &Executor,
    commit: &Oid,
    read: &BTreeSet<String>,
) -> Result<String> {
    let mut parts: Vec<String> = scripts(executor).cloned().collect();
    if parts.is_empty() {
        return Ok(String::new());
    }
    let words = words_of_scripts(executor);
    let kinds_read: BTreeSet<_> = read.iter().map(|path| kind_of_file(path)).collect();
    let files = executor.git.tree(commit);
    for path in files.paths() {
        if read.contains(path.as_str()) || is_obvious_input(executor, &words, path) {
            parts.extend(files.entry(path).map(|entry| format!("{path} {}", entry.oid)));
        } else if kinds_read.contains(&kind_of_file(path.as_str())) {
            parts.push(path.to_string());
        }
    }
    files.checked(digest(parts))
}
