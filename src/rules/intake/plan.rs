//! Gaps in a plan, and between it and the handoff.

use std::collections::HashSet;
use std::time::Duration;

use super::findings::{AtBase, Findings};
use crate::model::defect::Class;
use crate::model::handoff::{Field, Gap, Package, Scope};
use crate::model::path::{PathSet, RepoPath};
use crate::model::plan::{Mark, Plan, Task, TestsKind, Warning};
use crate::model::time::Span;
use crate::rules::oversight::breaker;
use crate::rules::planning::graph::Graph;
use crate::rules::roles::protected_files::ProtectedFiles;
use crate::rules::schedule::dependencies;
use crate::suites::Suites;

pub fn check(package: &Package, base: &AtBase, found: &mut Findings) {
    let handoff = &package.handoff;
    let tasks = &package.plan.tasks;
    check_order(&package.plan, found);
    let ids: HashSet<_> = tasks.iter().map(|task| &task.id).collect();
    for entry in handoff.overrides.iter().filter(|entry| !ids.contains(&entry.task)) {
        let summary = format!("`tasks` overrides {}, which the plan does not have", entry.task);
        found.gap(
            Class::Prep,
            (&handoff.file, entry.line),
            summary,
            "use a task's id, or remove the entry",
        );
    }
    for entry in base.unselected {
        let summary =
            format!("`select` names {}, which is no task, phase or tag of the plan", entry.name);
        found.gap(
            Class::Prep,
            (&handoff.file, entry.line),
            summary,
            "use a name that `git exec-lead plan` lists",
        );
    }
    check_coverage(package, found);
    warn_of_protected_files(package, found);
    warn_of_estimates(package, found);
}

/// Warns if the plan cannot fit the appetite. The time is a lower bound: it counts only the
/// estimates that the plan gives, and assumes that every parallel slot is busy throughout.
fn warn_of_estimates(package: &Package, found: &mut Findings) {
    let handoff = &package.handoff;
    let config = &package.config;
    let tasks: Vec<&Task> = package.plan.tasks.iter().collect();
    let length = |index: usize| {
        let task = tasks[index];
        if task.is_open() { task.estimate.unwrap_or_default().0 } else { Duration::ZERO }
    };
    let longest = Graph::of_tasks(&tasks).remaining(length).into_iter().max().unwrap_or_default();
    let spread = (0..tasks.len()).map(length).sum::<Duration>() / config.run.max_parallel.get();
    let least = Span::measured(longest.max(spread));
    let appetite = breaker::stated_appetite(handoff, config).time.unwrap_or_default();
    if least > appetite {
        let message = format!(
            "the plan's estimates take at least {least}, which exceeds the appetite of {appetite}"
        );
        found.warn((&handoff.file, handoff.line_of(Field::Plan)), message);
    }
}

/// The gaps in the ids and dependencies of `plan`, as warnings. Intake would reject them whatever
/// the handoff says.
pub fn faults_of_order(plan: &Plan) -> Vec<Warning> {
    let mut found = Findings::default();
    check_order(plan, &mut found);
    let warning = |gap: Gap| Warning {
        file: gap.file,
        line: gap.line,
        message: format!("intake will reject this: {}", gap.summary),
    };
    found.gaps.into_iter().map(warning).collect()
}

fn check_order(plan: &Plan, found: &mut Findings) {
    let tasks: Vec<&Task> = plan.tasks.iter().collect();
    let mut ids = HashSet::new();
    for task in tasks.iter().filter(|task| !ids.insert(&task.id)) {
        found.gap(
            Class::Prep,
            place(task),
            format!("duplicate task id {}", task.id),
            "give each task its own id",
        );
    }
    for task in &tasks {
        for need in task.needs.iter().filter(|need| !ids.contains(need)) {
            let summary = format!("task {} has an unknown dependency: {need}", task.id);
            found.gap(
                Class::Prep,
                place(task),
                summary,
                "name a task of the plan in `needs`, or add that task",
            );
        }
    }
    check_cycles(&tasks, found);
}

