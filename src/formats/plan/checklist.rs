//! Any Markdown checklist: each checkbox that is not a step of another, a success criterion, or
//! out of scope.

use super::draft::Draft;
use super::{boxes, prp, sections};
use crate::formats::markdown::{Document, Heading, Item};
use crate::formats::pattern::pattern;
use crate::model::plan::{Format, Mark};

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    let criteria = pattern!("(?i)^[^a-z]*(?:(?:success|acceptance) criteria|definition of done)");
    let gates = pattern!("(?i)validation|checklist|success");
    let is_prp = prp::is_marked(file, document);
    let is_task = |item: &&Item| {
        let over = || document.headings_over(item.lines.start).map(|heading| &heading.text);
        !over().any(|text| criteria.is_match(text) || (is_prp && gates.is_match(text)))
            && !over().next().is_some_and(|text| sections::out_of_scope().is_match(text))
    };
    let items: Vec<_> = boxes::outermost(document).filter(is_task).collect();
    let mut draft = boxes::read(Draft::new(Format::Checklist, file), document, &items);
    put_off(&mut draft, document);
    Some(draft)
}

/// Skips what the author has set aside under a heading, unless that is all that the list holds.
fn put_off(draft: &mut Draft, document: &Document) {
    let later = pattern!(
        r"(?i)^[^a-z]*(?:future(?: (?:work|ideas|enhancements|improvements))?|later|someday|deferred|stretch goals?|nice[ -]to[ -]haves?|optional|(?:open )?questions)[^a-z]*(?:$|\()"
    );
    let aside = |line| document.headings_over(line).find(|over| later.is_match(&over.text));
    if draft.entries.iter().all(|entry| aside(entry.lines.start).is_some()) {
        return;
    }
    let mut headings: Vec<&Heading> = Vec::new();
    for entry in draft.entries.iter_mut().filter(|entry| entry.task.is_open()) {
        let Some(heading) = aside(entry.lines.start) else { continue };
        entry.task.mark = Mark::Skipped;
        headings.push(heading);
    }
    headings.dedup_by_key(|heading| heading.lines.start);
    for Heading { lines, text, .. } in headings {
        let message = format!("the tasks under \"{text}\" are skipped; `--only ID` opens one");
        draft.warn(lines.start, message);
    }
}
