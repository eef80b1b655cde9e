//! Gives tasks the marks that a plan states away from them: in a heading over them, in a summary of
//! its steps, or in the status of the whole plan.

use std::collections::HashSet;

use super::numbering::Number;
use super::topics::Topic;
use super::{Outline, Part};
use crate::formats::markdown::{Document, Item, Lines};
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::{progress, step_reports};
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::words;
use crate::model::plan::Mark;

pub fn apply(builder: &mut PlanBuilder, outline: &Outline) {
    let document = outline.document;
    let finished = finished_steps(outline);
    let whole_plan = finished_plan(outline);
    // A report may repeat a step's heading, with a tick.
    let is_report = |it: &&Part| {
        it.is_called_done && !outline.is_under(it.lines.start, &[Topic::Checks, Topic::Tests])
    };
    let reported = Vec::from_iter(outline.parts.iter().filter(is_report).flat_map(|it| &it.number));
    let is_finished = |step: &Number| {
        let repeats = |it: &&Number| it.id == step.id && it.title.starts_with(&step.title);
        finished.contains(&(step.word.clone(), step.id.clone()))
            || (step.is_step() && !step.title.is_empty() && reported.iter().any(repeats))
    };
    let says_done = |part: &&Part| {
        (part.topic == Some(Topic::Done) && part.is_only_a_topic)
            || (part.number.is_some() && part.is_called_done)
    };
    let postponing = |line| outline.over(line).find(|it| it.lines.start < line && it.is_put_off());
    let has_others = builder.entries.iter().any(|entry| postponing(entry.lines.start).is_none());

    let uses_ticks = checkboxes::all(document).any(checkboxes::is_ticked);

    // Each warning is given once, at its first line.
    let mut warnings = indexmap::IndexMap::new();
    let remedy = "`tasks: {ID: {mark: open}}` in the handoff opens one";
    for entry in builder.entries.iter_mut().filter(|entry| entry.task.is_open()) {
        let line = entry.lines.start;
        let start = |part: &Part| part.lines.start;
        // An author who ticks no box at all keeps track of the work in another way.
        let is_box = uses_ticks && checkboxes::on_line(document, line).is_some();
        let stated = outline.over(line).find(says_done).map(start);
        let summed_up = outline.over(line).find(|it| it.number.iter().any(is_finished)).map(start);
        let (at, message) = if has_others && let Some(part) = postponing(line) {
            entry.task.mark = Mark::Skipped;
            let name = &part.text;
            (start(part), format!("the tasks under \"{name}\" are skipped; `--only ID` opens one"))
        } else if is_box && let Some(at) = stated.or(summed_up).or(whole_plan) {
            (at, "this is said to be done, but its open checkboxes will run".to_owned())
        } else if stated.is_some() {
            entry.task.mark = Mark::Done;
            continue;
        } else if let Some(at) = whole_plan {
            entry.task.mark = Mark::Done;
            (at, format!("the plan says that it is done, so no task will run; {remedy}"))
        } else if let Some(at) = summed_up {
            entry.task.mark = Mark::Done;
            (at, format!("the steps that the plan ticks off elsewhere will not run; {remedy}"))
        } else {
            continue;
        };
        warnings.entry(message).or_insert(at);
    }
    for (message, line) in warnings {
        builder.warn(line, message);
    }
}

