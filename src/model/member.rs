//! Whoever fills a role, as the configuration describes them.

use serde::{Deserialize, Serialize};

use super::path::Pattern;
use super::role::Role;
use super::time::Span;
use super::words::words;

words! {
    /// A coding agent that the lead knows how to start. The word is its program's name.
    Agent {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        OpenCode = "opencode",
    }
}

/// One under `[roles.ROLE]`, or a named one under `[members.NAME]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Member {
    /// Run through `sh -c`.
    pub command: Option<String>,
    /// In place of `command`.
    pub agent: Option<Agent>,
    pub model: Option<String>,
    /// For the agent's program, after the preset's own.
    pub args: Vec<String>,
    /// The starts of further shell commands that it may run, or `*` for any. Committing one is a
    /// person's consent to the plan's verification commands that start so.
    pub allow: Vec<String>,
    /// The pauses before an agent is started again, while its provider is busy.
    pub backoff: Option<Vec<Span>>,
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
        let command = self.command.as_deref().filter(|command| !command.trim().is_empty());
        self.agent.map(Agent::as_str).or(command)
    }

    /// A key that the others leave no use for, and why.
    pub fn contradiction(&self) -> Option<(&'static str, &'static str)> {
        if self.agent.is_some() {
            return self.command.as_ref().map(|_| ("command", "cannot stand beside `agent`"));
        }
        let for_agents = [
            ("model", self.model.is_some()),
            ("args", !self.args.is_empty()),
            ("backoff", self.backoff.is_some()),
        ];
        let (key, _) = for_agents.into_iter().find(|(_, is_set)| *is_set)?;
        Some((key, "needs an `agent` beside it"))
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

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.into_iter().chain(other.tokens).reduce(u64::saturating_add),
            cost: self.cost.into_iter().chain(other.cost).reduce(|a, b| a + b),
        }
    }
}
