//! How a plan's document was read: where its tasks were found, and what was left out.

use serde::{Deserialize, Serialize};

use super::path::RepoPath;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Where the tasks are, in words.
    pub found: String,
    /// An item does not store this, nor the fields after it.
    #[serde(skip)]
    pub left_out: Vec<LeftOut>,
    /// What the plan itself selects, unless the handoff has `select`: Task Master's current tag.
    #[serde(skip)]
    pub selection: Vec<String>,
    /// The files beside the plan that the tasks or their marks were read from.
    #[serde(skip)]
    pub other_files: Vec<RepoPath>,
}

impl Reading {
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }
}

/// A part of the document that lies in no task.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LeftOut {
    pub line: usize,
    pub what: String,
    /// How many list items it holds.
    pub items: usize,
}
