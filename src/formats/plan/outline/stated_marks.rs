//! Gives tasks the marks that a plan states away from them: in a heading over them, in a summary of
//! its steps, or in the status of the whole plan.

use std::collections::HashMap;

use super::numbering::Number;
use super::topics::{self, Topic};
use super::{Outline, Part};
use crate::formats::markdown::{Document, Item, Lines};
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::progress;
use crate::formats::plan::prose::step_reports::{self, StepName};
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
    let reported = Vec::from_iter(outline.parts.iter().filter(is_report));
    // The line that calls `step` finished.
    let report_on = |step: &Number| {
        let repeats = |it: &&Part| {
            it.number
                .as_ref()
                .is_some_and(|it| it.id == step.id && it.title.starts_with(&step.title))
        };
        let is_named = step.is_step() && !step.title.is_empty();
        let repeated = || reported.iter().copied().find(|it| is_named && repeats(it));
        finished.get(&name_of(step)).copied().or_else(|| Some(repeated()?.lines.start))
    };
    // A plan that only numbers its tasks calls them steps in a report.
    let has_named_steps = outline.parts.iter().any(Part::is_step);
    let report_by_number = |id: &str| {
        let name = StepName { word: "step".to_owned(), id: id.to_owned() };
        finished.get(&name).copied().filter(|_| !has_named_steps)
    };
    let says_done = |part: &&Part| {
        (part.topic == Some(Topic::Done) && part.is_only_a_topic)
            || (part.number.is_some() && part.is_called_done)
    };
    let postponing = |line| outline.over(line).find(|it| it.lines.start < line && it.is_put_off());
    let has_others = builder.entries.iter().any(|entry| postponing(entry.lines.start).is_none());

    // An author who ticks no box at all keeps track of the work in another way.
    let uses_ticks = checkboxes::all(document).any(checkboxes::is_ticked);

    // Each warning is given once, at its first line.
    let mut warnings = indexmap::IndexMap::new();
    let remedy = "`tasks: {ID: {mark: open}}` in the handoff opens one";
    for entry in builder.entries.iter_mut().filter(|entry| entry.task.is_open()) {
        let line = entry.lines.start;
        let start = |part: &Part| part.lines.start;
        let is_box = checkboxes::on_line(document, line).is_some();
        let stated = outline.over(line).find(says_done).map(start);
        let summed_up = outline.over(line).find_map(|it| report_on(it.number.as_ref()?));
        let summed_up = summed_up.or_else(|| report_by_number(entry.task.id.as_str()));
        let (at, message) = if has_others && let Some(part) = postponing(line) {
            entry.task.mark = Mark::Skipped;
            let name = &part.text;
            (start(part), format!("the tasks under \"{name}\" are skipped; `--only ID` opens one"))
        } else if topics::says_no_change(&entry.task.title) {
            entry.task.mark = Mark::Skipped;
            (line, "what says that it changes nothing is skipped; `--only ID` opens it".to_owned())
        } else if is_box
            && let Some(at) = stated.or(summed_up).or(whole_plan.filter(|_| uses_ticks))
        {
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

fn name_of(step: &Number) -> StepName {
    StepName { word: step.word.clone(), id: step.id.clone() }
}

/// Each step that a checkbox, a list item, a table's row or a status calls done, with that line.
fn finished_steps(outline: &Outline) -> HashMap<StepName, usize> {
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
    let named =
        items.filter_map(|it| Some((Number::of(&it.text.replace("**", ""))?, it.lines.start)));
    let named = named.filter(|(step, _)| !step.is_bare() && step.is_set_off);
    let steps = named.chain(finished_rows(document)).map(|(step, at)| (name_of(&step), at));

    let logs = outline.parts.iter().filter(|it| words::is_one_of(&it.text, words::PROGRESS));
    let passages = status_passages(outline).into_iter().chain(logs.map(|it| it.lines.clone()));
    let statuses = document
        .prose(document.all_lines())
        .filter(|(_, line)| progress::status_in(line).is_some());
    let notes = passages.flat_map(|lines| document.prose(lines)).chain(statuses);
    let notes = notes.filter(|&(at, _)| checkboxes::on_line(document, at).is_none());
    let reports = notes
        .flat_map(|(at, line)| step_reports::finished(line).into_iter().map(move |it| (it, at)));
    steps.chain(reports).collect()
}

/// The steps in the rows of tables that have a cell such as "Done", each with its line.
fn finished_rows(document: &Document) -> Vec<(Number, usize)> {
    let mut found = Vec::new();
    for table in document.rows.chunk_by(|_, next| !next.is_head) {
        let is_done = |cell: &String| progress::is_done(cell) || progress::title_says_done(cell);
        for row in table.iter().skip(1).filter(|row| row.cells.iter().any(is_done)) {
            // The column may be called "Phase" and hold only the number.
            let has_an_index = !row.cells[0].contains(char::is_alphabetic);
            let columns = table[0].cells.iter().zip(&row.cells).enumerate().take(2);
            for (nth, (name, cell)) in columns {
                if nth > 0 && !has_an_index && !words::is_one_of(name, words::STEP) {
                    continue;
                }
                let cell = cell.replace("**", "");
                let named = [Number::of(&format!("{name} {cell}")), Number::of(&cell)];
                let named = named.into_iter().flatten();
                let steps = named.filter(|it| it.is_step() || (!it.is_bare() && it.is_set_off));
                found.extend(steps.map(|step| (step, row.line)));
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
