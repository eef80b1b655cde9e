//! Reads a section, such as `## Phase 2` or `### Task 3`, as a task.

use std::collections::HashSet;

use regex::Regex;

use super::checkboxes;
use crate::formats::markdown::{self, Document, Item, Lines};
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::{Entry, PlanBuilder};
use crate::formats::plan::prose::{attributes, dependencies, file_paths, progress};
use crate::formats::plan::{plan_sections, words};
use crate::model::plan::Mark;

pub struct Section {
    pub id: String,
    pub title: String,
    pub lines: Lines,
    /// Its heading says that it is finished.
    pub is_called_done: bool,
}

impl Section {
    /// The section that `text` opens, if it matches `opening`. The first group of `opening`
    /// captures the number, and the text after the match is the title.
    pub fn opened_by(opening: &Regex, text: &str, lines: Lines) -> Option<Self> {
        let found = opening.captures(text)?;
        let title =
            text[found.get(0)?.end()..].trim_start_matches([':', '：', '.', '-', '–', '—', ' ']);
        let is_called_done = progress::title_says_done(text);
        Some(Self {
            id: found[1].to_owned(),
            title: title.replace("**", ""),
            lines,
            is_called_done,
        })
    }

    pub fn body(&self) -> Lines {
        self.lines.start + 1..self.lines.end
    }
}

/// The sections whose heading matches `opening`, at the outermost level that has any.
pub fn find(builder: &mut PlanBuilder, document: &Document, opening: &Regex) -> Vec<Section> {
    let matching = || document.headings.iter().filter(|heading| opening.is_match(&heading.text));
    // A title such as "Phase 2 plan" is not itself a phase.
    let is_title = |start| document.headings[0].lines.start == start;
    let below_title = matching().filter(|heading| !is_title(heading.lines.start));
    let outermost = below_title.map(|heading| heading.level).min();
    let level = outermost.or(matching().map(|heading| heading.level).find(|&level| level > 1));
    let Some(level) = level else {
        return Vec::new();
    };
    let mut found: Vec<Section> = matching()
        .filter(|heading| heading.level == level)
        .filter_map(|heading| Section::opened_by(opening, &heading.text, heading.lines.clone()))
        .collect();
    add_hidden(builder, document, opening, level, &mut found);
    found
}

/// Adds to `found` the sections whose heading a broken code fence hides. A heading inside a fence
/// is taken for one if it carries the number that is missing at its place.
pub fn add_hidden(
    builder: &mut PlanBuilder,
    document: &Document,
    opening: &Regex,
    level: usize,
    found: &mut Vec<Section>,
) {
    let hashes = format!("{} ", "#".repeat(level));
    let mut ids: HashSet<String> = found.iter().map(|section| section.id.clone()).collect();
    let mut visible = std::mem::take(found).into_iter().peekable();
    let unclosed_fence = document.fences.last().filter(|fence| {
        !document.lines[fence.lines.end - 1].trim().starts_with(['`', '~'])
            || fence.lines.len() == 1
    });
    for at in document.all_lines() {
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
        let is_plausible =
            visible.peek().is_some() || unclosed_fence.is_some_and(|f| f.lines.contains(&at));
        if is_next && is_plausible && number(&hidden).is_some() && ids.insert(hidden.id.clone()) {
            let message =
                format!("a code fence above hides task {}; it is read all the same", hidden.id);
            builder.warn(at, message);
            if let Some(before) = found.last_mut() {
                before.lines.end = before.lines.end.min(at);
            }
            found.push(hidden);
        }
    }
}

/// `section` as a task, which is done if it has checkboxes and all of them are ticked.
pub fn entry(builder: &PlanBuilder, document: &Document, section: &Section) -> Entry {
    let mut entry = builder.new_entry(&section.id, &section.title, section.lines.clone());
    let task = &mut entry.task;
    task.description = document.text(section.body());
    let mut ticks =
        document.items_in(section.body()).iter().filter(|i| i.checkbox.is_some()).peekable();
    if ticks.peek().is_some() && ticks.all(checkboxes::is_ticked) {
        task.mark = Mark::Done;
    }
    let prose = |lines| document.prose(lines).map(|(_, line)| line);
    // A list of files is preferred to the prose, which also names files that are only read.
    let lists = document.sections_named(section.body(), pattern!(r"(?i)^(?:new |test )?files?\b"));
    let headings = document.headings_in(section.body()).iter().map(|heading| heading.text.as_str());
    let listed = lists.into_iter().flat_map(prose).filter(|line| line.starts_with(['*', '-', ' ']));
    task.files = file_paths::named(listed.chain(headings));
    if task.files.is_empty() {
        task.files =
            file_paths::named([section.title.as_str()].into_iter().chain(prose(section.body())));
    }
    let stated = || [section.title.as_str()].into_iter().chain(prose(section.body()).take(12));
    task.priority = stated().find_map(attributes::stated_priority).unwrap_or_default();
    task.estimate = stated().find_map(attributes::stated_estimate);
    let mut over = document.headings_over(section.lines.start);
    let phase = pattern!(r"(?i)^[^a-z]*(?:phase|chunk|part|stage|milestone|wave)\b");
    task.phase = over.find(|heading| phase.is_match(&heading.text)).map(|h| h.text.clone());
    let values = prose(section.body()).filter_map(dependencies::line_value);
    entry.declared = values.flat_map(dependencies::task_numbers).collect();
    entry
}

