//! Which remotes an ordinary branch belongs to, and fetching one such branch.

use super::Git;
use super::remote::Remote;
use crate::error::{Error, Result};
use crate::model::id::Oid;

impl Git {
    /// The remote that the branch `name` tracks.
    pub fn tracked_remote(&self, name: &str) -> Option<String> {
        self.remote_named_by(&format!("branch.{name}.remote"))
    }

    /// The remote that the user has told git to push the branch `name` to.
    pub fn push_remote(&self, name: &str) -> Option<String> {
        let own = self.remote_named_by(&format!("branch.{name}.pushRemote"));
        own.or_else(|| self.remote_named_by("remote.pushDefault"))
    }

    fn remote_named_by(&self, key: &str) -> Option<String> {
        let name = self.call(&["config", "--get", key]).text().ok()?;
        self.remotes().contains(&name).then_some(name)
    }
}

impl Remote {
    /// Fetches `branch` to where `git fetch` would put it, and returns its commit.
    pub fn fetch_branch(&self, git: &Git, branch: &str) -> Result<Oid> {
        let copy = format!("refs/remotes/{}/{branch}", self.name);
        let flags = ["--refmap=", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"];
        self.call(git, "fetch", &flags, &[format!("+refs/heads/{branch}:{copy}")])?;
        git.resolve(&copy)?.ok_or_else(|| Error::environment(format!("{self} has no {branch}")))
    }
}
