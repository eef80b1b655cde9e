//! Lists the series of a whole document. One that goes on in another section is made whole, and one
//! that only details a task of another is dropped.

use std::collections::HashMap;

use super::section::Search;
use super::series::{Evidence, Series, Shape, Sibling};
use super::topics::Topic;
use super::{Outline, checkbox_series, list_number};
use crate::formats::plan::tasks::table_rows;

/// Every series, the one with the most evidence first, and the longest first among equals.
pub fn all<'a>(search: &Search<'a>) -> Vec<Series<'a>> {
    let outline = search.outline;
    let sections = outline.within(search.chosen.unwrap_or(0));
    let found = sections.filter_map(|at| search.series_under(at)).collect();
    let mut found = with_halves_joined(outline, outermost(continued(outline, found)));
    checkbox_series::add(search, &mut found);
    found.sort_by_key(|series| std::cmp::Reverse((series.evidence, series.size)));
    found
}

/// Joins each series to an earlier one whose numbering it continues under another heading.
fn continued<'a>(outline: &Outline, all: Vec<Series<'a>>) -> Vec<Series<'a>> {
    let rank = |sibling: &Sibling| match sibling {
        Sibling::Item(item) => Some(vec![list_number(outline.document, item)?]),
        _ => sibling.number().map(|number| number.rank()),
    };
    let goes_on = |earlier: &Series, later: &Series| {
        let is_lone_step = later.siblings.len() == 1 && later.shape == Shape::Steps;
        let is_weaker = later.evidence < earlier.evidence.min(Evidence::Fair);
        let is_set_aside = is_weaker && !is_lone_step && later.shape != Shape::List;
        if later.start() < earlier.end() || is_set_aside {
            return false;
        }
        match (earlier.siblings.iter().rev().find_map(rank), rank(&later.siblings[0])) {
            _ if later.shape == Shape::Table || later.is_of_tasks() => true,
            (last, next) if later.shape == Shape::Steps && later.is_of_parts() => next > last,
            (Some(last), Some(next)) => matches!(last[..], [last] if next == [last + 1]),
            _ => false,
        }
    };
    let mut joined: Vec<Series> = Vec::new();
    let mut latest: HashMap<String, usize> = HashMap::new();
    for series in all {
        let kind = match series.siblings[0] {
            Sibling::Part(part) => part.number.as_ref().map(|it| format!("#{}", it.word)),
            Sibling::Item(_) => Some(String::new()),
            Sibling::Row(_, head) if table_rows::has_tasks(head) => Some(head.cells.join("|")),
            Sibling::Row(..) => None,
        };
        match kind.as_ref().and_then(|kind| latest.get(kind)) {
            Some(&earlier) if goes_on(&joined[earlier], &series) => joined[earlier].join(series),
            _ => {
                latest.extend(kind.map(|kind| (kind, joined.len())));
                joined.push(series);
            }
        }
    }
    joined
}

/// Drops the series that lie in a section which looks like a task. "Task 3" is a task whatever holds
/// it, and so is "Step 3" under a heading without a number. Those take the place of what holds them.
fn outermost(all: Vec<Series<'_>>) -> Vec<Series<'_>> {
    let mut kept: Vec<Series> = Vec::new();
    let mut finer: HashMap<usize, Vec<Sibling>> = HashMap::new();
    let mut outers: Vec<usize> = Vec::new();
    for series in all {
        outers.retain(|&at| kept[at].end() > series.start());
        let Some(&at) = outers.iter().find(|&&at| kept[at].holds(series.start())) else {
            if series.is_of_parts() && series.evidence >= Evidence::Fair {
                outers.push(kept.len());
            }
            kept.push(series);
            continue;
        };
        let outer = &mut kept[at];
        let runs_through = series.holders.len() > 1 || series.shape == Shape::Steps;
        let is_only_grouped = series.is_of_tasks()
            || (outer.shape == Shape::Headings && runs_through && series.siblings.len() > 1);
        let inner = finer.entry(at).or_default();
        let is_free = inner.last().is_none_or(|last| last.lines().end <= series.start());
        if is_only_grouped && is_free && !outer.is_of_tasks() {
            outer.evidence = outer.evidence.max(series.evidence);
            inner.extend(series.siblings);
        }
    }
    for (at, finer) in finer {
        kept[at].refine(finer);
    }
    kept
}

/// Joins the series under sibling sections such as "Backend changes" and "Frontend changes".
fn with_halves_joined<'a>(outline: &Outline, all: Vec<Series<'a>>) -> Vec<Series<'a>> {
    let mut joined: Vec<Series> = Vec::new();
    let mut halves: HashMap<(Option<usize>, Option<Topic>), usize> = HashMap::new();
    for series in all {
        let holder = &outline.parts[series.holders[0]];
        let is_a_half = match holder.topic {
            Some(Topic::Changes | Topic::Steps) => {
                !holder.is_only_a_topic && series.evidence < Evidence::Plain
            }
            None | Some(Topic::Design) => series.is_of_parts() && series.evidence == Evidence::Fair,
            Some(_) => false,
        };
        if is_a_half && !holder.is_title && series.shape != Shape::Table {
            let first = *halves.entry((holder.parent, holder.topic)).or_insert(joined.len());
            if let Some(first) = joined.get_mut(first).filter(|it| it.end() <= series.start()) {
                first.join(series);
                continue;
            }
        }
        joined.push(series);
    }
    joined
}