fn place(task: &Task) -> (&str, usize) {
    task.place.as_ref().map_or(("the plan", 1), |place| (&place.file, place.line))
}

fn check_cycles(tasks: &[&Task], found: &mut Findings) {
    let drawn = |names: Vec<String>| [names.join(" -> "), names[0].clone()].join(" -> ");
    let mut graph = Graph::of_tasks(tasks);
    // Two tasks with the same id are reported already. Do not report them as a cycle too.
    for (index, needs) in graph.needs.iter_mut().enumerate() {
        needs.retain(|need| *need == index || tasks[*need].id != tasks[index].id);
    }
    for cycle in graph.cycles() {
        let summary = format!(
            "the plan has a cycle: {}",
            drawn(cycle.iter().map(|index| tasks[*index].id.to_string()).collect())
        );
        let action = "remove one of these dependencies; a task without `needs` waits for the one before it, and `needs: []` for none";
        found.gap(Class::Prep, place(tasks[cycle[0]]), summary, action);
    }
    let (order, units) = dependencies::of_plan(tasks);
    for cycle in order.cycles() {
        let first_tasks: Vec<&Task> = cycle.iter().map(|unit| tasks[units[*unit][0]]).collect();
        let name = |task: &&Task| {
            task.group.as_ref().map_or(task.id.to_string(), |group| format!("group {group}"))
        };
        let summary = format!(
            "the plan's groups make a cycle: {}",
            drawn(first_tasks.iter().map(name).collect())
        );
        found.gap(
            Class::Prep,
            place(first_tasks[0]),
            summary,
            "a group lands at once: put the tasks between its members into it, or split it",
        );
    }
}

fn check_coverage(package: &Package, found: &mut Findings) {
    let handoff = &package.handoff;
    let tasks = &package.plan.tasks;
    let covered: HashSet<_> = tasks
        .iter()
        .filter(|task| task.mark != Mark::Skipped)
        .flat_map(|task| &task.covers)
        .collect();
    let mut known = HashSet::new();
    for requirement in
        handoff.requirements.iter().filter(|requirement| known.insert(&requirement.id))
    {
        if requirement.scope == Scope::MustHave && !covered.contains(&requirement.id) {
            let action =
                format!("add `covers: [{}]` to a task, or make it a nice-to-have", requirement.id);
            found.gap(
                Class::Prep,
                (&handoff.file, requirement.line),
                format!("no task covers the must-have {}", requirement.id),
                action,
            );
        }
    }
    for task in tasks {
        for id in task.covers.iter().filter(|id| !known.contains(id)) {
            found.warn(
                place(task),
                format!("task {} covers {id}, which is in neither scope", task.id),
            );
        }
    }
}

/// Warns of each protected file that a task declares in `files` and that `may_change` does not
/// grant.
fn warn_of_protected_files(package: &Package, found: &mut Findings) {
    let handoff = &package.handoff;
    let config = &package.config;
    let suites = Suites::new(config, &handoff.workspace);
    let documents = handoff.documents();
    let protected = ProtectedFiles::new(config, &handoff.workspace, &documents);
    let open = package.plan.tasks.iter().filter(|task| task.mark == Mark::Open);
    for task in open.filter(|task| task.tests != TestsKind::Bootstrap) {
        let granted = PathSet::of(&task.may_change);
        let files = task
            .files
            .iter()
            .filter(|file| file.is_literal())
            .map(|file| RepoPath::from_git(file.as_str()));
        for file in files.filter(|file| !granted.matches_in(file, &handoff.workspace)) {
            if protected.seems_protected(&suites, &handoff.workspace, &file) {
                let message = format!(
                    "task {} declares the protected file {file}; to grant it, add `may_change: [{file}]`",
                    task.id
                );
                found.warn(place(task), message);
            }
        }
    }
}
