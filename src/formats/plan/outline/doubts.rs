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
use super::{Outline, Part, list_number, section, stated_marks, topics};
use crate::formats::markdown::Lines;
use crate::formats::one_line::clipped;
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::{file_paths, progress};
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::{plan_sections, words};
use crate::model::plan::Mark;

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
    for part in left_out_work(outline, series).iter().filter(|it| !is_shown(&it.lines)).take(3) {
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
            let is_a_check = matches!(part.topic, Some(Checks | Tests | Checklist));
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
    if let Some(line) = dropped_work(builder, outline) {
        let message = "this may say that work is dropped or put off, but it will run; `tasks: {ID: {mark: skipped}}` in the handoff skips a task";
        builder.warn(line, message.to_owned());
    }
    if let Some(line) = unread_progress(builder, outline, series) {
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

/// The first task that is unlike the others: its heading is one for remarks, or the numbers of its list
/// start again.
fn odd_one<'a>(outline: &Outline, series: &Series<'a>) -> Option<Sibling<'a>> {
    let is_a_remark = |it: &&Sibling| {
        let title = it.number().map_or(it.text(), |number| &number.title);
        matches!(it, Sibling::Part(_))
            && matches!(topics::of(title), Some(Aside | Context | Topic::Design))
            && topics::is_only_a_topic(title)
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
fn left_out_work<'a>(outline: &'a Outline, series: &Series) -> Vec<&'a Part> {
    let is_taken = |part: &Part| series.touches(part.lines.clone());
    let (taken, left): (Vec<&Part>, Vec<&Part>) = outline.parts.iter().partition(|it| is_taken(it));
    let counts_on = |number: &Number| {
        let same = taken.iter().flat_map(|it| &it.number).filter(|it| it.word == number.word);
        let last = || same.map(Number::rank).max();
        number.is_step() && last().is_some_and(|last| last.first() < number.rank().first())
    };
    let files = file_names(outline, &series.siblings);
    let are_files =
        series.is_of_parts() && !file_paths::named([series.siblings[0].text()]).is_empty();
    let mut found = Vec::new();
    // After the tasks, the first section that is known to be no work begins the closing remarks.
    let mut is_closing = false;
    for part in left.into_iter().filter(|part| part.is_heading()) {
        let start = part.lines.start;
        let is_outermost = part.parent.is_some_and(|parent| is_taken(&outline.parts[parent]));
        let is_called_work = part.topic.is_some_and(Topic::is_work);
        let could_be = is_called_work || section::could_be_work(part, false);
        is_closing |= is_outermost && !could_be && start >= series.end();
        let new_files = || file_names(outline, &[Sibling::Part(part)]).difference(&files).count();
        let has_list = !outline.document.items_in(part.lines.clone()).is_empty();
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

/// The files that `siblings` name, without their folders, which a plan often gives only once.
/// Markdown files are left out, since most of those are only referred to.
fn file_names(outline: &Outline, siblings: &[Sibling]) -> HashSet<String> {
    let files = siblings.iter().flat_map(|sibling| sibling.files(outline));
    let names = files.filter_map(|file| Some(file.as_str().rsplit('/').next()?.to_owned()));
    names.filter(|name| name.contains('.') && !name.ends_with(".md")).collect()
}

/// The first line that may tell of finished work, and that no done task explains.
fn unread_progress(builder: &PlanBuilder, outline: &Outline, series: &Series) -> Option<usize> {
    let document = outline.document;
    let open = builder.entries.iter().filter(|entry| entry.task.is_open());
    let open: Vec<Lines> = open.map(|entry| entry.lines.clone()).collect();
    let steps = open.iter().filter_map(|lines| Number::of_step(document.lines[lines.start]));
    let open_steps: HashSet<_> = steps.map(|it| (it.word, it.id)).collect();
    let is_any_done = builder.entries.iter().any(|entry| entry.task.mark == Mark::Done);
    let mut notes = stated_marks::status_passages(outline);
    let holder = &outline.parts[series.holders[0]];
    if !holder.is_title {
        notes.push(holder.lines.start..series.start());
    }
    let is_sign = |&(at, line): &(usize, &str)| {
        if is_any_done || open.is_empty() {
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
    inside.chain(outside).chain(shared_remark(outline, &open)).next()
}

/// The first line that may say that an open task, or the whole plan, is not to be done: a note on the
/// plan, or a task's status.
fn dropped_work(builder: &PlanBuilder, outline: &Outline) -> Option<usize> {
    let document = outline.document;
    let mut open = builder.entries.iter().filter(|entry| entry.task.is_open()).peekable();
    open.peek()?;
    let notes =
        stated_marks::status_passages(outline).into_iter().flat_map(|lines| document.prose(lines));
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

/// Away from the tasks, a mark counts on a checkbox or on something numbered. After them, a heading
/// such as "Fixes applied" reports on the work.
fn is_sign_elsewhere(outline: &Outline, at: usize, is_after_tasks: bool) -> bool {
    let line = outline.document.lines[at];
    let part = &outline.parts[outline.part_at(at)];
    let is_heading = part.lines.start == at && part.is_heading();
    if checkboxes::on_line(outline.document, at).is_some_and(checkboxes::is_ticked) {
        return !outline.is_under(at, &[Aside, Context])
            || words::has_one_of(&part.text, words::STEPS);
    }
    let is_numbered = Number::of_step(line).is_some() || (is_heading && part.number.is_some());
    let is_chapter = part.parent.is_some_and(|parent| outline.parts[parent].is_top());
    let may_report = is_heading
        && ((is_chapter && is_after_tasks) || progress::has_mark(line))
        && !outline.is_under(at, &[Aside, Checklist, Checks]);
    (is_numbered && progress::has_mark(line))
        || (may_report && words::has_one_of(line, words::DONE))
}
