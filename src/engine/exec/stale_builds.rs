//! Removes from a worktree's `target` folder whatever a build of its new commit would not have made.
//!
//! Build tools bring their output up to date, but some never remove what has lost its source. A test could
//! then pass here, and fail in a new clone.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::executor::Executor;
use super::setup_record::Record;
use crate::error::Result;
use crate::git::ignored;
use crate::git::worktree::Worktree;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::rules::environment::warm::{build_scripts, cargo_target};
use crate::sys::{files, text};

/// The worktree has just been moved to `commit`. What `setup` may have built stays.
pub fn remove(
    executor: &Executor,
    worktree: &Worktree,
    commit: &Oid,
    record: &Record,
) -> Result<()> {
    let targets = executor.suites.kept_targets();
    let note = worktree.sibling_path("built");
    let before: Option<Oid> = fs::read_to_string(&note).ok().and_then(|text| text.parse().ok());
    for folder in &targets {
        let target = worktree.path.join(folder.as_str());
        // A command may have put a link in the folder's way, and the lead is not confined.
        if !files::is_reached_without_links(&target) {
            continue;
        }
        if target.with_file_name("pom.xml").exists() {
            // Maven keeps the copy of a resource that has been deleted.
            if !record.made.contains(&ignored::pattern_for(&format!("{folder}/"))) {
                files::remove(&target)?;
            }
        } else if target.join(cargo_target::MARK).exists() && !record.may_have_used_cargo(executor)
        {
            remove_products(&target)?;
            remove_generated(executor, worktree, &target, before.as_ref(), commit)?;
        }
    }
    if !targets.is_empty() {
        text::write(&note, commit.as_str())?;
    }
    Ok(())
}

/// A test could still start a program whose source is gone. Cargo links the others into place again
/// at no cost.
fn remove_products(target: &Path) -> Result<()> {
    for entry in outside_units(target) {
        let path = entry.path().strip_prefix(target).unwrap_or(entry.path());
        if cargo_target::is_product(path, entry.file_type().is_dir()) {
            files::remove(entry.path())?;
        }
    }
    Ok(())
}

/// Cargo does not empty a build script's `OUT_DIR` before it runs the script again. The project's own
/// scripts lose theirs if they are due, given that the worktree was at `before`.
fn remove_generated(
    executor: &Executor,
    worktree: &Worktree,
    target: &Path,
    before: Option<&Oid>,
    commit: &Oid,
) -> Result<()> {
    if before == Some(commit) {
        return Ok(());
    }
    let changes = before.and_then(|before| executor.git.changes(before, commit).ok());
    let changed: Option<Vec<RepoPath>> =
        changes.map(|changes| changes.into_iter().map(|change| change.path).collect());
    let files = executor.git.tree(commit);
    let packages = files.checked(cargo_target::packages(&files))?;
    let root = worktree.path.to_string_lossy();
    for (name, run) in runs_of_scripts(target) {
        let Some(output) = text::head(&run.join("output"), text::MAX_FILE_BYTES) else { continue };
        let is_due = |folder: &RepoPath| {
            let is_due = |changed| build_scripts::is_due(&output, &root, folder, changed);
            changed.as_deref().is_none_or(is_due)
        };
        if packages.iter().any(|(own, folder)| *own == name && is_due(folder)) {
            files::remove(&run)?;
        }
    }
    Ok(())
}

/// The folders in which Cargo keeps build scripts and their output, each with the name of its package.
fn runs_of_scripts(target: &Path) -> Vec<(String, PathBuf)> {
    let folders = outside_units(target).into_iter().filter(|entry| entry.file_type().is_dir());
    let builds = folders.map(|folder| folder.path().join("build")).filter(|it| !it.is_symlink());
    let runs = builds.flat_map(fs::read_dir).flatten().flatten();
    let with_package = |run: fs::DirEntry| {
        let name = run.file_name();
        let (package, _hash) = name.to_str()?.rsplit_once('-')?;
        Some((package.to_owned(), run.path()))
    };
    runs.filter_map(with_package).collect()
}

/// The entries near the top of `target`, without the many that Cargo has for each thing that it compiles.
fn outside_units(target: &Path) -> Vec<DirEntry> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name();
        !cargo_target::holds_units(name) && name != "incremental" && name != "doc"
    };
    let entries = WalkDir::new(target).min_depth(1).max_depth(4).into_iter();
    entries.filter_entry(is_searched).flatten().collect()
}
