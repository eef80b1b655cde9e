//! A plan as text for a terminal.

use indexmap::IndexSet;

use crate::cli::ui::plan::{headline, left_out, warning_line};
use crate::cli::ui::table::table;
use crate::formats::humanize::counted;
use crate::formats::one_line::{clipped, one_line};
use crate::model::id::TaskId;
use crate::model::plan::{Plan, Task};
use crate::views::plan_summary::{Estimate, PlanSummary};

/// How many overlapping files are listed. The JSON has them all.
const MAX_FILES: usize = 15;

pub fn draw(plan: &Plan, outlook: &PlanSummary) -> String {
    let open_tasks = plan.tasks.iter().filter(|task| task.is_open());
    let groups: IndexSet<&str> = open_tasks.filter_map(|task| task.group.as_deref()).collect();
    let head = ["task", "tests", "group", "waits for", "title"].map(str::to_owned);
    let rows = plan.tasks.iter().map(|task| task_row(task, &groups));
    let mut text = format!("{}\n\n{}", headline(plan), table([head].into_iter().chain(rows)));

    let group_rows = (1..).zip(&groups).map(|(nth, name)| [format!("g{nth}"), name.to_string()]);
    let wave_rows = (1..)
        .zip(&outlook.waves)
        .map(|(nth, wave)| [format!("{nth}"), joined(wave.iter().copied(), " ")]);
    let critical_path = joined(outlook.critical_path.iter().copied(), " > ");
    let time = if outlook.waves.is_empty() { String::new() } else { estimate(&outlook.estimate) };
    for (title, body) in [
        ("Left out", left_out(&plan.reading.left_out)),
        ("Groups, each with one proof", table(group_rows)),
        ("Waves", table(wave_rows)),
        ("Critical path", table([[critical_path]])),
        ("Overlapping files", overlapping_files(outlook)),
        ("Verification commands", verification_commands(plan)),
        ("Estimate", time),
        ("Warnings", plan.warnings.iter().map(warning_line).collect()),
    ] {
        if !body.trim().is_empty() {
            text += &format!("\n{title}\n{body}");
        }
    }
    text
}

/// A group is shown as `g1`, `g2` and so on, by its position in `groups`.
fn task_row(task: &Task, groups: &IndexSet<&str>) -> [String; 5] {
    let kind = if task.is_open() { task.tests.to_string() } else { format!("({})", task.mark) };
    let group = match task.group.as_deref().and_then(|name| groups.get_index_of(name)) {
        Some(index) if task.is_open() => format!("g{}", index + 1),
        _ => String::new(),
    };
    let needs = clipped(&joined(&task.needs, " "), 30);
    [task.id.to_string(), kind, group, needs, clipped(&task.title, 80)]
}

fn overlapping_files(outlook: &PlanSummary) -> String {
    let files = &outlook.overlapping_files;
    let mut text = table(files.iter().take(MAX_FILES).map(|shared| {
        [
            shared.file.to_owned(),
            counted(shared.tasks.len(), "task"),
            clipped(&joined(shared.tasks.iter().copied(), " "), 60),
        ]
    }));
    if files.len() > MAX_FILES {
        text += &format!("  and {} more\n", files.len() - MAX_FILES);
    }
    text
}

/// The commands of the open tasks and of the whole plan, each once.
fn verification_commands(plan: &Plan) -> String {
    let open_tasks = plan.tasks.iter().filter(|task| task.is_open());
    let mut lines = IndexSet::new();
    for verify in open_tasks.flat_map(|task| &task.verify).chain(&plan.verify) {
        let command = one_line(&verify.command);
        lines.insert(match &verify.doubt {
            Some(doubt) => format!("  {command}  (review: {doubt})\n"),
            None => format!("  {command}\n"),
        });
    }
    lines.into_iter().collect()
}

fn joined<'a>(ids: impl IntoIterator<Item = &'a TaskId>, between: &str) -> String {
    ids.into_iter().map(TaskId::as_str).collect::<Vec<_>>().join(between)
}

fn estimate(estimate: &Estimate) -> String {
    let Estimate { proofs, work, critical_path, jobs, likely, side_by_side, assumed, assumed_each } =
        estimate;
    let proofs = counted(*proofs, "proof");
    let jobs = counted(jobs.get(), "job");
    let mut text =
        format!("  {work} of work in {proofs}; the critical path takes {critical_path}\n");
    text += &format!("  about {likely} with {jobs}, if no attempt fails\n");
    if let Some(faster) = side_by_side {
        text += &format!(
            "  about {faster} with --side-by-side, where tasks with different files do not wait for each other\n"
        );
    }
    if *assumed > 0 {
        let tasks = counted(*assumed, "task");
        text += &format!("  {tasks} with no estimate, taken as {assumed_each} each\n");
    }
    text
}
