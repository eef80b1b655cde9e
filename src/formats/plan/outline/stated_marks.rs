//! Gives tasks the marks that a plan states away from them: in a heading over them, in a summary of
//! its steps, or in the status of the whole plan.

use std::collections::HashSet;

use super::Outline;
use super::numbering::Number;
use super::topics::Topic;
use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::progress;
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::words;
use crate::model::plan::Mark;

pub fn apply(builder: &mut PlanBuilder, outline: &Outline) {
    let document = outline.document;
    let finished = finished_steps(document);
    let whole_plan = finished_plan(outline);
    let says_done = |at: usize| {
        let part = &outline.parts[at];
        let number = part.number.as_ref();
        number.is_some_and(|it| finished.contains(&(it.word.clone(), it.id.clone())))
            || (number.is_some() && progress::title_says_done(&part.text))
    };
    let is_postponed = |at: usize| {
        let optional = pattern!(r"(?i)^[^a-z]*optional[^a-z]*(?:$|\()");
        outline.parts[at].topic == Some(Topic::Later) || optional.is_match(&outline.parts[at].text)
    };
    let over = |line: usize| outline.outwards(outline.part_at(line));
    let postponing =
        |line| over(line).find(|&at| outline.parts[at].lines.start < line && is_postponed(at));
    let has_others = builder.entries.iter().any(|entry| postponing(entry.lines.start).is_none());

    let mut warnings = indexmap::IndexSet::new();
    for entry in builder.entries.iter_mut().filter(|entry| entry.task.is_open()) {
        let line = entry.lines.start;
        let is_box = document.items_in(line..line + 1).iter().any(|item| item.checkbox.is_some());
        let stated = over(line).find(|&at| says_done(at)).map(|at| outline.parts[at].lines.start);
        if let Some(at) = postponing(line).filter(|_| has_others) {
            entry.task.mark = Mark::Skipped;
            let part = &outline.parts[at];
            let message =
                format!("the tasks under \"{}\" are skipped; `--only ID` opens one", part.text);
            warnings.insert((part.lines.start, message));
        } else if let Some(at) = stated.or(whole_plan).filter(|_| is_box) {
            let message = "this is said to be done, but its open checkboxes will run";
            warnings.insert((at, message.to_owned()));
        } else if stated.is_some() {
            entry.task.mark = Mark::Done;
        } else if let Some(at) = whole_plan {
            entry.task.mark = Mark::Done;
            let message = "the plan says that it is done, so no task will run; `tasks: {ID: {mark: open}}` in the handoff opens one";
            warnings.insert((at, message.to_owned()));
        }
    }
    if let Some(at) = unknown_status(document)
        && builder.entries.iter().all(|entry| entry.task.is_open())
    {
        let message = "the lead does not know this status, so every task will run";
        warnings.insert((at, message.to_owned()));
    }
    for (line, message) in warnings {
        builder.warn(line, message);
    }
}

/// The word and the id of each step that a checkbox, a list item or a table's row calls done.
fn finished_steps(document: &Document) -> HashSet<(String, String)> {
    let items = document.items.iter().filter(|item| item.parent.is_none());
    let items = items.filter(|it| checkboxes::is_ticked(it) || progress::title_says_done(&it.text));
    let mut named: Vec<String> = items.map(|item| item.text.replace("**", "")).collect();
    for table in document.rows.chunk_by(|_, next| !next.is_head) {
        for row in
            table.iter().skip(1).filter(|row| row.cells.iter().any(|it| progress::is_done(it)))
        {
            // The column may be called "Phase" and hold only the number.
            for (name, cell) in table[0].cells.iter().zip(&row.cells).take(2) {
                let cell = cell.replace("**", "");
                named.extend([format!("{name} {cell}"), cell]);
            }
        }
    }
    let numbers = named.iter().filter_map(|text| Number::of(text));
    let steps = numbers.filter(|number| !number.word.is_empty() && number.is_set_off);
    steps.map(|number| (number.word, number.id)).collect()
}

/// The line of a status at the top of the plan that says neither that it is done nor that it is not.
fn unknown_status(document: &Document) -> Option<usize> {
    let end = document.headings.get(1).map_or(0, |heading| heading.lines.start);
    let mut statuses =
        document.prose(0..end).filter_map(|(at, line)| Some((at, progress::status_in(line)?)));
    let (at, value) = statuses.next()?;
    (!progress::status_is_done(value) && !words::has_one_of(value, words::OPEN)).then_some(at)
}

/// The line on which the plan calls itself done: its title, or a status before its first section.
fn finished_plan(outline: &Outline) -> Option<usize> {
    let document = outline.document;
    let first = document
        .headings
        .iter()
        .find(|it| !outline.parts[outline.part_at(it.lines.start)].is_title);
    let opening = 0..first.map_or(document.lines.len(), |heading| heading.lines.start);
    let first_step = outline.parts.iter().find(|part| part.number.is_some());
    let says_done = |&(at, line): &(usize, &str)| {
        let is_title = !document.headings_in(at..at + 1).is_empty();
        let is_in_a_task =
            line.starts_with(' ') || first_step.is_some_and(|it| it.lines.start < at);
        !is_in_a_task
            && (progress::line_says_done(line) || (is_title && progress::title_says_done(line)))
    };
    let in_opening = document.prose(opening).find(says_done).map(|(at, _)| at);
    // The status may also be the first section.
    let section = first.filter(|heading| {
        let text = document.text(heading.lines.start + 1..heading.lines.end);
        let value = text.lines().next().unwrap_or_default();
        progress::line_says_done(&heading.text)
            || (words::is_one_of(&heading.text, words::STATUS) && progress::status_is_done(value))
    });
    in_opening.or(section.map(|heading| heading.lines.start))
}