/// The word and the id of each step that a checkbox, a list item, a table's row or a status calls done.
fn finished_steps(outline: &Outline) -> HashSet<(String, String)> {
    let document = outline.document;
    let items = document.items.iter().filter(|item| item.parent.is_none());
    let is_listed_as_done = |item: &Item| {
        let part = &outline.parts[outline.part_at(item.lines.start)];
        let is_denied =
            [words::PARTLY, words::UNLESS].iter().any(|it| words::has_one_of(&part.text, it));
        item.checkbox.is_none() && part.topic == Some(Topic::Done) && !is_denied
    };
    let items = items.filter(|it| {
        checkboxes::is_ticked(it) || progress::title_says_done(&it.text) || is_listed_as_done(it)
    });
    let named = items.filter_map(|item| Number::of(&item.text.replace("**", "")));
    let mut steps: Vec<Number> = named.filter(|it| !it.is_bare() && it.is_set_off).collect();
    steps.extend(finished_rows(document));
    let steps = steps.into_iter().map(|it| (it.word, it.id));
    let notes = status_passages(outline).into_iter().flat_map(|lines| document.prose(lines));
    let statuses = document
        .prose(document.all_lines())
        .filter(|(_, line)| progress::status_in(line).is_some());
    let reports =
        notes.chain(statuses).filter(|&(at, _)| checkboxes::on_line(document, at).is_none());
    steps.chain(reports.flat_map(|(_, line)| step_reports::finished(line))).collect()
}

/// The steps in the rows of tables that have a cell such as "Done".
fn finished_rows(document: &Document) -> Vec<Number> {
    let mut found = Vec::new();
    for table in document.rows.chunk_by(|_, next| !next.is_head) {
        let is_done = |cell: &String| progress::is_done(cell) || progress::title_says_done(cell);
        for row in table.iter().skip(1).filter(|row| row.cells.iter().any(is_done)) {
            // The column may be called "Phase" and hold only the number.
            let has_an_index = !row.cells[0].contains(char::is_alphabetic);
            let columns = table[0].cells.iter().zip(&row.cells);
            for (name, cell) in columns.take(if has_an_index { 2 } else { 1 }) {
                let cell = cell.replace("**", "");
                let named = [Number::of(&format!("{name} {cell}")), Number::of(&cell)];
                let named = named.into_iter().flatten();
                found.extend(named.filter(|it| it.is_step() || (!it.is_bare() && it.is_set_off)));
            }
        }
    }
    found
}

/// The passages that may tell how far the whole plan has come: what stands before its first section,
/// and each of its sections that is called "Status".
pub fn status_passages(outline: &Outline) -> Vec<Lines> {
    let is_section = |part: &&Part| !part.is_title && (part.is_heading() || part.number.is_some());
    let first = outline.parts.iter().find(is_section);
    let opening = 0..first.map_or(outline.document.lines.len(), |part| part.lines.start);
    let statuses = outline.parts.iter().filter(|part| {
        let name = part.text.split([':', '：', '(', '（', '—']).next().unwrap_or_default();
        part.parent.is_some_and(|parent| outline.parts[parent].is_title)
            && words::is_one_of(name, words::STATUS)
    });
    // A label, such as "Progress:", does not end the passage.
    let passage = |part: &Part| {
        let next = outline.children(part).find(|child| child.is_heading());
        part.lines.start..next.map_or(part.lines.end, |child| child.lines.start)
    };
    [opening].into_iter().chain(statuses.map(passage)).collect()
}

/// The line on which the plan calls itself done: its title, a note under that, or its status.
fn finished_plan(outline: &Outline) -> Option<usize> {
    let document = outline.document;
    // An indented status is that of a list item.
    let lines = status_passages(outline).into_iter().flat_map(|lines| document.prose(lines));
    for (at, line) in lines.filter(|(_, line)| !line.starts_with(' ')) {
        if let Some(status) = progress::status_at(document, at) {
            return progress::status_is_done(status).then_some(at);
        }
        let remark = pattern!(r"^#+ (.*)|^(?:> *)?\*\*([^*]*[^*:：])\*\*").captures(line);
        let remark =
            remark.as_ref().and_then(|it| it.get(1).or(it.get(2))).map_or("", |it| it.as_str());
        let is_in_title = outline.parts[outline.part_at(at)].is_title;
        let is_on_the_plan =
            if line.starts_with('#') { is_in_title } else { Number::of(remark).is_none() };
        if progress::title_says_done(remark) && is_on_the_plan {
            return Some(at);
        }
    }
    None
}
