//! Reads whatever else a plan says outside its tasks, such as "No new dependencies".

use serde_json::Value;

use super::json::JsonFields;
use crate::formats::markdown::{Document, Lines};
use crate::formats::pattern::pattern;
use crate::model::plan::Note;

/// The notes are stored with the item, so a plan that is mostly prose keeps only this much.
const MAX_BYTES: usize = 48 << 10;

/// The paragraphs, lists and code blocks of `document` that lie neither in `tasks` nor in `taken`.
/// `tasks` are in order. A note under a heading that has tasks is about those tasks alone.
pub fn in_markdown(document: &Document, tasks: &[Lines], taken: &[Lines]) -> Vec<Note> {
    let mut is_free = vec![true; document.lines.len()];
    let headings = document.headings.iter().map(|it| it.lines.start..it.lines.start + 1);
    for lines in tasks.iter().chain(taken).cloned().chain(headings) {
        is_free[lines.start..lines.end.min(document.lines.len())].fill(false);
    }
    let count_tasks = |lines: &Lines| {
        let before = |line: usize| tasks.partition_point(|task| task.start < line);
        before(lines.end) - before(lines.start)
    };
    let is_in_block = |at: usize| {
        is_free[at] && (document.is_quoted(at) || !document.lines[at].trim().is_empty())
    };
    let mut notes = Vec::new();
    let mut start = 0;
    while start < document.lines.len() {
        let end = (start..is_free.len()).find(|&at| !is_in_block(at)).unwrap_or(is_free.len());
        let text = document.text(start..end);
        // These are orders to the tool that the plan was written for, comments and rules.
        let is_empty = pattern!(r"REQUIRED SUB-SKILL|(?s)^<!--.*-->$|^[\W_]*$").is_match(&text);
        if !is_empty {
            let group = document.headings_over(start).find(|it| count_tasks(&it.lines) > 0);
            let part = group.filter(|it| count_tasks(&it.lines) < tasks.len());
            let heading = document.headings_over(start).next();
            notes.push(Note {
                heading: heading.map(|it| it.text.clone()).unwrap_or_default(),
                text,
                about: part.map(|it| it.lines.start + 1..it.lines.end + 1),
            });
        }
        start = end + 1;
    }
    Note::most_binding(notes.iter(), MAX_BYTES).into_iter().cloned().collect()
}

/// The sentences under the keys of `root` and of its objects, other than those that `known` holds.
pub fn in_json(root: &Value, known: &str) -> Vec<Note> {
    let objects = root.as_object().into_iter().flat_map(|fields| fields.values());
    let mut notes = Vec::new();
    for object in [root].into_iter().chain(objects) {
        for (key, value) in object.as_object().into_iter().flatten() {
            let is_text = value.is_string() || value.get(0).is_some_and(Value::is_string);
            let text = object.texts(&[key]).join("\n");
            if is_text && text.contains(' ') && !known.contains(&text) {
                notes.push(Note { heading: key.clone(), text, about: None });
            }
        }
    }
    Note::most_binding(notes.iter(), MAX_BYTES).into_iter().cloned().collect()
}

#[cfg(test)]
mod tests {
    use crate::model::files::MemoryFiles;

    /// The notes about each task of a plan.
    fn notes(file: &str, text: &str) -> Vec<String> {
        let files: MemoryFiles = [(file, text)].into_iter().collect();
        let plan = crate::formats::plan::read(&files, &file.parse().unwrap()).unwrap();
        let of_task = |task| {
            let notes = plan.notes.iter().filter(|note| note.is_about(task));
            notes.map(|note| note.text.as_str()).collect::<Vec<_>>().join(" | ")
        };
        plan.tasks.iter().map(of_task).collect()
    }

    #[test]
    fn a_phases_notes_are_about_its_tasks_and_all_others_about_every_task() {
        let plan = "# Plan\n\nNo new dependencies.\n\n<!-- fill in -->\n\n## Goal\n\nSlugs.\n\n## Phase 1\n\nASCII only.\n\n\
            - [ ] Lower\n\n## Phase 2\n\n- [ ] Join\n\n## Notes\n\nUse tabs.\n";
        assert_eq!(
            notes("plan.md", plan),
            ["No new dependencies. | ASCII only. | Use tabs.", "No new dependencies. | Use tabs."]
        );
    }

    #[test]
    fn a_json_plan_has_notes_under_any_key() {
        let plan = r#"{"project": "slugs", "description": "Make slugs", "guidelines": ["No new dependencies"],
            "userStories": [{"id": "1", "title": "Lower it", "passes": false}]}"#;
        assert_eq!(notes("prd.json", plan), ["No new dependencies"]);
    }
}
