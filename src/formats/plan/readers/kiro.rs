//! Reads Kiro's `tasks.md`. Its checkboxes are numbered, and those without a numbered child are the
//! tasks.

use std::collections::HashMap;

use serde_json::Value;

use crate::formats::markdown::{Document, Fence, Item};
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::{Entry, PlanBuilder};
use crate::formats::plan::json::JsonFields;
use crate::formats::plan::markers;
use crate::formats::plan::prose::dependencies;
use crate::formats::plan::tasks::checkboxes;
use crate::model::plan::{Format, Mark};

/// A checkbox with its number and its title.
type Numbered<'a> = (&'a Item, &'a str, &'a str);

/// The value of a line such as `_Requirements: 1.1, 2.3_`.
fn requirement_links(line: &str) -> Option<&str> {
    let label =
        pattern!(r"^[\s*_-]*(?:Validates: Requirements?:?|(?:Requirements?|要件|需求)[*_]*[:：])");
    Some(line[label.find(line)?.end()..].trim_matches(['_', '*', ' ']))
}

/// `1.2` and then `1`, for `1.2.3`.
fn ancestors(id: &str) -> impl Iterator<Item = &str> {
    id.rmatch_indices('.').map(|(end, _)| &id[..end])
}

fn is_kiro(file: &str, document: &Document, all: &[Numbered]) -> bool {
    if markers::is_openspec_path(file) {
        return false;
    }
    if file.contains(".kiro/") {
        return true;
    }
    // OpenSpec has a heading where Kiro has a checkbox with a whole number.
    let starts_whole = all.first().is_some_and(|(_, id, _)| !id.contains('.'));
    let has_children = all.iter().any(|(_, id, _)| id.contains('.'));
    let is_most = all.len() * 2 >= checkboxes::outermost(document).count();
    let is_linked =
        document.prose(document.all_lines()).any(|(_, line)| line.contains("_Requirements"));
    let is_titled = document.title().starts_with("Implementation Plan");
    is_most && (is_linked || (starts_whole && (has_children || is_titled)))
}

pub fn read(file: &str, document: &Document) -> Option<PlanBuilder> {
    let all: Vec<Numbered> = checkboxes::all(document)
        .filter_map(|item| {
            checkboxes::split_number(&item.text).map(|(id, title)| (item, id, title))
        })
        .collect();
    if !is_kiro(file, document, &all) {
        return None;
    }
    let mut builder = PlanBuilder::new(Format::Kiro, file);
    let mut parents: HashMap<&str, Entry> = HashMap::new();
    // The tasks below each parent. Depending on a parent means depending on all of those.
    let mut leaves: HashMap<&str, Vec<String>> = HashMap::new();
    // The step that the current run of `(P)` tasks shares.
    let mut parallel_step = None;
    for (at, &(item, id, title)) in all.iter().enumerate() {
        let mut entry = checkboxes::entry(&builder, document, item, id, &title.replace("(P)", ""));
        let next = all.get(at + 1);
        // The item's own lines end where its first numbered child starts.
        let end = next.map_or(item.rest.end, |(next, ..)| next.lines.start);
        let own = item.rest.start..end.clamp(item.rest.start, item.rest.end);
        entry.task.description = document.text(own.clone());
        for (at, line) in document.prose(own) {
            read_line(&mut builder, &mut entry, at, line);
        }
        if next.is_some_and(|(_, child, _)| ancestors(child).any(|ancestor| ancestor == id)) {
            parents.insert(id, entry);
            continue;
        }
        for ancestor in ancestors(id) {
            leaves.entry(ancestor).or_default().push(id.to_owned());
            if let Some(parent) = parents.get(ancestor) {
                inherit(&mut builder, &mut entry, parent);
            }
        }
        parallel_step = title.contains("(P)").then(|| parallel_step.unwrap_or(entry.step));
        entry.step = parallel_step.unwrap_or(entry.step);
        builder.add(entry);
    }
    for Entry { declared, inherited, .. } in &mut builder.entries {
        for parent in declared.extract_if(.., |id| leaves.contains_key(id.as_str())) {
            inherited.extend_from_slice(&leaves[parent.as_str()]);
        }
    }
    order_by_waves(&mut builder, document);
    builder.check_numbering();
    checkboxes::warn_of_unused(&mut builder, document, |item| {
        checkboxes::split_number(&item.text).is_some()
    });
    Some(builder)
}

/// Reads the dependencies or the requirements that one line of a task names.
fn read_line(builder: &mut PlanBuilder, entry: &mut Entry, at: usize, line: &str) {
    if let Some(value) = dependencies::line_value(line) {
        entry.declared.extend(dependencies::task_numbers(value));
    } else if let Some(value) = requirement_links(line) {
        let numbers = dependencies::ids(value);
        if numbers.is_empty() {
            let id = &entry.task.id;
            builder
                .warn(at, format!("task {id} links \"{value}\", which is no requirement's number"));
        }
        let links =
            numbers.iter().filter_map(|number| format!("Requirement {number}").parse().ok());
        let covers = entry.task.covers.drain(..).chain(links).collect::<indexmap::IndexSet<_>>();
        entry.task.covers.extend(covers);
    }
}

/// Gives `entry` what its parent says about all of its children.
fn inherit(
    builder: &mut PlanBuilder,
    entry: &mut Entry,
    Entry { task: parent, declared, .. }: &Entry,
) {
    let task = &mut entry.task;
    task.phase = Some(format!("{}. {}", parent.id, parent.title));
    entry.declared.extend_from_slice(declared);
    if task.covers.is_empty() {
        task.covers.clone_from(&parent.covers);
    }
    if !parent.description.is_empty() {
        let text = format!(
            "{}\n\nFrom its parent, {}:\n{}",
            task.description, parent.id, parent.description
        );
        task.description = text.trim().to_owned();
    }
    match parent.mark {
        Mark::Skipped if task.is_open() => task.mark = Mark::Skipped,
        Mark::Done if task.is_open() => {
            let message = format!("task {} is open under a ticked parent, so it will run", task.id);
            builder.warn(entry.lines.start, message);
        }
        _ => {}
    }
}

/// If the file has a JSON block with `waves`, that replaces the document's order. A task that is in
/// no wave, such as a checkpoint, comes after every task above it.
fn order_by_waves(builder: &mut PlanBuilder, document: &Document) {
    let with_waves = |fence: &Fence| {
        let text = document.text(fence.lines.clone());
        let object = text.get(text.find('{')?..=text.rfind('}')?)?;
        serde_json::from_str::<Value>(object).ok().filter(|value| value["waves"].is_array())
    };
    let Some(graph) = document.fences.iter().rev().find_map(with_waves) else { return };
    let wave_of: HashMap<String, usize> = (graph.list(&["waves"]).iter().enumerate())
        .flat_map(|(at, wave)| wave.texts(&["tasks"]).into_iter().map(move |id| (id, at + 1)))
        .collect();
    // Between two waves there is room for every task that is in no wave.
    let steps_per_wave = builder.entries.len() + 1;
    let mut latest = 0;
    for (at, entry) in builder.entries.iter_mut().enumerate() {
        let wave = wave_of.get(entry.task.id.as_str()).copied();
        latest = latest.max(wave.unwrap_or(0));
        entry.step = wave.map_or(latest * steps_per_wave + at + 1, |wave| wave * steps_per_wave);
    }
}
