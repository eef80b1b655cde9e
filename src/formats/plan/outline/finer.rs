//! Cuts a series of sections into tasks. A section is one task, unless it only groups others.

use super::checkbox_series::{self, topic_of};
use super::section::{self, Search};
use super::series::{Series, Shape, Sibling};
use super::topics::Topic;
use super::{Part, list_number};
use crate::formats::markdown::Item;
use crate::formats::plan::tasks::{checkboxes, table_rows};

pub fn cut<'a>(search: &Search<'a>, series: &Series<'a>) -> Series<'a> {
    let mut series = series.clone();
    if !series.is_of_parts() || series.is_of_tasks() {
        return series;
    }
    let is_grouping = matches!(series.shape, Shape::Headings | Shape::Halves);
    let runs_through = is_grouping && has_one_list(search, &series);
    let mut siblings = Vec::new();
    let mut has_tasks = false;
    for part in series.parts() {
        let mut inner = tasks_in(search, part);
        has_tasks |= !inner.is_empty();
        if inner.is_empty() && is_grouping {
            inner = pieces_of(search, part, series.shape == Shape::Halves || runs_through);
        }
        if inner.is_empty() {
            inner.push(Sibling::Part(part));
        }
        siblings.extend(inner);
    }
    series.siblings = siblings;
    // In HumanLayer's template, a phase's checkboxes are its checks.
    if !has_tasks && !search.outline.is_humanlayer {
        take_boxes(search, &mut series);
        take_rows(search, &mut series);
    }
    series
}

/// The sections in `part` that are called "Task 3" or have a checkbox in their heading. Those are tasks
/// whatever holds them.
fn tasks_in<'a>(search: &Search<'a>, part: &Part) -> Vec<Sibling<'a>> {
    let mut found = Vec::new();
    let have_boxes = search.outline.children(part).any(Part::has_checkbox);
    for child in search.outline.children(part) {
        // An author may add the box only when ticking it.
        let is_on_a_list = child.has_checkbox()
            || (have_boxes && child.is_heading() && section::could_be_work(child, true));
        if is_on_a_list || child.number.as_ref().is_some_and(|number| number.is_task()) {
            found.push(Sibling::Part(child));
        } else {
            found.extend(tasks_in(search, child));
        }
    }
    found
}

/// Whether the numbered list of one section goes on in the next.
fn has_one_list(search: &Search, series: &Series) -> bool {
    let document = search.outline.document;
    let first_number = |part: &Part| {
        document.items_in(part.lines.clone()).iter().find_map(|item| list_number(document, item))
    };
    series.parts().filter_map(first_number).any(|number| number > 1)
}

/// The steps of a `part` that only groups them. If it `is_work` by its own words, they need no numbers.
fn pieces_of<'a>(search: &Search<'a>, part: &Part, is_work: bool) -> Vec<Sibling<'a>> {
    let found = search.series_under(search.outline.part_at(part.lines.start));
    let is_taken = |series: &Series| match series.shape {
        Shape::Steps | Shape::Numbered => series.siblings.len() > 1,
        Shape::Files => is_work,
        Shape::Headings => is_work && series.parts().all(Part::is_heading),
        Shape::List | Shape::Bullets => is_work && part.children.is_empty(),
        Shape::Halves | Shape::Checkboxes | Shape::Table => false,
    };
    found.into_iter().find(is_taken).map(|series| series.siblings).unwrap_or_default()
}

/// Puts checkboxes in the place of their sections, if most sections are lists of them.
fn take_boxes<'a>(search: &Search<'a>, series: &mut Series<'a>) {
    let mut siblings = Vec::new();
    let mut lists = 0;
    for &sibling in &series.siblings {
        let boxes = match sibling {
            Sibling::Part(part) => list_in(search, part).map(|boxes| (part, boxes)),
            _ => None,
        };
        let Some((part, boxes)) = boxes else {
            siblings.push(sibling);
            continue;
        };
        lists += 1;
        siblings.extend(without_boxes(search, part).into_iter().map(Sibling::Part));
        siblings.extend(boxes.into_iter().map(Sibling::Item));
    }
    if lists * 2 >= series.siblings.len() {
        siblings.sort_by_key(|sibling| sibling.lines().start);
        series.siblings = siblings;
    }
}

/// Puts the rows of tables in the place of their sections, if each section is no more than a table that
/// tracks its work, and some of that is done. A column called "Status" may as well hold "404".
fn take_rows<'a>(search: &Search<'a>, series: &mut Series<'a>) {
    let document = search.outline.document;
    let rows_of = |sibling: &Sibling| {
        let Sibling::Part(part) = sibling else { return None };
        let inside = search.outline.within(search.outline.part_at(part.lines.start));
        let found = inside.flat_map(|at| search.series_under(at)).filter(|it| !it.is_of_parts());
        let rows: Vec<Sibling> = found.flat_map(|it| it.siblings).collect();
        let has_status = |it: &Sibling| matches!(it, Sibling::Row(row, head) if table_rows::status(row, head).is_some());
        let has_no_more = document.fences_in(part.lines.clone()).is_empty()
            && !checkboxes::any_in(document, part.lines.clone());
        (!rows.is_empty() && rows.iter().all(has_status) && has_no_more).then_some(rows)
    };
    let is_done =
        |it: &Sibling| matches!(it, Sibling::Row(row, head) if table_rows::is_done(row, head));
    let rows =
        series.siblings.iter().map(rows_of).collect::<Option<Vec<_>>>().map(|it| it.concat());
    if let Some(rows) = rows.filter(|rows| rows.iter().any(is_done)) {
        series.siblings = rows;
    }
}

/// The checkboxes of `part`, if it is a list of them. A section that describes its work first, and has
/// checkboxes after that, is not.
fn list_in<'a>(search: &Search<'a>, part: &Part) -> Option<Vec<&'a Item>> {
    let document = search.outline.document;
    let body = part.lines.start + 1;
    let boxes = checkbox_series::of_work(search, part.lines.clone(), body);
    let first = boxes.first()?;
    let topic = topic_of(search, first, body);
    let before = part.lines.start..first.lines.start;
    let is_field = |item: &Item| item.text.starts_with("**") && item.lines.len() == 1;
    let leads = document.fences_in(before.clone()).is_empty()
        && document.rows_in(before.clone()).is_empty()
        && document.items_in(before).iter().all(is_field)
        && topic != Some(Topic::Tests);
    (leads || topic.is_some_and(Topic::is_work)).then_some(boxes)
}

/// If `part` sorts its checkboxes into numbered sections, those of them that have none. Their work
/// would otherwise be lost.
fn without_boxes<'a>(search: &Search<'a>, part: &Part) -> Vec<&'a Part> {
    let document = search.outline.document;
    let has_boxes = |it: &&Part| checkboxes::any_in(document, it.lines.clone());
    let is_a_piece = |it: &&Part| it.is_heading() && it.number.is_some() && !it.is_only_a_topic;
    let pieces = search.outline.children(part).filter(is_a_piece);
    let (with, mut without): (Vec<&Part>, Vec<&Part>) = pieces.partition(has_boxes);
    let word = |it: &Part| it.number.as_ref().map(|number| number.word.clone());
    without.retain(|it| with.first().is_some_and(|first| word(first) == word(it)));
    without
}
