//! Ralph's `prd.json`: user stories, in the order of their priority.

use serde_json::Value;

use super::draft::Draft;
use super::json::{self, Json};
use crate::model::plan::{Format, Mark, Priority};

const NEEDS: &[&str] = &["dependsOn", "depends_on", "dependencies", "blockedBy"];

pub fn read(file: &str, values: &[Value]) -> Option<Draft> {
    // The first loops kept a bare list, whose entries have neither an id nor a title.
    let (root, stories) = match values {
        [first, ..] if first["passes"].is_boolean() => (&Value::Null, values),
        [root] => (root, &root.field(&["userStories", "user_stories", "stories"])?.as_array()?[..]),
        _ => return None,
    };
    let mut draft = Draft::new(Format::Ralph, file);
    draft.plan.goal = root.text(&["description"]);
    draft.plan.constraints = root.texts(&["constraints", "rules"]).join("\n");
    draft.plan.out_of_scope = root.texts(&["nonGoals", "non_goals", "outOfScope"]).join("\n");
    // The variants that have the key leave it out of a story that needs nothing.
    let is_ordered = stories.iter().all(|story| story.field(NEEDS).is_none());
    let mut ranks = Vec::new();
    for story in stories.iter().filter(|story| story.is_object()) {
        let mut story = story.clone();
        if root.is_null() {
            story["id"] = story.field(&["id"]).cloned().unwrap_or((ranks.len() + 1).into());
            story["title"] = story.text(&["title", "name", "description"]).into();
        }
        let id = story.text(&["id"]);
        let mut entry = json::entry(&mut draft, &story, &id, &["description", "notes"]);
        entry.task.criteria.extend(story.texts(&["steps"]));
        entry.follows = is_ordered;
        entry.declared = story.texts(NEEDS);
        let status = story.text(&["passes", "status"]).to_lowercase();
        if matches!(status.as_str(), "true" | "done" | "completed") {
            entry.task.mark = Mark::Done;
        }
        // A number is a place in the queue, and says nothing of urgency.
        let rank = story.text(&["priority"]).parse::<f64>().ok();
        if rank.is_some() {
            entry.task.priority = Priority::default();
        }
        ranks.push((rank.unwrap_or(f64::MAX), ranks.len()));
        json::add(&mut draft, entry);
    }
    ranks.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (step, (_, at)) in ranks.into_iter().enumerate() {
        draft.entries[at].step = step;
    }
    draft.check_numbering();
    Some(draft)
}
