//! Finds the tasks of a Markdown plan in no particular format, from the document's shape.
//!
//! This file makes the tree of a document's parts. `section` and `checkbox_series` find each `series`
//! that could be the tasks, and `candidates` gathers them. `weighing` gives each the points of the
//! `signs` that it shows, `choice` takes the one that is clearly ahead or refuses, and `finer` cuts it
//! into tasks. `numbering` and `topics` add what a heading's words say, in the languages that `words`
//! knows. `stated_marks` marks what `finished_steps` and `finished_plan` find to be done, `doubts` and
//! `unread_marks` warn of what may be misread, and `left_out` lists what was not taken.

mod candidates;
mod checkbox_series;
pub mod choice;
pub mod doubts;
mod finer;
pub mod finished_plan;
mod finished_steps;
pub mod left_out;
pub mod numbering;
mod section;
pub mod series;
mod signs;
pub mod stated_marks;
#[cfg(test)]
mod tests;
pub mod topics;
mod unread_marks;
mod weighing;

use std::collections::HashSet;

use self::numbering::Number;
use self::topics::Topic;
use crate::formats::markdown::{self, Document, Item, Lines};
use crate::formats::pattern::pattern;
use crate::formats::plan::prose::{file_paths, progress};
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::{markers, words};

/// The level of a line that serves as a heading without being one, such as `**Steps**`.
const LABEL_LEVEL: usize = 7;

/// A heading or a label, with the lines under it.
pub struct Part {
    pub text: String,
    pub lines: Lines,
    pub level: usize,
    pub number: Option<Number>,
    pub topic: Option<Topic>,
    /// It has a topic, and its heading says nothing else.
    pub is_only_a_topic: bool,
    /// Its heading says that its work is finished.
    pub is_called_done: bool,
    pub names_a_file: bool,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// It stands for the whole document.
    pub is_title: bool,
}

pub struct Outline<'a> {
    pub document: &'a Document<'a>,
    /// In the document's order. The first is the whole file, and has the file's name.
    pub parts: Vec<Part>,
    /// It follows HumanLayer's template.
    pub is_humanlayer: bool,
    /// Its path or its title has a word for a plan.
    pub is_called_a_plan: bool,
    /// Its name says that it is a list of things to do, as `TODO.md` does.
    pub is_a_todo_list: bool,
    /// It lies in a folder for finished plans, such as `exec-plans/completed`.
    pub is_filed_as_done: bool,
}

impl Part {
    fn new(text: &str, lines: Lines, level: usize) -> Self {
        let mut number = Number::of(text);
        // "Phase 2 goals" is about a phase, and is not one.
        let about = number.take_if(|it| !it.is_bare() && !it.is_set_off && is_remark(&it.title));
        let name = match about.as_ref().or(number.as_ref()) {
            // "Phase 3: Verification" is a phase like any other.
            Some(number) if about.is_none() && !number.is_bare() && !number.is_no_work() => "",
            Some(number) if about.is_some() || number.is_bare() => &number.title,
            _ => text,
        };
        let topic = topics::of(name);
        Self {
            text: text.to_owned(),
            lines,
            level,
            topic,
            is_only_a_topic: topic.is_some() && topics::is_only_a_topic(name),
            is_called_done: progress::title_says_done(text)
                || number.as_ref().is_some_and(|it| progress::title_says_done(&it.title)),
            names_a_file: !file_paths::named([text]).is_empty(),
            number,
            parent: None,
            children: Vec::new(),
            is_title: false,
        }
    }

    /// For the first heading of a document with `lines` lines.
    fn could_be_the_title(&self, lines: usize) -> bool {
        let is_plain = self.number.is_none() && !self.is_called_work();
        let names_the_plan =
            self.number.is_none() && !self.is_only_a_topic && topics::names_a_plan(&self.text);
        names_the_plan || (self.lines.end == lines && (self.level == 1 || is_plain))
    }

    fn into_title(self) -> Self {
        Self { number: None, topic: None, is_only_a_topic: false, is_title: true, ..self }
    }

    /// Its heading without its number.
    pub fn title(&self) -> &str {
        self.number.as_ref().map_or(&self.text, |number| &number.title)
    }

    /// Whether it is the title, or has that level.
    pub fn is_top(&self) -> bool {
        self.is_title || self.level == 1
    }

    /// Whether it is a true heading, and no label.
    pub fn is_heading(&self) -> bool {
        self.level < LABEL_LEVEL
    }

