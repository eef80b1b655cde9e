//! Creates a worktree, and fills it from the warm copy.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::conditions;
use super::shelf::{self, Contents, Part, WarmCopy};
use crate::engine::exec::executor::Executor;
use crate::engine::exec::folders::Folder;
use crate::engine::exec::setup_record::Record;
use crate::error::Result;
use crate::git::worktree::Worktree;
use crate::model::id::Oid;
use crate::rules::environment::warm::relocation::Location;
use crate::sys::{failpoint, files, text};

/// Whether a lead was killed while it filled the worktree. A build could take a cut file for whole.
pub fn is_half_filled(worktree: &Worktree) -> bool {
    worktree.sibling_path("filling").exists()
}

/// Makes the worktree anew at `commit`, with as much of the warm copy as suits that commit.
pub fn create_worktree(executor: &Executor, worktree: &Worktree, commit: &Oid) -> Result<()> {
    create_cold(worktree, commit)?;
    let mark = worktree.sibling_path("filling");
    if executor.starts_warm
        && let Some(copy) = shelf::find(executor)
    {
        let record = copy.label.setup.as_ref();
        let has_installs =
            record.is_some() && copy.suits(&conditions::at(executor, commit, record)?);
        text::write(&mark, "")?;
        match fill(worktree, &copy, has_installs) {
            Ok(false) => {}
            Ok(true) => executor.warm_copy_on_trial.lock().begin(&copy.label.shortfalls),
            Err(fault) => {
                tracing::debug!(%fault, "the warm copy is of no use");
                shelf::remove(&copy.path)?;
                return create_cold(worktree, commit).and_then(|()| files::remove(&mark));
            }
        }
        failpoint::pass();
        if has_installs && let Some(record) = record {
            record.save(worktree)?;
        }
    }
    files::remove(&mark)
}

fn create_cold(worktree: &Worktree, commit: &Oid) -> Result<()> {
    Record::remove(worktree)?;
    files::remove(&Folder::Installed.of(worktree))?;
    files::remove(&Folder::python_stamps(worktree))?;
    if worktree.exists() {
        worktree.remove()?;
    }
    worktree.reset(commit, &[])
}

/// Returns whether the worktree got anything.
fn fill(worktree: &Worktree, copy: &WarmCopy, has_installs: bool) -> io::Result<bool> {
    let mut is_filled = false;
    for contents in &copy.label.contents {
        let is_wanted =
            if contents.part == Part::Builds { copy.has_recent_builds() } else { has_installs };
        if is_wanted {
            let from = &copy.label.origin;
            Filler { contents, from, to: Location::of(&worktree.path) }
                .fill(&contents.part.in_copy(&copy.path), &contents.part.in_worktree(worktree))?;
            is_filled = true;
        }
    }
    Ok(is_filled)
}

struct Filler<'a> {
    contents: &'a Contents,
    from: &'a Location,
    to: Location,
}

impl Filler<'_> {
    fn fill(&self, source: &Path, destination: &Path) -> io::Result<()> {
        fs::create_dir_all(destination)?;
        let mut files = 0;
        let mut bytes = 0;
        // A folder below which nothing is copied, because the commit has a file or a link in its place.
        let mut blocked = None;
        for entry in WalkDir::new(source).min_depth(1) {
            let entry = entry?;
            let path = entry.path().strip_prefix(source).map_err(io::Error::other)?;
            let metadata = entry.path().symlink_metadata()?;
            files += u64::from(!metadata.is_dir());
            bytes += if metadata.is_file() { metadata.len() } else { 0 };
            if blocked.as_ref().is_some_and(|folder| path.starts_with(folder)) {
                continue;
            }
            let new = destination.join(path);
            match self.copy(&entry, &metadata, path, &new) {
                Err(fault) if fault.kind() == io::ErrorKind::AlreadyExists => {
                    if !new.symlink_metadata()?.is_dir() {
                        blocked = Some(path.to_owned());
                    }
                }
                copied => copied?,
            }
        }
        if files != self.contents.files || bytes != self.contents.bytes {
            return Err(io::Error::other("it is no longer whole"));
        }
        Ok(())
    }

    /// Fails with `AlreadyExists`, and changes nothing, if the commit has something at `new`.
    fn copy(
        &self,
        entry: &DirEntry,
        metadata: &fs::Metadata,
        path: &Path,
        new: &Path,
    ) -> io::Result<()> {
        let is_rewritten = self.contents.rewritten.contains(path);
        let moved = |text: &str| self.from.moved(text, &self.to);
        if metadata.is_dir() {
            fs::create_dir(new)
        } else if metadata.is_symlink() {
            let target = entry.path().read_link()?;
            symlink(
                if is_rewritten { moved(&target.to_string_lossy()).into() } else { target },
                new,
            )
        } else if files::is_present(new) {
            Err(io::ErrorKind::AlreadyExists.into())
        } else if is_rewritten {
            fs::write(new, moved(&fs::read_to_string(entry.path())?))?;
            fs::set_permissions(new, metadata.permissions())
        } else {
            files::copy_with_time(entry.path(), new, metadata)
        }
    }
}
