//! Proposes which tasks share a proof, and each task's `tests` kind.

use std::collections::{HashMap, HashSet};

use super::graph::Graph;
use super::work_type::{self, WorkType};
use crate::formats::one_line::clipped;
use crate::formats::pattern::pattern;
use crate::model::plan::{Format, Task, TestsKind};

/// More than this is too much for one attempt, and too much to lose with it.
const MAX_GROUP: usize = 25;

pub fn propose(tasks: &mut [Task], format: Format) {
    let types: Vec<WorkType> = tasks.iter().map(|task| work_type::of(task, format)).collect();
    let mut code_under_test = code_under_test(tasks, &types);
    if format == Format::Checklist {
        // A plain list may put unrelated tasks side by side, and a group stops or lands as a whole.
        code_under_test.retain(|test, code| may_be_about(&tasks[*test], &tasks[*code]));
    }
    let mut names = HashMap::new();
    for group in without_cycles(tasks, groups(tasks, &types, &code_under_test, format)) {
        let name = name(&tasks[group[0]], &tasks[group[group.len() - 1]]);
        names.extend(group.into_iter().map(|at| (at, name.clone())));
    }
    for (at, task) in tasks.iter_mut().enumerate() {
        task.tests = match types[at] {
            WorkType::Setup => TestsKind::Bootstrap,
            WorkType::Code | WorkType::Test => TestsKind::Auto,
            WorkType::Check => TestsKind::Check,
            WorkType::Manual => TestsKind::Manual,
        };
        task.group = task.group.take().or(names.remove(&at));
    }
}

/// A group's name is the subject of its commits. The ids in it make it unique.
fn name(first: &Task, last: &Task) -> String {
    let label = first.phase.as_ref().unwrap_or(&first.title);
    format!("{} ({}..{})", clipped(label, 60), first.id, last.id)
}

/// Maps each test task to the code task that it tests. That is the nearest one before or after it
/// in the same phase.
fn code_under_test(tasks: &[Task], types: &[WorkType]) -> HashMap<usize, usize> {
    let all: Vec<usize> = (0..tasks.len())
        .filter(|&at| matches!(types[at], WorkType::Code | WorkType::Test))
        .collect();
    let mut code_under_test = HashMap::new();
    for phase in all.chunk_by(|&a, &b| tasks[a].phase == tasks[b].phase) {
        let opens_with_tests = types[phase[0]] == WorkType::Test;
        let runs: Vec<&[usize]> = phase.chunk_by(|&a, &b| types[a] == types[b]).collect();
        for (nth, run) in runs.iter().enumerate().filter(|(_, run)| types[run[0]] == WorkType::Test)
        {
            let before = runs[..nth].last().and_then(|run| run.last());
            let after = runs.get(nth + 1).and_then(|run| run.first());
            for &test in *run {
                let is_first = work_type::is_written_first(&tasks[test]);
                let likeness = |&&code: &&usize| {
                    let is_after = code > test;
                    let shared = shared_words(&tasks[test].title, &tasks[code].title);
                    (is_first && is_after, shared, is_after == opens_with_tests)
                };
                let tested = before.into_iter().chain(after).max_by_key(likeness);
                code_under_test.extend(tested.map(|&code| (test, code)));
            }
        }
    }
    code_under_test
}

/// Whether the title of `test` leaves it possible that it tests `code`: it says that it comes first,
/// names something that `code` names, or names nothing in particular.
fn may_be_about(test: &Task, code: &Task) -> bool {
    let is_general = pattern!(
        r"^(?:test\w*|unit|integration|regression|cases?|edge|cover\w*|some|more|with|th\w{2,3}|above)$"
    );
    work_type::is_written_first(test)
        || shared_words(&test.title, &code.title) > 0
        || words_of(&test.title).iter().all(|word| is_general.is_match(word))
}

fn shared_words(one: &str, other: &str) -> usize {
    words_of(one).intersection(&words_of(other)).count()
}

