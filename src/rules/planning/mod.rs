//! Turns a plan as it was written into the plan that runs.
//!
//! This file applies the handoff's `select` and its overrides of tasks.
//!
//! - [`work_type`]: what sort of work a task is, going by its title and its files.
//! - [`groups`]: which tasks share a proof, and each task's kind of tests.
//! - [`derived_requirements`]: keeps requirements that are only a task's title in step with the
//!   plan.
//! - [`graph`]: the dependencies between tasks.

mod derived_requirements;
pub mod graph;
mod groups;
#[cfg(test)]
mod tests;
mod work_type;

use std::collections::{HashMap, HashSet};

use crate::model::handoff::{Handoff, Selected, TaskOverride};
use crate::model::plan::{Format, Mark, Plan, Task};
pub use work_type::{is_conditional, writes_tests};

/// Prepares `plan` as `handoff` says, and brings the handoff's derived requirements in line with
/// the plan. Returns the entries of `select` that name nothing.
pub fn prepare_for_handoff(plan: &mut Plan, handoff: &mut Handoff) -> Vec<Selected> {
    let names: Vec<_> = handoff.select.iter().map(|entry| entry.name.clone()).collect();
    let unknown: HashSet<_> = prepare(plan, &names, &handoff.overrides).into_iter().collect();
    derived_requirements::link(plan, handoff);
    handoff.select.iter().filter(|entry| unknown.contains(&entry.name)).cloned().collect()
}

/// Applies `selection` and `overrides` to `plan`. Returns the names in `selection` that name
/// nothing.
///
/// Groups and kinds of tests are proposed only for an imported plan, since a native plan states
/// them.
pub fn prepare<'a>(
    plan: &mut Plan,
    selection: &'a [String],
    overrides: &[TaskOverride],
) -> Vec<&'a String> {
    let overrides: HashMap<_, _> = overrides.iter().map(|one| (&one.task, &one.keys)).collect();
    let apply_overrides = |tasks: &mut [Task]| {
        for task in tasks {
            if let Some(&keys) = overrides.get(&task.id) {
                *task = keys.clone().over(task.clone());
            }
        }
    };
    if selection.is_empty() {
        select(&mut plan.tasks, &plan.reading.selection);
    }
    let unknown = select(&mut plan.tasks, selection);
    // The overrides are applied twice. Proposals must see the marks and dependencies that a person
    // set, and must not replace the groups and kinds that a person set.
    apply_overrides(&mut plan.tasks);
    if plan.format != Format::Native {
        groups::propose(&mut plan.tasks, plan.format);
        apply_overrides(&mut plan.tasks);
    }
    unknown
}

/// Skips each open task that `selection` does not name by its id, parent, phase, requirement, tag
/// or group. Opens a skipped task that `selection` names by its id. Returns the names that match no
/// task.
fn select<'a>(tasks: &mut [Task], selection: &'a [String]) -> Vec<&'a String> {
    if selection.is_empty() {
        return Vec::new();
    }
    let wanted: HashSet<String> = selection.iter().map(|name| name.to_lowercase()).collect();
    let mut used = HashSet::new();
    for task in tasks {
        let id = task.id.as_str();
        let parents = id.rmatch_indices('.').map(|(end, _)| &id[..end]);
        let phase =
            task.phase.iter().flat_map(|name| [name, name.split(':').next().unwrap_or(name)]);
        let links = task.covers.iter().map(|requirement| requirement.as_str());
        let labels = task.tags.iter().chain(&task.group).map(String::as_str);
        let names = [id].into_iter().chain(parents).chain(phase).chain(links).chain(labels);
        let hits: Vec<_> = names.map(str::to_lowercase).filter(|n| wanted.contains(n)).collect();
        task.mark = match task.mark {
            Mark::Open if hits.is_empty() => Mark::Skipped,
            Mark::Skipped if hits.contains(&id.to_lowercase()) => Mark::Open,
            mark => mark,
        };
        used.extend(hits);
    }
    selection.iter().filter(|name| !used.contains(&name.to_lowercase())).collect()
}
