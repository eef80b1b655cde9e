//! Warns wherever a plan's shape does not bear out its reading.
//!
//! A reading is quiet only if the tasks look like tasks, nothing that is left out looks like work,
//! and each sign of finished work is explained by a task that is done. Shape raises these doubts, in
//! any language. A known word in a heading mostly serves to lay one to rest.

use std::collections::HashSet;

use super::choice::{self, Choice, Reading};
use super::numbering::Number;
use super::series::{Series, Shape, Sibling};
use super::topics::Topic::{self, Aside, Checklist, Checks, Context, Later, Tests};
use super::{Outline, Part, list_number, section, topics, unread_marks};
use crate::formats::markdown::Lines;
use crate::formats::one_line::clipped;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::file_paths;
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::{plan_sections, words};

/// A reading that has lost by fewer points is named in a warning.
const NARROW_LEAD: i32 = 6;
/// With fewer points, a list or sections that nothing marks as work are taken with a warning.
const SURE: i32 = 12;
/// A plan with more sections than this outside its tasks is unlikely to have only one task.
const MANY_SECTIONS: usize = 5;

/// `builder` has the tasks of `chosen`.
pub fn warn(builder: &mut PlanBuilder, outline: &Outline, chosen: &Choice) {
    let Choice { taken, others } = chosen;
    let series = &taken.series;
    if !is_plainly_the_work(outline, taken) {
        let message =
            "the plan does not plainly call these its tasks; if they are not, give --section";
        builder.warn(series.start(), message.to_owned());
    }
    let runner_up = others.iter().find(|it| may_be_meant(it, taken)).map(|it| &it.series);
    if let Some(other) = runner_up {
        let what = choice::describe(outline, other);
        let mut message = format!("the {what} may tell of the same work, and will not run");
        if let Some(flags) = choice::flags(outline, other) {
            message = format!("{message}; {flags} takes them instead");
        }
        builder.warn(other.start(), message);
    }
    let is_shown =
        |lines: &Lines| runner_up.iter().chain([&series]).any(|it| it.touches(lines.clone()));
    let files = file_names(outline, &series.siblings);
    let mut left_out = left_out_work(outline, series, &files);
    left_out.extend(next_steps(builder, outline, series));
    left_out.dedup_by_key(|part| part.lines.start);
    for part in left_out.iter().filter(|it| !is_shown(&it.lines)).take(3) {
        let name = clipped(&part.text, 60);
        let message = format!("\"{name}\" may be work too, but is no task; --section can add it");
        builder.warn(part.lines.start, message);
    }
    if let Some(sibling) = odd_one(outline, series) {
        let name = clipped(sibling.text(), 60);
        let message = format!(
            "\"{name}\" is taken as a task, but may be no work of its own; `tasks: {{ID: {{mark: skipped}}}}` in the handoff skips one"
        );
        builder.warn(sibling.lines().start, message);
    }
    checkboxes::warn_of_unused(builder, outline.document, |item| {
        let is_check = |part: &Part| {
            let is_a_check = match part.topic {
                Some(Checks | Tests) => true,
                // A checklist is more than checks if it has a file that no task has.
                Some(Checklist) => file_names(outline, &[Sibling::Item(item)]).is_subset(&files),
                _ => false,
            };
            let says_so = is_a_check || plan_sections::out_of_scope().is_match(&part.text);
            says_so && !series.touches(part.lines.clone())
        };
        is_shown(&item.lines) || outline.over(item.lines.start).any(is_check)
    });
    let mut boxes = series
        .siblings
        .iter()
        .filter_map(|it| checkboxes::on_line(outline.document, it.lines().start));
    if let Some(item) = boxes.find(|item| item.checkbox == Some('~')) {
        let message =
            "a task marked `[~]` is skipped; if it is only under way, `--only ID` opens it";
        builder.warn(item.lines.start, message.to_owned());
    }
    if let Some(line) = unread_marks::dropped_work(builder, outline) {
        let message = "this may say that work is dropped or put off, but it will run; `tasks: {ID: {mark: skipped}}` in the handoff skips a task";
        builder.warn(line, message.to_owned());
    }
    if let Some(line) = unread_marks::finished_work(builder, outline, series) {
        let message = "this may say that work is done, but no task was ticked for it; `tasks: {ID: {mark: done}}` in the handoff ticks one";
        builder.warn(line, message.to_owned());
    }
}

fn is_plainly_the_work(outline: &Outline, taken: &Reading) -> bool {
    let series = &taken.series;
    let holder = &outline.parts[series.holders[0]];
    let chapters = outline
        .parts
        .iter()
        .filter(|it| it.is_heading() && !it.is_title && !series.holds(it.lines.start));
    if series.siblings.len() == 1 && chapters.count() > MANY_SECTIONS {
        return false;
    }
    if holder.is_only_a_topic && matches!(holder.topic, Some(Topic::Steps | Topic::Changes)) {
        return true;
    }
    if series.is_marked_as_work() {
        // A word that is not known to count steps may count anything.
        let is_unknown = series.siblings[0].number().is_some_and(|number| !number.is_step());
        return taken.points >= if is_unknown { choice::PLAIN } else { choice::LIKELY };
    }
    // Numbered sections with such topics may as well be the chapters of a report.
    let are_chapters = holder.is_top()
        && series.parts().any(|it| it.topic.is_some_and(|it| it.is_no_work() || it == Topic::Next));
    taken.points >= SURE && !are_chapters
}

