//! Finds the tasks of a Markdown plan in no particular format, from the document's shape.
//!
//! This file makes the tree of a document's parts. `series` lists every run of siblings in it that
//! could be the tasks, and `choice` takes the one that is clearly the likeliest, or refuses. The
//! shape decides most. `numbering` and `topics` add what a heading's words say, in the languages
//! that `words` knows. `left_out` lists what was not taken.

mod checkbox_series;
pub mod choice;
pub mod left_out;
pub mod numbering;
pub mod series;
pub mod stated_marks;
#[cfg(test)]
mod tests;
pub mod topics;

use self::numbering::Number;
use self::topics::Topic;
use crate::formats::markdown::{self, Document, Item, Lines};
use crate::formats::pattern::pattern;

/// The level of a line that serves as a heading without being one, such as `**Steps**`.
const LABEL_LEVEL: usize = 7;

/// A heading or a label, with the lines under it.
pub struct Part {
    pub text: String,
    pub lines: Lines,
    pub level: usize,
    pub number: Option<Number>,
    pub topic: Option<Topic>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// It stands for the whole document.
    pub is_title: bool,
}

pub struct Outline<'a> {
    pub document: &'a Document<'a>,
    /// In the document's order. The first is the whole file, and has the file's name.
    pub parts: Vec<Part>,
}

impl Part {
    fn new(text: &str, lines: Lines, level: usize) -> Self {
        let number = Number::of(text);
        let topic = match &number {
            // "Phase 3: Verification" is a phase like any other.
            Some(number) if number.is_step() => None,
            Some(number) if number.word.is_empty() => topics::of(&number.title),
            _ => topics::of(text),
        };
        let text = text.to_owned();
        let children = Vec::new();
        Self { text, lines, level, number, topic, parent: None, children, is_title: false }
    }

    fn into_title(self) -> Self {
        Self { number: None, topic: None, is_title: true, ..self }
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
            let is_plain = part.number.is_none() && !part.topic.is_some_and(Topic::is_work);
            let is_title = nth == 0 && part.lines.end == end && (part.level == 1 || is_plain);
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
        forget_chance_topics(&mut parts);
        Self { document, parts }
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

    /// The part `at` and all the parts in it.
    pub fn within(&self, at: usize) -> std::ops::Range<usize> {
        at..(self.part_at(self.parts[at].lines.end.saturating_sub(1)) + 1).max(at + 1)
    }

    /// Whether the file's name or its title has a word for a plan.
    pub fn is_called_a_plan(&self) -> bool {
        topics::names_a_plan(&self.parts[0].text) || topics::names_a_plan(self.document.title())
    }
}

/// A heading such as "Input validation", between two that name parts of the product, names one too.
fn forget_chance_topics(parts: &mut [Part]) {
    let is_plain = |part: &Part| part.topic.is_none() && !part.is_step();
    let mut forgotten = Vec::new();
    for [before, at, after] in parts.iter().flat_map(|part| part.children.array_windows()) {
        let part = &parts[*at];
        if matches!(part.topic, Some(Topic::Checks | Topic::Aside))
            && is_plain(&parts[*before])
            && is_plain(&parts[*after])
            && !topics::is_only_a_topic(&part.text)
        {
            forgotten.push(*at);
        }
    }
    for at in forgotten {
        parts[at].topic = None;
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
    // A label such as `**Files:**` belongs to the numbered one above it. After the last of those,
    // a label that no earlier step had begins a new topic.
    let first = found.iter().position(|part| part.number.is_some()).unwrap_or(found.len());
    let last = found.iter().rposition(|part| part.number.is_some()).unwrap_or_default();
    let mut seen = std::collections::HashSet::new();
    for (at, part) in found.iter_mut().enumerate().skip(first) {
        let is_new = seen.insert(part.text.clone());
        if at > last && is_new && part.topic.is_some() {
            break;
        }
        if part.number.is_none() {
            part.level += 1;
        }
    }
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
        && Number::of(&line.replace("**", "")).is_some_and(|it| it.is_step() && it.is_set_off);
    let text = markdown::heading_text(line);
    (is_bold || is_lead_in || opens_a_step).then(|| text.trim_end_matches([':', '：']).to_owned())
}
