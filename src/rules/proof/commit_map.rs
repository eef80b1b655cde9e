//! Which commits landed for each task.

use std::fmt;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::model::id::{Oid, TaskId};
use crate::model::item::Item;
use crate::model::proof::Proof;
use crate::model::role::Role;

/// Each landed task with its commits, in the order of landing.
pub type CommitMap<'a> = IndexMap<&'a TaskId, Vec<RoleCommit<'a>>>;

/// Whose work a landed commit is.
#[derive(Clone, Copy)]
pub enum Maker {
    Member(Role),
    Person,
}

impl Maker {
    /// The maker of the commit that has the place of `role` in `proof`.
    pub fn of(proof: &Proof, role: Role) -> Self {
        if proof.by_person.is_some() { Self::Person } else { Self::Member(role) }
    }
}

impl fmt::Display for Maker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Member(role) => write!(f, "{role}"),
            Self::Person => f.write_str("person"),
        }
    }
}

impl Serialize for Maker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Serialize)]
pub struct RoleCommit<'a> {
    pub role: Maker,
    pub commit: &'a Oid,
}

pub fn of(item: &Item) -> CommitMap<'_> {
    let mut map = CommitMap::new();
    for proof in item.landed_proofs() {
        for task in &proof.tasks {
            let commits = map.entry(task).or_default();
            if let Some(landed) = proof.landed() {
                let pairs = landed.chain.commits();
                commits.extend(
                    pairs.map(|(role, commit)| RoleCommit { role: Maker::of(proof, role), commit }),
                );
            }
        }
    }
    map
}