/// Whether the user should hear of `other`, which has lost to `taken`. A telling that is not marked as
/// work is only the design of steps that are.
fn may_be_meant(other: &Reading, taken: &Reading) -> bool {
    let has_more = other.series.siblings.iter().any(|it| !taken.series.touches(it.lines()));
    let is_close = taken.points - other.points < NARROW_LEAD;
    let is_marked = [other, taken].map(|reading| reading.series.is_marked_as_work());
    let is_design = is_marked == [false, true] && taken.points >= choice::PLAIN;
    let is_the_bulk = match other.series.size {
        _ if other.series.overlaps(&taken.series) => false,
        size if is_marked[0] => size > taken.series.size,
        size => !other.series.is_of_parts() && size > 2 * taken.series.size,
    };
    has_more && other.points >= 0 && (is_close || is_the_bulk) && !is_design
}

/// The first task that is unlike the others: its heading is one for remarks or for all the steps, or the
/// numbers of its list start again.
fn odd_one<'a>(outline: &Outline, series: &Series<'a>) -> Option<Sibling<'a>> {
    let is_a_remark = |it: &&Sibling| {
        let Sibling::Part(part) = it else { return false };
        let title = part.title();
        match topics::of(title) {
            Some(Aside | Context | Topic::Design) => topics::is_only_a_topic(title),
            // It may hold the real tasks, of which the others are the design.
            Some(Topic::Steps) => {
                part.children.len() > 1 && (!part.is_step() || topics::is_only_a_topic(title))
            }
            _ => false,
        }
    };
    let number = |it: &Sibling| match it {
        Sibling::Item(item) => {
            Some((outline.part_at(item.lines.start), list_number(outline.document, item)?))
        }
        _ => None,
    };
    let starts_again = series.siblings.windows(2).find(|pair| {
        number(&pair[0])
            .zip(number(&pair[1]))
            .is_some_and(|(last, next)| last.0 == next.0 && next.1 < last.1)
    });
    series.siblings.iter().find(is_a_remark).or(starts_again.map(|pair| &pair[1])).copied()
}

/// The sections outside the tasks that look like work: they count on from the last step, have a
/// file for a heading as the tasks do, stand among the tasks, or name files that no task names.
/// `files` are those that the tasks name.
fn left_out_work<'a>(
    outline: &'a Outline,
    series: &Series,
    files: &HashSet<String>,
) -> Vec<&'a Part> {
    let is_taken = |part: &Part| series.touches(part.lines.clone());
    let (taken, left): (Vec<&Part>, Vec<&Part>) = outline.parts.iter().partition(|it| is_taken(it));
    let counts_on = |number: &Number| {
        let same = taken.iter().flat_map(|it| &it.number).filter(|it| it.word == number.word);
        let last = || same.map(Number::rank).max();
        number.is_step() && last().is_some_and(|last| last.first() < number.rank().first())
    };
    let are_files =
        series.is_of_parts() && !file_paths::named([series.siblings[0].text()]).is_empty();
    let mut found = Vec::new();
    // After the tasks, the first section that is known to be no work begins the closing remarks.
    let mut is_closing = false;
    for part in left.into_iter().filter(|part| part.is_heading()) {
        let start = part.lines.start;
        let is_outermost = part.parent.is_some_and(|parent| is_taken(&outline.parts[parent]));
        let could_be = part.is_called_work() || section::could_be_work(part, false);
        is_closing |= is_outermost && !could_be && start >= series.end();
        let new_files = || file_names(outline, &[Sibling::Part(part)]).difference(files).count();
        let has_list = !outline.document.items_in(part.lines.clone()).is_empty()
            || !outline.document.rows_in(part.lines.clone()).is_empty();
        let is_work = if part.number.as_ref().is_some_and(counts_on) {
            !outline.is_under(start, &[Aside, Later])
        } else if are_files && !file_paths::named([&*part.text]).is_empty() {
            new_files() > 0 && !outline.is_under(start, &[Aside, Context])
        } else if is_outermost && words::has_one_of(&part.text, words::REMAINING) {
            has_list
        } else if is_outermost
            && series.shape == Shape::Bullets
            && words::has_one_of(&part.text, words::PROGRESS)
        {
            // On a board, what is in progress is work too.
            has_list
        } else if !is_outermost || !could_be || is_closing {
            false
        } else if start < series.start() {
            // What comes before marked steps is their design.
            !series.is_marked_as_work() && new_files() > 1
        } else {
            new_files() > 0 || (has_list && start < series.end())
        };
        if is_work {
            found.push(part);
        }
    }
    found
}

/// If most of the tasks are done, what is left may stand under "Next steps".
fn next_steps<'a>(
    builder: &PlanBuilder,
    outline: &'a Outline,
    series: &Series,
) -> Option<&'a Part> {
    let open = builder.entries.iter().filter(|entry| entry.task.is_open()).count();
    if 2 * open >= builder.entries.len() {
        return None;
    }
    let is_next =
        |part: &&Part| part.topic == Some(Topic::Next) && !series.touches(part.lines.clone());
    outline.parts.iter().find(is_next)
}

/// The files that `siblings` name, without their folders, which a plan often gives only once.
/// Markdown files are left out, since most of those are only referred to.
fn file_names(outline: &Outline, siblings: &[Sibling]) -> HashSet<String> {
    let files = siblings.iter().flat_map(|sibling| sibling.files(outline));
    let names = files.filter_map(|file| Some(file.as_str().rsplit('/').next()?.to_owned()));
    names.filter(|name| name.contains('.') && !name.ends_with(".md")).collect()
}
