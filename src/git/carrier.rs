//! The repository through which a job gets its order and gives back its outcome.
//!
//! Its refs lie outside `refs/exec-lead/`, which `sync` shares, because they hold briefs and
//! programs' output. They are deleted when the job is over.

use std::path::Path;

use git2::FileMode;

use super::program::Call;
use super::remote::Remote;
use super::{Git, raw, typed};
use crate::error::{Context, Result};
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::time::Span;

const JOBS: &str = "refs/exec-lead-jobs";
/// In a parcel, the folder that holds a worktree's files.
const FILES: &str = "files";
const FETCH: [&str; 5] =
    ["--refmap=", "--no-tags", "--no-filter", "--no-write-fetch-head", "--no-auto-gc"];

pub struct Carrier(Remote);

impl Carrier {
    pub fn new(address: &str, timeout: Span) -> Self {
        Self(Remote { name: address.to_owned(), timeout, prompts: false })
    }

    fn push(&self, git: &Git, flags: &[&str], refspecs: &[String]) -> Result<()> {
        self.0.call(git, "push", &[&["--no-follow-tags"], flags].concat(), refspecs)
    }

    /// Leaves the history under `base` there for good, so that no order has to bring it again.
    pub fn stock(&self, git: &Git, base: &Oid) -> Result<()> {
        self.push(git, &[], &[format!("{base}:{JOBS}/bases/{base}")])
    }

    pub fn put_order(&self, git: &Git, job: &str, order: &Oid) -> Result<()> {
        self.push(git, &[], &[format!("{order}:{JOBS}/{job}/order")])
    }

    /// For a node. Its clone keeps the last order, which tells the carrier what it has.
    pub fn get_order(&self, git: &Git, job: &str) -> Result<()> {
        self.0.call(git, "fetch", &FETCH, &[format!("+{JOBS}/{job}/order:{JOBS}/last")])
    }

    /// Trades the order for the outcome. That is refused once the lead has withdrawn the order.
    pub fn put_outcome(&self, git: &Git, job: &str, order: &Oid, outcome: &Oid) -> Result<()> {
        let lease = format!("--force-with-lease={JOBS}/{job}/order:{order}");
        let trade = [format!(":{JOBS}/{job}/order"), format!("{outcome}:{JOBS}/{job}/outcome")];
        self.push(git, &["--atomic", &lease], &trade)
    }

    pub fn get_outcome(&self, git: &Git, job: &str) -> Result<Option<Oid>> {
        // A pattern, because a ref that is not there is no error.
        let name = format!("{JOBS}/{job}/outcome");
        self.0.call(git, "fetch", &FETCH, &[format!("+{name}*:{name}*")])?;
        git.resolve(&name)
    }

    /// After this the job can deliver nothing.
    pub fn withdraw(&self, git: &Git, job: &str) -> Result<()> {
        let [order, outcome] = ["order", "outcome"].map(|name| format!("{JOBS}/{job}/{name}"));
        self.push(git, &[], &[format!(":{order}"), format!(":{outcome}")])?;
        git.call(&["update-ref", "-d", &outcome]).run()
    }
}

impl Git {
    /// A bare repository at `folder` that can hold `sample`.
    pub fn bare(folder: &Path, sample: &Oid) -> Result<Self> {
        if !folder.join("HEAD").exists() {
            let hash = if sample.as_str().len() == 64 { "sha256" } else { "sha1" };
            let init = ["init", "--quiet", "--bare", "--template=", "--object-format", hash];
            Call::plumbing(Path::new("/"), &[], &init).args([folder]).run()?;
        }
        Self::open(folder)
    }

    /// A commit on `parent` that holds `papers`, and the tree `files`.
    pub fn parcel(
        &self,
        parent: &Oid,
        papers: &[(&str, Vec<u8>)],
        files: Option<&Oid>,
    ) -> Result<Oid> {
        let write = |repository: &git2::Repository| {
            let mut tree = repository.treebuilder(None)?;
            for (name, bytes) in papers {
                tree.insert(name, repository.blob(bytes)?, FileMode::Blob.into())?;
            }
            if let Some(files) = files {
                tree.insert(FILES, raw(files)?, FileMode::Tree.into())?;
            }
            let (tree, parent) =
                (repository.find_tree(tree.write()?)?, repository.find_commit(raw(parent)?)?);
            let by = git2::Signature::now("git exec-lead", "exec-lead@invalid")?;
            repository.commit(None, &by, &by, "job", &tree, &[&parent])
        };
        self.with_objects(write).map(typed).cannot("pack a job")
    }

    pub fn paper(&self, parcel: &Oid, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(entry) = self.tree(parcel).entry(&RepoPath::from_git(name)) else {
            return Ok(None);
        };
        self.blob(&entry.oid).map(Some).cannot(format_args!("read a job's {name}"))
    }

    pub fn files_of(&self, parcel: &Oid) -> Option<Oid> {
        Some(self.tree(parcel).entry(&RepoPath::from_git(FILES))?.oid)
    }
}
