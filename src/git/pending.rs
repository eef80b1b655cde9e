//! What the user has not committed yet, as trees that the rules can read.

use std::path::{Path, PathBuf};

use super::program::Call;
use super::{Git, raw, typed};
use crate::error::{Context, Result};
use crate::model::files::Files;
use crate::model::id::Oid;
use crate::model::path::RepoPath;

impl Git {
    pub fn empty_tree(&self) -> Result<Oid> {
        self.with_objects(|repository| repository.treebuilder(None)?.write())
            .map(typed)
            .cannot("write a tree")
    }

    /// The files under one folder of a commit or tree, at no cost for the others.
    pub fn files_below(&self, tree: &Oid, folder: &str) -> Result<Vec<RepoPath>> {
        let at = RepoPath::from_git(folder.trim_end_matches('/'));
        let Some(entry) = self.tree(tree).entry(&at).filter(|entry| entry.is_folder) else {
            return Ok(Vec::new());
        };
        let below = self.tree(&entry.oid);
        let paths = below.paths().iter().map(|path| RepoPath::from_git(format!("{at}/{path}")));
        below.checked(paths.collect())
    }

    /// The branch that is checked out, even if it has no commit yet.
    pub fn branch_name(&self) -> Option<String> {
        let repository = self.objects();
        let head = repository.find_reference("HEAD").ok()?;
        let name = String::from_utf8_lossy(head.symbolic_target_bytes()?);
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// Under `commit -a` and `commit PATH`, git shows its hooks an index other than the usual one.
    fn on_index(&self, args: &[&str]) -> Call {
        match std::env::var_os("GIT_INDEX_FILE").and_then(|file| std::path::absolute(file).ok()) {
            Some(index) => self.call(args).env("GIT_INDEX_FILE", index),
            None => self.call(args),
        }
    }

    /// The paths in which the index differs from `from`.
    pub fn staged_paths(&self, from: &Oid) -> Result<Vec<RepoPath>> {
        let diff = ["diff-index", "--cached", "--ita-invisible-in-index", "-z", "--name-only"];
        let paths = self.on_index(&diff).args([from.as_str(), "--"]).fields()?;
        Ok(paths.into_iter().map(RepoPath::from_git).collect())
    }

    pub fn staged_tree(&self) -> Result<Oid> {
        self.on_index(&["write-tree", "--missing-ok"]).oid()
    }

    /// The tree of `base`, with each path holding the file beside it, or gone if there is none.
    pub fn overlaid(&self, base: &Oid, files: &[(RepoPath, PathBuf)]) -> Result<Oid> {
        let overlay = |repository: &git2::Repository| {
            let base = repository.find_object(raw(base)?, None)?.peel_to_tree()?;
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
        self.with_objects(overlay).map(typed).cannot("read the files that are not committed")
    }

    /// Where git looks for hooks, by the user's own configuration.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        let asked = Call::as_user(&self.root, &["rev-parse", "--git-path", "hooks"]);
        Ok(self.root.join(asked.env("GIT_DIR", &self.git_dir).text()?))
    }
}
