//! Finds the lines that may say that an open task is done or dropped, but too vaguely to mark it so.

use std::collections::HashSet;

use super::numbering::Number;
use super::series::Series;
use super::topics::Topic::{Aside, Checklist, Checks, Context};
use super::{Outline, finished_plan};
use crate::formats::markdown::Lines;
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::progress;
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::words;
use crate::model::plan::Mark;

/// The first line that may tell of finished work, and that no done task explains.
pub fn finished_work(builder: &PlanBuilder, outline: &Outline, series: &Series) -> Option<usize> {
    let document = outline.document;
    let open = builder.entries.iter().filter(|entry| entry.task.is_open());
    let open: Vec<Lines> = open.map(|entry| entry.lines.clone()).collect();
    let steps = open.iter().filter_map(|lines| Number::of_step(document.lines[lines.start]));
    let open_steps: HashSet<_> = steps.map(|it| (it.word, it.id)).collect();
    let is_any_done = builder.entries.iter().any(|entry| entry.task.mark == Mark::Done);
    let is_untouched = !is_any_done && !open.is_empty();
    let mut notes = finished_plan::status_passages(outline);
    let holder = &outline.parts[series.holders[0]];
    if !holder.is_title {
        notes.push(holder.lines.start..series.start());
    }
    let is_sign = |&(at, line): &(usize, &str)| {
        if !is_untouched {
            let is_open = |it: Number| open_steps.contains(&(it.word, it.id));
            return progress::has_mark(line) && Number::of_step(line).is_some_and(is_open);
        }
        let is_in_title = outline.parts[outline.part_at(at)].is_title;
        // In a note on the plan, any status is a sign unless it is known to say that work is open.
        let hints = || match progress::status_in(line) {
            Some(it) => progress::hints_at_done(it) || !words::has_one_of(it, words::OPEN),
            None => (line.starts_with(['>', '*']) || !is_in_title) && progress::may_say_done(line),
        };
        (notes.iter().any(|lines| lines.contains(&at)) && hints())
            || is_sign_elsewhere(outline, at, at >= series.end())
    };
    let outside = document.prose(document.all_lines()).filter(|&(at, _)| !series.holds(at));
    let outside = outside.filter(is_sign).map(|(at, _)| at);
    let inside = open.iter().filter_map(|lines| sign_in_task(outline, lines.clone()));
    let reports = if is_untouched { finished_plan::reports(outline, series) } else { Vec::new() };
    let reports = reports.iter().map(|part| part.lines.start);
    inside.chain(outside).chain(reports).chain(shared_remark(outline, &open)).next()
}

/// The first line that may say that an open task, or the whole plan, is not to be done: a note on the
/// plan, or a task's status.
pub fn dropped_work(builder: &PlanBuilder, outline: &Outline) -> Option<usize> {
    let document = outline.document;
    let mut open = builder.entries.iter().filter(|entry| entry.task.is_open()).peekable();
    open.peek()?;
    let notes =
        finished_plan::status_passages(outline).into_iter().flat_map(|lines| document.prose(lines));
    let notes =
        notes.filter(|(_, line)| line.starts_with('>') || progress::status_in(line).is_some());
    let in_tasks = open.flat_map(|entry| document.prose(entry.lines.clone()));
    let in_tasks = in_tasks.filter(|(_, line)| progress::status_in(line).is_some());
    let says_so =
        |line: &str| words::has_one_of(&pattern!("`[^`]*`").replace_all(line, ""), words::DROPPED);
    notes.chain(in_tasks).find(|(_, line)| says_so(line)).map(|(at, _)| at)
}

/// Work is done from the top. So if the first tasks end in the same remark and the last one does not,
/// that may be a word or a sign for "done" that is not known here.
fn shared_remark(outline: &Outline, open: &[Lines]) -> Option<usize> {
    let ending = pattern!(
        r"(?:[(（\[][^\d()（）\[\]]{1,16}[)）\]]|[-–—] \p{Lu}{4,}|\p{Extended_Pictographic})[\W&&[^)）\]]]*$"
    );
    let remark =
        |lines: &Lines| ending.find(outline.document.lines[lines.start]).map(|it| it.as_str());
    let [first, second, .., last] = open else { return None };
    let is_shared = remark(first).is_some() && remark(first) == remark(second);
    (is_shared && remark(first) != remark(last)).then_some(first.start)
}

/// The first sign of progress in the open task on `lines`: a status, or a mark in a title or beside
/// a word for "done". A checkbox says by itself how far it has come.
fn sign_in_task(outline: &Outline, lines: Lines) -> Option<usize> {
    let document = outline.document;
    if checkboxes::on_line(document, lines.start).is_some() {
        return None;
    }
    let is_sign = |&(at, line): &(usize, &str)| {
        let part = &outline.parts[outline.part_at(at)];
        let is_title = at == lines.start || (at == part.lines.start && part.number.is_some());
        let item = document.items_in(at..at + 1).first().filter(|item| item.checkbox.is_none());
        let row = document.rows_in(at..at + 1).first();
        let is_ticked_off = item
            .is_some_and(|it| progress::title_says_done(&it.text) && !progress::has_mark(line))
            || row.is_some_and(|it| {
                it.cells
                    .iter()
                    .any(|cell| progress::is_done(cell) && words::has_one_of(cell, words::DONE))
            });
        let mut remarks = pattern!(r"[(（\[【][^()（）\[\]]{1,24}").find_iter(line);
        is_ticked_off
            || (is_title && remarks.any(|remark| progress::may_say_done(remark.as_str())))
            || (progress::has_mark(line) && (is_title || words::has_one_of(line, words::DONE)))
            || progress::status_in(line).is_some_and(progress::may_say_done)
    };
    outline.document.prose(lines.clone()).find(is_sign).map(|(at, _)| at)
}

/// Away from the tasks, a mark counts on a checkbox or on something numbered, as does "Phase 2: done with…".
/// After them, a heading such as "Fixes applied" reports on the work.
fn is_sign_elsewhere(outline: &Outline, at: usize, is_after_tasks: bool) -> bool {
    let line = outline.document.lines[at];
    let part = &outline.parts[outline.part_at(at)];
    let is_heading = part.lines.start == at && part.is_heading();
    if checkboxes::on_line(outline.document, at).is_some_and(checkboxes::is_ticked) {
        return !outline.is_under(at, &[Aside, Context])
            || words::has_one_of(&part.text, words::STEPS);
    }
    let step = Number::of_step(line);
    let is_numbered = step.is_some() || (is_heading && part.number.is_some());
    let is_chapter = part.parent.is_some_and(|parent| outline.parts[parent].is_top());
    let may_report = is_heading
        && ((is_chapter && is_after_tasks) || progress::has_mark(line))
        && !outline.is_under(at, &[Aside, Checklist, Checks]);
    let is_called_done = |step: Number| words::opens_with(&step.title, words::DONE);
    (is_numbered && progress::has_mark(line))
        || step.is_some_and(is_called_done)
        || (may_report && words::has_one_of(line, words::DONE))
}
