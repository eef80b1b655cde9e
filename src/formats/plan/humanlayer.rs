//! HumanLayer's phase plans: each `## Phase N` is a task, and its checkboxes are checks.

use super::draft::Draft;
use super::{boxes, numbered, prp, superpowers};
use crate::formats::markdown::{self, Document};
use crate::formats::pattern::pattern;
use crate::model::plan::Format;

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    let own = pattern!(
        "(?i)^[^a-z]*(?:automated verification|changes required|what we.{1,4}re not doing)"
    );
    let mut labels = document.prose(document.all()).filter_map(|(_, line)| markdown::label(line));
    let is_marked = document.has_heading(own) || labels.any(|(name, _)| own.is_match(name));
    let is_there = file.contains("thoughts/") && file.contains("plans/");
    let is_own = is_marked || is_there;
    if document.has_heading(superpowers::opening()) && (!is_own || superpowers::is_named(document))
    {
        return None;
    }
    let format = if prp::is_marked(file, document) { Format::Prp } else { Format::HumanLayer };
    let mut draft = Draft::new(format, file);
    let opening = pattern!(r"(?i)^[^a-z0-9]*phase\s+(\d+(?:\.\d+)*[a-z]?)\b");
    let mut phases = numbered::sections(&mut draft, document, opening);
    // Steps are tasks in a plan, and not in a tutorial.
    let is_plan =
        is_own || format == Format::Prp || pattern!(r"(?i)\bplan\b").is_match(document.title());
    if phases.is_empty() && is_plan {
        let opening = pattern!(r"(?i)^[^a-z0-9]*(?:step|stage)\s+(\d+(?:\.\d+)*[a-z]?)\b");
        phases = numbered::sections(&mut draft, document, opening);
    }
    // Without the format's signs, phases that hold checkboxes only group a checklist.
    let has_boxes = |lines| document.items_in(lines).iter().any(|item| item.tick.is_some());
    if !is_own && phases.iter().filter(|phase| has_boxes(phase.body())).count() * 2 >= phases.len()
    {
        return None;
    }
    for section in phases {
        let mut entry = numbered::entry(&draft, document, &section);
        numbered::keep_criteria(&mut draft, document, &mut entry);
        let by_hand = document.parts(section.body(), pattern!("(?i)^[^a-z]*manual"));
        let checks = document.items_in(section.body()).iter().filter(|item| item.tick.is_some());
        let (ticked, open): (Vec<_>, Vec<_>) = checks.partition(|item| boxes::is_ticked(item));
        let is_by_hand = |line| by_hand.iter().take(10).any(|lines| lines.contains(&line));
        if !ticked.is_empty() && !open.is_empty() && open.iter().all(|i| is_by_hand(i.lines.start))
        {
            let message =
                format!("only manual checks are open in phase {}, and it will run", section.id);
            draft.warn(section.lines.start, message);
        }
        numbered::add(&mut draft, document, &section, entry);
    }
    draft.check_numbering();
    Some(draft)
}
