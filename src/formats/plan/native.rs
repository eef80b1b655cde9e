//! The native plan: a YAML list of tasks.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{MAX_TASKS, no_plan, too_large};
use crate::error::{Error, Place, Result};
use crate::formats::yaml::Node;
use crate::model::plan::{Format, Plan, Task, TaskKeys};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "tasks")]
    _tasks: IgnoredAny,
}

pub fn read(file: &str, text: &str) -> Result<Plan> {
    let document = Node::parse(file, text)?;
    document.decode::<Document>(file)?;
    let nodes = document.get("tasks").map_or(&[][..], Node::items);
    if nodes.is_empty() {
        return Err(no_plan(file));
    }
    if nodes.len() > MAX_TASKS {
        return Err(too_large(file, format!("{MAX_TASKS} tasks")));
    }
    let mut tasks: Vec<Task> = Vec::new();
    for node in nodes {
        let keys: TaskKeys = node.decode(file)?;
        let place = Place::new(file, node.line);
        let (Some(id), Some(title)) = (keys.id.clone(), keys.title.clone()) else {
            let missing = if keys.id.is_none() { "id" } else { "title" };
            return Err(Error::input(format!("this task has no `{missing}`"))
                .at(place)
                .hint("give every task an `id` and a `title`"));
        };
        let needs = tasks.last().map(|before| before.id.clone()).into_iter().collect();
        tasks.push(keys.over(Task { needs, place: Some(place), ..Task::new(id, title) }));
    }
    Ok(Plan { format: Format::Native, tasks, ..Plan::default() })
}
