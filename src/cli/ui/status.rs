//! An item's status as text: its tasks, what is under way, its defects, and the next command.

use super::board::Board;
use super::defect;
use super::table::table;
use crate::formats::one_line::one_line;
use crate::model::failure::first_few;
use crate::model::item::Status;
use crate::ops::item_status::{Outside, StatusReport, TaskLine};
use crate::rules::oversight::status::TaskState;

/// A member's last output can be long, so a line about work under way is cut to this.
const WORK_WIDTH: usize = 80;

pub fn describe(report: &StatusReport) -> String {
    let mut text = format!("{}\n{}", heading(report), task_table(report));

    let board = Board { report, colors: false };
    let work = board.work();
    let summary = board.summary();
    if !work.is_empty() || !summary.is_empty() {
        text += "\n";
    }
    for line in work {
        text += &format!("{}\n", console::truncate_str(&line, WORK_WIDTH, "…"));
    }
    for line in summary {
        text += &format!("{line}\n");
    }

    if !matches!(report.status, Status::Rejected | Status::Complete | Status::Delivered) {
        text += &health_line(report);
    }
    for unresolved in &report.unresolved_defects {
        text += &defect::describe(unresolved);
    }
    if report.status == Status::Blocked && report.unresolved_defects.is_empty() {
        for reason in &report.incomplete {
            text += &format!("not complete: {}\n", one_line(reason));
        }
    }
    if report.status == Status::Delivered {
        for reason in &report.incomplete {
            text += &format!("delivered in part: {}\n", one_line(reason));
        }
    }
    if let Some(pull) = report.pull_request {
        text += &format!("pull request: {} ({})\n", one_line(&pull.url), pull.state);
    }
    text + &outside_lines(&report.outside) + &format!("next: {}", report.next)
}

/// What has happened to the plan, the branch and the target since the item last ran.
pub fn outside_lines(outside: &Outside) -> String {
    let mut lines = Vec::new();
    match &outside.delivery {
        Some(it) if it.is_reverted => {
            lines.push(format!("it was merged into {}, and has been reverted there", it.branch));
        }
        Some(it) if it.is_edited => lines.push("it was merged with edits".to_owned()),
        _ => {}
    }
    if !outside.conflicts.is_empty() {
        let files = first_few(&outside.conflicts);
        lines.push(format!(
            "in conflict with the target, in {files}; `land` gives that to a member"
        ));
    }
    for it in &outside.new_commits {
        let commit = it.commit.short();
        lines.push(format!("not tested yet: {}'s commit {commit}, {}", it.author, it.subject));
    }
    let mut text: String = lines.iter().map(|line| one_line(line) + "\n").collect();
    if let Some(revised) = &outside.revised_plan {
        text += "the committed plan differs from the one that is running:\n";
        text.extend(revised.changes.iter().map(|change| format!("  {}\n", one_line(change))));
        let fault = |fault: &String| format!("  it cannot be taken in: {}\n", one_line(fault));
        text.extend(revised.faults.iter().map(fault));
    }
    text
}

/// Such as `slugs: running, 1 of 3 landed on exec-lead/slugs`.
pub fn heading(report: &StatusReport) -> String {
    let StatusReport { item_id, status, branch, .. } = report;
    let heading = format!("{item_id}: {status}, {}", landed_count(report));
    match (status, &report.outside.delivery) {
        (Status::Rejected | Status::Accepted, _) => heading,
        (Status::Delivered, Some(it)) => {
            format!("{heading} on {} ({})", it.branch, it.commit.short())
        }
        _ => format!("{heading} on {branch}"),
    }
}

pub fn landed_count(report: &StatusReport) -> String {
    let counts = &report.progress.overall;
    if counts.total == 0 {
        "no task to run".to_owned()
    } else {
        format!("{} of {} landed", counts.landed, counts.total)
    }
}

/// A row for each task. Tasks with open unknowns come first.
pub fn task_table(report: &StatusReport) -> String {
    let mut tasks: Vec<_> = report.tasks.iter().collect();
    tasks.sort_by_key(|task| !report.oversight.uphill.contains_key(task.id));
    table(tasks.into_iter().map(|task| task_row(report, task)))
}

fn task_row(report: &StatusReport, task: &TaskLine) -> [String; 3] {
    let tracker = report.oversight.tasks.get(task.id).and_then(|notes| notes.tracker);
    let state = match tracker {
        // For a task that is done elsewhere, its tracker knows more than the lead.
        Some(tracker) if task.state == TaskState::Manual => format!("{} elsewhere", tracker.status),
        _ => task.state.to_string(),
    };
    let mut title = task.title.to_owned();
    if !task.waits_for.is_empty() {
        title += &format!(" (after {})", first_few(&task.waits_for));
    }
    for remark in &task.remarks {
        title += &format!(" [{remark}]");
    }
    [task.id.to_string(), state, title]
}

fn health_line(StatusReport { oversight, .. }: &StatusReport) -> String {
    let members: Vec<_> =
        oversight.members.iter().map(|(name, state)| format!("{name} {state}")).collect();
    format!("health {}; {}\n", oversight.health, one_line(&members.join(", ")))
}