/// Whether `section` says that it is finished: in its heading, in a status line, or in each of its
/// numbered headings. A heading over what remains to be done overrules that.
fn says_done(document: &Document, section: &Section) -> bool {
    let headings = document.headings_in(section.body());
    if headings.iter().any(|heading| words::has_one_of(&heading.text, words::REMAINING)) {
        return false;
    }
    // A status under one of its headings is only about that part, unless it is that heading.
    let own = section.body().start..headings.first().map_or(section.lines.end, |it| it.lines.start);
    let own = document.prose(own).filter(|(_, line)| !line.starts_with(' ')).map(|(at, _)| at);
    let children = headings.iter().filter(|it| it.level == headings[0].level);
    let mut statuses = own
        .chain(children.map(|it| it.lines.start))
        .filter_map(|at| progress::status_at(document, at));
    let inner = headings.iter();
    let mut inner = inner.filter(|it| pattern!(r"^\W*(?:\w+ )?\d").is_match(&it.text)).peekable();
    section.is_called_done
        || statuses.next().is_some_and(progress::status_is_done)
        || (inner.peek().is_some() && inner.all(|it| progress::title_says_done(&it.text)))
}

/// Adds `entry` with the mark that its section states, and warns where its lists say otherwise.
pub fn add(builder: &mut PlanBuilder, document: &Document, section: &Section, mut entry: Entry) {
    let items = document.items_in(section.body());
    let boxes = items.iter().filter(|item| item.checkbox.is_some());
    let (ticked, open): (Vec<_>, Vec<_>) = boxes.partition(|item| checkboxes::is_ticked(item));
    let manual = document.sections_named(section.body(), pattern!("(?i)^[^a-z]*manual"));
    let is_manual = |item: &&Item| manual.iter().take(10).any(|it| it.contains(&item.lines.start));
    let outer = items.iter().filter(|item| item.parent.is_none());
    let with_sign = outer.clone().filter(|item| progress::title_says_done(&item.text)).count();
    let task = &mut entry.task;
    let id = task.id.clone();
    let mut warn = |message: String| builder.warn(section.lines.start, message);
    if task.is_open() && says_done(document, section) {
        task.mark = Mark::Done;
        if !open.is_empty() {
            warn(format!("task {id} says that it is done, so its open checkboxes will not run"));
        }
    } else if task.is_open() && progress::title_says_later(document.lines[section.lines.start]) {
        task.mark = Mark::Skipped;
        warn(format!("task {id} is put off, so it is skipped; `--only {id}` opens it"));
    } else if !ticked.is_empty() && !open.is_empty() && open.iter().all(is_manual) {
        warn(format!("only manual checks are open in task {id}, and it will run"));
    } else if task.is_open() && with_sign * 2 > outer.count() {
        // Authors also use that sign as a mere bullet.
        warn(format!(
            "task {id} will run, although its items are marked as done; the handoff's `tasks: {{{id}: {{mark: done}}}}` ticks it"
        ));
    }
    builder.add(entry);
}

/// Gives `entry` the success criteria in its section, and the commands in those that are not
/// manual.
pub fn read_criteria(builder: &mut PlanBuilder, document: &Document, entry: &mut Entry) {
    let name = pattern!(
        r"(?i)^[^a-z]*(?:(?:success|acceptance) criteria|(?:automated |manual )?verif(?:y|ication)(?: steps)?:?$|validat(?:e|ion):?$)"
    );
    let task = &mut entry.task;
    for part in document.sections_named(entry.lines.start + 1..entry.lines.end, name) {
        task.criteria.extend(plan_sections::criteria(document, part.clone()));
        let manual = document.sections_named(part.clone(), pattern!("(?i)^[^a-z]*manual"));
        for (at, line) in document.prose(part) {
            if !manual.iter().take(10).any(|lines| lines.contains(&at)) {
                task.verify.extend(builder.verifications_in(at, line, task.mark));
            }
        }
    }
}
