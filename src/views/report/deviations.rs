//! Where the work departed from the plan.

use serde::Serialize;

use super::tasks::TaskReport;

use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::string_enum::string_enum;
use crate::rules::oversight::status::TaskState;
use crate::views::progress::Progress;

string_enum! {
    Kind {
        ByPerson = "by-person",
        Unplanned = "unplanned",
        Skipped = "skipped",
        Cut = "cut",
        Partial = "partial",
        Waived = "waived",
        Repaired = "repaired",
        RolledBack = "rolled-back",
        OnePersonTwoRoles = "one-person-two-roles",
        UndeclaredFiles = "undeclared-files",
        UntouchedFiles = "untouched-files",
        ChangedSettings = "changed-settings",
        RemovedTests = "removed-tests",
        FlakyTests = "flaky-tests",
        GrantedFiles = "granted-files",
    }
}

impl Kind {
    /// Whether all tasks of a group share this kind of deviation. It is then listed once, for the
    /// group's first task.
    fn is_of_a_proof(self) -> bool {
        matches!(
            self,
            Self::Partial
                | Self::ChangedSettings
                | Self::UndeclaredFiles
                | Self::RemovedTests
                | Self::FlakyTests
        )
    }
}

#[derive(Serialize)]
pub struct Deviation<'a> {
    pub task: &'a TaskId,
    pub kind: Kind,
    pub reason: Option<String>,
    /// The files or tests concerned.
    pub names: Vec<String>,
}

pub fn of<'a>(item: &'a Item, tasks: &[TaskReport<'a>], progress: &Progress) -> Vec<Deviation<'a>> {
    let mut found = decided(item);
    for task in tasks {
        let Some(planned) = item.tasks.get(task.id) else { continue };
        let notes = progress.tasks.get(task.id);
        let is_cut = planned.covers.iter().any(|id| item.oversight.cut.contains(id));
        let left_out = if is_cut { Kind::Cut } else { Kind::Skipped };
        let in_two_roles = notes.and_then(|notes| notes.in_two_roles);
        let is_persons = item.proof_for(task.id).is_some_and(|proof| proof.by_person.is_some());
        let added = if is_persons { Kind::ByPerson } else { Kind::Unplanned };
        let marks = [
            (added, planned.place.is_none(), notes.and_then(|notes| notes.unplanned)),
            (left_out, task.state == TaskState::Skipped, task.skipped),
            (Kind::Partial, task.partial, None),
            (Kind::OnePersonTwoRoles, in_two_roles.is_some(), in_two_roles),
        ];
        let is_first_of_proof =
            item.proof_for(task.id).is_some_and(|proof| proof.first_task() == task.id);
        let is_own = |kind: &Kind| is_first_of_proof || !kind.is_of_a_proof();
        for (kind, _, reason) in marks.into_iter().filter(|(kind, is_so, _)| *is_so && is_own(kind))
        {
            found.push(deviation(task.id, kind, reason.map(str::to_owned)));
        }
        let lists = [
            (Kind::UndeclaredFiles, names(&task.undeclared_files)),
            (Kind::UntouchedFiles, names(&task.untouched_files)),
            (Kind::ChangedSettings, names(&task.changed_settings)),
            (Kind::RemovedTests, names(&task.removed_tests)),
            (Kind::FlakyTests, names(&task.flaky_tests)),
            (Kind::GrantedFiles, names(task.may_change)),
        ];
        for (kind, names) in lists.into_iter().filter(|(kind, it)| !it.is_empty() && is_own(kind)) {
            found.push(Deviation { task: task.id, kind, reason: None, names });
        }
    }
    found.sort_by_key(|deviation| deviation.kind);
    found
}

/// The waivers, repairs and rollbacks, which people or the review have decided on.
fn decided(item: &Item) -> Vec<Deviation<'_>> {
    let mut found = Vec::new();
    for (proof, kind, by) in &item.oversight.waivers {
        if let Some(proof) = item.proofs.get(proof) {
            let reason = format!("{kind}, approved by {by}");
            found.push(deviation(proof.first_task(), Kind::Waived, Some(reason)));
        }
    }
    for proof in item.proofs.values().filter(|proof| !proof.repairs.is_empty()) {
        found.push(deviation(proof.first_task(), Kind::Repaired, Some(proof.repairs.join(", "))));
    }
    for rollback in &item.oversight.rollbacks {
        for task in &rollback.tasks {
            found.push(deviation(task, Kind::RolledBack, Some(rollback.reason.clone())));
        }
    }
    found
}

fn deviation(task: &TaskId, kind: Kind, reason: Option<String>) -> Deviation<'_> {
    Deviation { task, kind, reason, names: Vec::new() }
}

fn names(list: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    list.into_iter().map(|name| name.to_string()).collect()
}
