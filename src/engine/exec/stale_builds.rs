//! Removes from a worktree's `target` folder whatever a build of its new commit would not have made.
//!
//! Build tools bring their output up to date, but some never remove what has lost its source. A test could
//! then pass here, and fail in a new clone.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::executor::Executor;
use crate::error::Result;
use crate::git::ignored;
use crate::git::worktree::Worktree;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::rules::environment::warm::build_scripts::{self, LastRun};
use crate::rules::environment::warm::cargo_target;
use crate::sys::{files, text};

/// The worktree has just been moved to `commit`. `of_setup` are the gitignore patterns of what `setup` has
/// made, unless it is about to run again.
pub fn remove(
    executor: &Executor,
    worktree: &Worktree,
    commit: &Oid,
    of_setup: &[String],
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
        let is_of_setup = of_setup.contains(&ignored::pattern_for(&format!("{folder}/")));
        if target.join(cargo_target::MARK).exists() {
            remove_generated(executor, worktree, &target, before.as_ref(), commit)?;
            if !is_of_setup {
                remove_products(&target)?;
            }
        } else if target.with_file_name("pom.xml").exists() && !is_of_setup {
            // Maven keeps the copy of a resource that has been deleted.
            files::remove(&target)?;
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
    let changes = before.and_then(|before| executor.git.changes(before, commit).ok());
    let changed: Option<Vec<RepoPath>> =
        changes.map(|changes| changes.into_iter().map(|change| change.path).collect());
    let files = executor.git.tree(commit);
    let packages = files.checked(cargo_target::packages(&files))?;
    let root = worktree.path.to_string_lossy();
    let folders = folders_of_scripts(target);
    let read = |file: &Path| text::head(file, text::MAX_FILE_BYTES);
    for (name, package) in &packages {
        let own = folders.iter().filter(|(of, _)| of == name).map(|(_, folder)| folder);
        let files = own.clone().flat_map(fs::read_dir).flatten().flatten().map(|it| it.path());
        let lists = files.filter(|file| file.extension().is_some_and(|it| it == "d"));
        let sources: String = lists.filter_map(|list| read(&list)).collect();
        for run in own.filter(|folder| folder.join("out").exists()) {
            // A script that has failed leaves no `output`.
            let is_due = match read(&run.join("output")).zip(changed.as_deref()) {
                Some((output, changed)) => {
                    let last = LastRun { output: &output, sources: &sources };
                    build_scripts::is_due(&last, &root, package, changed)
                }
                None => true,
            };
            if is_due {
                files::remove(run)?;
            }
        }
    }
    Ok(())
}

/// The folders in which Cargo keeps build scripts and their output, each with the name of its package.
fn folders_of_scripts(target: &Path) -> Vec<(String, PathBuf)> {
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
