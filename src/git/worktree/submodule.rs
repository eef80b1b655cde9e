//! Submodules in the lead's worktrees.
//!
//! Each is filled from the user's checkout of it, just as a worktree is filled from the user's
//! repository, so no network is needed. A submodule that the user has not checked out stays empty.

use std::path::{Path, PathBuf};

use super::Worktree;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::id::{Oid, digest};
use crate::sys::files;

pub struct Submodule {
    /// Its folder in the lead's worktree.
    path: PathBuf,
    /// The lead's index of it.
    index: PathBuf,
    /// The user's checkout of it, if there is one.
    source: Option<Git>,
    /// The commit that the outer repository wants it at.
    commit: Oid,
}

fn is_checked_out(folder: &Path) -> bool {
    folder.join(".git").exists()
}

impl Worktree<'_> {
    /// The submodules that the lead's index lists.
    pub(super) fn submodules(&self) -> Result<Vec<Submodule>> {
        if !self.path.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        for entry in self.call(&["ls-files", "-z", "--stage"]).fields()? {
            let gitlink = entry.strip_prefix("160000 ").and_then(|rest| rest.split_once(" 0\t"));
            let Some((commit, name)) = gitlink else { continue };
            let path = self.path.join(name);
            // A symbolic link in the submodule's place would lead git out of the worktree.
            if !files::is_reached_without_links(&path) {
                continue;
            }
            let checkouts = [&self.git.root, self.git.main_checkout()];
            let source = checkouts.iter().map(|it| it.join(name)).find(|it| is_checked_out(it));
            found.push(Submodule {
                path,
                index: self.submodule_indexes().join(format!("{}.index", digest([name]))),
                source: source.map(|source| Git::open(&source)).transpose()?,
                commit: commit.parse().map_err(Error::environment)?,
            });
        }
        Ok(found)
    }

    pub(super) fn fill_submodules(&self) -> Result<()> {
        for submodule in self.submodules()? {
            submodule.fill()?;
        }
        Ok(())
    }
}

impl Submodule {
    fn worktree<'a>(&self, git: &'a Git) -> Worktree<'a> {
        Worktree { git, path: self.path.clone(), index: self.index.clone() }
    }

    fn fill(&self) -> Result<()> {
        let Some(source) = &self.source else { return Ok(()) };
        self.worktree(source).reset(&self.commit, &[]).map_err(|fault| {
            let folder = source.root.display();
            fault.hint(format!(
                "{folder} may lack the commit {}: run `git fetch` there",
                self.commit
            ))
        })?;
        Ok(())
    }

    /// Saves what was committed or edited in the submodule under a ref. The ref is made in the
    /// user's checkout of the submodule or, if there is none, in the `outer` repository.
    pub fn rescue(&self, outer: &Git) -> Result<()> {
        let repository = self.source.as_ref().unwrap_or(outer);
        let worktree = self.worktree(repository);
        let Some(head) = worktree.head()? else { return Ok(()) };
        if self.source.is_none() {
            worktree.forget_index()?;
        }
        worktree.ensure_index(&head)?;
        worktree.rescue_branches()?;
        let tree = worktree.snapshot(&[])?;
        if tree != repository.tree_of(&head)? {
            repository.rescue(&repository.commit(
                &tree,
                &head,
                "Keep what was left in a worktree\n",
            )?)?;
        } else if head != self.commit {
            repository.rescue(&head)?;
        }
        Ok(())
    }

    pub fn remove(&self) -> Result<()> {
        match &self.source {
            Some(source) => self.worktree(source).remove(),
            None => Ok(()),
        }
    }
}
