//! Finds the series of a document's checkboxes. Those under "Verification" or the like are in none.

use super::section::Search;
use super::series::{Series, Shape, Sibling};
use super::topics::{self, Topic};
use crate::formats::markdown::{Item, Lines};
use crate::formats::plan::tasks::checkboxes;

/// The checkboxes of each part, and those of the whole document without its context and its end.
pub fn all<'a>(search: &Search<'a>) -> Vec<Series<'a>> {
    let outline = search.outline;
    let root = search.chosen.unwrap_or(0);
    let boxes = of_work(search, outline.parts[root].lines.clone(), 0);
    let mut found: Vec<Series> = Vec::new();
    let mut add = |holder: usize, boxes: &[&'a Item]| {
        let siblings: Vec<_> = boxes.iter().copied().map(Sibling::Item).collect();
        if !siblings.is_empty() {
            found.push(Series::new(Shape::Checkboxes, vec![holder], siblings));
        }
    };
    let position = |line| boxes.partition_point(|item| item.lines.start < line);
    let inside =
        |at: usize| position(outline.parts[at].lines.start)..position(outline.parts[at].lines.end);
    for at in outline.within(root) {
        if outline.parts[at].children.iter().all(|&child| inside(child) != inside(at)) {
            add(at, &boxes[inside(at)]);
        }
    }
    let body = without_ends(search, &boxes);
    if let (Some(first), Some(last)) = (body.first(), body.last())
        && body.len() < boxes.len()
    {
        let mut over = outline.outwards(outline.part_at(first.lines.start));
        let holder = over.find(|&at| outline.parts[at].lines.contains(&last.lines.start));
        add(holder.unwrap_or(root), &body);
    }
    found
}

/// The outermost checkboxes on `lines` that are no checks or remarks. Only the headings from the line
/// `from` on count.
pub fn of_work<'a>(search: &Search<'a>, lines: Lines, from: usize) -> Vec<&'a Item> {
    let all = checkboxes::outermost_in(search.outline.document, lines);
    all.filter(|item| !matches!(topic_of(search, item, from), Some(Topic::Checks | Topic::Aside)))
        .collect()
}

/// `boxes` without the goals and the checklists, and without those after the closing remarks.
fn without_ends<'a>(search: &Search, boxes: &[&'a Item]) -> Vec<&'a Item> {
    use Topic::{Aside, Checklist, Checks, Context, Tests};
    let outline = search.outline;
    let mut body = boxes.to_vec();
    body.retain(|item| !matches!(topic_of(search, item, 0), Some(Context | Tests | Checklist)));
    let start = body.first().map_or(0, |item| item.lines.start);
    let closing = outline.parts.iter().find(|part| {
        let is_chapter = part.parent.is_some_and(|parent| outline.parts[parent].is_top());
        part.lines.start > start && is_chapter && matches!(part.topic, Some(Checks | Aside))
    });
    body.retain(|item| closing.is_none_or(|part| item.lines.start < part.lines.start));
    body
}

/// The topic that decides what `item` is. Only the parts that start at `from` or later count.
pub fn topic_of(search: &Search, item: &Item, from: usize) -> Option<Topic> {
    let outline = search.outline;
    // A list item such as "Acceptance criteria:" heads the checkboxes in it.
    let label = item.parent.map(|parent| &outline.document.items[parent].text);
    if label.is_some_and(|it| topics::of(it) == Some(Topic::Checks) && topics::is_only_a_topic(it))
    {
        return Some(Topic::Checks);
    }
    let holder = outline.part_at(item.lines.start);
    let depth = outline.outwards(holder).take_while(|&at| outline.parts[at].lines.start >= from);
    let over: Vec<_> = search.topics_over(holder).take(depth.count()).collect();
    let find = |is_it: fn(Topic) -> bool| over.iter().copied().flatten().find(|it| is_it(*it));
    match over.first().copied().flatten() {
        Some(Topic::Aside) => Some(Topic::Aside),
        // Under "Tasks", a heading such as "Tests" only sorts the work.
        nearest => find(|topic| matches!(topic, Topic::Checks | Topic::Later))
            .or(find(Topic::is_work))
            .or(nearest)
            .or(find(|topic| matches!(topic, Topic::Tests | Topic::Checklist))),
    }
}
