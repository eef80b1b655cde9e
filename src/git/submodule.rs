//! Submodules in the lead's worktrees. Each is a linked worktree of the user's own copy, so filling
//! it needs no network and changes no configuration. One that the user lacks stays empty.

use std::path::{Path, PathBuf};

use super::program::Call;
use crate::error::Result;
use crate::model::id::Oid;

const RESCUED: &str = "refs/exec-lead-rescued";

pub struct Submodule {
    /// In the lead's worktree.
    path: PathBuf,
    /// The user's checkout of it, which need not be there.
    source: PathBuf,
    /// The repository that keeps rescued work if the user has no checkout.
    keeper: PathBuf,
    commit: String,
}

fn git(folder: &Path, args: &[&str]) -> Call {
    Call::plumbing(folder, &["submodule.recurse=false"], args)
}

fn is_checked_out(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Those that `index` lists, if the worktree `folder` has any. `checkouts` are the user's.
pub fn all(
    folder: &Path,
    checkouts: &[&Path],
    index: impl Fn(&[&str]) -> Call,
) -> Result<Vec<Submodule>> {
    let Some(keeper) = checkouts.last().filter(|_| folder.join(".gitmodules").exists()) else {
        return Ok(Vec::new());
    };
    let submodule = |entry: &String| {
        let (commit, name) = entry.strip_prefix("160000 ")?.split_once(" 0\t")?;
        let mut sources = checkouts.iter().map(|checkout| checkout.join(name));
        let source = sources.find(|it| is_checked_out(it)).unwrap_or(keeper.join(name));
        // A link in its place would lead git out of the worktree.
        let path =
            Some(folder.join(name)).filter(|it| it.canonicalize().is_ok_and(|real| real == *it))?;
        Some(Submodule { path, source, keeper: keeper.to_path_buf(), commit: commit.to_owned() })
    };
    Ok(index(&["ls-files", "-z", "--stage"]).fields()?.iter().filter_map(submodule).collect())
}

impl Submodule {
    fn keeper(&self) -> &Path {
        if is_checked_out(&self.source) { &self.source } else { &self.keeper }
    }

    fn inner(&self) -> Result<Vec<Self>> {
        all(&self.path, &[self.keeper()], |args| git(&self.path, args))
    }

    pub fn fill(&self) -> Result<()> {
        let Self { path, source, commit, .. } = self;
        if !is_checked_out(source) {
            return Ok(());
        }
        let add = ["worktree", "add", "--force", "--force", "--detach", "--no-checkout"];
        let added = match is_checked_out(path) {
            true => Ok(()),
            false => git(source, &add).args([path]).args([commit]).run(),
        };
        let checkout = ["checkout", "--quiet", "--force", "--detach", commit];
        added.and_then(|()| git(path, &checkout).run()).map_err(|fault| {
            fault.hint(format!(
                "{} may lack the commit {commit}: run `git fetch` there",
                source.display()
            ))
        })?;
        git(path, &["clean", "-ffdxq"]).run()?;
        self.inner()?.iter().try_for_each(Self::fill)
    }

    /// Gives what was committed or edited in it a ref in a repository that outlasts the worktree.
    pub fn rescue(&self) -> Result<()> {
        if !is_checked_out(&self.path) {
            return Ok(());
        }
        self.inner()?.iter().try_for_each(Self::rescue)?;
        let here = |args: &[&str]| git(&self.path, args);
        let mut work: Oid = here(&["rev-parse", "HEAD"]).oid()?;
        if !here(&["status", "--porcelain"]).bytes()?.is_empty() {
            here(&["add", "--all"]).run()?;
            let tree = here(&["write-tree"]).oid()?;
            let commit = here(&["commit-tree", tree.as_str(), "-p", work.as_str()]);
            work = commit.input("Keep what was left in a worktree\n").oid()?;
        }
        if work.as_str() == self.commit {
            return Ok(());
        }
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--"];
        let refspec = format!("{work}:{RESCUED}/{}", work.short());
        git(self.keeper(), &fetch).args([&self.path]).args([refspec]).run()
    }

    /// Has the user's copy forget this worktree.
    pub fn release(&self) {
        if is_checked_out(&self.path) && is_checked_out(&self.source) {
            self.inner().iter().flatten().for_each(Self::release);
            let remove = git(&self.source, &["worktree", "remove", "--force", "--force"]);
            // It fails for a clone that a member made itself, which goes with its folder.
            let _ = remove.args([&self.path]).run();
        }
    }
}
