//! The signs of the formats that resemble each other, by which one reader leaves a file to another.

use crate::formats::markdown::{self, Document};
use crate::formats::pattern::pattern;
use crate::model::plan::Format;

pub fn is_openspec_path(file: &str) -> bool {
    pattern!(r"(?:^|/)changes/(?:archive/)?[^/]+/tasks\.md$").is_match(file)
}

pub fn is_prp(file: &str, document: &Document) -> bool {
    let typical_heading = pattern!(
        r"(?i)^[^a-z]*(?:all needed context|implementation blueprint|validation (?:loop|gates))"
    );
    let is_called_so = file.contains("PRPs/") || pattern!(r"\bPRP\b").is_match(document.title());
    is_called_so || (document.has_heading(typical_heading) && !names_superpowers(document))
}

/// Whether `document` names one of Superpowers' skills.
fn names_superpowers(document: &Document) -> bool {
    document.prose(document.all_lines()).any(|(_, line)| line.contains("superpowers:"))
}

/// Whether `document` has the sections of HumanLayer's template, in which a phase is one task and
/// its checkboxes are that task's checks.
pub fn has_humanlayer_sections(document: &Document) -> bool {
    let typical = pattern!(
        "(?i)^[^a-z]*(?:automated verification|changes required|what we.{1,4}re not doing)"
    );
    let mut labels =
        document.prose(document.all_lines()).filter_map(|(_, line)| markdown::label(line));
    document.has_heading(typical) || labels.any(|(name, _)| typical.is_match(name))
}

/// The format of a document whose template keeps the tasks under one heading, and that heading.
pub fn section_of_tasks(document: &Document) -> Option<(Format, String)> {
    let first_line = document.lines.first().copied().unwrap_or_default();
    // Cursor's plans began with their id before they had front matter.
    let (format, name) = if pattern!(r"^<!-- [0-9a-f]{8}-[0-9a-f]{4}-").is_match(first_line) {
        (Format::Cursor, pattern!("^To-dos$"))
    } else {
        (Format::Bmad, pattern!(r"(?i)^tasks ?(?:/|&|and) ?(?:subtasks|acceptance)$"))
    };
    let heading = document.headings.iter().find(|heading| name.is_match(&heading.text))?;
    Some((format, heading.text.clone()))
}
