//! Checks the tasks that an agent has found in a document, and makes a native plan of them.
//!
//! The agent only points at lines. The lead quotes those as each task's description, so no wording
//! of the agent's, other than a title, reaches a member.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::formats::node::yaml;
use crate::formats::one_line::{clipped, one_line};
use crate::formats::pattern::pattern;
use crate::formats::{plan, template};
use crate::model::files::MemoryFiles;
use crate::model::id::TaskId;
use crate::model::path::{Pattern, RepoPath};
use crate::model::plan::{Mark, Task};
use crate::model::reading::LeftOut;
use crate::rules::intake;

/// The name of the agent's answer in messages.
const ANSWER: &str = "result.yaml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    tasks: Vec<FoundTask>,
}

/// A task as the agent writes it. It has no key that grants anything or weakens a proof.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct FoundTask {
    id: TaskId,
    title: String,
    /// Such as `12-30, 41`.
    lines: String,
    needs: Vec<TaskId>,
    #[serde(default)]
    files: Vec<Pattern>,
    #[serde(default)]
    mark: Mark,
    #[serde(default)]
    manual: bool,
}

pub struct Conversion {
    /// The text of the native plan.
    pub plan: String,
    /// The passages that no task points at.
    pub left_out: Vec<LeftOut>,
}

/// The brief for the agent. `fault` says what was wrong with its last answer.
pub fn brief(name: &str, document: &str, fault: Option<&str>) -> Result<String> {
    let numbered: Vec<_> =
        (1..).zip(document.lines()).map(|(at, line)| format!("{at}\t{line}")).collect();
    template::render(
        "new/convert.md",
        &json!({"name": name, "document": numbered.join("\n"), "fault": fault}),
    )
}

/// The plan that `answer` makes of `document`, which is called `name`. An error says what is wrong
/// with the answer.
pub fn check(name: &str, document: &str, answer: &str) -> Result<Conversion> {
    let Answer { tasks } = yaml::parse(ANSWER, answer)?.decode(ANSWER)?;
    if tasks.is_empty() {
        return Err(Error::input("it has no task"));
    }
    let lines: Vec<&str> = document.lines().collect();
    let mut is_pointed_at = vec![false; lines.len()];
    let mut written = Vec::new();
    for task in &tasks {
        let fault = |what: String| Error::input(format!("task {} {what}", task.id));
        if one_line(&task.title).is_empty() {
            return Err(fault("has no title".to_owned()));
        }
        let mut passages = Vec::new();
        for pointer in task.lines.split(',').map(str::trim) {
            let range =
                range(pointer).filter(|range| range.end <= lines.len()).ok_or_else(|| {
                    fault(format!(
                        "points at `{}`, but the lines are 1-{}",
                        one_line(pointer),
                        lines.len()
                    ))
                })?;
            let passage = lines[range.clone()].join("\n");
            if !passage.contains(char::is_alphanumeric) {
                return Err(fault(format!("points at {pointer}, where nothing is written")));
            }
            is_pointed_at[range].fill(true);
            passages.push(passage.trim_matches('\n').to_owned());
        }
        let pointed = one_line(&task.lines);
        let description = format!("From {name}, lines {pointed}:\n\n{}", passages.join("\n\n"));
        written.push(
            json!({"task": task, "title": one_line(&task.title), "description": description}),
        );
    }
    let text = template::render("new/converted.yaml", &json!({"tasks": written}))?;
    let files = MemoryFiles::from_iter([("plan.yaml", text.as_str())]);
    let read = plan::read(&files, &RepoPath::from_git("plan.yaml"))?;
    if let Some(fault) = intake::faults_of_order(&read).first() {
        return Err(Error::input(&fault.message));
    }
    Ok(Conversion { plan: text, left_out: left_out(&lines, &is_pointed_at) })
}

/// The lines that a converted task points at, as its description names them.
pub fn pointer(task: &Task) -> &str {
    let first = task.description.lines().next().unwrap_or_default();
    first.rsplit_once(", lines ").map_or("", |(_, lines)| lines.trim_end_matches(':'))
}

/// The lines, counted from 0, that a pointer such as `12-30` or `41` names.
fn range(pointer: &str) -> Option<Range<usize>> {
    let (first, last) = pointer.split_once(['-', '–']).unwrap_or((pointer, pointer));
    let first: usize = first.trim().parse().ok()?;
    let last: usize = last.trim().parse().ok()?;
    (0 < first && first <= last).then(|| first - 1..last)
}

/// Each run of lines that no task points at, up to the next heading.
fn left_out(lines: &[&str], is_pointed_at: &[bool]) -> Vec<LeftOut> {
    let all: Vec<usize> =
        (0..lines.len()).filter(|&at| lines[at].contains(char::is_alphanumeric)).collect();
    let goes_on = |&a: &usize, &b: &usize| {
        is_pointed_at[a] == is_pointed_at[b] && !pattern!("^#{1,6} ").is_match(lines[b])
    };
    let passage = |run: &[usize]| {
        let is_item = |at: &&usize| pattern!(r"^(?:[-*+]|\d+[.)]) ").is_match(lines[**at]);
        let what =
            format!("\"{}\", to line {}", clipped(lines[run[0]], 60), run[run.len() - 1] + 1);
        LeftOut { line: run[0] + 1, what, items: run.iter().filter(is_item).count() }
    };
    all.chunk_by(goes_on).filter(|run| !is_pointed_at[run[0]]).map(passage).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTES: &str = "We met on Monday.\n\nLoans need a due date.\nIt is \"21 days\": no more.\n\nThen mail them.\n# Risks\n- Spam\n";

    #[test]
    fn a_task_quotes_its_lines_and_the_rest_is_listed() {
        let answer = "tasks:\n- {id: due, title: Due date, lines: 3-4, needs: []}\n- {id: mail, title: Mail, lines: 6, needs: [due]}";
        let made = check("notes.txt", NOTES, answer).unwrap();
        let files = MemoryFiles::from_iter([("plan.yaml", made.plan)]);
        let tasks = plan::read(&files, &RepoPath::from_git("plan.yaml")).unwrap().tasks;
        let quoted =
            "From notes.txt, lines 3-4:\n\nLoans need a due date.\nIt is \"21 days\": no more.";
        assert_eq!(tasks[0].description.trim(), quoted);
        assert_eq!(tasks[1].declared_needs, [tasks[0].id.clone()]);
        let left_out: Vec<_> = made.left_out.iter().map(|it| (it.line, it.items)).collect();
        assert_eq!(left_out, [(1, 0), (7, 1)]);
    }

    #[test]
    fn a_wrong_pointer_graph_or_key_is_refused() {
        for (keys, said) in [
            ("lines: 3-9, needs: []", "the lines are 1-8"),
            ("lines: 0, needs: []", "the lines are 1-8"),
            ("lines: 4-3, needs: []", "the lines are 1-8"),
            ("lines: 2, needs: []", "nothing is written"),
            ("needs: []", "lines"),
            ("lines: 3, needs: [c]", "intake will reject"),
            ("lines: 3, needs: [b]", "a -> b -> a"),
            ("lines: 3, needs: [], may_change: [ci.yml]", "may_change"),
        ] {
            let answer = format!(
                "tasks:\n- {{id: a, title: A, {keys}}}\n- {{id: b, title: B, lines: 6, needs: [a]}}"
            );
            let fault = check("notes.txt", NOTES, &answer).err().unwrap();
            assert!(fault.message.contains(said), "{keys}: {fault}");
        }
    }
}
