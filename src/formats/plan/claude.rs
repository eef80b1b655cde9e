//! Claude Code's task files: a folder with one `<id>.json` for each task.

use std::collections::HashMap;

use serde_json::Value;

use super::draft::Draft;
use super::json::{self, Json};
use super::{MAX_TASKS, too_large};
use crate::error::Result;
use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Format, Mark, Warning};

fn json_files<'a>(
    files: &'a dyn Files,
    folder: &'a RepoPath,
) -> impl Iterator<Item = &'a RepoPath> {
    let is_json = |name: &str| name.ends_with(".json") && !name.contains('/');
    files.paths().iter().filter(move |path| path.below(folder).is_some_and(is_json))
}

fn is_task(value: &Value) -> bool {
    value["subject"].is_string() && value.get("id").is_some()
}

pub fn is_folder(files: &dyn Files, folder: &RepoPath) -> bool {
    let mut texts = json_files(files, folder).filter_map(|path| files.text(path));
    texts.any(|text| serde_json::from_str(&text).is_ok_and(|value| is_task(&value)))
}

pub fn read_folder(files: &dyn Files, folder: &RepoPath) -> Result<Draft> {
    if json_files(files, folder).count() > MAX_TASKS {
        return Err(too_large(folder.as_str(), format!("{MAX_TASKS} tasks")));
    }
    let mut found = Vec::new();
    for path in json_files(files, folder) {
        let values = json::parse(path.as_str(), &files.text(path).unwrap_or_default())?;
        found.push((path.as_str(), values.into_iter().next().unwrap_or_default()));
    }
    // `10.json` comes after `2.json`.
    found.sort_by_cached_key(|(_, value)| value.text(&["id"]).parse::<u64>().unwrap_or(u64::MAX));
    let mut draft = draft(found.iter().map(|(file, value)| (*file, value)));
    draft.file = folder.to_string();
    Ok(draft)
}

/// One task's file alone, or a list of tasks in one file.
pub fn read(file: &str, values: &[Value]) -> Option<Draft> {
    values.iter().any(is_task).then(|| draft(values.iter().map(|value| (file, value))))
}

fn draft<'a>(found: impl Iterator<Item = (&'a str, &'a Value)>) -> Draft {
    let mut draft = Draft::new(Format::ClaudeTasks, "");
    let mut blocks = Vec::new();
    for (file, object) in found {
        file.clone_into(&mut draft.file);
        let metadata = &object["metadata"];
        if !is_task(object) {
            draft.warn(object.line(), "this is no task, and is dropped".to_owned());
        }
        if !is_task(object) || metadata["_internal"] == true {
            continue;
        }
        let mut entry = json::entry(&mut draft, object, &object.text(&["id"]), &["description"]);
        entry.declared = object.texts(&["blockedBy"]);
        let task = &mut entry.task;
        task.mark = match object["status"].as_str() {
            Some("completed") => Mark::Done,
            Some("deleted") => Mark::Skipped,
            _ => Mark::Open,
        };
        task.priority = json::priority(&mut draft, metadata);
        task.phase = metadata.texts(&["phase"]).pop();
        let description = Document::parse(&task.description);
        let parts =
            description.parts(description.all(), pattern!("(?i)^(?:acceptance|success) criteria"));
        task.criteria
            .extend(parts.into_iter().flat_map(|p| super::sections::criteria(&description, p)));
        blocks.push(object.texts(&["blocks"]));
        json::add(&mut draft, entry);
    }
    let index: HashMap<String, usize> =
        draft.entries.iter().enumerate().map(|(at, e)| (e.task.id.to_string(), at)).collect();
    for (at, blocked) in blocks.into_iter().enumerate() {
        let id = draft.entries[at].task.id.to_string();
        for other in blocked {
            match index.get(&other) {
                Some(&other) => draft.entries[other].declared.push(id.clone()),
                None => {
                    let message = format!("task {id} blocks {other}, which the plan does not have");
                    draft.plan.warnings.push(Warning::about(&draft.entries[at].task, message));
                }
            }
        }
    }
    draft.check_numbering();
    draft
}
