//! Whoever fills a role, as the configuration describes them.

use serde::{Deserialize, Serialize};

use super::path::Pattern;
use super::role::Role;

/// One under `[roles.ROLE]`, or a named one under `[members.NAME]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Member {
    /// Run through `sh -c`.
    pub command: Option<String>,
    /// People fill the role, with `claim` and `submit`.
    pub manual: bool,
    /// The role of a named member.
    pub role: Option<Role>,
    /// A named member takes only tasks with one of these tags or layers, if it lists any.
    pub tags: Vec<String>,
    pub layers: Vec<String>,
    /// A named member takes over from this attempt on, counting those that failed.
    pub from_attempt: Option<u32>,
    /// The files that a named member may change. One that has any works on one task at a time.
    pub territory: Vec<Pattern>,
}

impl Member {
    /// The shell line that shows what must be installed for it. A person has none.
    pub fn program(&self) -> Option<&str> {
        self.command.as_deref().filter(|command| !command.trim().is_empty())
    }

    pub fn is_somebody(&self) -> bool {
        self.manual || self.program().is_some()
    }
}

/// What an attempt used. What nobody reported is unknown, and never 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}
