//! Superpowers plans: each `### Task N` is a task, with `Run:` and `Expected:` lines.

use regex::Regex;

use super::draft::Draft;
use super::{commands, numbered};
use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::model::plan::Format;

pub fn opening() -> &'static Regex {
    pattern!(r"(?i)^[^a-z0-9]*task\s+#?(\d+(?:\.\d+)*[a-z]?)\b")
}

pub fn is_named(document: &Document) -> bool {
    document.prose(document.all()).any(|(_, line)| line.contains("superpowers:"))
}

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    if super::openspec::is_at(file) && super::boxes::all(document).next().is_some() {
        return None;
    }
    let mut draft = Draft::new(Format::Superpowers, file);
    for section in numbered::sections(&mut draft, document, opening()) {
        let mut entry = numbered::entry(&draft, document, &section);
        numbered::keep_criteria(&mut draft, document, &mut entry);
        // The commands since the last `Expected:`, which says what they give.
        let mut pending: Vec<(usize, String)> = Vec::new();
        let (task, mut since) = (&mut entry.task, section.lines.start);
        let label = pattern!(r"^[\s*-]*(Run|Expected)[^:`]{0,30}:\**\s*(.*)");
        let labelled = document
            .prose(section.body())
            .filter_map(|(at, line)| label.captures(line).map(|found| (at, found.extract().1)));
        for (at, [name, value]) in labelled.chain([(section.lines.end, ["", ""])]) {
            if name == "Run" {
                pending.extend(commands::spans(value).take(1).map(|text| (at, text.to_owned())));
                continue;
            }
            if pending.is_empty() && name == "Expected" {
                let fence = document.fences_in(since..at).last().filter(|f| f.lines.end + 2 > at);
                pending = fence.map_or(Vec::new(), |f| commands::fenced(document, f.lines.clone()));
            }
            for (at, command) in pending.drain(..) {
                let verification = draft.command(at, &command, value, task.mark);
                if verification.doubt.is_none() && !value.is_empty() {
                    task.criteria.push(format!("`{command}`: {}", value.trim_end()));
                }
                task.verify.push(verification);
            }
            since = at;
        }
        numbered::add(&mut draft, document, &section, entry);
    }
    draft.check_numbering();
    Some(draft)
}
