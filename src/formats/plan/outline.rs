//! A plan whose steps are no checkboxes: numbered headings, a numbered list, or a table's rows.

use super::draft::{Draft, Entry};
use super::numbered::{self, Section};
use super::{boxes, mentions, paths};
use crate::formats::markdown::{self, Document, Item, Lines};
use crate::formats::pattern::pattern;
use crate::model::plan::{Format, Mark};

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    // Manuals and specifications number things too.
    let plan = pattern!(r"(?i)(?:^|[^a-z])(?:plan|roadmap|tasks|todo)(?:$|[^a-z])");
    let name = file.rsplit('/').next().unwrap_or(file);
    let is_plan = plan.is_match(name) || plan.is_match(document.title()) || file.contains("plans/");
    // Checkboxes are the tasks, unless they only check the outcome.
    let checks = pattern!(r"(?i)verif|validat|testing|criteria|checklist|definition of done");
    let is_check = |item: &Item| {
        let mut over = document.headings_over(item.lines.start).filter(|over| over.level > 1);
        over.any(|over| checks.is_match(&over.text))
    };
    if !is_plan || super::openspec::is_at(file) || !boxes::all(document).all(is_check) {
        return None;
    }
    let mut draft = Draft::new(Format::Checklist, file);
    let parts = document.parts(
        document.all(),
        pattern!(
            r"(?i)^[^a-z]*(?:(?:implementation|proposed|detailed|execution) )?(?:steps|tasks|plan|changes|implementation|milestones|work items|task breakdown|to-?do)[^a-z]*$"
        ),
    );
    for reader in [named, headings, rows, list] {
        if draft.entries.is_empty() {
            reader(&mut draft, document, &parts);
        }
    }
    draft.check_numbering();
    Some(draft)
}

/// `## Milestone 1` or `**Step 1: …**`, anywhere.
fn named(draft: &mut Draft, document: &Document, _: &[Lines]) {
    let opening =
        pattern!(r"(?i)^[^a-z0-9]*(?:step|stage|milestone|part|task)\s+(\d+(?:\.\d+)*[a-z]?)\b");
    let mut sections = numbered::sections(draft, document, opening);
    let labels = document.prose(document.all()).filter(|_| sections.is_empty());
    let labels: Vec<_> = labels
        .filter(|(_, line)| line.starts_with("**"))
        .filter_map(|(at, line)| {
            let next = document.headings_in(at..document.lines.len()).first();
            let end = next.map_or(document.lines.len(), |heading| heading.lines.start);
            Section::opened_by(opening, &markdown::heading_text(line), at..end.max(at + 1))
        })
        .collect();
    sections.extend(labels);
    numbered::end_each_at_the_next(&mut sections);
    sections.iter().for_each(|section| add_section(draft, document, section));
}

/// `### 1. Title`, among the steps.
fn headings(draft: &mut Draft, document: &Document, parts: &[Lines]) {
    let opening = pattern!(r"^[^\p{L}0-9]*(\d+)[.):]\s");
    for part in parts {
        let all = document.headings_in(part.start + 1..part.end).iter();
        let all = all.filter(|heading| opening.is_match(&heading.text));
        let level = all.clone().map(|heading| heading.level).min();
        for heading in all.filter(|heading| Some(heading.level) == level) {
            let section = Section::opened_by(opening, &heading.text, heading.lines.clone());
            section.iter().for_each(|section| add_section(draft, document, section));
        }
    }
}

fn add_section(draft: &mut Draft, document: &Document, section: &Section) {
    let mut entry = numbered::entry(draft, document, section);
    numbered::keep_criteria(draft, document, &mut entry);
    add(draft, entry, numbered::says_done(document, section));
}

/// `1. Title`, among the steps.
fn list(draft: &mut Draft, document: &Document, parts: &[Lines]) {
    let is_step = |item: &&Item| {
        item.parent.is_none() && pattern!(r"^\s*\d+[.)]").is_match(document.lines[item.lines.start])
    };
    for item in parts.iter().flat_map(|part| document.items_in(part.clone())).filter(is_step) {
        // Markdown renumbers a list, so authors write `1.` throughout, or start again.
        let id = (draft.entries.len() + 1).to_string();
        let title = pattern!(r"\*\*([^*]+)\*\*").replace_all(&item.text, "$1");
        let mut entry = boxes::entry(draft, document, item, &id, &title);
        entry.task.phase = document.headings_over(item.lines.start).next().and_then(|over| {
            parts.iter().all(|part| part.start != over.lines.start).then(|| over.text.clone())
        });
        add(draft, entry, mentions::says_done(&title));
    }
}

fn add(draft: &mut Draft, mut entry: Entry, is_done: bool) {
    let text = format!("{}\n{}", entry.task.title, entry.task.description);
    entry.declared.extend(mentions::after_depends_on(&text).flat_map(mentions::task_numbers));
    if is_done {
        entry.task.mark = Mark::Done;
    }
    draft.add(entry);
}

/// The rows of each table that has a column of tasks.
fn rows(draft: &mut Draft, document: &Document, _: &[Lines]) {
    let mut head: Vec<String> = Vec::new();
    for (at, is_head, cells) in &document.rows {
        if *is_head {
            head = cells.iter().map(|cell| cell.trim_matches('*').to_lowercase()).collect();
            continue;
        }
        let cell = |names: &[&str]| {
            let column = head.iter().position(|name| names.contains(&name.as_str()));
            column.and_then(|column| cells.get(column)).map_or("", |cell| cell.trim_matches('*'))
        };
        let title = cell(&["task", "work item"]);
        if title.is_empty() {
            continue;
        }
        let position = (draft.entries.len() + 1).to_string();
        let id = Some(cell(&["id", "#", "no", "no."])).filter(|id| !id.is_empty());
        let mut entry = draft.entry(id.unwrap_or(&position), title, *at..at + 1);
        let needs = cell(&["depends on", "depends", "dependencies", "deps", "blocked by", "after"]);
        if !mentions::is_none(needs) {
            let keys = Some(mentions::keys(needs)).filter(|keys| !keys.is_empty());
            entry.declared = keys.unwrap_or_else(|| mentions::ids(needs));
        }
        let task = &mut entry.task;
        let columns = head.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
        let columns: Vec<_> = columns.map(|(name, cell)| format!("- {name}: {cell}")).collect();
        task.description = columns.join("\n");
        task.files = paths::named(cells.iter().map(String::as_str));
        task.priority = mentions::stated_priority(&task.description).unwrap_or_default();
        task.estimate = mentions::stated_estimate(&task.description);
        let status = cell(&["status", "done"]);
        if mentions::says_done(status) || mentions::says_done(&format!("({status})")) {
            task.mark = Mark::Done;
        }
        draft.add(entry);
    }
}
