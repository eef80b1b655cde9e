//! What the user has not committed yet, as trees that the rules can read.

use std::path::{Path, PathBuf};

use super::program::Call;
use super::{Git, from_git2, index, to_git2};
use crate::error::{Context, Result};
use crate::model::id::Oid;
use crate::model::path::RepoPath;

impl Git {
    /// The index which git has given to a hook. Under `git commit -a` and `git commit PATH`, that is
    /// not the usual one.
    fn index_file(&self) -> PathBuf {
        let given = std::env::var_os("GIT_INDEX_FILE");
        given.and_then(|file| std::path::absolute(file).ok()).unwrap_or(self.git_dir.join("index"))
    }

    fn on_index(&self, args: &[&str]) -> Call {
        self.call(args).env("GIT_INDEX_FILE", self.index_file())
    }

    /// The paths in which the index differs from `from`.
    pub fn staged_paths(&self, from: &Oid) -> Result<Vec<RepoPath>> {
        // In a large repository, loading the index takes longer than all else that a hook does.
        if let Some(staged) = index::staged_tree(&self.index_file(), from.as_str().len() / 2)
            && let Ok(changes) = self.changes(from, &staged)
        {
            return Ok(changes.into_iter().map(|change| change.path).collect());
        }
        let diff = ["diff-index", "--cached", "--ita-invisible-in-index", "-z", "--name-only"];
        let paths = self.on_index(&diff).args([from.as_str(), "--"]).fields()?;
        Ok(paths.into_iter().map(RepoPath::from_git).collect())
    }

    pub fn staged_tree(&self) -> Result<Oid> {
        self.on_index(&["write-tree", "--missing-ok"]).oid()
    }

    /// The tree of `base`, in which each path of `files` has the content of the file on disk that
    /// it is paired with. A path whose file does not exist is removed.
    pub fn with_files_from_disk(&self, base: &Oid, files: &[(RepoPath, PathBuf)]) -> Result<Oid> {
        let overlay = |repository: &git2::Repository| {
            let base = repository.find_object(to_git2(base)?, None)?.peel_to_tree()?;
            let mut update = git2::build::TreeUpdateBuilder::new();
            for (path, file) in files {
                if file.is_file() {
                    let blob =
                        repository.blob_path(&file.canonicalize().unwrap_or(file.clone()))?;
                    update.upsert(path.as_str(), blob, git2::FileMode::Blob)?;
                } else if base.get_path(Path::new(path.as_str())).is_ok() {
                    update.remove(path.as_str())?;
                }
            }
            update.create_updated(repository, &base)
        };
        self.with_objects(overlay).map(from_git2).cannot("read the files that are not committed")
    }

    /// The files at or below `paths` that differ from `HEAD`, untracked and ignored ones included.
    pub fn uncommitted(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        if self.objects().is_bare() {
            return Ok(Vec::new());
        }
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignored",
            "--",
        ];
        let entries = self.call(&status).args(paths.iter().map(RepoPath::as_str)).fields()?;
        Ok(entries.iter().filter_map(|entry| entry.get(3..)).map(RepoPath::from_git).collect())
    }
}
