//! Writes the state's commits. Nothing here moves a ref.

use git2::Signature;

use super::new_objects::NewObjects;
use super::{tree, versions};
use crate::error::{Context, Result};
use crate::git::{Git, from_git2, to_git2};
use crate::model::event::FORMAT;
use crate::model::id::Oid;

/// The name and email address on a commit that is nobody's decision.
pub const ANONYMOUS: (&str, &str) = ("git exec-lead", "exec-lead@invalid");

/// Writes a state commit that adds `files`, which are paths and their texts, to those of `parent`.
/// It also raises the state's format to this release's.
pub fn with_files(
    git: &Git,
    parent: Option<&Oid>,
    mut files: Vec<(String, String)>,
    author: &(String, String),
    message: &str,
) -> Result<Oid> {
    if parent.and_then(|parent| versions::format(git, parent)) != Some(FORMAT) {
        files.push(("format".to_owned(), format!("{FORMAT}\n")));
    }
    let mut objects = NewObjects::new(git);
    let blobs = if files.len() > tree::MOST_LOOSE {
        tree::packed(git, &files)?
    } else {
        files.iter().map(|(_, text)| objects.blob(text)).collect::<Result<_>>()?
    };
    let files: Vec<_> = files.iter().map(|(path, _)| path.as_str()).zip(blobs).collect();
    objects.commit(parent, &files, &signature(author)?, message)
}

/// The user's identity or, if git has none, as in CI, an anonymous one. That is enough for a merge,
/// which records nobody's decision.
pub fn author(git: &Git) -> (String, String) {
    git.identity().unwrap_or_else(|_| (ANONYMOUS.0.to_owned(), ANONYMOUS.1.to_owned()))
}

pub fn signature((name, email): &(String, String)) -> Result<Signature<'static>> {
    Signature::now(name, email).cannot("sign a state commit")
}

pub fn write(
    git: &Git,
    tree: &Oid,
    parents: &[&Oid],
    by: &Signature,
    message: &str,
) -> Result<Oid> {
    let write = |repository: &git2::Repository| {
        let parents = parents.iter().map(|parent| repository.find_commit(to_git2(parent)?));
        let parents = parents.collect::<Result<Vec<_>, _>>()?;
        let tree = repository.find_tree(to_git2(tree)?)?;
        repository.commit(None, by, by, message, &tree, &parents.iter().collect::<Vec<_>>())
    };
    git.with_objects(write).map(from_git2).cannot("write the state")
}
