//! Reads Beads' `issues.jsonl`. It is a backlog in which epics and milestones group the tasks, and
//! are not tasks themselves.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::IndexMap;
use serde_json::Value;

use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::json::JsonFields;
use crate::formats::plan::tasks::json_objects;
use crate::model::plan::{Format, Mark, TestsKind};

/// How far parents are followed. Real epics nest far less deeply, but parents can form a circle.
const MAX_DEPTH: usize = 16;

/// The ids that `issue` links to with a dependency of this `kind`.
fn links(issue: &Value, kind: &str) -> Vec<String> {
    let all = issue.list(&["dependencies"]).iter();
    all.filter(|link| link["type"] == kind).map(|link| link.text(&["depends_on_id"])).collect()
}

/// Whether `issue` only groups others or marks their end, as an epic does.
fn is_epic(issue: &Value) -> bool {
    matches!(issue["issue_type"].as_str(), Some("epic" | "milestone" | "molecule"))
}

/// Whether `issue` is a deleted one, or a record that Beads keeps for itself.
fn is_no_work(issue: &Value) -> bool {
    issue["status"] == "tombstone"
        || issue["is_template"] == true
        || matches!(
            issue["issue_type"].as_str(),
            Some("message" | "event" | "merge-request" | "agent" | "role" | "rig")
        )
}

/// The ids that `issue` waits for.
fn blockers(issue: &Value) -> Vec<String> {
    [links(issue, "blocks"), links(issue, "waits-for")].concat()
}

fn mark(issue: &Value) -> Mark {
    match issue["status"].as_str() {
        Some("closed") => Mark::Done,
        Some("deferred" | "pinned") => Mark::Skipped,
        // Such an issue is to be done only if another one fails.
        _ if !links(issue, "conditional-blocks").is_empty() => Mark::Skipped,
        _ => Mark::Open,
    }
}

pub fn read(file: &str, values: &[Value]) -> Option<PlanBuilder> {
    let is_issue =
        |value: &&Value| value["id"].is_string() && value.field(&["title", "issue_type"]).is_some();
    let is_from_beads =
        |value: &Value| value.get("issue_type").is_some() || file.ends_with(".jsonl");
    if !values.iter().filter(is_issue).any(is_from_beads) {
        return None;
    }
    let mut builder = PlanBuilder::new(Format::Beads, file);
    let mut issues: IndexMap<String, &Value> = IndexMap::new();
    for value in values {
        if !is_issue(&value) {
            builder.warn(value.line(), "this line is no issue, and is dropped".to_owned());
        } else if let Some(earlier) = issues.insert(value.text(&["id"]), value) {
            let message = "a later line has the same id, and replaces this one";
            builder.warn(earlier.line(), message.to_owned());
        }
    }
    issues.retain(|_, issue| !is_no_work(issue));
    builder.plan.reading.found = "the issues, without epics, milestones and messages".to_owned();
    let parent = |issue: &&Value| issues.get(links(issue, "parent-child").first()?).copied();
    let ancestors = |issue| std::iter::successors(parent(&issue), parent).take(MAX_DEPTH);
    let tasks = || issues.iter().filter(|(_, issue)| !is_epic(issue));
    // The open tasks below each epic that is not closed, by the epic's id.
    let mut open_tasks_of: HashMap<String, Vec<String>> = HashMap::new();
    for (id, issue) in tasks().filter(|(_, issue)| mark(issue) == Mark::Open) {
        for epic in ancestors(*issue).filter(|epic| mark(epic) != Mark::Done) {
            open_tasks_of.entry(epic.text(&["id"])).or_default().push(id.clone());
        }
    }
    let names_epic = |id: &String| issues.get(id).is_some_and(|issue| is_epic(issue));
    for (id, issue) in tasks() {
        let mut entry =
            json_objects::entry(&mut builder, issue, id, &["description", "design", "notes"]);
        entry.task.mark = mark(issue);
        // No member can open a gate or take a decision, and what they block must wait.
        if matches!(issue["issue_type"].as_str(), Some("gate" | "decision")) {
            entry.task.tests = TestsKind::Manual;
            entry.task.pause = true;
        }
        entry.task.tags.extend(issue.texts(&["issue_type"]).into_iter().filter(|t| t != "task"));
        entry.task.phase = ancestors(*issue).find(|e| is_epic(e)).map(|epic| epic.text(&["title"]));
        let (mut indirect, declared): (Vec<_>, _) =
            blockers(issue).into_iter().partition(names_epic);
        entry.declared = declared;
        // What blocks an epic blocks its tasks, and an epic blocks until its tasks are finished.
        let epics = || ancestors(*issue).filter(|epic| is_epic(epic));
        indirect.extend(epics().flat_map(blockers));
        let mut seen: HashSet<String> = epics().map(|own| own.text(&["id"])).collect();
        let mut indirect = VecDeque::from(indirect);
        while let Some(blocker) = indirect.pop_front() {
            if !entry.task.is_open() || !seen.insert(blocker.clone()) {
                continue;
            }
            match issues.get(&blocker) {
                Some(epic) if is_epic(epic) => {
                    let open_tasks = open_tasks_of.get(&blocker).into_iter().flatten();
                    entry.inherited.extend(open_tasks.cloned());
                    // A milestone often has no tasks of its own, and only waits for others.
                    if mark(epic) != Mark::Done {
                        indirect.extend(blockers(epic));
                    }
                }
                // An epic that waits for its own task does not make that task's siblings wait.
                Some(task) if ancestors(*task).any(|over| epics().any(|own| own == over)) => {}
                _ => entry.inherited.push(blocker),
            }
        }
        json_objects::add(&mut builder, entry);
    }
    Some(builder)
}
