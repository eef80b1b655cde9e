//! Reads Task Master's `tasks.json`, which holds one list of tasks or one list for each tag.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::Value;

use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::json::JsonFields;
use crate::formats::plan::tasks::json_objects;
use crate::model::failure::first_few;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Format, Mark};

pub fn read(file: &str, values: &[Value]) -> Option<PlanBuilder> {
    let [root] = values else { return None };
    let tags = root.as_object()?.iter().map(|(tag, list)| (tag.as_str(), list));
    let mut lists: Vec<_> = [("", root)].into_iter().chain(tags).collect();
    lists.retain(|(_, list)| list["tasks"].as_array().is_some_and(|tasks| !tasks.is_empty()));
    let typical_keys = ["status", "dependencies", "details", "subtasks", "testStrategy"];
    let is_typical =
        |task: &Value| task.field(&typical_keys).is_some() && task["title"].is_string();
    if !lists.iter().flat_map(|(_, list)| list.list(&["tasks"])).any(is_typical) {
        return None;
    }
    let mut builder = PlanBuilder::new(Format::TaskMaster, file);
    for &(tag, list) in &lists {
        // Ids start again in each tag, so those of further tags get the tag as a prefix.
        let is_bare = lists.len() == 1 || matches!(tag, "" | "master");
        let scoped = |id: &str| if is_bare { id.to_owned() } else { format!("{tag}-{id}") };
        let tasks = list.list(&["tasks"]);
        let is_ordered = tasks.iter().all(|task| task.get("dependencies").is_none());
        let ids: HashSet<_> = tasks.iter().map(|t| t.text(&["id"])).collect();
        for object in tasks {
            let id = scoped(&object.text(&["id"]));
            let mut entry =
                json_objects::entry(&mut builder, object, &id, &["description", "details"]);
            entry.follows_previous_step = is_ordered;
            for id in object.texts(&["dependencies"]) {
                // `4.2` is a subtask, which lands with its task.
                if let Some((parent, _)) = id.split_once('.')
                    && ids.contains(parent)
                    && !ids.contains(&id)
                {
                    entry.inherited.push(scoped(parent));
                } else {
                    entry.declared.push(scoped(&id));
                }
            }
            let task = &mut entry.task;
            task.mark = mark(object);
            task.phase = (lists.len() > 1).then(|| tag.to_owned());
            let subtasks = object.list(&["subtasks"]);
            task.description.extend(subtasks.iter().map(describe_subtask));
            if task.mark == Mark::Done && subtasks.iter().any(|subtask| mark(subtask) == Mark::Open)
            {
                builder.warn(object.line(), format!("task {id} is done, but has open subtasks"));
            }
            json_objects::add(&mut builder, entry);
        }
    }
    builder.check_numbering();
    Some(builder)
}

/// Selects the current tag of a file that has several. The other tags are other lines of work, such
/// as experiments.
pub fn select_current_tag(files: &dyn Files, path: &RepoPath, builder: &mut PlanBuilder) {
    let tags: IndexSet<String> =
        builder.entries.iter().filter_map(|it| it.task.phase.clone()).collect();
    if tags.is_empty() {
        return;
    }
    let state = path.join("../../state.json").ok().and_then(|state| files.text(&state));
    let state: Value = state.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let current =
        state.texts(&["currentTag", "activeTag"]).pop().unwrap_or_else(|| "master".to_owned());
    if !tags.contains(&current) {
        let message = format!(
            "the current tag, {current}, has no tasks, so those of every tag will run; `--only TAG` picks one"
        );
        return builder.warn(0, message);
    }
    let others: Vec<_> = tags.iter().filter(|tag| **tag != current).collect();
    builder.plan.reading.found = format!(
        "those of the current tag, {current}, run; `--only TAG` runs those of another: {}",
        first_few(&others)
    );
    builder.plan.reading.selection = vec![current];
}

fn mark(object: &Value) -> Mark {
    match object.text(&["status"]).to_lowercase().as_str() {
        "done" | "completed" => Mark::Done,
        "cancelled" | "canceled" | "deferred" => Mark::Skipped,
        _ => Mark::Open,
    }
}

fn describe_subtask(subtask: &Value) -> String {
    let [id, title] = ["id", "title"].map(|key| subtask.text(&[key]));
    let texts = ["description", "details", "testStrategy"].map(|key| subtask.texts(&[key]));
    format!("\n\nSubtask {id} ({}): {title}\n{}", mark(subtask), texts.concat().join("\n"))
}
