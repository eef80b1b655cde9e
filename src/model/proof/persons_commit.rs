//! A commit that a person made on an item's branch. It lands through the queue, as a task of its own.

use serde::{Deserialize, Serialize};

use crate::model::id::{Oid, TaskId};
use crate::model::path::RepoPath;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PersonsCommit {
    pub commit: Oid,
    pub parent: Oid,
    pub author: String,
    pub subject: String,
    pub files: Vec<RepoPath>,
    /// Where the lead had left the branch when it found the commit.
    pub over: Oid,
}

impl PersonsCommit {
    pub fn task_id(&self) -> TaskId {
        Self::task_id_of(&self.commit)
    }

    /// The id of the task that `commit` becomes if it is taken in.
    pub fn task_id_of(commit: &Oid) -> TaskId {
        TaskId::like(&format!("commit-{commit:.7}"))
    }
}

/// What people have done on the branch since the lead last looked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Joined {
    /// The new commits, parents first.
    pub commits: Vec<PersonsCommit>,
    /// The tasks of earlier commits that never landed, and that have been amended or taken away.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawn: Vec<TaskId>,
}

impl Joined {
    pub fn is_empty(&self) -> bool {
        self.commits.is_empty() && self.withdrawn.is_empty()
    }
}
