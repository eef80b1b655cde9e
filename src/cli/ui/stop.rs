//! The end of a run whose item is not complete: why it stopped, and the one command to type next.

use super::board::Board;
use super::{defect, status};
use crate::formats::humanize::counted;
use crate::formats::one_line::one_line;
use crate::model::defect::{Defect, Origin};
use crate::model::item::{Item, Status};
use crate::ops::item_status::StatusReport;
use crate::ops::next;
use crate::rules::hint::command;
use crate::rules::schedule::blockers::is_blocking;

pub fn describe(item: &Item, report: &StatusReport) -> String {
    let (blockers, other_defects): (Vec<&Defect>, Vec<&Defect>) =
        report.unresolved_defects.iter().partition(|defect| is_blocking(defect));

    let mut text = format!("{}\n{}\n", status::heading(report), status::task_table(report));
    if let Some(spent) = (Board { report, colors: false }).appetite() {
        text += &format!("spent: {spent}\n");
    }
    if !other_defects.is_empty() {
        let count = counted(other_defects.len(), "unresolved defect");
        let list = command(item, "defect list", &[]);
        text += &format!("not blocking: {count}, which `{list}` shows\n");
    }
    for reason in reasons_besides_defects(item, report, &blockers) {
        text += &format!("why: {}\n", one_line(&reason));
    }

    let next = next_command(item, report, &blockers);
    for blocker in &blockers {
        text += &describe_blocker(item, blocker, &next);
    }
    text + &status::outside_lines(&report.outside) + &format!("next: {next}")
}

fn reasons_besides_defects(
    item: &Item,
    report: &StatusReport,
    blockers: &[&Defect],
) -> Vec<String> {
    let mut reasons = Vec::new();
    match (report.status, item.oversight.decisions.last()) {
        (Status::Stopped, Some(decision)) => {
            reasons.push(format!("{} decided to stop: {}", decision.by, decision.reason));
        }
        (Status::Paused, _) if item.oversight.paused => {
            reasons.push("the item was paused".to_owned());
        }
        (Status::Paused | Status::Accepted, _) => {
            reasons.push("the run was interrupted; the work so far is saved".to_owned());
        }
        _ => {}
    }
    for waiting in &report.needs_person {
        if !blockers.iter().any(|blocker| waiting.contains(&blocker.id)) {
            reasons.push(waiting.clone());
        }
    }
    if reasons.is_empty() && blockers.is_empty() {
        return report.incomplete.clone();
    }
    reasons
}

fn describe_blocker(item: &Item, blocker: &Defect, next: &str) -> String {
    let mut text = format!("why: {} (defect {})\n", one_line(&blocker.summary), blocker.id);
    text += &defect::evidence_line(blocker);
    if blocker.origin == Origin::Exhausted {
        let task: Vec<_> = blocker.task.iter().map(|task| task.as_str()).collect();
        text += &format!("  log: {}\n", command(item, "log", &task));
    }
    // The last line gives the next command, so the action need not end with it too.
    let action =
        blocker.action.strip_suffix(&format!(", then `{next}`")).unwrap_or(&blocker.action);
    text + &format!("  to do: {}\n", one_line(action))
}

/// Where `status` points to a list of manual tasks, this is the command for the first of them.
fn next_command(item: &Item, report: &StatusReport, blockers: &[&Defect]) -> String {
    if report.status == Status::NeedsDecision
        && blockers.is_empty()
        && let Some(task) = next::of(item).manual.first()
    {
        return command(item, "task attest", &[task.id.as_str()]);
    }
    report.next.clone()
}
