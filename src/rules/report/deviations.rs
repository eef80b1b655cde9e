//! Where the work went otherwise than the plan said, and what is left for people to do.

use serde::Serialize;

use super::Report;
use super::tasks::TaskReport;
use crate::model::failure::first_few;
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::words::words;
use crate::rules::gate::TaskState;

words! {
    Kind {
        Unplanned = "unplanned",
        Skipped = "skipped",
        Partial = "partial",
        UndeclaredFiles = "undeclared-files",
        UntouchedFiles = "untouched-files",
        RemovedTests = "removed-tests",
        FlakyTests = "flaky-tests",
        GrantedFiles = "granted-files",
    }
}

#[derive(Serialize)]
pub struct Deviation<'a> {
    pub task: &'a TaskId,
    pub kind: Kind,
    pub reason: Option<&'a str>,
    /// The files or tests concerned.
    pub names: Vec<String>,
}

pub fn of<'a>(item: &'a Item, tasks: &[TaskReport<'a>]) -> Vec<Deviation<'a>> {
    let mut found = Vec::new();
    for task in tasks {
        let is_planned = item.tasks.get(task.id).is_some_and(|task| task.place.is_some());
        let marks = [
            (Kind::Unplanned, !is_planned, None),
            (Kind::Skipped, task.state == TaskState::Skipped, task.skipped),
            (Kind::Partial, task.partial, None),
        ];
        for (kind, _, reason) in marks.into_iter().filter(|(_, is_so, _)| *is_so) {
            found.push(Deviation { task: task.id, kind, reason, names: Vec::new() });
        }
        let lists = [
            (Kind::UndeclaredFiles, names(&task.undeclared_files)),
            (Kind::UntouchedFiles, names(&task.untouched_files)),
            (Kind::RemovedTests, names(task.removed_tests)),
            (Kind::FlakyTests, names(&task.flaky_tests)),
            (Kind::GrantedFiles, names(task.may_change)),
        ];
        for (kind, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
            found.push(Deviation { task: task.id, kind, reason: None, names });
        }
    }
    found.sort_by_key(|deviation| deviation.kind);
    found
}

fn names(list: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    list.into_iter().map(|name| name.to_string()).collect()
}

/// Most pressing first. The report's `next` is the command that comes after them.
pub fn next_steps(report: &Report) -> Vec<String> {
    let mut defects = report.unresolved_defects.clone();
    defects.sort_by_key(|defect| (!defect.is_live(), std::cmp::Reverse(defect.severity)));
    let mut steps: Vec<_> = defects
        .iter()
        .map(|defect| format!("{}, for defect {}: {}", defect.owner, defect.id, defect.action))
        .collect();
    let mut add = |lead: &str, ids: Vec<String>| {
        steps.extend((!ids.is_empty()).then(|| format!("{lead}: {}", first_few(&ids))));
    };
    let tasks = |is_it: fn(&TaskReport) -> bool| {
        report.tasks.iter().filter(|task| is_it(task)).map(|task| task.id.to_string()).collect()
    };
    add("Do and attest the manual tasks", tasks(|task| task.state == TaskState::Manual));
    add("Look at the work that its member called partial", tasks(|task| task.partial));
    let uncovered = report.coverage_map.iter().filter(|(_, coverage)| !coverage.covered);
    add("Requirements still to cover", uncovered.map(|(id, _)| id.to_string()).collect());
    steps
}
