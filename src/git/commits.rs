//! Makes commits, and asks about them.

use super::{Git, raw, typed};
use crate::error::{Context, Error, Result};
use crate::model::id::Oid;

impl Git {
    /// The committer's name and address, or an error that says how to set them.
    pub fn identity(&self) -> Result<(String, String)> {
        let missing = || {
            Error::environment("git has no identity to make commits with")
                .hint("git config --global user.name \"Your Name\"")
                .hint("git config --global user.email you@example.com")
        };
        let ask = |who| {
            let output = self.call(&["var", who]).output()?;
            let line = String::from_utf8_lossy(&output.stdout);
            let (name, rest) = line.split_once(" <").ok_or_else(missing)?;
            Ok((name.to_owned(), rest.split_once('>').ok_or_else(missing)?.0.to_owned()))
        };
        if std::env::var_os("GIT_COMMITTER_NAME").is_some() {
            ask("GIT_AUTHOR_IDENT")?;
        }
        ask("GIT_COMMITTER_IDENT")
    }

    /// Signed if the user's commits are. No hook runs.
    pub fn commit(&self, tree: &Oid, parent: &Oid, message: &str) -> Result<Oid> {
        let signs = self.objects().config().and_then(|config| config.get_bool("commit.gpgsign"));
        let call = self.call(&["commit-tree", tree.as_str(), "-p", parent.as_str()]);
        call.args(signs.unwrap_or(false).then_some("-S")).input(message).oid()
    }

    pub fn blob(&self, oid: &Oid) -> Result<Vec<u8>, git2::Error> {
        self.with_objects(|repository| Ok(repository.find_blob(raw(oid)?)?.content().to_vec()))
    }

    pub fn tree_of(&self, commit: &Oid) -> Result<Oid> {
        self.read_commit(commit, |found| Ok(typed(found.tree_id())))
    }

    pub fn parent_of(&self, commit: &Oid) -> Result<Oid> {
        self.read_commit(commit, |found| found.parent_id(0).map(typed))
    }

    pub fn message_of(&self, commit: &Oid) -> Result<String> {
        self.read_commit(commit, |found| {
            Ok(String::from_utf8_lossy(found.message_bytes()).into_owned())
        })
    }

    fn read_commit<T>(
        &self,
        commit: &Oid,
        read: impl Fn(&git2::Commit) -> Result<T, git2::Error>,
    ) -> Result<T> {
        self.with_objects(|repository| read(&repository.find_commit(raw(commit)?)?))
            .cannot(format_args!("read commit {commit}"))
    }

    /// Whether `commit` is `ancestor` or comes after it.
    pub fn contains(&self, commit: &Oid, ancestor: &Oid) -> Result<bool> {
        let mut call =
            self.call(&["merge-base", "--is-ancestor", ancestor.as_str(), commit.as_str()]);
        let output = call.output()?;
        match output.status.code() {
            Some(0) => Ok(true),
            Some(1) => Ok(false),
            _ => Err(call.failure(&output)),
        }
    }

    /// What changed between two commits, as a patch for someone to read.
    pub fn patch(&self, from: &Oid, to: &Oid) -> Result<String> {
        self.call(&["diff-tree", "-p", "--no-color", "--no-ext-diff", from.as_str(), to.as_str()])
            .text()
    }
}
