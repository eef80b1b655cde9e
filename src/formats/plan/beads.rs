//! Beads' `issues.jsonl`: a backlog, in which epics hold tasks and are none themselves.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::draft::Draft;
use super::json::{self, Json};
use crate::model::plan::{Format, Mark};

/// Epics nest far less deeply, and a loop of parents must end.
const MAX_DEPTH: usize = 16;

fn links(issue: &Value, kind: &str) -> Vec<String> {
    let all = issue.list(&["dependencies"]).iter();
    all.filter(|link| link["type"] == kind).map(|link| link.text(&["depends_on_id"])).collect()
}

fn is_epic(issue: &Value) -> bool {
    issue["issue_type"] == "epic"
}

fn mark(issue: &Value) -> Mark {
    match issue["status"].as_str() {
        Some("closed") => Mark::Done,
        Some("deferred" | "pinned") => Mark::Skipped,
        _ => Mark::Open,
    }
}

pub fn read(file: &str, values: &[Value]) -> Option<Draft> {
    let is_issue =
        |value: &&Value| value["id"].is_string() && value.field(&["title", "issue_type"]).is_some();
    let is_own = |value: &Value| value.get("issue_type").is_some() || file.ends_with(".jsonl");
    values.iter().filter(is_issue).any(is_own).then_some(())?;
    let mut draft = Draft::new(Format::Beads, file);
    let mut issues: IndexMap<String, &Value> = IndexMap::new();
    for value in values {
        if !is_issue(&value) {
            draft.warn(value.line(), "this line is no issue, and is dropped".to_owned());
        } else if let Some(earlier) = issues.insert(value.text(&["id"]), value) {
            let message = "a later line has the same id, and replaces this one";
            draft.warn(earlier.line(), message.to_owned());
        }
    }
    issues.retain(|_, issue| issue["status"] != "tombstone");
    let parent = |issue: &&Value| issues.get(links(issue, "parent-child").first()?).copied();
    let ancestors = |issue| std::iter::successors(parent(&issue), parent).take(MAX_DEPTH);
    let tasks = || issues.iter().filter(|(_, issue)| !is_epic(issue));
    let mut open_in: HashMap<String, Vec<String>> = HashMap::new();
    for (id, issue) in tasks().filter(|(_, issue)| mark(issue) == Mark::Open) {
        for epic in ancestors(*issue).filter(|epic| mark(epic) != Mark::Done) {
            open_in.entry(epic.text(&["id"])).or_default().push(id.clone());
        }
    }
    let names_epic = |id: &String| issues.get(id).is_some_and(|issue| is_epic(issue));
    for (id, issue) in tasks() {
        let mut entry = json::entry(&mut draft, issue, id, &["description", "design", "notes"]);
        entry.task.mark = mark(issue);
        entry.task.tags.extend(issue.texts(&["issue_type"]).into_iter().filter(|t| t != "task"));
        entry.task.phase = ancestors(*issue).find(|e| is_epic(e)).map(|epic| epic.text(&["title"]));
        let (mut through, declared): (Vec<_>, _) =
            links(issue, "blocks").into_iter().partition(names_epic);
        entry.declared = declared;
        // What blocks an epic blocks its tasks, and an epic blocks until its tasks are finished.
        let epics = || ancestors(*issue).filter(|epic| is_epic(epic));
        through.extend(epics().flat_map(|epic| links(epic, "blocks")));
        through.retain(|id| entry.task.is_open() && !epics().any(|own| own["id"] == **id));
        for blocker in through {
            match issues.get(&blocker) {
                Some(epic) if is_epic(epic) => {
                    entry.inherited.extend(open_in.get(&blocker).into_iter().flatten().cloned());
                }
                // An epic that waits for its own task does not make that task's siblings wait.
                Some(task) if ancestors(*task).any(|over| epics().any(|own| own == over)) => {}
                _ => entry.inherited.push(blocker),
            }
        }
        json::add(&mut draft, entry);
    }
    Some(draft)
}
