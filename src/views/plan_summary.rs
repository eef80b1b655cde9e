//! Summarises a plan's open work before it runs: its waves, critical path, shared files and time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Serialize;

use crate::model::id::TaskId;
use crate::model::path::PathSet;
use crate::model::plan::{Plan, Task, TestsKind};
use crate::model::time::Span;
use crate::rules::planning::graph::{DEFAULT_ESTIMATE, Graph};
use crate::rules::schedule::dependencies;
use crate::rules::{forecast, side_by_side};

#[derive(Serialize)]
pub struct PlanSummary<'a> {
    /// Tasks by their depth in the graph. This is only a way to show the plan: a run does not wait
    /// for a wave to end.
    pub waves: Vec<Vec<&'a TaskId>>,
    pub critical_path: Vec<&'a TaskId>,
    /// Files that several tasks declare, starting with those that most do.
    pub overlapping_files: Vec<Overlap<'a>>,
    pub estimate: Estimate,
}

#[derive(Serialize)]
pub struct Overlap<'a> {
    pub file: &'a str,
    pub tasks: Vec<&'a TaskId>,
}

#[derive(Serialize)]
pub struct Estimate {
    pub proofs: usize,
    /// The time of all open tasks, one after another.
    pub work: Span,
    pub critical_path: Span,
    pub jobs: NonZeroUsize,
    /// The time that the scheduler would take with `jobs` jobs, if no attempt fails.
    pub likely: Span,
    /// That time if tasks with different files ran side by side. `None` if it is no shorter.
    pub side_by_side: Option<Span>,
    /// Open tasks that state no estimate, and count as `assumed_each`.
    pub assumed: usize,
    pub assumed_each: Span,
}

/// A plan with a cycle has no waves and no critical path.
pub fn of(plan: &Plan, jobs: NonZeroUsize) -> PlanSummary<'_> {
    let tasks: Vec<&Task> = plan.tasks.iter().collect();
    // Each unit is the tasks of one proof.
    let (graph, units) = dependencies::of_plan(&tasks);
    let has_order = !Graph::of_tasks(&tasks).order().is_empty() && !graph.order().is_empty();
    let open_tasks =
        |unit: usize| units[unit].iter().map(|&at| tasks[at]).filter(|task| task.is_open());
    // As in the forecast, tasks that need no member take no time.
    let timed = |unit| {
        let has_member = open_tasks(unit).any(|task| task.tests < TestsKind::Check);
        if has_member { open_tasks(unit).collect() } else { Vec::new() }
    };
    let estimate = |task: &Task| task.estimate.unwrap_or(DEFAULT_ESTIMATE).0;
    let length = |unit| timed(unit).into_iter().map(estimate).sum();
    let open = || (0..units.len()).filter(|&unit| open_tasks(unit).next().is_some());

    let mut depth = vec![0; units.len()];
    let mut dependents = vec![Vec::new(); units.len()];
    for unit in graph.order().into_iter().filter(|&unit| open_tasks(unit).next().is_some()) {
        depth[unit] = graph.needs[unit].iter().map(|&need| depth[need] + 1).max().unwrap_or(0);
        for &need in &graph.needs[unit] {
            dependents[need].push(unit);
        }
    }
    let mut waves: BTreeMap<usize, Vec<&TaskId>> = BTreeMap::new();
    if has_order {
        for unit in open() {
            waves.entry(depth[unit]).or_default().extend(open_tasks(unit).map(|task| &task.id));
        }
    }

    let remaining = graph.remaining(length);
    let rank = |unit: &usize| (remaining[*unit], Reverse(*unit));
    let first = open().filter(|&unit| has_order && depth[unit] == 0).max_by_key(rank);
    let path =
        std::iter::successors(first, |&unit| dependents[unit].iter().copied().max_by_key(rank));
    let longest = first.map_or(Duration::ZERO, |unit| remaining[unit]);
    let work: Duration = open().map(length).sum();
    let likely = if has_order { forecast::of_plan(&plan.tasks, jobs.get()) } else { Span(work) };
    PlanSummary {
        waves: waves.into_values().collect(),
        critical_path: path.flat_map(open_tasks).map(|task| &task.id).collect(),
        overlapping_files: overlaps(&plan.tasks),
        estimate: Estimate {
            proofs: open().count(),
            work: Span(work),
            critical_path: Span(longest),
            jobs,
            likely,
            side_by_side: if has_order { shorter_side_by_side(plan, jobs, likely) } else { None },
            assumed: open().flat_map(timed).filter(|task| task.estimate.is_none()).count(),
            assumed_each: DEFAULT_ESTIMATE,
        },
    }
}

fn shorter_side_by_side(plan: &Plan, jobs: NonZeroUsize, likely: Span) -> Option<Span> {
    let mut loosened = plan.clone();
    side_by_side::apply(&mut loosened);
    if loosened.tasks == plan.tasks {
        return None;
    }
    Some(forecast::of_plan(&loosened.tasks, jobs.get())).filter(|time| time.0 < likely.0)
}

/// The files that several open tasks declare. A task also declares a file by naming a folder above
/// it, or a glob that matches it.
fn overlaps(tasks: &[Task]) -> Vec<Overlap<'_>> {
    let mut naming: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    // Globs are kept by the folder that they start in, so that a file is matched only against those
    // that start above it.
    let mut globs: BTreeMap<&str, BTreeMap<&str, PathSet>> = BTreeMap::new();
    for (at, task) in tasks.iter().enumerate().filter(|(_, task)| task.is_open()) {
        for file in &task.files {
            naming.entry(file.as_str()).or_default().insert(at);
            if !file.is_literal() {
                let folder = file.fixed_start().rsplit_once('/').map_or("", |(folder, _)| folder);
                let beside = globs.entry(folder).or_default();
                beside.entry(file.as_str()).or_insert_with(|| PathSet::of([file]));
            }
        }
    }
    let overlap = |(&file, own): (&&str, &BTreeSet<usize>)| {
        let folders = || file.match_indices('/').map(|(end, _)| &file[..end]);
        let above = folders().chain([""]).filter_map(|folder| globs.get(folder)).flatten();
        let wider = above.filter(|(_, set)| set.matches(file)).map(|(glob, _)| *glob);
        let others = folders().chain(wider).filter_map(|name| naming.get(name)).flatten();
        own.iter().chain(others).copied().collect::<BTreeSet<usize>>()
    };
    let mut all: Vec<Overlap> = (naming.iter())
        .map(|entry| (*entry.0, overlap(entry)))
        .filter(|(_, touching)| touching.len() > 1)
        .map(|(file, touching)| Overlap {
            file,
            tasks: touching.iter().map(|&at| &tasks[at].id).collect(),
        })
        .collect();
    all.sort_by_key(|overlap| Reverse(overlap.tasks.len()));
    all
}
