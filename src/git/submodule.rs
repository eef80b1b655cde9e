//! Submodules in the lead's worktrees. Each is filled from the user's own copy, as a worktree is
//! from the user's repository, so it needs no network. One that the user lacks stays empty.

use std::path::{Path, PathBuf};

use super::Git;
use super::worktree::Worktree;
use crate::error::Result;
use crate::model::id::{Oid, digest};

pub struct Submodule {
    /// In the lead's worktree.
    path: PathBuf,
    /// The lead's index of it.
    index: PathBuf,
    /// The user's checkout of it, if there is one.
    source: Option<Git>,
    commit: Oid,
}

fn is_checked_out(folder: &Path) -> bool {
    folder.join(".git").exists()
}

impl Worktree<'_> {
    /// Those that the lead's index lists.
    pub(super) fn submodules(&self) -> Result<Vec<Submodule>> {
        if !self.path.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        for entry in self.call(&["ls-files", "-z", "--stage"]).fields()? {
            let gitlink = entry.strip_prefix("160000 ").and_then(|rest| rest.split_once(" 0\t"));
            let Some((commit, name)) = gitlink else { continue };
            let path = self.path.join(name);
            // A link in its place would lead git out of the worktree.
            if !path.canonicalize().is_ok_and(|real| real == path) {
                continue;
            }
            let checkouts = [&self.git.root, self.git.main_checkout()];
            let source = checkouts.iter().map(|it| it.join(name)).find(|it| is_checked_out(it));
            found.push(Submodule {
                path,
                index: self.submodule_indexes().join(format!("{}.index", digest([name]))),
                source: source.map(|source| Git::open(&source)).transpose()?,
                commit: commit.parse().map_err(crate::error::Error::environment)?,
            });
        }
        Ok(found)
    }
}

impl Submodule {
    fn worktree<'a>(&self, git: &'a Git) -> Worktree<'a> {
        Worktree { git, path: self.path.clone(), index: self.index.clone() }
    }

    pub fn fill(&self) -> Result<()> {
        let Some(source) = &self.source else { return Ok(()) };
        self.worktree(source).reset(&self.commit, &[]).map(drop).map_err(|fault| {
            let (source, commit) = (source.root.display(), &self.commit);
            fault.hint(format!("{source} may lack the commit {commit}: run `git fetch` there"))
        })
    }

    /// Gives what was committed or edited in it a ref in the user's copy or, if the user has none,
    /// in the repository `outer` that holds it.
    pub fn rescue(&self, outer: &Git) -> Result<()> {
        let keeper = self.source.as_ref().unwrap_or(outer);
        let worktree = self.worktree(keeper);
        let Some(head) = worktree.head()? else { return Ok(()) };
        if self.source.is_none() {
            worktree.forget_index()?;
        }
        worktree.ensure_index(&head)?;
        worktree.rescue_branches()?;
        let tree = worktree.snapshot(&[])?;
        if tree != keeper.tree_of(&head)? {
            keeper.rescue(&keeper.commit(&tree, &head, "Keep what was left in a worktree\n")?)?;
        } else if head != self.commit {
            keeper.rescue(&head)?;
        }
        Ok(())
    }

    pub fn remove(&self) -> Result<()> {
        self.source.iter().try_for_each(|source| self.worktree(source).remove())
    }
}
