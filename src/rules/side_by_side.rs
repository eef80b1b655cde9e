//! Lets tasks with different files run side by side, in a plan that only lists them one below another.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::planning;
use super::schedule::list_order::is_only_order;
use super::schedule::overlap;
use crate::model::id::TaskId;
use crate::model::plan::{Format, Plan, Task, TestsKind};

/// A task is compared with at most this many earlier ones, and waits for those before them.
const MAX_PASSED: usize = 100;

/// Replaces the order of the list by the part of it that matters: a task still waits for every
/// earlier one that it may share a file with. Stated dependencies stay. A plan that has an order of
/// its own, such as waves or a tracker's links, stays as it is.
pub fn apply(plan: &mut Plan) {
    let is_tracker = matches!(plan.format, Format::Beads | Format::Backlog | Format::TaskMaster);
    if is_tracker || !is_one_chain(&plan.tasks) {
        return;
    }
    let index: HashMap<&TaskId, usize> =
        plan.tasks.iter().enumerate().map(|(at, task)| (&task.id, at)).collect();
    let mut all_needs: Vec<Vec<TaskId>> = Vec::new();
    for task in &plan.tasks {
        let is_stated = |need: &&TaskId| !task.is_open() || !is_only_order(task, need);
        let mut needs: Vec<TaskId> = task.needs.iter().filter(is_stated).cloned().collect();
        if task.is_open() {
            let awaited = awaited(plan, &index, task, &all_needs);
            needs.extend(awaited.into_iter().filter(|id| !needs.contains(id)).collect::<Vec<_>>());
        }
        all_needs.push(needs);
    }
    for (task, needs) in plan.tasks.iter_mut().zip(all_needs) {
        task.needs = needs;
    }
}

/// Whether the list's order has each task follow at most one, and be followed by at most one.
fn is_one_chain(tasks: &[Task]) -> bool {
    let mut followed = HashSet::new();
    tasks.iter().all(|task| {
        let mut listed = task.needs.iter().filter(|need| is_only_order(task, need));
        listed.next().is_none_or(|need| followed.insert(need)) && listed.next().is_none()
    })
}

/// The earlier tasks that `task` must still wait for. `new_needs` are those of the tasks above it,
/// so that a task that is waited for by way of another is not named again.
fn awaited(
    plan: &Plan,
    index: &HashMap<&TaskId, usize>,
    task: &Task,
    new_needs: &[Vec<TaskId>],
) -> Vec<TaskId> {
    let positions =
        |ids: &[TaskId]| ids.iter().filter_map(|id| index.get(id).copied()).collect::<Vec<_>>();
    // Tests that stand by themselves are about the code before them, which is in other files.
    let waits_for_all =
        stands_alone(task) || (task.group.is_none() && planning::writes_tests(task, plan.format));
    let mut pending: BTreeSet<usize> = positions(&task.needs).into_iter().collect();
    let mut seen = HashSet::new();
    let mut reached = HashSet::new();
    let mut awaited = Vec::new();
    while let Some(at) = pending.pop_last() {
        let earlier = &plan.tasks[at];
        if !seen.insert(at) || earlier.id == task.id {
            continue;
        }
        let is_last = seen.len() > MAX_PASSED || (earlier.is_open() && stands_alone(earlier));
        let shares_a_file = || {
            task.files.iter().any(|ours| earlier.files.iter().any(|it| overlap::overlap(ours, it)))
        };
        let must_wait = is_last || (earlier.is_open() && (waits_for_all || shares_a_file()));
        if must_wait && !reached.contains(&at) {
            awaited.push(earlier.id.clone());
        }
        if must_wait || reached.contains(&at) {
            reached.extend(new_needs.get(at).map_or(Vec::new(), |needs| positions(needs)));
        }
        if !is_last {
            pending.extend(positions(&earlier.needs));
        }
    }
    awaited.reverse();
    awaited
}

/// Whether `task` keeps its place among all the others: its files are unknown, or it is no change.
fn stands_alone(task: &Task) -> bool {
    task.files.is_empty()
        || matches!(task.tests, TestsKind::Bootstrap | TestsKind::Check | TestsKind::Manual)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats;
    use crate::model::files::MemoryFiles;

    /// Each task as `id<needs`.
    fn loosened(text: &str) -> String {
        let files = MemoryFiles::from_iter([("a.md", text)]);
        let mut plan = formats::plan::read(&files, &"a.md".parse().unwrap()).unwrap();
        planning::prepare(&mut plan, &[], &[]);
        apply(&mut plan);
        let shown = |task: &Task| {
            let needs: Vec<_> = task.needs.iter().map(TaskId::as_str).collect();
            format!("{}<{}", task.id, needs.join(",")).trim_end_matches('<').to_owned()
        };
        plan.tasks.iter().map(shown).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_task_waits_only_for_those_that_share_its_files() {
        let text = "- [ ] Lend in a.py\n- [ ] Fine in b.py\n- [ ] Renew in a.py and c.py\n- [ ] Mail in c.py, b.py, a.py\n";
        assert_eq!(loosened(text), "1 2 3<1 4<2,3");
    }

    #[test]
    fn a_task_with_unknown_files_and_a_check_keep_their_place() {
        for between in ["Tidy up", "Run the tests and verify t.py"] {
            let text = format!(
                "- [ ] In a.py\n- [ ] In b.py\n- [ ] {between}\n- [ ] In c.py\n- [ ] In d.py\n"
            );
            assert_eq!(loosened(&text), "1 2 3<1,2 4<3 5<3", "{between}");
        }
    }

    #[test]
    fn stated_dependencies_and_stated_waves_stay() {
        let stated =
            "- [ ] In a.py\n- [x] In b.py\n- [ ] In c.py (depends on task 1)\n- [ ] In d.py\n";
        assert_eq!(loosened(stated), "1 2<1 3<1 4");
        let waves = "- [ ] T1 a.py\n- [ ] T2 [P] b.py\n- [ ] T3 [P] c.py\n";
        assert_eq!(loosened(waves), "T1 T2<T1 T3<T1");
    }
}
