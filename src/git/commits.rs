//! Makes commits and reads them.

use super::program::Call;
use super::{Git, from_git2, to_git2};
use crate::error::{Context, Error, Result};
use crate::model::id::Oid;

impl Git {
    /// The committer's name and email address, or an error that says how to set them.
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
        // The environment may name a committer and no author, and a commit needs both.
        if std::env::var_os("GIT_COMMITTER_NAME").is_some() {
            ask("GIT_AUTHOR_IDENT")?;
        }
        ask("GIT_COMMITTER_IDENT")
    }

    /// Writes a commit, and moves no ref. It is signed if the user's commits are. No hook runs.
    pub fn commit(&self, tree: &Oid, parent: &Oid, message: &str) -> Result<Oid> {
        self.commit_tree(tree, parent).input(message).oid()
    }

    /// As [`Git::commit`], with the message and the author of `original`.
    pub fn copy_commit(&self, original: &Oid, tree: &Oid, parent: &Oid) -> Result<Oid> {
        let (name, email) = self.author_of(original)?;
        let mut call = self.commit_tree(tree, parent);
        // Git refuses an empty name, which another tool may have written.
        if !name.is_empty() {
            call = call.env("GIT_AUTHOR_NAME", name).env("GIT_AUTHOR_EMAIL", email);
        }
        call.input(self.message_of(original)?).oid()
    }

    /// The name and email address of a commit's author.
    pub fn author_of(&self, commit: &Oid) -> Result<(String, String)> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        self.read_commit(commit, |found| {
            let author = found.author();
            Ok((text(author.name_bytes()), text(author.email_bytes())))
        })
    }

    fn commit_tree(&self, tree: &Oid, parent: &Oid) -> Call {
        let signs = self.objects().config().and_then(|config| config.get_bool("commit.gpgsign"));
        let call = self.call(&["commit-tree", tree.as_str(), "-p", parent.as_str()]);
        call.args(signs.unwrap_or(false).then_some("-S"))
    }

    /// Writes a commit that is only there to be tested. It needs no identity, and is not signed.
    pub fn scratch_commit(&self, tree: &Oid, parent: &Oid) -> Result<Oid> {
        let write = |repository: &git2::Repository| {
            let tree = repository.find_tree(to_git2(tree)?)?;
            let parent = repository.find_commit(to_git2(parent)?)?;
            let by = git2::Signature::now("git exec-lead", "exec-lead@invalid")?;
            repository.commit(None, &by, &by, "scratch", &tree, &[&parent])
        };
        self.with_objects(write).map(from_git2).cannot("write a commit")
    }

    pub fn blob(&self, oid: &Oid) -> Result<Vec<u8>, git2::Error> {
        self.with_objects(|repository| Ok(repository.find_blob(to_git2(oid)?)?.content().to_vec()))
    }

    pub fn tree_of(&self, commit: &Oid) -> Result<Oid> {
        self.read_commit(commit, |found| Ok(from_git2(found.tree_id())))
    }

    /// The first parent. It is an error if there is none.
    pub fn parent_of(&self, commit: &Oid) -> Result<Oid> {
        self.read_commit(commit, |found| found.parent_id(0).map(from_git2))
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
        self.with_objects(|repository| read(&repository.find_commit(to_git2(commit)?)?))
            .cannot(format_args!("read commit {commit}"))
    }

    /// What changed between two commits, as a patch for someone to read.
    pub fn patch(&self, from: &Oid, to: &Oid) -> Result<String> {
        self.call(&["diff-tree", "-p", "--no-color", "--no-ext-diff", from.as_str(), to.as_str()])
            .text()
    }

    pub fn has_commit(&self, commit: &Oid) -> bool {
        self.with_objects(|repository| repository.find_commit(to_git2(commit)?).map(drop)).is_ok()
    }
}
