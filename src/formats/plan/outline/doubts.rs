//! Warns of the signs that a reading by shape may be wrong.

use std::collections::HashMap;

use super::choice::{self, Choice};
use super::numbering::Number;
use super::series::{Evidence, Series, Sibling};
use super::topics::Topic;
use super::{Outline, Part, section, stated_marks};
use crate::formats::one_line::clipped;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::progress;
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::{plan_sections, words};

/// `builder` has the tasks of `chosen`.
pub fn warn(builder: &mut PlanBuilder, outline: &Outline, chosen: &Choice) {
    let series = &chosen.series;
    let holder = &outline.parts[series.holders[0]];
    let is_unnamed = !holder.is_only_a_topic && !holder.is_top() && series.holders.len() == 1;
    if series.evidence == Evidence::Weak || (series.evidence == Evidence::Fair && is_unnamed) {
        let message =
            "the plan does not plainly call these its tasks; if they are not, give --section";
        builder.warn(series.start(), message.to_owned());
    }
    if let Some(other) = &chosen.runner_up {
        let message = format!(
            "the {} seem to tell of the same work, and are left out; {} takes them instead",
            choice::describe(outline, other),
            choice::flags(outline, other)
        );
        builder.warn(other.start(), message);
    }
    if let Some(part) = missed_section(outline, series) {
        let name = clipped(&part.text, 60);
        let message = format!("\"{name}\" may be work too, but is no task; --section can add it");
        builder.warn(part.lines.start, message);
    }
    let is_accounted_for = |line| {
        let is_in_runner_up = chosen.runner_up.as_ref().is_some_and(|other| other.holds(line));
        series.holds(line) || is_in_runner_up || is_set_aside(outline, series, line)
    };
    checkboxes::warn_of_unused(builder, outline.document, |it| is_accounted_for(it.lines.start));
    if let Some(line) = unread_progress(builder, outline, series) {
        let message = "this may say that work is done, but no task was ticked for it; `tasks: {ID: {mark: done}}` in the handoff ticks one";
        builder.warn(line, message.to_owned());
    }
}

/// Whether a heading over `line` says why nothing there is a task.
fn is_set_aside(outline: &Outline, series: &Series, line: usize) -> bool {
    outline.outwards(outline.part_at(line)).map(|at| &outline.parts[at]).any(|part| {
        let says_why = matches!(part.topic, Some(Topic::Checks | Topic::Tests | Topic::Checklist))
            || plan_sections::out_of_scope().is_match(&part.text);
        says_why && !series.touches(part.lines.clone())
    })
}

/// The first section outside `series` that counts on from its steps. If the
/// series may be only a part of the work, a section beside it that names other files is one too.
fn missed_section<'a>(outline: &'a Outline, series: &Series) -> Option<&'a Part> {
    let (taken, left): (Vec<&Part>, Vec<&Part>) =
        outline.parts.iter().partition(|part| series.touches(part.lines.clone()));
    let mut last: HashMap<&str, Vec<u64>> = HashMap::new();
    for number in taken.iter().filter_map(|part| part.number.as_ref()).filter(|it| it.is_step()) {
        let rank = last.entry(&number.word).or_default();
        *rank = number.rank().max(rank.clone());
    }
    let goes_on =
        |it: &Number| last.get(&*it.word).is_some_and(|last| it.rank().first() > last.first());
    let files = series.files(outline);
    let holder = &outline.parts[series.holders[0]];
    left.into_iter().filter(|part| part.is_heading()).find(|part| {
        let is_step = part.number.as_ref().is_some_and(goes_on);
        let mut over = outline.outwards(outline.part_at(part.lines.start));
        let is_beside = series.evidence <= Evidence::Fair
            && !holder.is_only_a_topic
            && part.parent == holder.parent
            && section::could_be_work(part, false);
        (is_step
            && !over.any(|at| matches!(outline.parts[at].topic, Some(Topic::Aside | Topic::Later))))
            || (is_beside
                && Sibling::Part(part).files(outline).iter().any(|it| !files.contains(it)))
    })
}

/// The first line that tells of finished work in a way that marked no task.
fn unread_progress(builder: &PlanBuilder, outline: &Outline, series: &Series) -> Option<usize> {
    let document = outline.document;
    let open = builder.entries.iter().filter(|entry| entry.task.is_open());
    let mut titles = open.clone().map(|entry| entry.lines.start).filter(|&at| {
        let is_box = document.items_in(at..at + 1).iter().any(|item| item.checkbox.is_some());
        !is_box && progress::has_tick(document.lines[at])
    });
    if open.count() < builder.entries.len() {
        return titles.next();
    }
    let introduction = outline.parts[series.holders[0]].lines.start..series.start();
    let is_named = !outline.parts[series.holders[0]].is_title;
    let mut passages = stated_marks::status_passages(outline);
    if is_named {
        passages.push(introduction);
    }
    let passages = passages.into_iter();
    let mut notes = passages.flat_map(|lines| document.prose(lines)).filter(|&(at, line)| {
        let is_note = line.starts_with(['>', '*']) || !outline.parts[outline.part_at(at)].is_title;
        let is_denied = words::has_one_of(line, words::UNLESS);
        match progress::status_in(line) {
            _ if series.holds(at) => false,
            Some(status) => {
                progress::hints_at_done(status) || !words::has_one_of(status, words::OPEN)
            }
            None => is_note && !is_denied && progress::hints_at_done(line),
        }
    });
    let mut ticked = checkboxes::outermost(document).filter(|it| checkboxes::is_ticked(it));
    let is_about_work = |line| {
        let mut over = outline.outwards(outline.part_at(line));
        !series.holds(line)
            && !over
                .any(|at| matches!(outline.parts[at].topic, Some(Topic::Aside | Topic::Context)))
    };
    let in_notes = notes.next().map(|(at, _)| at);
    let in_boxes = ticked.find(|item| is_about_work(item.lines.start)).map(|item| item.lines.start);
    // A closing section such as "Fixes applied" reports on the work.
    let mut closing =
        outline.parts.iter().filter(|it| it.is_heading() && it.lines.start >= series.end());
    let report = closing.find(|part| {
        let is_about_checks =
            matches!(part.topic, Some(Topic::Checks | Topic::Checklist | Topic::Aside));
        !is_about_checks && words::has_one_of(&part.text, words::REPORT)
    });
    let in_report = report.map(|part| part.lines.start);
    titles.next().or(in_notes).or(in_boxes).or(in_report).or_else(|| ticked_step(outline, series))
}

/// The first step or numbered heading outside `series` that has a tick.
fn ticked_step(outline: &Outline, series: &Series) -> Option<usize> {
    let lines = outline.document.prose(0..outline.document.lines.len());
    let mut ticked = lines.filter(|&(at, line)| progress::has_tick(line) && !series.holds(at));
    let found = ticked.find(|&(at, line)| {
        let part = &outline.parts[outline.part_at(at)];
        let words = line.trim_start_matches(|c: char| !c.is_alphanumeric());
        (part.lines.start == at && part.number.is_some() && part.is_called_done)
            || Number::of_step(words).is_some()
    });
    found.map(|(at, _)| at)
}
