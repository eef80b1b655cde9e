//! Gives tasks the marks that a plan states away from them: in a heading over them, in a summary of
//! its steps, or in the status of the whole plan.

use std::collections::HashSet;

use super::numbering::Number;
use super::topics::Topic;
use super::{Outline, Part};
use crate::formats::markdown::{Document, Item, Lines};
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::progress;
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

    // Each warning is given once, at its first line.
    let mut warnings = indexmap::IndexMap::new();
    let remedy = "`tasks: {ID: {mark: open}}` in the handoff opens one";
    for entry in builder.entries.iter_mut().filter(|entry| entry.task.is_open()) {
        let line = entry.lines.start;
        let start = |part: &Part| part.lines.start;
        let is_box = checkboxes::on_line(document, line).is_some();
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

/// The word and the id of each step that a checkbox, a list item or a table's row calls done.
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
    steps.into_iter().map(|it| (it.word, it.id)).collect()
}

/// The steps in the rows of tables that have a cell such as "Done".
fn finished_rows(document: &Document) -> Vec<Number> {
    let mut found = Vec::new();
    for table in document.rows.chunk_by(|_, next| !next.is_head) {
        let is_done = |cell: &String| progress::is_done(cell) || progress::title_says_done(cell);
        for row in table.iter().skip(1).filter(|row| row.cells.iter().any(is_done)) {
            // The column may be called "Phase" and hold only the number.
            for (name, cell) in table[0].cells.iter().zip(&row.cells).take(2) {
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
    let statuses = outline.parts.iter().enumerate().filter(|(_, part)| {
        let name = part.text.split([':', '：', '(', '（']).next().unwrap_or_default();
        part.parent.is_some_and(|parent| outline.parts[parent].is_title)
            && words::is_one_of(name, words::STATUS)
    });
    [opening].into_iter().chain(statuses.map(|(at, _)| outline.own_lines(at))).collect()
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
        if progress::title_says_done(remark)
            && (line.starts_with('#') || Number::of(remark).is_none())
        {
            return Some(at);
        }
    }
    None
}
