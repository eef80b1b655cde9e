//! Holds the tasks that an earlier reader took from a plan against that plan's file.
//!
//! A release may take other parts of a document for the tasks than an earlier one did, and an item
//! keeps the tasks that it began with. So reading the file again cannot confirm them. They are still
//! a true reading if each stands at its line, no open one of their kind is missing, and the file gives a
//! reason for each that is not open.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::outline::topics::Topic::{Aside, Checklist, Checks};
use super::outline::{Outline, Part, finished_plan, list_number, topics};
use super::prose::progress;
use super::tasks::checkboxes;
use crate::formats::markdown::{Document, Lines};
use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Format, Mark, Plan, Task};

/// What makes two parts of a document alike, so that no reader takes one without the other.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Kind {
    Checkbox,
    /// A checkbox in a list item that has none.
    InnerCheckbox,
    /// A heading with this word before its number, at this level.
    Step(String, usize),
    /// A numbered heading under the part with this index.
    Heading(usize),
    /// A numbered list item under the part with this index.
    Item(usize),
    /// A row of the table whose head is on this line.
    Row(usize),
}

/// `recorded`, with each task open for whose mark the plan at `path` gives no reason. `None` if
/// `recorded` is no reading of that plan.
pub fn confirmed(files: &dyn Files, path: &RepoPath, recorded: &Plan) -> Option<Plan> {
    use Format::{Beads, ClaudeTasks, Ralph, TaskMaster};
    let mut plan = recorded.clone();
    if matches!(plan.format, Beads | ClaudeTasks | Ralph | TaskMaster) {
        confirm_records(&super::read(files, path).ok()?, &mut plan.tasks)?;
    } else {
        let is_file = files.text(path).is_some();
        let file = if is_file { path.clone() } else { super::locate(files, path).ok()? };
        let text = files.text(&file)?;
        let document = Document::parse(&text);
        let today = super::read(files, &file).map(|plan| plan.tasks).unwrap_or_default();
        confirm_markdown(&Outline::of(file.as_str(), &document), &today, &mut plan.tasks)?;
    }
    Some(plan)
}

/// Records have ids of their own. The first release took more of them for tasks, such as Beads'
/// milestones, but never fewer.
fn confirm_records(today: &Plan, tasks: &mut [Task]) -> Option<()> {
    let mut missing: HashMap<_, _> = today.tasks.iter().map(|task| (&task.id, task)).collect();
    for task in tasks {
        let Some(read) = missing.remove(&task.id) else { continue };
        if read.title != task.title {
            return None;
        }
        if read.mark != task.mark {
            task.mark = Mark::Open;
        }
    }
    missing.is_empty().then_some(())
}

/// `today` are the tasks that this reader finds.
fn confirm_markdown(outline: &Outline, today: &[Task], tasks: &mut [Task]) -> Option<()> {
    let document = outline.document;
    let line_of = |task: &Task| task.place.as_ref()?.line.checked_sub(1);
    let starts: BTreeSet<usize> = tasks.iter().map(line_of).collect::<Option<_>>()?;
    let today: HashMap<usize, Mark> =
        today.iter().filter_map(|task| Some((line_of(task)?, task.mark))).collect();
    let all = parts_by_kind(outline);
    let mut kinds = HashSet::new();
    let mut is_taken = vec![false; document.lines.len()];
    for task in tasks {
        let start = line_of(task).filter(|&line| line < document.lines.len())?;
        let next = starts.range(start + 1..).next().map_or(usize::MAX, |&next| next);
        let mut lines = start..next.min(document.lines.len());
        if let Some((kind, own)) = all.get(&start) {
            kinds.insert(kind);
            lines = own.clone();
        }
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        // A heading that is only a number gives its task such a title.
        let is_untitled = pattern!(r"^Task \S+$").is_match(&task.title);
        if !is_untitled
            && !letters(&document.lines[lines.clone()].concat()).contains(&letters(&task.title))
        {
            return None;
        }
        if today.get(&start) != Some(&task.mark) && !gives_reason(outline, lines.clone(), task.mark)
        {
            task.mark = Mark::Open;
        }
        is_taken[lines].fill(true);
    }
    // Where today's reader takes the same list, a part that it leaves out too is not missing.
    let is_same_list = starts.iter().any(|start| today.contains_key(start));
    let may_be_no_work = |it: &Part| {
        !it.is_title && matches!(topics::of(&it.text), Some(Aside | Checklist | Checks))
    };
    let is_missing = |(kind, lines): &(Kind, Lines)| {
        kinds.contains(kind)
            && !is_taken[lines.clone()].contains(&true)
            && (today.contains_key(&lines.start) || !is_same_list)
            && !outline.over(lines.start).any(may_be_no_work)
            && !gives_reason(outline, lines.clone(), Mark::Done)
    };
    if all.values().any(is_missing) { None } else { Some(()) }
}

/// Each part of the document that a reader may take for a task, by its first line.
fn parts_by_kind(outline: &Outline) -> HashMap<usize, (Kind, Lines)> {
    let document = outline.document;
    let mut found = Vec::new();
    for part in outline.parts.iter().filter(|part| part.is_heading()) {
        let kind = match (&part.number, part.parent) {
            (Some(number), _) if number.is_step() => Kind::Step(number.word.clone(), part.level),
            (Some(_), Some(parent)) => Kind::Heading(parent),
            _ => continue,
        };
        found.push((kind, part.lines.clone()));
    }
    for item in document.items.iter().filter(|item| item.parent.is_none()) {
        if list_number(document, item).is_some() {
            found.push((Kind::Item(outline.part_at(item.lines.start)), item.lines.clone()));
        }
    }
    let boxes = checkboxes::outermost(document).filter(|item| !item.text.trim().is_empty());
    for item in boxes {
        let kind = if item.parent.is_none() { Kind::Checkbox } else { Kind::InnerCheckbox };
        found.push((kind, item.lines.clone()));
    }
    for table in document.rows.chunk_by(|_, next| !next.is_head) {
        let rows = table[1..].iter().map(|row| row.line..row.line + 1);
        found.extend(rows.map(|lines| (Kind::Row(table[0].line), lines)));
    }
    found.into_iter().map(|(kind, lines)| (lines.start, (kind, lines))).collect()
}