    /// Whether its heading calls what stands under it the work.
    pub fn is_called_work(&self) -> bool {
        self.topic.is_some_and(Topic::is_work)
    }

    /// Whether its heading says that what stands under it need not be done now.
    pub fn is_put_off(&self) -> bool {
        let optional = pattern!(r"(?i)^[^a-z]*optional[^a-z]*(?:$|\()");
        // Other words may be the product's own, as in "Reminders (future events)".
        let puts_off = |remark: &str| {
            words::is_one_of(remark, words::DROPPED) || words::is_one_of(remark, words::PUT_OFF)
        };
        self.topic == Some(Topic::Later)
            || optional.is_match(&self.text)
            || (!self.is_title && self.text.split(['(', '（']).any(puts_off))
    }

    /// Whether its heading has a checkbox, as in `1.2 [x] Store it`.
    pub fn has_checkbox(&self) -> bool {
        [&self.text, self.title()].iter().any(|text| pattern!(r"^\[[ xX]\] ").is_match(text))
    }

    pub fn is_step(&self) -> bool {
        self.number.as_ref().is_some_and(Number::is_step)
    }
}

impl<'a> Outline<'a> {
    pub fn of(file: &str, document: &'a Document<'a>) -> Self {
        let name = file.rsplit('/').next().unwrap_or(file);
        let end = document.lines.len();
        let mut parts = vec![Part::new(name, 0..end, 0).into_title()];
        let mut start = 0;
        for (nth, heading) in document.headings.iter().enumerate() {
            parts.extend(labels(document, start..heading.lines.start));
            start = heading.lines.start + 1;
            let part = Part::new(&heading.text, heading.lines.clone(), heading.level);
            let is_title = nth == 0 && part.could_be_the_title(end);
            parts.push(if is_title { part.into_title() } else { part });
        }
        parts.extend(labels(document, start..end));

        let mut open = vec![0];
        for at in 1..parts.len() {
            while let Some(closed) = open.pop_if(|over| parts[*over].level >= parts[at].level) {
                parts[closed].lines.end = parts[at].lines.start;
            }
            let parent = open.last().copied().unwrap_or_default();
            parts[at].parent = Some(parent);
            parts[parent].children.push(at);
            open.push(at);
        }
        forget_chance_topics(document, &mut parts);
        forget_ticks_among_icons(&mut parts);
        let is_humanlayer = markers::has_humanlayer_sections(document);
        let is_called_a_plan = topics::names_a_plan(file) || topics::names_a_plan(document.title());
        let is_filed_as_done = pattern!(r"(?i)plans?/(?:completed?|done|finished)/").is_match(file);
        let is_a_todo_list = pattern!(r"(?i)^(?:to-?dos?|backlog|tasks)\.").is_match(name);
        Self { document, parts, is_humanlayer, is_called_a_plan, is_a_todo_list, is_filed_as_done }
    }

    pub fn children(&self, part: &Part) -> impl Iterator<Item = &Part> {
        part.children.iter().map(|&child| &self.parts[child])
    }

    /// The lines of a part before its first child.
    pub fn own_lines(&self, at: usize) -> Lines {
        let Part { lines, children, .. } = &self.parts[at];
        lines.start..children.first().map_or(lines.end, |&child| self.parts[child].lines.start)
    }

    /// The innermost part that holds `line`.
    pub fn part_at(&self, line: usize) -> usize {
        self.parts.partition_point(|part| part.lines.start <= line).saturating_sub(1)
    }

    /// The part `at`, and then each that holds it.
    pub fn outwards(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.parts[at].parent)
    }

    /// The parts that hold `line`, from the innermost outwards.
    pub fn over(&self, line: usize) -> impl Iterator<Item = &Part> {
        self.outwards(self.part_at(line)).map(|at| &self.parts[at])
    }

    /// Whether a part that holds `line` has one of `topics`.
    pub fn is_under(&self, line: usize, topics: &[Topic]) -> bool {
        self.over(line).any(|part| part.topic.is_some_and(|topic| topics.contains(&topic)))
    }

    /// The part `at` and all the parts in it.
    pub fn within(&self, at: usize) -> std::ops::Range<usize> {
        at..(self.part_at(self.parts[at].lines.end.saturating_sub(1)) + 1).max(at + 1)
    }
}

/// Whether the words after a step's number only say what is told about that step.
fn is_remark(words: &str) -> bool {
    let topic = topics::of(words);
    matches!(topic, Some(Topic::Context | Topic::Aside | Topic::Checks | Topic::Steps))
        && topics::is_only_a_topic(words)
}

