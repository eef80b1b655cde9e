//! Finds the steps that a plan calls done away from their own sections: in a list, a table or a note.

use std::collections::{HashMap, HashSet};

use super::numbering::Number;
use super::topics::Topic;
use super::{Outline, Part, finished_plan};
use crate::formats::markdown::{Document, Item};
use crate::formats::pattern::pattern;
use crate::formats::plan::prose::progress;
use crate::formats::plan::prose::step_reports::{self, StepName};
use crate::formats::plan::tasks::{checkboxes, table_rows};
use crate::formats::plan::words;

pub struct FinishedSteps<'a> {
    /// Each step that is called done, with the line that says so.
    named: HashMap<StepName, usize>,
    /// The same for the parts whose sections are all called done, by the part's first line.
    by_pieces: HashMap<usize, usize>,
    /// The headings that are called done. A report may repeat a step's heading, with a tick.
    headings: Vec<&'a Part>,
    has_named_steps: bool,
}

impl<'a> FinishedSteps<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        let is_report = |it: &&Part| {
            it.is_called_done && !outline.is_under(it.lines.start, &[Topic::Checks, Topic::Tests])
        };
        let others = in_tables(outline.document).into_iter().chain(in_notes(outline));
        let named = in_lists(outline).into_iter().chain(others).collect();
        let with_line = |part: &Part| Some((part.lines.start, by_pieces(outline, part, &named)?));
        Self {
            by_pieces: outline.parts.iter().filter_map(with_line).collect(),
            named,
            headings: outline.parts.iter().filter(is_report).collect(),
            has_named_steps: outline.parts.iter().any(Part::is_step),
        }
    }

    /// The line that calls `step` finished.
    fn report_on(&self, step: &Number) -> Option<usize> {
        let repeats = |it: &Number| it.id == step.id && it.title.starts_with(&step.title);
        let is_named = step.is_step() && !step.title.is_empty();
        let repeated = || {
            let mut headings = self.headings.iter();
            headings.find(|it| is_named && it.number.as_ref().is_some_and(repeats))
        };
        self.named.get(&name_of(step)).copied().or_else(|| Some(repeated()?.lines.start))
    }

    /// The line that calls `part` finished, or the last of its sections.
    pub fn report_on_part(&self, part: &Part) -> Option<usize> {
        self.report_on(part.number.as_ref()?).or(self.by_pieces.get(&part.lines.start).copied())
    }

    /// As [`Self::report_on`], for the task `id` of a plan that only numbers its tasks, and calls them
    /// steps in a report.
    pub fn report_by_number(&self, id: &str) -> Option<usize> {
        let name = StepName { word: "step".to_owned(), id: id.to_owned() };
        self.named.get(&name).copied().filter(|_| !self.has_named_steps)
    }
}

fn name_of(step: &Number) -> StepName {
    StepName { word: step.word.clone(), id: step.id.clone() }
}

/// The line that calls the last section of `part` finished, if each is numbered and is among the `named`.
fn by_pieces(outline: &Outline, part: &Part, named: &HashMap<StepName, usize>) -> Option<usize> {
    let step = part.number.as_ref()?;
    let mut line = None;
    for piece in outline.children(part).filter(|child| child.is_heading()) {
        let number = piece.number.as_ref().filter(|it| it.rank().len() > step.rank().len())?;
        line = Some(*named.get(&StepName { word: step.word.clone(), id: number.id.clone() })?);
    }
    line
}

/// The step that `item` is about as a whole, as in "(2 May) Milestone 1: Storage" or "Phase 2 done".
fn step_of(item: &Item) -> Option<Number> {
    let text = item.text.replace("**", "");
    let date = pattern!(r"^(?:\([^()]*\d[^()]*\)|\d{4}-\d\d-\d\d:?) *");
    // Without a checkbox, "Phase 2 done" may be a goal.
    let is_tracked = |step: &Number| item.checkbox.is_some() && progress::is_done(&step.title);
    Number::of(&date.replace(&text, ""))
        .filter(|step| !step.is_bare() && (step.is_set_off || is_tracked(step)))
}

/// The steps that a list ticks off, unless it has an open checkbox for them too.
fn in_lists(outline: &Outline) -> Vec<(StepName, usize)> {
    let is_done = |item: &Item| {
        if item.checkbox.is_some() {
            return checkboxes::is_ticked(item);
        }
        let part = &outline.parts[outline.part_at(item.lines.start)];
        let is_denied =
            [words::PARTLY, words::UNLESS].iter().any(|it| words::has_one_of(&part.text, it));
        progress::title_says_done(&item.text) || (part.topic == Some(Topic::Done) && !is_denied)
    };
    let items = outline.document.items.iter().filter(|item| item.parent.is_none());
    let named = items.filter_map(|item| Some((name_of(&step_of(item)?), item)));
    let (done, others): (Vec<_>, Vec<_>) = named.partition(|(_, item)| is_done(item));
    let open = others.into_iter().filter(|(_, item)| item.checkbox.is_some());
    let open: HashSet<StepName> = open.map(|(name, _)| name).collect();
    let done = done.into_iter().filter(|(name, _)| !open.contains(name));
    done.map(|(name, item)| (name, item.lines.start)).collect()
}

/// The steps in the rows of tables that say "Done" or the like.
fn in_tables(document: &Document) -> Vec<(StepName, usize)> {
    let mut found = Vec::new();
    for table in document.rows.chunk_by(|_, next| !next.is_head) {
        for row in table.iter().skip(1).filter(|row| table_rows::is_done(row, &table[0])) {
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
                found.extend(steps.map(|step| (name_of(&step), row.line)));
            }
        }
    }
    found
}

/// The steps that a status or a note on the plan's progress calls done.
fn in_notes(outline: &Outline) -> Vec<(StepName, usize)> {
    let document = outline.document;
    let logs = outline.parts.iter().filter(|it| words::is_one_of(&it.text, words::PROGRESS));
    let logs = logs.map(|it| it.lines.clone());
    let passages = finished_plan::status_passages(outline).into_iter().chain(logs);
    let statuses = document
        .prose(document.all_lines())
        .filter(|(_, line)| progress::status_in(line).is_some());
    let notes = passages.flat_map(|lines| document.prose(lines)).chain(statuses);
    let notes = notes.filter(|&(at, _)| checkboxes::on_line(document, at).is_none());
    let reports = |(at, line)| step_reports::finished(line).into_iter().map(move |it| (it, at));
    notes.flat_map(reports).collect()
}
