//! Reads what an outside tracker says of tasks: a JSON (or YAML) list.

use serde::Deserialize;

use super::yaml::Node;
use crate::error::Result;
use crate::model::id::TaskId;
use crate::model::oversight::TrackerStatus;

/// A tracker's export has further keys, which mean nothing here.
#[derive(Deserialize)]
pub struct Entry {
    pub task: TaskId,
    /// The tracker's own name for it.
    pub id: String,
    pub status: TrackerStatus,
    pub blocker: Option<String>,
}

pub fn read(file: &str, text: &str) -> Result<Vec<Entry>> {
    Node::parse(file, text)?.decode(file)
}
