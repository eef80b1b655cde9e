//! The messages and trailers of the commits that the lead makes.

use serde_json::json;

use crate::formats::commit_subject::subject;
use crate::formats::forge::inert::inert;
use crate::formats::one_line::one_line;
use crate::formats::plan::normalized_text::NormalizedText;
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::model::proof::Proof;
use crate::model::role::Role;

pub const ITEM: &str = "Exec-Lead-Item";
pub const TASK: &str = "Exec-Lead-Task";
pub const ROLE: &str = "Exec-Lead-Role";
pub const REVERTS: &str = "Exec-Lead-Reverts";
pub const TESTS: &str = "Exec-Lead-Tests";
/// A digest of a task's text, once for each task. With it, `check` finds the task in a plan that
/// has been renumbered.
pub const WORDING: &str = "Exec-Lead-Wording";
/// Says that a person changed the task's group or kind of tests. `check` needs no state, so this is
/// how it learns why a commit differs from the committed plan.
pub const STEERED: &str = "Exec-Lead-Steered";
/// Says that the commit changes test settings without a grant, and so lands only if its proof also
/// holds with the old settings. `check` runs no tests, so this is how it learns of that.
pub const SETTINGS: &str = "Exec-Lead-Settings";

/// The message of the commit that adds the files that `new --run` drafted.
pub fn drafted(item: &ItemId) -> String {
    format!("Add the handoff of {item}\n\n{ITEM}: {item}\n{ROLE}: lead\n")
}

/// The message of the commit that puts the item's report on its branch.
pub fn report(item: &ItemId) -> String {
    format!("Report on {item}\n\n{ITEM}: {item}\n{ROLE}: lead\n")
}

/// The message of the commit that holds the work of `role` on `proof`, or on the review.
///
/// Text from a plan is put on one line, and never in the last paragraph, so it cannot forge a trailer.
/// It is made inert, since a forge acts on the `fixes #1` of a commit that is merged.
pub fn commit(item: &Item, proof: Option<&Proof>, role: Role, changes_settings: bool) -> String {
    let id = item.id();
    let Some(proof) = proof else {
        return format!("Keep what the review left behind\n\n{ITEM}: {id}\n{ROLE}: {role}\n");
    };
    let tasks: Vec<_> = item.tasks_of(proof).collect();
    let mut message = if let [task] = tasks[..] {
        format!("{}\n\n", subject_line(item, proof, role, &task.title))
    } else {
        let group = tasks.iter().find_map(|task| task.group.as_deref()).unwrap_or_default();
        let list: String =
            tasks.iter().map(|task| format!("- {}\n", one_line(&task.title))).collect();
        format!("{}\n\n{list}\n", subject_line(item, proof, role, group))
    };
    message = inert(&message);
    message += &format!("{ITEM}: {id}\n");
    message += &task_trailers(proof);
    message += &format!("{ROLE}: {role}\n{TESTS}: {}\n", proof.kind);
    for task in &tasks {
        message += &format!("{WORDING}: {}\n", NormalizedText::of(task).digest());
    }
    if tasks.iter().any(|task| task.steered) {
        message += &format!("{STEERED}: yes\n");
    }
    if changes_settings {
        message += &format!("{SETTINGS}: changed\n");
    }
    message
}

fn subject_line(item: &Item, proof: &Proof, role: Role, title: &str) -> String {
    let values = json!({
        "item": item.id(),
        "task": proof.first_task(),
        "title": title,
        "role": role,
        "tests": proof.kind,
        "repair": !proof.repairs.is_empty(),
    });
    let template = item.config().commit.subject.as_deref();
    let line = subject(template, &values).unwrap_or_else(|_| one_line(title));
    // Git reads a line of dashes as the end of a message, and a line that starts with `#` as a comment.
    let line: String = line.trim_start_matches(['-', '#', ' ']).chars().take(120).collect();
    if line.is_empty() { proof.first_task().to_string() } else { line }
}

fn task_trailers(proof: &Proof) -> String {
    proof.tasks.iter().map(|task| format!("{TASK}: {task}\n")).collect()
}

/// The message of the commit that rolls back `commit` of `proof`.
pub fn revert(item: &Item, proof: &Proof, commit: &Oid) -> String {
    let tasks = task_trailers(proof);
    let subject = format!("Revert {} of {}", commit.short(), proof.first_task());
    format!(
        "{subject}\n\n{ITEM}: {}\n{tasks}{ROLE}: lead\n{TESTS}: {}\n{REVERTS}: {commit}\n",
        item.id(),
        proof.kind
    )
}
