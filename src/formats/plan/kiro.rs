//! Kiro's `tasks.md`: numbered checkboxes, of which those without a numbered child are tasks.

use std::collections::HashMap;

use serde_json::Value;

use super::draft::{Draft, Entry};
use super::json::Json;
use super::{boxes, mentions, openspec};
use crate::formats::markdown::{Document, Item};
use crate::formats::pattern::pattern;
use crate::model::plan::{Format, Mark};

type Numbered<'a> = (&'a Item, &'a str, &'a str);

fn links(line: &str) -> Option<&str> {
    let label =
        pattern!(r"^[\s*_-]*(?:Validates: Requirements?:?|(?:Requirements?|要件|需求)[*_]*[:：])");
    Some(line[label.find(line)?.end()..].trim_matches(['_', '*', ' ']))
}

fn ancestors(id: &str) -> impl Iterator<Item = &str> {
    id.rmatch_indices('.').map(|(end, _)| &id[..end])
}

fn is_kiro(file: &str, document: &Document, all: &[Numbered]) -> bool {
    if file.contains(".kiro/") || openspec::is_at(file) {
        return !openspec::is_at(file);
    }
    // OpenSpec has a heading where Kiro has a checkbox with a whole number.
    let starts_whole = all.first().is_some_and(|(_, id, _)| !id.contains('.'));
    let has_children = all.iter().any(|(_, id, _)| id.contains('.'));
    let is_most = all.len() * 2 >= boxes::outermost(document).count();
    let is_linked = document.prose(document.all()).any(|(_, line)| line.contains("_Requirements"));
    let is_titled = document.title().starts_with("Implementation Plan");
    is_most && (is_linked || (starts_whole && (has_children || is_titled)))
}

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    let all: Vec<Numbered> = boxes::all(document)
        .filter_map(|item| boxes::numbered(&item.text).map(|(id, title)| (item, id, title)))
        .collect();
    if !is_kiro(file, document, &all) {
        return None;
    }
    let mut draft = Draft::new(Format::Kiro, file);
    let mut parents: HashMap<&str, Entry> = HashMap::new();
    let mut leaves: HashMap<&str, Vec<String>> = HashMap::new();
    let mut parallel = None;
    for (at, &(item, id, title)) in all.iter().enumerate() {
        let mut entry = boxes::entry(&draft, document, item, id, &title.replace("(P)", ""));
        let next = all.get(at + 1);
        let own = item.rest.start..next.map_or(item.rest.end, |(next, ..)| {
            next.lines.start.clamp(item.rest.start, item.rest.end)
        });
        entry.task.description = document.text(own.clone());
        for (at, line) in document.prose(own) {
            read_line(&mut draft, &mut entry, at, line);
        }
        if next.is_some_and(|(_, child, _)| ancestors(child).any(|ancestor| ancestor == id)) {
            parents.insert(id, entry);
            continue;
        }
        for ancestor in ancestors(id) {
            leaves.entry(ancestor).or_default().push(id.to_owned());
            if let Some(parent) = parents.get(ancestor) {
                inherit(&mut draft, &mut entry, parent);
            }
        }
        parallel = title.contains("(P)").then(|| parallel.unwrap_or(entry.step));
        entry.step = parallel.unwrap_or(entry.step);
        draft.add(entry);
    }
    for Entry { declared, inherited, .. } in &mut draft.entries {
        for parent in declared.extract_if(.., |id| leaves.contains_key(id.as_str())) {
            inherited.extend_from_slice(&leaves[parent.as_str()]);
        }
    }
    order_by_waves(&mut draft, document);
    draft.check_numbering();
    boxes::warn_of_the_rest(&mut draft, document, |item| boxes::numbered(&item.text).is_some());
    Some(draft)
}

fn read_line(draft: &mut Draft, entry: &mut Entry, at: usize, line: &str) {
    if let Some(value) = mentions::dependency_line(line) {
        entry.declared.extend(mentions::task_numbers(value));
    } else if let Some(value) = links(line) {
        let numbers = mentions::ids(value);
        if numbers.is_empty() {
            let id = &entry.task.id;
            draft
                .warn(at, format!("task {id} links \"{value}\", which is no requirement's number"));
        }
        let links =
            numbers.iter().filter_map(|number| format!("Requirement {number}").parse().ok());
        let covers = entry.task.covers.drain(..).chain(links).collect::<indexmap::IndexSet<_>>();
        entry.task.covers.extend(covers);
    }
}

fn inherit(draft: &mut Draft, entry: &mut Entry, Entry { task: parent, declared, .. }: &Entry) {
    let task = &mut entry.task;
    task.phase = Some(format!("{}. {}", parent.id, parent.title));
    entry.declared.extend_from_slice(declared);
    if task.covers.is_empty() {
        task.covers.clone_from(&parent.covers);
    }
    if !parent.description.is_empty() {
        let (own, id, shared) = (&task.description, &parent.id, &parent.description);
        task.description = format!("{own}\n\nFrom its parent, {id}:\n{shared}").trim().to_owned();
    }
    match parent.mark {
        Mark::Skipped if task.is_open() => task.mark = Mark::Skipped,
        Mark::Done if task.is_open() => {
            let message = format!("task {} is open under a ticked parent, so it will run", task.id);
            draft.warn(entry.lines.start, message);
        }
        _ => {}
    }
}

/// A closing block of `waves` replaces the document's order. A task that it leaves out, such as a
/// checkpoint, comes after every task above it.
fn order_by_waves(draft: &mut Draft, document: &Document) {
    let Some(graph) = document.fences.iter().rev().find_map(|fence| {
        let text = document.text(fence.lines.clone());
        let object = text.get(text.find('{')?..=text.rfind('}')?)?;
        serde_json::from_str::<Value>(object).ok().filter(|value| value["waves"].is_array())
    }) else {
        return;
    };
    let wave_of: HashMap<String, usize> = (graph.list(&["waves"]).iter().enumerate())
        .flat_map(|(at, wave)| wave.texts(&["tasks"]).into_iter().map(move |id| (id, at + 1)))
        .collect();
    let (room, mut latest) = (draft.entries.len() + 1, 0);
    for (at, entry) in draft.entries.iter_mut().enumerate() {
        let wave = wave_of.get(entry.task.id.as_str()).copied();
        latest = latest.max(wave.unwrap_or(0));
        entry.step = wave.map_or(latest * room + at + 1, |wave| wave * room);
    }
}
