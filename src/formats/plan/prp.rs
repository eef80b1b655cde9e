//! Product requirement prompts: `Task N` entries, as headings or as lines inside a fence.

use std::collections::HashSet;

use super::draft::Draft;
use super::numbered::{self, Section};
use super::{mentions, paths, superpowers};
use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::model::plan::{Format, Mark};

pub fn is_marked(file: &str, document: &Document) -> bool {
    let own = pattern!(
        r"(?i)^[^a-z]*(?:all needed context|implementation blueprint|validation (?:loop|gates))"
    );
    let is_called_so = file.contains("PRPs/") || pattern!(r"\bPRP\b").is_match(document.title());
    is_called_so || (document.has_heading(own) && !superpowers::is_named(document))
}

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    if !is_marked(file, document) {
        return None;
    }
    let mut draft = Draft::new(Format::Prp, file);
    let headed = numbered::sections(&mut draft, document, superpowers::opening());
    let (listed, repeats) = listed(document);
    // Pseudocode may take up some of the listed tasks again, under headings.
    let is_listed = listed.len() > headed.len();
    for at in repeats.into_iter().filter(|_| is_listed) {
        draft.warn(at, "this task's number was used above, so it is read as a mention".to_owned());
    }
    for section in if is_listed { listed } else { headed } {
        let mut entry = numbered::entry(&draft, document, &section);
        numbered::keep_criteria(&mut draft, document, &mut entry);
        entry.task.mark = Mark::Open;
        let own = section.body().filter(|&at| is_listed || !document.is_quoted(at));
        let own: Vec<(usize, &str)> = own.map(|at| (at, document.lines[at])).collect();
        let values: Vec<_> = own.iter().filter_map(|(_, l)| mentions::dependency_line(l)).collect();
        entry.declared = values.iter().flat_map(|value| mentions::task_numbers(value)).collect();
        entry.follows = !values.iter().any(|value| mentions::is_none(value));
        let changes = pattern!(r"^[\s*-]*(?:CREATE|MODIFY|UPDATE|DELETE|REMOVE|FIX|GENERATE)\b");
        let changes = own.iter().map(|(_, line)| *line).filter(|line| changes.is_match(line));
        let files = paths::named([section.title.as_str()].into_iter().chain(changes));
        if !files.is_empty() && (is_listed || entry.task.files.is_empty()) {
            entry.task.files = files;
        }
        for &(at, line) in own.iter().filter(|_| is_listed) {
            if let Some((_, check)) = line.split_once("VALIDATE:") {
                entry.task.criteria.push(check.trim().to_owned());
                entry.task.verify.extend(draft.commands_in(at, check, Mark::Open));
            }
        }
        numbered::add(&mut draft, document, &section, entry);
    }
    draft.check_numbering();
    Some(draft)
}

/// The entries that are plain lines, and the lines that repeat a number.
fn listed(document: &Document) -> (Vec<Section>, Vec<usize>) {
    let opening =
        pattern!(r"^\s*(?:- )?(?:\*\*)?Task[ _](\d+(?:\.\d+)*[a-z]?)\s*(?:\*\*)?(?:[:：(\[–—-]|$)");
    let (mut found, mut repeats) = (Vec::<Section>::new(), Vec::new());
    let mut ids = HashSet::new();
    for at in document.all() {
        let fence = document.fences_in(0..at).last().filter(|fence| fence.lines.contains(&at));
        let heading = document.headings_in(at..document.lines.len()).first();
        let end = fence.map(|f| f.lines.end - 1).or(heading.map(|heading| heading.lines.start));
        let lines = at..end.unwrap_or(document.lines.len()).max(at + 1);
        let Some(mut section) = Section::opened_by(opening, document.lines[at], lines) else {
            continue;
        };
        if !ids.insert(section.id.clone()) {
            repeats.push(at);
            continue;
        }
        if section.title.trim().is_empty() {
            let mut body =
                section.body().map(|at| document.lines[at].trim_matches([' ', ':', '-']));
            section.title = body.find(|line| !line.is_empty()).unwrap_or_default().to_owned();
        }
        if let Some(before) = found.last_mut() {
            before.lines.end = before.lines.end.min(at);
        }
        found.push(section);
    }
    (found, repeats)
}
