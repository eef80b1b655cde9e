//! Git LFS, which keeps the content of large files outside git's objects.

use std::collections::BTreeSet;

use super::Git;
use super::remote::{REFS_PER_CALL, Remote};
use crate::error::{Error, Result};
use crate::model::files::Files;
use crate::model::id::Oid;
use crate::model::path::RepoPath;

/// Git LFS downloads what a checkout needs from the current branch's remote. With this setting it
/// then tries the others, one of which may be where the team shares its items.
pub(super) const SEARCH_ALL_REMOTES: &str = "lfs.remote.searchall=true";

impl Git {
    fn has_lfs_filter(&self) -> bool {
        self.settings(r"^filter\.lfs\.(process|clean)$").is_ok_and(|found| !found.is_empty())
    }

    /// Whether this clone may hold LFS objects. Many users have the filter in every repository.
    fn has_lfs_storage(&self) -> bool {
        let moved = self.settings(r"^lfs\.storage$").unwrap_or_default().pop();
        let folder = moved.as_ref().map_or("lfs", |setting| &setting.value);
        self.common_dir.join(folder).join("objects").is_dir()
    }

    /// Whether the top `.gitattributes` of `commit` asks for Git LFS, and this clone has not set it
    /// up. Git then says nothing, and checks out pointers in place of the files.
    pub fn lacks_lfs_for(&self, commit: &Oid) -> bool {
        let attributes = self.tree(commit).text(&RepoPath::from_git(".gitattributes"));
        let asks_for_lfs = |line: &str| {
            !line.trim_start().starts_with('#')
                && line.split_whitespace().any(|word| word == "filter=lfs")
        };
        attributes.is_some_and(|text| text.lines().any(asks_for_lfs)) && !self.has_lfs_filter()
    }
}

impl Remote {
    /// Uploads the LFS objects of `commits` and their history. Git LFS would do that in its
    /// `pre-push` hook, but no hook runs.
    pub(super) fn push_lfs_objects<'a>(
        &self,
        git: &Git,
        commits: impl IntoIterator<Item = &'a Oid>,
    ) -> Result<()> {
        if !git.has_lfs_filter() || !git.has_lfs_storage() {
            return Ok(());
        }
        // Git LFS takes a path only as a URL.
        let is_path = self.name.starts_with('/');
        let remote = if is_path { format!("file://{}", self.name) } else { self.name.clone() };
        let commits: BTreeSet<_> = commits.into_iter().map(Oid::as_str).collect();
        for commits in Vec::from_iter(commits).chunks(REFS_PER_CALL) {
            let args = [&["lfs", "push", "--", &remote], commits].concat();
            self.run(git, &args)?.map_err(|failed| {
                let reason = failed.reason;
                Error::environment(format!("cannot push Git LFS objects to {self}:{reason}"))
            })?;
        }
        Ok(())
    }
}
