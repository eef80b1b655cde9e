//! What the heading formats share: a numbered section read as a task.

use std::collections::HashSet;

use regex::Regex;

use super::draft::{Draft, Entry};
use super::{boxes, mentions, paths, sections};
use crate::formats::markdown::{self, Document, Lines};
use crate::formats::pattern::pattern;
use crate::model::plan::Mark;

pub struct Section {
    pub id: String,
    pub title: String,
    pub lines: Lines,
}

impl Section {
    /// `opening` captures the number, and the title is what follows it.
    pub fn opened_by(opening: &Regex, text: &str, lines: Lines) -> Option<Self> {
        let found = opening.captures(text)?;
        let title =
            text[found.get(0)?.end()..].trim_start_matches([':', '：', '.', '-', '–', '—', ' ']);
        Some(Self { id: found[1].to_owned(), title: title.replace("**", ""), lines })
    }

    pub fn body(&self) -> Lines {
        self.lines.start + 1..self.lines.end
    }
}

/// The sections whose heading matches `opening`, at the outermost level that has any.
pub fn sections(draft: &mut Draft, document: &Document, opening: &Regex) -> Vec<Section> {
    let matching = || document.headings.iter().filter(|heading| opening.is_match(&heading.text));
    // A title such as "Phase 2 plan" is not itself a phase.
    let is_title = |start| document.headings[0].lines.start == start;
    let below_title = matching().filter(|heading| !is_title(heading.lines.start));
    let Some(level) =
        below_title.map(|h| h.level).min().or(matching().map(|h| h.level).find(|&l| l > 1))
    else {
        return Vec::new();
    };
    let mut found: Vec<Section> = matching()
        .filter(|heading| heading.level == level)
        .filter_map(|heading| Section::opened_by(opening, &heading.text, heading.lines.clone()))
        .collect();
    rescue(draft, document, opening, level, &mut found);
    end_each_at_the_next(&mut found);
    found
}

pub fn end_each_at_the_next(sections: &mut [Section]) {
    for at in 1..sections.len() {
        sections[at - 1].lines.end = sections[at - 1].lines.end.min(sections[at].lines.start);
    }
}

/// Adds the headings that a broken fence hides: those that carry a number missing at their place.
fn rescue(
    draft: &mut Draft,
    document: &Document,
    opening: &Regex,
    level: usize,
    found: &mut Vec<Section>,
) {
    let hashes = format!("{} ", "#".repeat(level));
    let mut ids: HashSet<String> = found.iter().map(|section| section.id.clone()).collect();
    let mut visible = std::mem::take(found).into_iter().peekable();
    let is_unclosed = document.fences.last().filter(|fence| {
        !document.lines[fence.lines.end - 1].trim().starts_with(['`', '~'])
            || fence.lines.len() == 1
    });
    for at in document.all() {
        found.extend(visible.next_if(|section| section.lines.start == at));
        if !document.is_quoted(at) || !document.lines[at].starts_with(&hashes) {
            continue;
        }
        let end = visible.peek().map_or(document.lines.len(), |next| next.lines.start);
        let text = markdown::heading_text(document.lines[at]);
        let Some(hidden) = Section::opened_by(opening, &text, at..end) else { continue };
        let number = |section: &Section| section.id.parse::<u64>().ok();
        let is_next =
            found.last().and_then(number).and_then(|n| n.checked_add(1)) == number(&hidden);
        let has_room =
            visible.peek().is_some() || is_unclosed.is_some_and(|f| f.lines.contains(&at));
        if is_next && has_room && number(&hidden).is_some() && ids.insert(hidden.id.clone()) {
            let message =
                format!("a code fence above hides task {}; it is read all the same", hidden.id);
            draft.warn(at, message);
            found.push(hidden);
        }
    }
}

/// `section` as a task, which is done if it has checkboxes and all of them are ticked.
pub fn entry(draft: &Draft, document: &Document, section: &Section) -> Entry {
    let mut entry = draft.entry(&section.id, &section.title, section.lines.clone());
    let task = &mut entry.task;
    task.description = document.text(section.body());
    let mut ticks =
        document.items_in(section.body()).iter().filter(|i| i.tick.is_some()).peekable();
    if ticks.peek().is_some() && ticks.all(boxes::is_ticked) {
        task.mark = Mark::Done;
    }
    let prose = |lines| document.prose(lines).map(|(_, line)| line);
    // A list of files is exact, where the prose around it also names what is only read.
    let lists = document.parts(section.body(), pattern!(r"(?i)^(?:new |test )?files?\b"));
    let headings = document.headings_in(section.body()).iter().map(|heading| heading.text.as_str());
    let listed = lists.into_iter().flat_map(prose).filter(|line| line.starts_with(['*', '-', ' ']));
    task.files = paths::named(listed.chain(headings));
    if task.files.is_empty() {
        task.files =
            paths::named([section.title.as_str()].into_iter().chain(prose(section.body())));
    }
    let stated = || [section.title.as_str()].into_iter().chain(prose(section.body()).take(12));
    task.priority = stated().find_map(mentions::stated_priority).unwrap_or_default();
    task.estimate = stated().find_map(mentions::stated_estimate);
    let mut over = document.headings_over(section.lines.start);
    let phase = pattern!(r"(?i)^[^a-z]*(?:phase|chunk|part|stage|milestone|wave)\b");
    task.phase = over.find(|heading| phase.is_match(&heading.text)).map(|h| h.text.clone());
    let values = prose(section.body()).filter_map(mentions::dependency_line);
    entry.declared = values.flat_map(mentions::task_numbers).collect();
    entry
}

/// Whether `section` says in its heading or a status line that it is finished.
pub fn says_done(document: &Document, section: &Section) -> bool {
    let mut status = document.prose(section.body()).take(6).map(|(_, line)| line);
    let status = status.find(|line| pattern!(r"(?i)^\W*status\b").is_match(line));
    [document.lines[section.lines.start].trim_start_matches(['#', ' '])]
        .into_iter()
        .chain(status)
        .any(mentions::says_done)
}

/// Adds `entry`. In these formats only checkboxes finish a task, so other words get a warning.
pub fn add(draft: &mut Draft, document: &Document, section: &Section, entry: Entry) {
    if entry.task.is_open() && says_done(document, section) {
        let id = &entry.task.id;
        let message = format!(
            "task {id} says that it is done but is not ticked, so it will run; the handoff's `tasks: {{{id}: {{mark: done}}}}` ticks it"
        );
        draft.warn(section.lines.start, message);
    }
    draft.add(entry);
}

/// Keeps the success criteria of `entry`, and the commands in them.
pub fn keep_criteria(draft: &mut Draft, document: &Document, entry: &mut Entry) {
    let name = pattern!(
        r"(?i)^[^a-z]*(?:(?:success|acceptance) criteria|(?:automated |manual )?verif(?:y|ication)(?: steps)?:?$|validat(?:e|ion):?$)"
    );
    let task = &mut entry.task;
    for part in document.parts(entry.lines.start + 1..entry.lines.end, name) {
        task.criteria.extend(sections::criteria(document, part.clone()));
        let by_hand = document.parts(part.clone(), pattern!("(?i)^[^a-z]*manual"));
        for (at, line) in document.prose(part) {
            if !by_hand.iter().take(10).any(|lines| lines.contains(&at)) {
                task.verify.extend(draft.commands_in(at, line, task.mark));
            }
        }
    }
}