/// Whether the task on `lines` may have `mark`.
fn gives_reason(outline: &Outline, lines: Lines, mark: Mark) -> bool {
    let document = outline.document;
    let boxes: Vec<_> =
        document.items_in(lines.clone()).iter().filter(|item| item.checkbox.is_some()).collect();
    let own_box = checkboxes::on_line(document, lines.start);
    let mut over = outline.over(lines.start);
    match (mark, own_box) {
        (Mark::Open, _) => true,
        (_, Some(item)) if checkboxes::mark(item) == mark => true,
        (Mark::Done, Some(_)) => false,
        (Mark::Done, None) => {
            // Its own status, a heading over it, or a note on the plan that is a status or has its number.
            let number = &outline.parts[outline.part_at(lines.start)].number;
            let notes = finished_plan::status_passages(outline).into_iter();
            let notes = Vec::from_iter(notes.flat_map(|lines| document.prose(lines)));
            let named = notes.iter().map(|(_, line)| *line);
            let named = named.filter(|line| number.iter().any(|it| line.contains(&it.id)));
            let prose = notes.iter().copied().chain(document.prose(lines.clone()));
            let statuses = prose.filter_map(|(at, _)| progress::status_at(document, at));
            let mut stated = statuses.chain(named).chain([document.lines[lines.start]]);
            (!boxes.is_empty() && boxes.iter().all(|item| checkboxes::is_ticked(item)))
                || stated.any(progress::hints_at_done)
                || over.any(|part| part.is_called_done)
        }
        (Mark::Skipped, _) => over.any(|it| it.is_put_off() || it.topic == Some(Aside)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::plan::read_sections;
    use crate::model::files::MemoryFiles;

    const PLAN: &str = "# Plan\n## Changes\n### 1. Store\n### 2. Mail\n## Before we ship\n\
        - [x] Tag it\n- [ ] Tell them\n## Afterwards\n- [ ] Rest\n## Success criteria\n- [ ] Green\n";

    /// The marks that are confirmed once `change` is made to a reading of the checkboxes.
    fn marks_after(change: impl Fn(&mut Vec<Task>)) -> Option<Vec<Mark>> {
        let files = MemoryFiles::from_iter([("a.md", PLAN)]);
        let path = "a.md".parse().unwrap();
        let sections = ["Before we ship", "Afterwards"].map(str::to_owned);
        let mut plan = read_sections(&files, &path, &sections).unwrap();
        change(&mut plan.tasks);
        Some(confirmed(&files, &path, &plan)?.tasks.iter().map(|task| task.mark).collect())
    }

    #[test]
    fn another_reading_is_confirmed_but_no_mark_without_a_reason() {
        let marks = Some(vec![Mark::Done, Mark::Open, Mark::Open]);
        assert_eq!(marks_after(|_| {}), marks);
        assert_eq!(marks_after(|tasks| tasks[1].mark = Mark::Done), marks);
        assert_eq!(marks_after(|tasks| tasks[1].mark = Mark::Skipped), marks);
    }

    #[test]
    fn a_mark_that_is_stated_elsewhere_and_a_list_that_is_still_left_out_are_confirmed() {
        let text = "# Plan\n|Step|State|\n|-|-|\n|1|Done|\n## Step 1: Store\n## Step 2: Mail\n\
            ## Tests\n## Setting up the relay\n### Step 1: Sign up\n";
        for text in [text, "# Plan\n## Tasks\n- [ ] Store\n## Handover\n- [ ] Written\n"] {
            let files = MemoryFiles::from_iter([("a.md", text)]);
            let path = "a.md".parse().unwrap();
            let plan = read_sections(&files, &path, &[]).unwrap();
            assert_eq!(confirmed(&files, &path, &plan), Some(plan));
        }
    }

    #[test]
    fn a_task_that_is_missing_or_not_at_its_line_is_no_reading() {
        assert_eq!(marks_after(|tasks| tasks.truncate(2)), None);
        assert_eq!(marks_after(|tasks| tasks[1].title = "Store".to_owned()), None);
        assert_eq!(marks_after(|tasks| tasks[1].place = None), None);
    }

    #[test]
    fn records_may_be_more_than_today_but_not_fewer() {
        let issue = |id, kind| format!(r#"{{"id": "{id}", "title": "T", "issue_type": "{kind}"}}"#);
        let file = |kind| [issue("a", "task"), issue("b", kind)].join("\n");
        let path = "issues.jsonl".parse().unwrap();
        let [all, fewer] = ["task", "milestone"]
            .map(|kind| MemoryFiles::from_iter([("issues.jsonl", file(kind).as_str())]));
        let mut recorded = crate::formats::plan::read(&all, &path).unwrap();
        recorded.tasks[0].mark = Mark::Done;
        assert!(confirmed(&fewer, &path, &recorded).unwrap().tasks.iter().all(Task::is_open));
        recorded.tasks.pop();
        assert_eq!(confirmed(&all, &path, &recorded), None);
    }
}
