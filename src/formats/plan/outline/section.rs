//! Finds the series that stand right under one heading.

use std::collections::{HashMap, HashSet};

use super::numbering::Number;
use super::series::{Series, Shape, Sibling};
use super::topics::{self, Topic};
use super::{Outline, Part, list_number};
use crate::formats::markdown::{Item, Row};
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::words;

/// Looks for series in one part of an outline.
pub struct Search<'a> {
    pub outline: &'a Outline<'a>,
    /// The part that the user says holds the tasks. Otherwise the whole document is searched.
    pub chosen: Option<usize>,
}

impl<'a> Search<'a> {
    /// The topics of the part `at` and of those around it, from the nearest outwards.
    pub fn topics_over(&self, at: usize) -> impl Iterator<Item = Option<Topic>> {
        let inside = self.outline.outwards(at).take_while(|&over| Some(over) != self.chosen);
        let chosen = self.chosen.map(|_| Some(Topic::Steps));
        inside.map(|over| self.outline.parts[over].topic).chain(chosen)
    }

    /// Whether the nearest known heading over the part `at` calls it work.
    pub fn is_in_work(&self, at: usize) -> bool {
        self.topics_over(at).flatten().next().is_some_and(Topic::is_work)
    }

    /// The series right under the part `at`, other than those of checkboxes.
    pub fn series_under(&self, at: usize) -> Vec<Series<'a>> {
        let mut found = self.headings(at);
        found.extend(self.lists(at));
        found.extend(self.tables(at));
        found.retain(|(_, siblings)| !siblings.is_empty());
        found.into_iter().map(|(shape, siblings)| Series::new(shape, vec![at], siblings)).collect()
    }

    /// The ways in which the children of the part `at` could be tasks.
    fn headings(&self, at: usize) -> Vec<(Shape, Vec<Sibling<'a>>)> {
        let all = self.outline.children(&self.outline.parts[at]);
        let children: Vec<&Part> = all.filter(|child| !child.is_title).collect();
        let is_in_work = self.is_in_work(at);
        let those = |is_it: &dyn Fn(&Part) -> bool| -> Vec<&Part> {
            children.iter().copied().filter(|part| is_it(part)).collect()
        };

        let steps = counted(&children);
        let mut numbered = those(&|part| part.number.as_ref().is_some_and(Number::is_bare));
        let is_the_only_change = children.len() == 1 && self.outline.parts[at].is_called_work();
        if numbered.len() == 1 && !is_the_only_change {
            numbered.clear();
        }
        // Among the steps of the work, "5. Verification" is one more.
        numbered.retain(|part| is_in_work || !is_chapter(part));
        let halves = halves(&children);
        let mut plain = those(&|part| could_be_work(part, is_in_work));
        let are_files = plain.iter().filter(|part| part.names_a_file).count() * 2 > plain.len();
        if are_files {
            // Among sections for one file each, a heading such as "Files to touch" is no work.
            plain.retain(|it| it.topic.is_none_or(|it| it.is_work() || it == Topic::Tests));
            // Nor is a last one that names no file at all, unless a heading over it calls it work,
            // or each section is a list of checkboxes.
            let has_boxes =
                |it: &&Part| checkboxes::any_in(self.outline.document, it.lines.clone());
            if !is_in_work && !plain.iter().all(has_boxes) {
                plain.pop_if(|last| Sibling::Part(last).files(self.outline).is_empty());
            }
        }
        let unnumbered = plain.iter().filter(|part| part.number.is_none()).count();
        if unnumbered == 0 || (plain.len() == 1 && !are_files && !is_the_only_change) {
            plain.clear();
        }
        let ways = [
            (Shape::Steps, steps),
            (Shape::Numbered, numbered),
            (Shape::Halves, halves),
            (if are_files { Shape::Files } else { Shape::Headings }, plain),
        ];
        ways.map(|(shape, parts)| (shape, parts.into_iter().map(Sibling::Part).collect())).into()
    }

    /// The lists right under the part `at`, if none of their items is a checkbox.
    fn lists(&self, at: usize) -> Vec<(Shape, Vec<Sibling<'a>>)> {
        let document = self.outline.document;
        let items = document.items_in(self.outline.own_lines(at));
        let outer: Vec<&Item> = items.iter().filter(|item| item.parent.is_none()).collect();
        if outer.iter().any(|item| item.checkbox.is_some()) {
            return Vec::new();
        }
        let is_numbered = |item: &&Item| list_number(document, item).is_some();
        let is_step = |item: &&Item| Number::of_step(&item.text).is_some();
        let numbered: Vec<&Item> = outer.iter().copied().filter(is_numbered).collect();
        let (shape, items) =
            if numbered.is_empty() { (Shape::Bullets, outer) } else { (Shape::List, numbered) };
        let (steps, others): (Vec<&Item>, Vec<&Item>) = items.iter().copied().partition(is_step);
        // In one flat list, a bare "Phase 2: Storage" only heads the items after it.
        let only_head = shape == Shape::List
            && others.len() > steps.len()
            && steps.iter().all(|item| item.rest.is_empty() && item.text.len() < 100);
        let (shape, items) = match steps.len() {
            0 | 1 => (shape, items),
            _ if only_head => (shape, others),
            _ if shape == Shape::Bullets && others.len() < steps.len() => (Shape::List, items),
            _ if shape == Shape::Bullets => (Shape::List, steps),
            _ => (shape, items),
        };
        vec![(shape, items.into_iter().map(Sibling::Item).collect())]
    }

    /// The rows of the tables right under the part `at` that have the same head as the first.
    fn tables(&self, at: usize) -> Option<(Shape, Vec<Sibling<'a>>)> {
        let rows = self.outline.document.rows_in(self.outline.own_lines(at));
        let head = rows.first()?;
        let tables = rows.chunk_by(|_, next| !next.is_head);
        let rows = tables.filter(|table| table[0].cells == head.cells).flat_map(|it| &it[1..]);
        let is_a_total = |row: &Row| {
            let first = row.cells.iter().find(|cell| !cell.is_empty());
            first.is_some_and(|cell| words::is_one_of(cell, words::TOTAL))
        };
        let rows = rows.filter(|row| !is_a_total(row)).map(|row| Sibling::Row(row, head));
        Some((Shape::Table, rows.filter(|row| !row.text().is_empty()).collect()))
    }
}

