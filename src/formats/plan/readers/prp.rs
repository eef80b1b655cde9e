//! Reads a product requirement prompt (PRP), whose `Task N` entries are headings or lines in a code
//! fence.

use std::collections::HashSet;

use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::markers;
use crate::formats::plan::prose::{dependencies, file_paths};
use crate::formats::plan::tasks::numbered_sections;
use crate::formats::plan::tasks::numbered_sections::Section;
use crate::model::plan::{Format, Mark};

pub fn read(file: &str, document: &Document) -> Option<PlanBuilder> {
    if !markers::is_prp(file, document) {
        return None;
    }
    let mut builder = PlanBuilder::new(Format::Prp, file);
    let heading = pattern!(r"(?i)^[^a-z0-9]*task\s+#?(\d+(?:\.\d+)*[a-z]?)\b");
    let from_headings = numbered_sections::find(&mut builder, document, heading);
    let (from_lines, repeats) = sections_from_lines(document);
    // The longer list is the real one: pseudocode may repeat some of the tasks under headings.
    let uses_lines = from_lines.len() > from_headings.len();
    if uses_lines {
        for at in repeats {
            builder.warn(
                at,
                "this task's number was used above, so it is read as a mention".to_owned(),
            );
        }
    }
    for section in if uses_lines { from_lines } else { from_headings } {
        let mut entry = numbered_sections::entry(&builder, document, &section);
        numbered_sections::read_criteria(&mut builder, document, &mut entry);
        let own = section.body().filter(|&at| uses_lines || !document.is_quoted(at));
        let own: Vec<(usize, &str)> = own.map(|at| (at, document.lines[at])).collect();
        let values: Vec<_> = own.iter().filter_map(|(_, l)| dependencies::line_value(l)).collect();
        entry.declared =
            values.iter().flat_map(|value| dependencies::task_numbers(value)).collect();
        entry.follows_previous_step = !values.iter().any(|value| dependencies::is_none(value));
        let changes = pattern!(r"^[\s*-]*(?:CREATE|MODIFY|UPDATE|DELETE|REMOVE|FIX|GENERATE)\b");
        let changes = own.iter().map(|(_, line)| *line).filter(|line| changes.is_match(line));
        let files = file_paths::named([section.title.as_str()].into_iter().chain(changes));
        if !files.is_empty() && (uses_lines || entry.task.files.is_empty()) {
            entry.task.files = files;
        }
        if uses_lines {
            for &(at, line) in &own {
                if let Some((_, check)) = line.split_once("VALIDATE:") {
                    entry.task.criteria.push(check.trim().to_owned());
                    entry.task.verify.extend(builder.verifications_in(at, check, Mark::Open));
                }
            }
        }
        numbered_sections::add(&mut builder, document, &section, entry);
    }
    builder.check_numbering();
    Some(builder)
}

/// The tasks that start with a plain line, and the lines that repeat the number of an earlier task.
fn sections_from_lines(document: &Document) -> (Vec<Section>, Vec<usize>) {
    let opening =
        pattern!(r"^\s*(?:- )?(?:\*\*)?Task[ _](\d+(?:\.\d+)*[a-z]?)\s*(?:\*\*)?(?:[:：(\[–—-]|$)");
    let mut found: Vec<Section> = Vec::new();
    let mut repeats = Vec::new();
    let mut ids = HashSet::new();
    for at in document.all_lines() {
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
