//! Finds the series that stands right under one heading, and weighs the evidence for it.

use std::collections::HashMap;

use super::numbering::Number;
use super::series::{Evidence, Series, Shape, Sibling};
use super::topics::Topic;
use super::{Outline, Part, list_number};
use crate::formats::markdown::Item;
use crate::formats::plan::prose::file_paths;
use crate::formats::plan::tasks::table_rows;

/// What the headings over a series say of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    /// It is right under "Steps", "Changes" or the like.
    Work,
    /// It is under "Approach", under "Backend changes", or deeper in a section about the work.
    NearWork,
    /// It is under "Next steps" or "Checklist".
    Doubtful,
    /// It is right under the title.
    Top,
    Neutral,
    /// It is under "Risks", "Verification" or the like.
    NoWork,
}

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

    fn setting(&self, at: usize) -> Setting {
        use Topic::{Aside, Changes, Checklist, Checks, Context, Done, Later, Next, Steps, Tests};
        let part = &self.outline.parts[at];
        // The "Changes" under "Backend" are not all the changes.
        let is_in_one_part = part.parent.is_some_and(|parent| {
            let parent = &self.outline.parts[parent];
            !parent.is_top() && !parent.topic.is_some_and(Topic::is_work)
        });
        let mut known = self.topics_over(at).flatten();
        match self.topics_over(at).flatten().next() {
            _ if self.chosen == Some(at) => Setting::Work,
            _ if known.any(|it| matches!(it, Aside | Checks | Tests | Later | Done)) => {
                Setting::NoWork
            }
            Some(Context) => Setting::NoWork,
            Some(Steps | Changes) if part.is_only_a_topic && !is_in_one_part => Setting::Work,
            Some(topic) if topic.is_work() => Setting::NearWork,
            Some(Next | Checklist) => Setting::Doubtful,
            _ if part.is_top() => Setting::Top,
            _ => Setting::Neutral,
        }
    }

    /// The series right under the part `at`, unless it is one of checkboxes. Steps come before what
    /// is only numbered, and that before the rest. Among equals, the longest is the work.
    pub fn series_under(&self, at: usize) -> Option<Series<'a>> {
        let setting = self.setting(at);
        let found = [self.headings(at, setting), self.list(at), self.table(at)];
        let weighed = found.into_iter().flatten().filter_map(|(shape, siblings)| {
            let evidence = self.evidence(at, setting, shape, &siblings)?;
            Some(Series::new(shape, vec![at], siblings, evidence))
        });
        weighed.max_by_key(|series| {
            let order = match series.shape {
                Shape::Steps => 2,
                Shape::Numbered | Shape::List => 1,
                _ => 0,
            };
            (series.evidence > Evidence::Shape, order, series.size)
        })
    }

    /// `None` if the siblings cannot be the tasks.
    fn evidence(
        &self,
        at: usize,
        setting: Setting,
        shape: Shape,
        siblings: &[Sibling],
    ) -> Option<Evidence> {
        use Evidence::{Fair, Likely, Plain, Weak};
        use Setting::{Doubtful, NearWork, Neutral, NoWork, Top, Work};
        use Shape::{Bullets, Headings, List, Numbered, Steps, Table};
        let document = self.outline.document;
        let looks_like_work = |it: &&Sibling| {
            let has_boxes = document.items_in(it.lines()).iter().any(|it| it.checkbox.is_some());
            has_boxes || !it.files(self.outline).is_empty()
        };
        let is_concrete = || siblings.iter().filter(looks_like_work).count() * 2 >= siblings.len();
        let is_counted = siblings[0].is_counted();
        let counts_on =
            matches!(siblings[0], Sibling::Item(it) if list_number(document, it) > Some(1));
        let is_lone = siblings.len() == 1;
        let is_plan = self.outline.is_called_a_plan();
        let has_tasks = match siblings[0] {
            Sibling::Row(row, head) => {
                table_rows::has_tasks(head) || Number::of_step(&row.cells[0]).is_some()
            }
            _ => false,
        };
        let part = &self.outline.parts[at];
        let topic = part.topic;
        let is_in_context = topic == Some(Topic::Context);
        let mut numbered = self.outline.children(part).filter(|it| it.number.is_some());
        let last = siblings.last()?;
        Some(match (shape, setting) {
            // Authors often put their steps under whichever heading happens to come before them.
            (Steps, _) if siblings[0].number().is_some_and(Number::is_task) => Plain,
            (Steps, NoWork) if is_lone => return None,
            (Steps, _) if is_lone => Weak,
            (Steps | Table, NoWork) if is_in_context && (shape == Steps || has_tasks) => Fair,
            (Steps, NoWork) => Weak,
            (Steps, Doubtful) => Fair,
            (Steps, _) if !matches!(siblings[0], Sibling::Part(_)) && setting != Work => Fair,
            (Steps, Neutral) => Likely,
            (Steps, _) if matches!(siblings[0], Sibling::Part(_)) => Plain,
            (List, NoWork) if counts_on => Evidence::Shape,
            (_, NoWork) => return None,
            // A word that counts the sections from 1 is most likely one for a step.
            (Numbered, NearWork) if is_counted => Likely,
            (Numbered, Top) if is_counted && (is_plan || is_concrete()) => Likely,
            (Numbered | Headings, Work) => Plain,
            (_, Work) => Likely,
            (Table, _) if has_tasks => Fair,
            (Table, NearWork) if topic == Some(Topic::Changes) => Weak,
            (Table, _) => return None,
            (Bullets, NearWork) if topic != Some(Topic::Changes) => Weak,
            (Numbered, NearWork) if topic == Some(Topic::Steps) => Likely,
            (Numbered | List, NearWork) => Fair,
            (_, NearWork) if is_concrete() => Fair,
            (Numbered, Doubtful) if is_concrete() => Fair,
            (_, NearWork | Doubtful) => Weak,
            (Numbered, Top) => match numbered.find(|it| self.is_chapter(it)) {
                Some(chapter) if chapter.lines.start < last.lines().end => Evidence::Shape,
                Some(_) if is_concrete() => Fair,
                None if is_concrete() => Likely,
                _ if is_plan => Weak,
                _ => Evidence::Shape,
            },
            (Numbered, Neutral) if is_concrete() || (is_counted && is_plan) => Fair,
            (Headings, Top) | (List, Neutral) if is_plan && is_concrete() => Weak,
            (Headings, Top) if is_plan && siblings.len() == part.children.len() => Weak,
            (Bullets | Headings, Neutral) => return None,
            (Bullets, Top) if !is_plan => return None,
            _ => Evidence::Shape,
        })
    }

    /// Whether the numbered `part` is no piece of work, but a chapter of the document, such as
    /// "1. Goal", "4. Steps" or "7. Risks".
    fn is_chapter(&self, part: &Part) -> bool {
        let holds_steps = || {
            let items = self.outline.document.items_in(part.lines.clone()).iter();
            let steps = items.filter(|item| Number::of_step(&item.text).is_some());
            counted(&Vec::from_iter(self.outline.children(part))).len() > 1 || steps.count() > 1
        };
        match part.topic {
            None | Some(Topic::Tests) => false,
            Some(Topic::Context) if part.number.as_ref().is_some_and(Number::is_first) => true,
            Some(topic) => part.is_only_a_topic || (topic.is_work() && holds_steps()),
        }
    }

    /// The children of the part `at` that could be tasks.
    fn headings(&self, at: usize, setting: Setting) -> Option<(Shape, Vec<Sibling<'a>>)> {
        let all = self.outline.children(&self.outline.parts[at]);
        let children: Vec<&Part> = all.filter(|child| !child.is_title).collect();
        let is_in_work = matches!(setting, Setting::Work | Setting::NearWork);
        let mut parts = counted(&children);
        let has_bare_number = |part: &&Part| part.number.as_ref().is_some_and(Number::is_bare);
        let bare: Vec<&Part> = children.iter().copied().filter(has_bare_number).collect();
        let shape = if parts.len() >= bare.len().clamp(1, 2) {
            if parts.iter().any(|part| part.is_step()) { Shape::Steps } else { Shape::Numbered }
        } else if bare.len() > 1 {
            let holds_the_steps =
                |it: &&Part| it.topic == Some(Topic::Steps) && self.is_chapter(it);
            if is_in_work && bare.iter().any(holds_the_steps) {
                return None;
            }
            // Among the steps of the work, "5. Verification" is one more.
            parts = bare.into_iter().filter(|part| is_in_work || !self.is_chapter(part)).collect();
            Shape::Numbered
        } else {
            parts = children.iter().copied().filter(|it| could_be_work(it, is_in_work)).collect();
            let names_file = |part: &&&Part| !file_paths::named([part.text.as_str()]).is_empty();
            let are_files = parts.iter().filter(names_file).count() * 2 > parts.len();
            let lists_files = is_in_work || self.outline.parts[at].topic == Some(Topic::Design);
            if parts.len() == 1 && !(lists_files && are_files) {
                return None;
            }
            // Among sections for one file each, a heading such as "Files to touch" is no work.
            parts.retain(|it| {
                !are_files || it.topic.is_none_or(|it| it.is_work() || it == Topic::Tests)
            });
            if are_files { Shape::Numbered } else { Shape::Headings }
        };
        (!parts.is_empty()).then(|| (shape, parts.into_iter().map(Sibling::Part).collect()))
    }

    /// The list items right under the part `at`, if none of them is a checkbox.
    fn list(&self, at: usize) -> Option<(Shape, Vec<Sibling<'a>>)> {
        let document = self.outline.document;
        let items = document.items_in(self.outline.own_lines(at));
        let outer: Vec<&Item> = items.iter().filter(|item| item.parent.is_none()).collect();
        if outer.is_empty() || outer.iter().any(|item| item.checkbox.is_some()) {
            return None;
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
            _ if shape == Shape::Bullets => (Shape::Steps, steps),
            _ => (Shape::Steps, items),
        };
        Some((shape, items.into_iter().map(Sibling::Item).collect()))
    }

    /// The rows of the tables right under the part `at` that have the same head as the first.
    fn table(&self, at: usize) -> Option<(Shape, Vec<Sibling<'a>>)> {
        let rows = self.outline.document.rows_in(self.outline.own_lines(at));
        let head = rows.first()?;
        let tables = rows.chunk_by(|_, next| !next.is_head);
        let rows = tables.filter(|table| table[0].cells == head.cells).flat_map(|it| &it[1..]);
        let rows = rows.map(|row| Sibling::Row(row, head));
        let siblings: Vec<_> = rows.filter(|row| !row.text().is_empty()).collect();
        if siblings.is_empty() { None } else { Some((Shape::Table, siblings)) }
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