/// The children that divide the work under names that differ only in part, as "Backend changes" and
/// "Frontend changes" do.
fn halves<'a>(children: &[&'a Part]) -> Vec<&'a Part> {
    let is_a_half = |it: &&Part| it.is_called_work() && !it.is_only_a_topic;
    let halves: Vec<&Part> = children.iter().copied().filter(is_a_half).collect();
    let words: HashSet<_> = halves.iter().map(|part| topics::known_word(&part.text)).collect();
    if words.len() == halves.len() {
        return Vec::new();
    }
    let [first, .., last] = halves[..] else { return Vec::new() };
    // What stands between two halves is a part of the work too.
    let is_between = |it: &Part| (first.lines.start..last.lines.end).contains(&it.lines.start);
    let is_work = |it: &&Part| is_between(it) && (is_a_half(it) || could_be_work(it, false));
    children.iter().copied().filter(is_work).collect()
}

/// Whether the numbered `part` is no piece of work, but a chapter such as "1. Goal" or "7. Risks".
fn is_chapter(part: &Part) -> bool {
    match part.topic {
        None | Some(Topic::Tests) => false,
        Some(Topic::Context) if part.number.as_ref().is_some_and(Number::is_first) => true,
        Some(_) => part.is_only_a_topic,
    }
}

/// The children with a word and a number, if that word is known to count work, or counts from 1.
fn counted<'a>(children: &[&'a Part]) -> Vec<&'a Part> {
    let number =
        |part: &'a Part| part.number.as_ref().filter(|it| !it.is_bare() && !it.is_no_work());
    let mut by_word: HashMap<&str, Vec<&Number>> = HashMap::new();
    for number in children.iter().filter_map(|part| number(part)) {
        by_word.entry(&number.word).or_default().push(number);
    }
    // Beside "Block 1" and "Block 2", a lone "Phase 2 integration" only mentions a phase.
    let counts = |it: &Number| match by_word[it.word.as_str()][..] {
        [first, _, ..] => it.is_step() || first.is_first(),
        _ => it.is_step() && (it.is_set_off || by_word.len() == 1),
    };
    children.iter().copied().filter(|part| number(part).is_some_and(counts)).collect()
}

/// Whether `part` could be a task by its heading alone.
pub fn could_be_work(part: &Part, is_in_work: bool) -> bool {
    match part.topic {
        None => !part.number.as_ref().is_some_and(Number::is_no_work),
        Some(Topic::Later | Topic::Done | Topic::Next | Topic::Checklist) => false,
        Some(Topic::Changes | Topic::Tests) if is_in_work => true,
        Some(_) => is_in_work && !part.is_only_a_topic,
    }
}
