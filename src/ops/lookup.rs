//! Finds the task, defect or commit that a person has named, or suggests what they may have meant.

use crate::error::{Error, Result};
use crate::formats::suggestion::suggestion;
use crate::git::Git;
use crate::model::defect::Defect;
use crate::model::id::{Oid, TaskId};
use crate::model::item::Item;
use crate::model::proof::Proof;

pub fn proof_of<'a>(item: &'a Item, task: &TaskId) -> Result<&'a Proof> {
    item.proof_for(task).ok_or_else(|| {
        let known: Vec<_> = item.tasks.keys().map(TaskId::as_str).collect();
        let grouped = item.tasks.values().find(|it| it.group.as_deref() == Some(task.as_str()));
        Error::input(format!("{} has no task `{task}`", item.id())).hint(match grouped {
            Some(first) => format!("that is a group; name one of its tasks, such as {}", first.id),
            None => suggestion(task.as_str(), &known),
        })
    })
}

pub fn defect_of<'a>(item: &'a Item, id: &str) -> Result<&'a Defect> {
    item.defects.get(id).ok_or_else(|| {
        let mut near = item.defects.keys().map(|known| suggestion(id, &[known]));
        let list = || format!("git exec-lead defect list {}", item.id());
        Error::input(format!("{} has no defect `{id}`", item.id()))
            .hint(near.find(|hint| hint.starts_with("did you mean")).unwrap_or_else(list))
    })
}

/// The commit that `revision`, the value of `flag`, names.
pub fn commit_of(git: &Git, flag: &str, revision: &str) -> Result<Oid> {
    let unknown = || Error::input(format!("{flag} {revision} names no commit")).hint("git fetch");
    git.commit_named(revision)?.ok_or_else(unknown)
}
