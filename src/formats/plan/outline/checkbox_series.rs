//! Decides which of a document's checkboxes could be its tasks. The others are the checks of a
//! task, a closing checklist, or a summary of the sections.

use super::numbering::Number;
use super::section::Search;
use super::series::{Evidence, Series, Shape, Sibling};
use super::topics::Topic;
use crate::formats::markdown::Item;
use crate::formats::plan::markers;

use crate::formats::plan::prose::file_paths;
use crate::formats::plan::tasks::checkboxes;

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
        if !series.is_of_parts() || series.evidence < Evidence::Fair || free.is_empty() {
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
        let holder = &outline.parts[found[at].holders[0]];
        let after: Vec<_> =
            free.iter().filter(|it| it.lines.start >= end && topic(it).is_none()).collect();
        let with_files =
            after.iter().filter(|it| !file_paths::named([it.text.as_str()]).is_empty());
        let goes_on = with_files.count() * 2 > after.len();
        let belongs = |item: &mut &Item| match topic(item) {
            None => item.lines.start < end || goes_on,
            Some(Topic::Later | Topic::Done) => true,
            Some(topic) => {
                topic.is_work() && holder.lines.contains(&item.lines.start) && !holder.is_title
            }
        };
        found[at].refine(free.extract_if(.., belongs).map(Sibling::Item).collect());
    }
    free.retain(|item| !matches!(topic(item), Some(Topic::Checks | Topic::Aside)));
    let series = loose_series(search, free, found);
    found.extend(series);
}

/// The topic that decides what `item` is. Only the parts that start at `from` or later count.
fn topic_of(search: &Search, item: &Item, from: usize) -> Option<Topic> {
    let outline = search.outline;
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

/// Whether `item` only names a section of `series`, as in `- [x] Phase 1`.
fn sums_up(item: &Item, series: &Series) -> bool {
    let named = Number::of(&item.text.replace("**", ""));
    let both = named.zip(series.siblings[0].number());
    both.is_some_and(|(named, counted)| named.word == counted.word && !named.is_bare())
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
    let is_counted = series.siblings[0].is_counted();
    series.siblings.retain(|it| matches!(it, Sibling::Part(_)));
    series.refine(boxes);
    series.shape = Shape::Checkboxes;
    series.evidence =
        if is_counted { Evidence::Plain } else { series.evidence.max(Evidence::Likely) };
    true
}

/// The series of `boxes`, which lie in none of the `others`. If a heading calls some of them the
/// work, those under a heading that does not say what they are do not belong to it.
fn loose_series<'a>(
    search: &Search<'a>,
    mut boxes: Vec<&'a Item>,
    others: &[Series],
) -> Option<Series<'a>> {
    let parts = &search.outline.parts;
    let topic = |item: &&Item| topic_of(search, item, 0);
    let holder = |item: &&Item| search.outline.part_at(item.lines.start);
    let is_called_work = |item: &&Item| {
        let mut over = search.outline.outwards(holder(item));
        topic(item).is_some_and(Topic::is_work)
            && over.any(|at| {
                let is_work = matches!(parts[at].topic, Some(Topic::Steps | Topic::Changes));
                search.chosen == Some(at) || (is_work && parts[at].is_only_a_topic)
            })
    };
    let work: Vec<usize> =
        boxes.iter().filter(|it| is_called_work(it)).map(|it| it.lines.start).collect();
    if let (Some(&first), Some(&last)) = (work.first(), work.last()) {
        boxes.retain(|item| match topic(item) {
            Some(Topic::Context | Topic::Tests | Topic::Checklist) => false,
            None | Some(Topic::Design | Topic::Next) => (first..last).contains(&item.lines.start),
            Some(_) => true,
        });
    }
    let mut holders: Vec<_> = boxes.iter().map(holder).collect();
    holders.dedup();
    let start = boxes.first()?.lines.start;
    let before = others.iter().filter(|other| other.end() <= start);
    let is_doubtful = |item: &&Item| {
        use Topic::{Checklist, Context, Later, Next, Tests};
        matches!(topic(item), Some(Checklist | Context | Later | Next | Tests))
    };
    let are_doubtful = boxes.iter().all(is_doubtful);
    let evidence = match before.map(|other| other.evidence).max() {
        _ if !work.is_empty() => Evidence::Plain,
        _ if boxes.iter().any(|item| topic(item) == Some(Topic::Steps)) => Evidence::Likely,
        // This is how a closing checklist looks in any language.
        Some(evidence) if evidence >= Evidence::Fair || holders.len() == 1 || are_doubtful => {
            Evidence::Shape
        }
        _ if are_doubtful => Evidence::Weak,
        _ => Evidence::Likely,
    };
    let siblings = boxes.into_iter().map(Sibling::Item).collect();
    Some(Series::new(Shape::Checkboxes, holders, siblings, evidence))
}
