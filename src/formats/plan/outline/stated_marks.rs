//! Gives tasks the marks that a plan states away from them: in a heading over them, in a summary of
//! its steps, or in the status of the whole plan.

use super::finished_steps::FinishedSteps;
use super::series::Series;
use super::topics::{self, Topic};
use super::{Outline, Part, finished_plan};
use crate::formats::markdown::{Item, Lines};
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::progress;
use crate::formats::plan::tasks::checkboxes;
use crate::model::plan::Mark;

/// `builder` has the tasks of `series`.
pub fn apply(builder: &mut PlanBuilder, outline: &Outline, series: &Series) {
    let document = outline.document;
    let finished = FinishedSteps::of(outline);
    let whole_plan = finished_plan::line(outline, series);
    let says_done = |part: &&Part| {
        (part.topic == Some(Topic::Done) && part.is_only_a_topic)
            || (part.number.is_some() && part.is_called_done)
    };
    let postponing = |line| outline.over(line).find(|it| it.lines.start < line && it.is_put_off());
    let has_others = builder.entries.iter().any(|entry| postponing(entry.lines.start).is_none());

    // An author who ticks no box at all keeps track of the work in another way.
    let uses_ticks = checkboxes::all(document).any(checkboxes::is_ticked);
    let with_signs = done_by_signs(outline, series);
    let has_most_signs = |lines: &Lines| {
        let items = points_of(outline, lines);
        2 * items.iter().filter(|item| is_ticked_off(item)).count() > items.len()
    };

    // Each warning is given once, at its first line.
    let mut warnings = indexmap::IndexMap::new();
    let remedy = "`tasks: {ID: {mark: open}}` in the handoff opens one";
    for entry in builder.entries.iter_mut().filter(|entry| entry.task.is_open()) {
        let line = entry.lines.start;
        let start = |part: &Part| part.lines.start;
        let is_box = checkboxes::on_line(document, line).is_some();
        let stated = outline.over(line).find(says_done).map(start);
        let summed_up = outline.over(line).find_map(|it| finished.report_on_part(outline, it));
        let summed_up = summed_up.or_else(|| finished.report_by_number(entry.task.id.as_str()));
        let (at, message) = if has_others && let Some(part) = postponing(line) {
            entry.task.mark = Mark::Skipped;
            let name = &part.text;
            (start(part), format!("the tasks under \"{name}\" are skipped; `--only ID` opens one"))
        } else if !is_box && topics::says_no_change(&entry.task.title) {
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
            let why = if outline.is_filed_as_done { "is filed as" } else { "says that it is" };
            (at, format!("the plan {why} done, so no task will run; {remedy}"))
        } else if let Some(at) = summed_up {
            entry.task.mark = Mark::Done;
            (at, format!("the steps that the plan ticks off elsewhere will not run; {remedy}"))
        } else if !is_box && with_signs.contains(&line) {
            entry.task.mark = Mark::Done;
            (line, format!("a task whose items all have a tick will not run; {remedy}"))
        } else if !is_box && has_most_signs(&entry.lines) {
            let remedy = "`tasks: {ID: {mark: done}}` in the handoff ticks one";
            (line, format!("a task will run, although its items are marked as done; {remedy}"))
        } else {
            continue;
        };
        warnings.entry(message).or_insert(at);
    }
    for (message, line) in warnings {
        builder.warn(line, message);
    }
}

/// The lines of the first sections of `series`, if each item in them opens with `✅` and none in the later
/// ones does. Work is done from the top, while a sign that is a mere bullet stands anywhere.
fn done_by_signs(outline: &Outline, series: &Series) -> Lines {
    let sections = Vec::from_iter(series.parts().map(|it| (it, points_of(outline, &it.lines))));
    let is_done = |items: &[&Item]| !items.is_empty() && items.iter().all(is_ticked_off);
    let (done, later) =
        sections.split_at(sections.iter().take_while(|(_, items)| is_done(items)).count());
    let has_items =
        series.siblings.len() > sections.len() || later.iter().any(|it| !it.1.is_empty());
    match done.last() {
        Some((last, _)) if has_items && !later.iter().any(|(_, items)| is_done(items)) => {
            series.start()..last.lines.end
        }
        _ => 0..0,
    }
}

/// The outer list items of the section on `lines`, other than its checks and remarks.
fn points_of<'a>(outline: &'a Outline, lines: &Lines) -> Vec<&'a Item> {
    let is_work = |item: &&Item| {
        let mut inside =
            outline.over(item.lines.start).take_while(|it| it.lines.start > lines.start);
        item.parent.is_none() && !inside.any(|it| it.topic.is_some_and(Topic::is_no_work))
    };
    outline.document.items_in(lines.start + 1..lines.end).iter().filter(is_work).collect()
}

fn is_ticked_off(item: &&Item) -> bool {
    item.checkbox.is_none() && progress::title_says_done(&item.text)
}
