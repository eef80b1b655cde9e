//! Warns of the signs that a reading by shape may be wrong.

use std::collections::HashSet;

use super::choice::{self, Choice};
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
    let is_unnamed = holder.topic.is_none() && !holder.is_top();
    if series.evidence == Evidence::Weak || (series.evidence == Evidence::Fair && is_unnamed) {
        let message = "nothing in the plan calls these its tasks; if they are not, give --section";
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

/// The first section outside `series` that is counted like its steps and is none of them. If the
/// series may be only a part of the work, a section beside it that names other files is one too.
fn missed_section<'a>(outline: &'a Outline, series: &Series) -> Option<&'a Part> {
    let key = |part: &'a Part| part.number.as_ref().map(|it| (it.word.as_str(), it.id.as_str()));
    let (taken, left): (Vec<&Part>, Vec<&Part>) =
        outline.parts.iter().partition(|part| series.touches(part.lines.clone()));
    let steps: HashSet<_> = taken.into_iter().filter(|it| it.is_step()).filter_map(key).collect();
    let words: HashSet<&str> = steps.iter().map(|(word, _)| *word).collect();
    let files = series.files(outline);
    let holder = &outline.parts[series.holders[0]];
    left.into_iter().filter(|part| part.is_heading()).find(|part| {
        let is_step = key(part).is_some_and(|key| words.contains(key.0) && !steps.contains(&key));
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
    let passages = stated_marks::status_passages(outline).into_iter();
    let mut notes = passages.flat_map(|lines| document.prose(lines)).filter(|&(at, line)| {
        let is_note = line.starts_with(['>', '*']) || !outline.parts[outline.part_at(at)].is_title;
        match progress::status_in(line) {
            _ if series.holds(at) => false,
            Some(status) => {
                progress::hints_at_done(status) || !words::has_one_of(status, words::OPEN)
            }
            None => is_note && progress::hints_at_done(line),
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
    titles.next().or(in_notes).or(in_boxes)
}
