//! Decides which of a document's checkboxes could be its tasks. The others are the checks of a
//! task, a closing checklist, or a summary of the sections.

use super::numbering::Number;
use super::series::{LIKELY, POSSIBLE, Search, Series, Shape, Sibling};
use super::topics::Topic;
use crate::formats::markdown::Item;
use crate::formats::plan::markers;
use crate::formats::plan::prose::file_paths;
use crate::formats::plan::tasks::checkboxes;

/// The score of checkboxes under a heading that says nothing.
pub const USUAL: i32 = 5;

/// Puts checkboxes in the place of the sections that only group them, and adds the series of those
/// that are in no such section.
pub fn add<'a>(search: &Search<'a>, found: &mut Vec<Series<'a>>) {
    let outline = search.outline;
    let searched = &outline.parts[search.chosen.unwrap_or(0)].lines;
    let all = checkboxes::outermost(outline.document);
    let mut free: Vec<&Item> = all.filter(|it| searched.contains(&it.lines.start)).collect();
    let is_humanlayer = markers::has_humanlayer_sections(outline.document);
    let mut grouped = None;
    for (at, series) in found.iter_mut().enumerate() {
        if !series.is_of_parts() || series.score < LIKELY || free.is_empty() {
            continue;
        }
        let inside: Vec<_> = free.extract_if(.., |it| series.holds(it.lines.start)).collect();
        free.retain(|item| !sums_up(item, series));
        if !is_humanlayer && !series.is_of_tasks() && take_boxes(search, series, &inside) {
            grouped = Some(at);
        }
    }
    let topic = |item: &Item| topic_of(search, item, 0);
    if let Some(at) = grouped {
        // After the last section, checkboxes under a heading that says nothing may be its checks,
        // unless most of them name files.
        let end = found[at].end();
        let after: Vec<_> =
            free.iter().filter(|it| it.lines.start >= end && topic(it).is_none()).collect();
        let with_files =
            after.iter().filter(|it| !file_paths::named([it.text.as_str()]).is_empty());
        let goes_on = with_files.count() * 2 > after.len();
        let belongs = |item: &mut &Item| match topic(item) {
            None => item.lines.start < end || goes_on,
            Some(topic) => matches!(topic, Topic::Later | Topic::Done),
        };
        found[at].siblings.extend(free.extract_if(.., belongs).map(Sibling::Item));
        found[at].siblings.sort_by_key(|sibling| sibling.lines().start);
    }
    free.retain(|item| !matches!(topic(item), Some(Topic::Checks | Topic::Aside)));
    let series = loose_series(search, free, found);
    found.extend(series);
}

/// The topic that decides what `item` is. Only the parts that start at `from` or later count.
pub fn topic_of(search: &Search, item: &Item, from: usize) -> Option<Topic> {
    let outline = search.outline;
    let holder = outline.part_at(item.lines.start);
    let depth = outline.outwards(holder).take_while(|&at| outline.parts[at].lines.start >= from);
    let over: Vec<_> = search.topics_over(holder).take(depth.count()).collect();
    let overrules = |topic: &Topic| matches!(topic, Topic::Checks | Topic::Later);
    let known = || over.iter().copied().flatten();
    // Under "Tasks", a heading such as "Tests" only sorts the work.
    let work = known().find(|topic| topic.is_work());
    match over.first().copied().flatten() {
        Some(Topic::Aside) => Some(Topic::Aside),
        nearest => {
            let tests = known().find(|topic| matches!(topic, Topic::Tests | Topic::Checklist));
            known().find(overrules).or(work).or(nearest).or(tests)
        }
    }
}

/// Whether `item` only names a section of `series`, as in `- [x] Phase 1`.
fn sums_up(item: &Item, series: &Series) -> bool {
    let counted = series.siblings[0].number().filter(|_| series.shape == Shape::Labelled);
    let named = Number::of(&item.text.replace("**", ""));
    named.zip(counted).is_some_and(|(named, counted)| named.word == counted.word)
}

/// Refines `series` by the checkboxes `inside` it, if most of its sections are lists of them. A
/// section that describes its work first and has checkboxes after that stays one task.
fn take_boxes<'a>(search: &Search<'a>, series: &mut Series<'a>, inside: &[&'a Item]) -> bool {
    let document = search.outline.document;
    let mut boxes = Vec::new();
    let mut lists = 0;
    for sibling in &series.siblings {
        let lines = sibling.lines();
        let position = |line| inside.partition_point(|item| item.lines.start < line);
        let topic = |item: &Item| topic_of(search, item, lines.start + 1);
        let own = inside[position(lines.start)..position(lines.end)].iter().copied();
        let own: Vec<&Item> =
            own.filter(|item| !matches!(topic(item), Some(Topic::Checks | Topic::Aside))).collect();
        let Some(first) = own.first() else { continue };
        let before = lines.start..first.lines.start;
        let is_field = |item: &Item| item.text.starts_with("**") && item.lines.len() == 1;
        let leads = document.fences_in(before.clone()).is_empty()
            && document.items_in(before).iter().all(is_field)
            && topic(first) != Some(Topic::Tests);
        if leads || topic(first).is_some_and(Topic::is_work) {
            lists += 1;
            boxes.extend(own.into_iter().map(Sibling::Item));
        }
    }
    if lists * 2 < series.siblings.len() {
        return false;
    }
    series.refine(&boxes);
    series.shape = Shape::Checkboxes;
    series.score = series.score.max(USUAL);
    true
}

/// The series of `boxes`, which lie in none of the `others`.
fn loose_series<'a>(
    search: &Search<'a>,
    mut boxes: Vec<&'a Item>,
    others: &[Series],
) -> Option<Series<'a>> {
    let topic = |item: &&Item| topic_of(search, item, 0);
    let is_doubtful = |item: &&Item| {
        matches!(topic(item), Some(Topic::Context | Topic::Tests | Topic::Checklist))
    };
    let weight = boxes.iter().filter_map(topic).map(Topic::weight).max().unwrap_or(0);
    if weight >= Topic::Changes.weight() {
        boxes.retain(|item| !is_doubtful(item));
    }
    let mut holders: Vec<_> =
        boxes.iter().map(|it| search.outline.part_at(it.lines.start)).collect();
    holders.dedup();
    let start = boxes.first()?.lines.start;
    let is_aside = |item: &&Item| is_doubtful(item) || topic(item) == Some(Topic::Later);
    let follows_steps = others.iter().any(|other| {
        other.end() <= start && (other.score >= LIKELY || other.shape != Shape::Bullets)
    });
    let score = if boxes.iter().all(is_aside) {
        POSSIBLE
    } else if weight == 0 && holders.len() == 1 && follows_steps {
        // This is how a closing checklist looks in any language.
        LIKELY - 1
    } else {
        USUAL + weight
    };
    let siblings = boxes.into_iter().map(Sibling::Item).collect();
    Some(Series::new(Shape::Checkboxes, holders, siblings, score))
}
