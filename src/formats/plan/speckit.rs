//! Spec Kit's `tasks.md`: `- [ ] T012 [P] [US1] text` under phases.

use super::draft::Draft;
use super::{boxes, mentions, sections};
use crate::formats::markdown::{Document, Heading, Item};
use crate::formats::pattern::pattern;
use crate::model::plan::Format;

/// The id, the bracketed markers and the title.
fn split(item: &Item) -> Option<[&str; 3]> {
    let line = pattern!(
        r"^(?:~~)?(?:\*\*|\[)?(T\d+(?:\.\d+)*(?:[A-Za-z]\d?|-[a-z0-9]+)?)\b\]?[*~:.]*((?:\s*\**\[[A-Za-z0-9,/+&? -]+\]\**(?:\s|$|\b)?)*)[\s:–—-]*(.*)"
    );
    item.tick?;
    Some(line.captures(&item.text)?.extract().1)
}

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    let count = boxes::all(document).filter_map(split).count();
    if count * 4 < boxes::outermost(document).count() && !document.title().starts_with("Tasks") {
        return None;
    }
    let has_labels =
        boxes::all(document).filter_map(split).any(|[_, marks, _]| marks.contains("[US"));
    let mut draft = Draft::new(Format::SpecKit, file);
    // The heading of the run of `[P]` tasks that is under way, and its step.
    let mut parallel = None;
    let mut phase: Option<&Heading> = None;
    for item in boxes::all(document) {
        let Some([id, markers, title]) = split(item) else { continue };
        let mut entry = boxes::entry(&draft, document, item, id, title);
        let heading = document.headings_in(0..item.lines.start).len();
        if parallel.is_none_or(|(run, _)| run != heading) {
            parallel = Some((heading, entry.step));
        }
        parallel = parallel.filter(|_| markers.contains("[P]"));
        entry.step = parallel.map_or(entry.step, |(_, step)| step);
        let text = format!("{title}\n{}", entry.task.description);
        let named = mentions::after_depends_on(&text).flat_map(mentions::ids);
        entry.declared = named.filter(|id| id.starts_with('T')).collect();

        let task = &mut entry.task;
        for marker in pattern!("[A-Za-z][A-Za-z0-9 -]*").find_iter(markers) {
            match pattern!(r"^US[- ]?0*(\d+)").captures(marker.as_str()) {
                Some(story) => task.covers.extend(format!("US{}", &story[1]).parse()),
                None if marker.as_str() != "P" => task.tags.push(marker.as_str().to_owned()),
                None => {}
            }
        }
        if phase.is_none_or(|phase| !is_phase(&phase) || !phase.lines.contains(&item.lines.start)) {
            let over = || document.headings_over(item.lines.start);
            let own = over().find(is_phase).or(over().next().filter(|nearest| nearest.level > 1));
            if own.map(|own| &own.lines) != phase.map(|phase| &phase.lines) {
                close_phase(&mut draft, document, phase);
            }
            phase = own;
        }
        task.phase = phase.map(|phase| phase.text.clone());
        // Some authors mark the story once, in its phase's heading.
        let story = pattern!(r"(?i)\buser story 0*(\d+)\s*(?:$|[-–—:(])");
        let story = phase.filter(|_| !has_labels).and_then(|phase| story.captures(&phase.text));
        if let Some(story) = story.filter(|_| task.covers.is_empty()) {
            task.covers.extend(format!("US{}", &story[1]).parse());
        }
        let stated = phase.and_then(|phase| mentions::stated_priority(&phase.text));
        task.priority = stated.unwrap_or(task.priority);
        draft.add(entry);
    }
    close_phase(&mut draft, document, phase);
    draft.check_numbering();
    boxes::warn_of_the_rest(&mut draft, document, |item| split(item).is_some());
    Some(draft)
}

fn is_phase(heading: &&Heading) -> bool {
    pattern!(r"(?i)\bphase\b").is_match(&heading.text) && heading.level > 1
}

/// What a phase must achieve holds once its last open task is finished.
fn close_phase(draft: &mut Draft, document: &Document, phase: Option<&Heading>) {
    let Some(phase) = phase else { return };
    let own = draft.entries.iter_mut().rev().take_while(|e| phase.lines.contains(&e.lines.start));
    let Some(last) = own.min_by_key(|entry| !entry.task.is_open()) else { return };
    for part in document.parts(phase.lines.clone(), pattern!("^(?:Independent Test|Checkpoint)")) {
        last.task.criteria.extend(sections::criteria(document, part));
    }
}