/// A heading such as "Input validation" names a part of the product if it stands between two that do,
/// or is one of the numbered pieces of a section, or of a plan that is all checkboxes.
fn forget_chance_topics(document: &Document, parts: &mut [Part]) {
    let has_boxes = |&at: &usize| checkboxes::any_in(document, parts[at].lines.clone());
    let is_plain = |at: Option<&usize>| {
        at.is_some_and(|&at| parts[at].topic.is_none() && !parts[at].is_step())
    };
    let mut forgotten = Vec::new();
    for parent in parts.iter() {
        let are_lists = parent.children.iter().all(has_boxes);
        for (nth, &at) in parent.children.iter().enumerate() {
            let part = &parts[at];
            let is_between =
                is_plain(parent.children[..nth].last()) && is_plain(parent.children.get(nth + 1));
            let is_a_piece = part.number.is_some()
                && !parent.is_title
                && parent.number.as_ref().is_none_or(|it| !it.is_bare());
            // Where a heading calls them the work, even the last is no closing checklist.
            let may_close = nth + 1 == parent.children.len() && parent.topic != Some(Topic::Steps);
            let is_a_list = are_lists && part.number.is_some() && !may_close;
            let is_work = is_a_list || (!part.is_only_a_topic && (is_between || is_a_piece));
            if is_work && matches!(part.topic, Some(Topic::Checks | Topic::Aside)) {
                forgotten.push(at);
            }
        }
    }
    for at in forgotten {
        parts[at].topic = None;
    }
}

/// Where each heading opens with an icon of its own, such as 🔧 or 🎨, a tick is only one more.
fn forget_ticks_among_icons(parts: &mut [Part]) {
    for parent in 0..parts.len() {
        let children = parts[parent].children.clone();
        let icons = children.iter().filter_map(|&child| progress::icon(&parts[child].text));
        if icons.collect::<HashSet<_>>().len() * 2 > children.len().max(2) {
            for child in children {
                let words =
                    pattern!(r"^((?:\S+ ){0,2})✅(.*\p{L})").replace(&parts[child].text, "$1$2");
                parts[child].is_called_done &= progress::title_says_done(&words);
            }
        }
    }
}

/// The number that an item of a numbered list is written with.
pub fn list_number(document: &Document, item: &Item) -> Option<u64> {
    pattern!(r"^\s*(\d{1,9})[.)]").captures(document.lines[item.lines.start])?[1].parse().ok()
}

/// The labels among `lines`, which hold no heading. Each reaches to the end of `lines` for now.
fn labels(document: &Document, lines: Lines) -> Vec<Part> {
    let mut found = Vec::new();
    for (at, line) in document.prose(lines.clone()) {
        let follows_gap = at == 0 || document.lines[at - 1].trim().is_empty();
        let Some(text) = label_text(line, follows_gap) else { continue };
        let part = Part::new(&text, at..lines.end, LABEL_LEVEL);
        // A remark in the middle of a numbered list does not end the list.
        let next_item = document.items_in(at..lines.end).first();
        let interrupts = next_item.and_then(|item| list_number(document, item)) > Some(1);
        let is_marked = line.starts_with("**") || part.topic.is_some();
        if part.is_step() || (is_marked && !interrupts) {
            found.push(part);
        }
    }
    // A label such as `**Files:**` belongs to the numbered one above it.
    let after_a_number = found.iter_mut().skip_while(|part| part.number.is_none());
    after_a_number.filter(|part| part.number.is_none()).for_each(|part| part.level += 1);
    found
}

/// The words of a line that may serve as a heading: one that is bold throughout, a short one that
/// ends in a colon or follows a gap, or one that opens with a step's number.
fn label_text(line: &str, follows_gap: bool) -> Option<String> {
    let is_bold = pattern!(r"^\*\*[^*]+\*\*\s*(?:[:：✅]|\*?\(.*\)\*?:?)?\s*$").is_match(line);
    let is_lead_in = pattern!(r"^\p{L}[\p{L} ]*[:：]?\s*$").is_match(line)
        && line.chars().count() < 28
        && (follows_gap || line.contains([':', '：']));
    let opens_a_step = pattern!(r"^(?:\*\*[^*]|\p{L}+ ?\d+ ?[:：—–] ?\S)").is_match(line)
        && Number::of_step(line).is_some();
    let text = markdown::heading_text(line);
    let is_label = is_bold || is_lead_in || opens_a_step;
    is_label.then(|| text.trim_end_matches([':', '：']).to_owned())
}
