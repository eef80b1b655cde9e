//! Gives tasks the marks that a plan states away from them: in a heading over them, in a summary of
//! its steps, or in the status of the whole plan.

use super::finished_steps::FinishedSteps;
use super::series::Series;
use super::topics::{self, Topic};
use super::{Outline, Part, finished_plan};
use crate::formats::plan::builder::PlanBuilder;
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

    // Each warning is given once, at its first line.
    let mut warnings = indexmap::IndexMap::new();
    let remedy = "`tasks: {ID: {mark: open}}` in the handoff opens one";
    for entry in builder.entries.iter_mut().filter(|entry| entry.task.is_open()) {
        let line = entry.lines.start;
        let start = |part: &Part| part.lines.start;
        let is_box = checkboxes::on_line(document, line).is_some();
        let stated = outline.over(line).find(says_done).map(start);
        let summed_up = outline.over(line).find_map(|it| finished.report_on_part(it));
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
        } else {
            continue;
        };
        warnings.entry(message).or_insert(at);
    }
    for (message, line) in warnings {
        builder.warn(line, message);
    }
}
