//! The base of an item that `new --run` drafted: a commit of the lead's on top of the target, which
//! holds the drafted files.

use crate::error::Result;
use crate::git::Git;
use crate::model::files::Files;
use crate::model::handoff::Package;
use crate::model::id::{ItemId, Oid};
use crate::model::path::RepoPath;
use crate::rules::roles::commit_message;

/// An item's base and, if the lead made that commit, the target's commit under it.
pub struct Base {
    pub base: Oid,
    pub fork: Option<Oid>,
}

/// Commits `files` on top of `on`. If it has them all as they are, `on` itself is the base.
pub fn commit<'a>(
    git: &Git,
    item: &ItemId,
    on: Oid,
    files: impl Iterator<Item = (&'a RepoPath, &'a str)>,
) -> Result<Base> {
    let files: Vec<_> = files.collect();
    let tree = git.with_files(&on, &files)?;
    base_with(git, item, on, &tree)
}

/// The base of `package` once its target has moved to `on`. The drafted files come along.
pub fn follow_target(git: &Git, package: &Package, on: Oid) -> Result<Base> {
    if package.fork.as_ref() == Some(&on) {
        return Ok(Base { base: package.base.clone(), fork: Some(on) });
    }
    let tree = with_drafted_files(git, package, &on)?;
    base_with(git, &package.handoff.item_id, on, &tree)
}

/// A commit with the tree that [`follow_target`] would give, which is only there to be read.
pub fn on_trial(git: &Git, package: &Package, on: Oid) -> Result<Oid> {
    let tree = with_drafted_files(git, package, &on)?;
    if tree == git.tree_of(&on)? { Ok(on) } else { git.scratch_commit(&tree, &on) }
}

fn base_with(git: &Git, item: &ItemId, on: Oid, tree: &Oid) -> Result<Base> {
    if *tree == git.tree_of(&on)? {
        return Ok(Base { base: on, fork: None });
    }
    git.identity()?;
    Ok(Base { base: git.commit(tree, &on, &commit_message::drafted(item))?, fork: Some(on) })
}

/// The tree of `on` with the drafted files of `package`, except those that the target has committed
/// a version of its own of since.
fn with_drafted_files(git: &Git, package: &Package, on: &Oid) -> Result<Oid> {
    let Some(fork) = &package.fork else { return git.tree_of(on) };
    let drafted = git.tree(&package.base);
    let version = |commit, path| git.tree(commit).entry(path).map(|entry| entry.oid);
    let changes = git.changes(fork, &package.base)?;
    let mut files = Vec::new();
    for path in changes.iter().map(|change| &change.path) {
        let now = version(on, path);
        if now.is_none() || now == version(fork, path) {
            files.extend(drafted.text(path).map(|text| (path, text)));
        }
    }
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
    git.with_files(on, &drafted.checked(files)?)
}
