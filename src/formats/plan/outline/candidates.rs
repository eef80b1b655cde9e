//! Lists every series of a document that could be its tasks.

use std::collections::HashMap;

use super::section::Search;
use super::series::{Series, Shape, Sibling};
use super::topics::Topic;
use super::{Outline, Part, checkbox_series, list_number};
use crate::formats::plan::tasks::table_rows;

pub fn all<'a>(search: &Search<'a>) -> Vec<Series<'a>> {
    let sections = search.outline.within(search.chosen.unwrap_or(0));
    let mut found: Vec<Series> = sections.flat_map(|at| search.series_under(at)).collect();
    found.extend(continued(search, &found));
    found.extend(whole_todo_list(search, &found));
    found.extend(checkbox_series::all(search));
    found
}

/// In a file such as `TODO.md`, the lists of all sections but those of remarks, as one series.
fn whole_todo_list<'a>(search: &Search, pieces: &[Series<'a>]) -> Option<Series<'a>> {
    let outline = search.outline;
    if !outline.is_a_todo_list {
        return None;
    }
    let is_a_list = |it: &&Series| {
        let holder = &outline.parts[it.holders[0]];
        let is_a_remark = |part: &Part| part.topic.is_some_and(Topic::is_no_work);
        it.shape == Shape::Bullets && !outline.over(holder.lines.start).any(is_a_remark)
    };
    let mut lists = pieces.iter().filter(is_a_list).cloned();
    let mut all = lists.next()?;
    lists.for_each(|list| all.join(list));
    (all.holders.len() > 1).then_some(all)
}

/// The series that go on under another heading, each made whole.
fn continued<'a>(search: &Search, pieces: &[Series<'a>]) -> Vec<Series<'a>> {
    let mut joined: Vec<Series> = Vec::new();
    let mut latest: HashMap<String, usize> = HashMap::new();
    for piece in pieces {
        let kind = match piece.siblings[0] {
            _ if matches!(piece.shape, Shape::Bullets | Shape::Halves | Shape::Headings) => {
                continue;
            }
            _ if piece.shape == Shape::Files => "files".to_owned(),
            Sibling::Part(part) => format!("#{}", part.number.as_ref().map_or("", |it| &it.word)),
            Sibling::Item(_) => String::new(),
            Sibling::Row(_, head) if table_rows::has_tasks(head) => head.cells.join("|"),
            Sibling::Row(..) => continue,
        };
        match latest.get(&kind) {
            Some(&earlier) if piece.start() < joined[earlier].end() => {}
            Some(&earlier) if goes_on(search, &joined[earlier], piece) => {
                joined[earlier].join(piece.clone());
            }
            _ => {
                latest.insert(kind, joined.len());
                joined.push(piece.clone());
            }
        }
    }
    joined.retain(|series| series.holders.len() > 1);
    joined
}

/// Whether `later` continues `earlier`, which is a series of the same kind.
fn goes_on(search: &Search, earlier: &Series, later: &Series) -> bool {
    use Topic::{Aside, Checks, Context, Tests};
    let outline = search.outline;
    let is_no_work = |series: &Series| {
        let topic = search.topics_over(series.holders[0]).flatten().next();
        matches!(topic, Some(Aside | Checks | Context | Tests))
    };
    if later.shape != Shape::List
        && is_no_work(later) != is_no_work(earlier)
        && !later.is_of_tasks()
    {
        return false;
    }
    let last = earlier.siblings.iter().rev().find_map(|sibling| rank(outline, sibling));
    let parent = |series: &Series| outline.parts[series.holders[0]].parent;
    match (last, rank(outline, &later.siblings[0])) {
        _ if later.shape == Shape::Table || later.is_of_tasks() => true,
        _ if later.shape == Shape::Files => parent(later) == parent(earlier),
        (last, next) if later.shape == Shape::Steps => next > last,
        // "2.1" goes on from "1.3" if both are changes to files.
        (Some(last), Some(next)) if next.len() == 2 => {
            let name_files = |it: &Series| it.parts().all(|part| part.names_a_file);
            last.len() == 2 && next == [last[0] + 1, 1] && name_files(earlier) && name_files(later)
        }
        (Some(last), Some(next)) => matches!(last[..], [last] if next == [last + 1]),
        _ => false,
    }
}

fn rank(outline: &Outline, sibling: &Sibling) -> Option<Vec<u64>> {
    match sibling {
        Sibling::Item(item) => Some(vec![list_number(outline.document, item)?]),
        _ => sibling.number().map(|number| number.rank()),
    }
}
