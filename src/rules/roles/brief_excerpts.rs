//! Chooses the parts of the source documents, and the steps of a task, that one brief quotes.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::formats::headings::Headings;
use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::handoff::{Field, Handoff, Source};
use crate::model::item::Item;
use crate::model::plan::{Note, Task};
use crate::model::role::Role;

/// A brief quotes this much at most. It only names the other sources, for the member to open.
const MAX_TOTAL_BYTES: usize = 32 << 10;

/// A longer document is too broad to be quoted whole for one task.
const MAX_WHOLE_DOCUMENT_BYTES: usize = 8 << 10;

/// A brief quotes this much of the plan's notes at most.
const MAX_NOTES_BYTES: usize = 12 << 10;

#[derive(Serialize)]
pub struct Excerpt {
    pub name: String,
    pub text: String,
}

/// Quotes the sections that `sources` name by heading. A source without a heading is quoted whole
/// if it is short, and is the test spec or a requirement's evidence.
pub fn of(handoff: &Handoff, sources: &[&Source], files: &dyn Files) -> Vec<Excerpt> {
    let plan = handoff.plan_source().map(|plan| &plan.path);
    let mut wanted: Vec<_> = sources.iter().filter(|source| source.field != Field::Plan).collect();
    wanted.sort_by_key(|source| (source.heading.is_none(), source.requirement.is_none()));
    let mut texts = HashMap::new();
    for source in &wanted {
        texts.entry(&source.path).or_insert_with(|| files.text(&source.path).unwrap_or_default());
    }
    let headings: HashMap<_, _> =
        texts.iter().map(|(path, text)| (*path, Headings::of(text))).collect();

    let mut quoted = Vec::<(&Source, &str)>::new();
    let mut room = MAX_TOTAL_BYTES;
    for source in wanted {
        let mut earlier = quoted.iter().filter(|(other, _)| other.path == source.path);
        let text = match &source.heading {
            Some(heading) => headings[&source.path]
                .section(heading)
                .filter(|section| !earlier.any(|(_, text)| text.contains(section))),
            None => Some(texts[&source.path].as_str()).filter(|text| {
                matches!(source.field, Field::Traceability | Field::TestSpec)
                    && plan != Some(&source.path)
                    && earlier.next().is_none()
                    && text.len() <= MAX_WHOLE_DOCUMENT_BYTES
            }),
        };
        if let Some(text) = text.filter(|text| text.len() <= room && !text.trim().is_empty()) {
            room -= text.len();
            quoted.push((source, text));
        }
    }
    let excerpt = |(source, text): (&Source, &str)| Excerpt {
        name: source.to_string(),
        text: text.replace("\r\n", "\n"),
    };
    quoted.into_iter().map(excerpt).collect()
}

/// The plan's notes that are about any of `tasks`. With no tasks, all are wanted.
pub fn notes<'a>(item: &'a Item, tasks: &[&Task]) -> Vec<&'a Note> {
    let is_wanted = |note: &&Note| tasks.is_empty() || tasks.iter().any(|it| note.is_about(it));
    Note::most_binding(item.package.plan.notes.iter().filter(is_wanted), MAX_NOTES_BYTES)
}

/// The ids and the sentences by which a source speaks of some tasks, or of their requirements.
#[derive(Default)]
pub struct Mentions<'a> {
    ids: HashSet<&'a str>,
    sentences: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn of(handoff: &'a Handoff, tasks: impl Iterator<Item = &'a Task>) -> Self {
        let mut found = Self::default();
        for task in tasks {
            found.ids.insert(task.id.as_str());
            found.ids.extend(task.covers.iter().map(|id| id.as_str()));
            found.sentences.extend(task.criteria.iter().map(String::as_str));
        }
        for requirement in
            handoff.requirements.iter().filter(|it| found.ids.contains(it.id.as_str()))
        {
            found.sentences.insert(&requirement.text);
        }
        // An id such as `3` or `parse` could be any number or word.
        found.ids.retain(|id| pattern!(r"\p{L}.*\d").is_match(id));
        found
    }

    fn are_in(&self, text: &str) -> bool {
        let mut words = text.split(|c: char| !c.is_alphanumeric() && !"-.".contains(c));
        words.any(|word| self.ids.contains(word.trim_end_matches('.')))
            || self.sentences.contains(text.trim())
    }
}

/// `text` without the sections, list items, table rows and lines that are only about other tasks. A
/// member who saw those would test or build what is not yet due.
pub fn without_other_tasks(text: &str, own: &Mentions, all: &Mentions) -> String {
    let document = Document::parse(text);
    let headings = document.headings.iter().map(|it| (it.text.as_str(), it.lines.clone()));
    let items = document.items.iter().map(|it| (it.text.as_str(), it.lines.clone()));
    // A line in a paragraph counts only if it starts with the id, as in `R2: It is fast`.
    let starts = document.prose(document.all_lines()).filter_map(|(at, line)| {
        Some((
            pattern!(r"^[\s*|]*([\w.-]+)\**\s*[:|]").captures(line)?.get(1)?.as_str(),
            at..at + 1,
        ))
    });
    let mut is_kept = vec![true; document.lines.len()];
    for (name, lines) in headings.chain(items).chain(starts) {
        let is_own =
            own.are_in(name) || document.lines[lines.clone()].iter().any(|it| own.are_in(it));
        if all.are_in(name) && !is_own {
            is_kept[lines].fill(false);
        }
    }
    let kept = document.lines.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    kept.flat_map(|(line, _)| [*line, "\n"]).collect()
}

/// The lines `Step N: …` of a task's description that belong to `role`. There are none unless the
/// task has steps for both tests and code. A step that commits belongs to no role, since the lead
/// makes the commits.
pub fn steps(description: &str, role: Role) -> Vec<String> {
    let step = pattern!(r"(?im)^[\s#*-]*(?:\[.\]\s*)?\**(step \d+[:.].*)$");
    let of_tests = pattern!(
        r"(?i)\b(?:write|add|create|extend|update)\b.{0,30}\btests?\b|\btests?\b.*\bfail|\bverify\b.*\b(?:fail|red\b)"
    );
    let all = step.captures_iter(description).map(|found| found[1].replace("**", ""));
    let (tests, code): (Vec<_>, Vec<_>) = all
        .filter(|title| !pattern!(r"(?i)^step \d+[:.]\s*(?:git )?commit\b").is_match(title))
        .partition(|title| of_tests.is_match(title) && !title.to_lowercase().contains("pass"));
    if tests.is_empty() || code.is_empty() {
        return Vec::new();
    }
    match role {
        Role::Test => tests,
        Role::Implement => code,
        Role::Validate => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_about_other_tasks_alone_is_left_out() {
        let own = Mentions { ids: ["R1"].into(), sentences: HashSet::new() };
        let all = Mentions { ids: ["R1", "R2"].into(), sentences: ["It is fast"].into() };
        let spec = "## Acceptance\n- R1: lower\n- R2: joined\n  - by hyphens\n- R2 after R1\n- It is fast\n- R22\n\n\
            R2: never empty\n\n### Joining (R2)\nA b gives a-b.\n### Data\nNames.\n";
        assert_eq!(
            without_other_tasks(spec, &own, &all),
            "## Acceptance\n- R1: lower\n- R2 after R1\n- R22\n\n\n### Data\nNames.\n"
        );
    }
}
