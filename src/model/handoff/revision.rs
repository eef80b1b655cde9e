//! How the tasks of a revised plan relate to those that an item already has.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::id::{ProofId, RequirementId, TaskId};
use crate::model::plan::Task;

/// How a revised plan maps onto an item. Intake works this out and records it with the round, so
/// that the fold has nothing to judge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Revision {
    /// For each task that the plan has renumbered, from its id in the plan to its id in the item.
    pub ids: BTreeMap<TaskId, TaskId>,
    /// The tasks that ask for something else now, each with a digest of what it asked for before.
    pub reworded: BTreeMap<TaskId, String>,
    /// Those of `reworded` that are back at the wording for which their work had landed.
    pub restored: BTreeSet<TaskId>,
    /// For each requirement whose text has another id now, from the old id to the new. The new id
    /// is `None` if the handoff no longer has that text.
    pub requirements: BTreeMap<RequirementId, Option<RequirementId>>,
}

impl Revision {
    /// The item's id for the task that the plan calls `planned`.
    pub fn id_of<'a>(&'a self, planned: &'a TaskId) -> &'a TaskId {
        self.ids.get(planned).unwrap_or(planned)
    }

    /// A task of the plan, with the item's ids for it and for its dependencies.
    pub fn translate(&self, mut task: Task) -> Task {
        let stated = task.declared_needs.iter_mut().chain(&mut task.inherited_needs);
        for need in task.needs.iter_mut().chain(stated) {
            *need = self.id_of(need).clone();
        }
        if let Some(id) = self.ids.get(&task.id) {
            task.planned_as = Some(std::mem::replace(&mut task.id, id.clone()));
        }
        task
    }

    /// The present id of the requirement that was called `id`. `None` if it is gone.
    pub fn requirement(&self, id: &RequirementId) -> Option<RequirementId> {
        match self.requirements.get(id) {
            Some(now) => now.clone(),
            None => Some(id.clone()),
        }
    }
}

/// The last work that landed for a task before it was reworded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlierWork {
    pub proof: ProofId,
    /// A digest of what the task asked for then.
    pub demands: String,
}