/// The longer words of a title, apart from its first word, which is the verb.
fn words_of(title: &str) -> HashSet<String> {
    let after_verb = title.split(|c: char| !c.is_alphanumeric()).skip(1);
    after_verb.filter(|word| word.len() > 3).map(str::to_lowercase).collect()
}

/// The proposed groups, each of two or more consecutive open tasks.
fn groups(
    tasks: &[Task],
    types: &[WorkType],
    code_under_test: &HashMap<usize, usize>,
    format: Format,
) -> Vec<Vec<usize>> {
    // The tasks of these formats are too small to be tested one by one, so a whole phase is a
    // group.
    let is_fine_grained = matches!(format, Format::SpecKit | Format::Kiro | Format::OpenSpec);
    let is_setup = |at: usize| types[at] == WorkType::Setup;
    let may_join = |a: usize, b: usize| {
        let is_alone = |at: usize| matches!(types[at], WorkType::Check | WorkType::Manual);
        let has_behaviour = |at: usize| matches!(types[at], WorkType::Code | WorkType::Test);
        // A bootstrap has no red, so code in its group would land without a failing test.
        let hides_code = |a, b| is_setup(a) && has_behaviour(b);
        tasks[a].phase == tasks[b].phase
            && !(is_alone(a) || is_alone(b) || hides_code(a, b) || hides_code(b, a))
    };
    let belong_together = |a: usize, b: usize| {
        let code_of = |at: usize| code_under_test.get(&at).copied().unwrap_or(at);
        let waits = tasks[b].needs.contains(&tasks[a].id);
        let is_pair = code_of(a) == code_of(b) && tasks[code_of(a)].is_open();
        let is_one_file = tasks[a].files.len() == 1 && tasks[a].files == tasks[b].files;
        let is_small = is_fine_grained || format == Format::Checklist;
        let are_tests = [a, b].map(|at| types[at]) == [WorkType::Test; 2];
        let are_twins = are_tests && !tasks[a].needs.is_empty() && tasks[a].needs == tasks[b].needs;
        (is_pair && (waits || are_twins || is_small))
            || (waits && is_setup(a) && is_setup(b))
            || (is_small && is_one_file)
    };
    let open: Vec<usize> = (0..tasks.len()).filter(|&at| tasks[at].is_open()).collect();
    let mut groups = Vec::new();
    for run in open.chunk_by(|&a, &b| may_join(a, b)) {
        let has = |work_type| run.iter().any(|&at| types[at] == work_type);
        let is_mixed = has(WorkType::Setup) && (has(WorkType::Code) || has(WorkType::Test));
        let is_whole = is_fine_grained && tasks[run[0]].phase.is_some() && run.len() <= MAX_GROUP;
        let parts = run.chunk_by(|&a, &b| {
            let is_apart = is_mixed && is_setup(a) != is_setup(b);
            !is_apart && (is_whole || belong_together(a, b))
        });
        let parts = parts.flat_map(|part| part.chunks(MAX_GROUP));
        groups.extend(parts.filter(|part| part.len() > 1).map(<[usize]>::to_vec));
    }
    groups
}

/// Drops each group that would wait for itself through other tasks. Dropping a group cannot make a
/// new cycle.
fn without_cycles(tasks: &[Task], groups: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let grouped: HashSet<usize> = groups.iter().flatten().copied().collect();
    let others = (0..tasks.len()).filter(|at| !grouped.contains(at)).map(|at| vec![at]);
    let units: Vec<_> = groups.iter().cloned().chain(others).collect();
    let order = Graph::of_tasks(&tasks.iter().collect::<Vec<_>>());
    let stuck = order.bypassing(|at| !tasks[at].is_open()).contracted(&units).nodes_on_cycles();
    (0..).zip(groups).filter(|(unit, _)| !stuck.contains(unit)).map(|(_, group)| group).collect()
}
