//! A member: the agent, script or person that fills a role.

pub mod provider;

use serde::{Deserialize, Serialize};

use super::path::Pattern;
use super::role::Role;
use super::string_enum::string_enum;
use super::time::Span;

string_enum! {
    /// A coding agent that the lead knows how to start, by the name of its program.
    Agent {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        OpenCode = "opencode",
        /// Any agent that speaks the Agent Client Protocol. The member's `command` starts it.
        Acp = "acp",
    }
}

/// A role's own member under `[roles.ROLE]`, or a named one under `[members.NAME]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Member {
    /// The shell line that does the work. It is run through `sh -c`.
    pub command: Option<String>,
    /// The coding agent that does the work, in place of `command`.
    pub agent: Option<Agent>,
    /// The model that the agent is to use.
    pub model: Option<String>,
    /// Further arguments for the agent's program. They come after the lead's own.
    pub args: Vec<String>,
    /// The starts of the plan's verification commands that you consent to, or `*` for any. An agent
    /// that cannot be confined may run these too, besides the project's own commands.
    pub allow: Vec<String>,
    /// How long to pause before each new start of the agent, while its provider is busy.
    pub backoff: Option<Vec<Span>>,
    /// The named member that takes this one's attempts while its provider is at a limit or down.
    pub fallback: Option<String>,
    /// People fill the role, with `claim` and `submit`.
    pub manual: bool,
    /// The role of a named member.
    pub role: Option<Role>,
    /// If a named member lists any tags or layers, it takes only tasks that have one of them.
    pub tags: Vec<String>,
    pub layers: Vec<String>,
    /// A named member takes over from this attempt on. Only failed attempts are counted before it.
    pub from_attempt: Option<u32>,
    /// The files that a named member may change. A member with a territory works on one task at a
    /// time.
    pub territory: Vec<Pattern>,
}

impl Member {
    /// The agent's name or the shell line, which shows what must be installed. A person has
    /// neither.
    pub fn program(&self) -> Option<&str> {
        let command = self.command.as_deref().filter(|command| !command.trim().is_empty());
        match self.agent {
            Some(Agent::Acp) | None => command,
            Some(agent) => Some(agent.as_str()),
        }
    }

    /// Names whoever serves an agent's model. Members with the same name share their limits. A limit
    /// may be one model's, and an argument may choose another account, so both are part of the name.
    pub fn provider(&self) -> Option<String> {
        self.agent?;
        let choices = self.model.iter().chain(&self.args).map(String::as_str);
        Some(self.program().into_iter().chain(choices).collect::<Vec<_>>().join(" "))
    }

    /// A key that makes no sense beside the others, and why. `None` if there is no such key.
    pub fn contradiction(&self) -> Option<(&'static str, &'static str)> {
        if self.agent == Some(Agent::Acp) {
            return self
                .program()
                .is_none()
                .then_some(("agent", "needs a `command` that starts it"));
        }
        if self.agent.is_some() {
            return self.command.as_ref().map(|_| ("command", "cannot stand beside `agent`"));
        }
        let for_agents = [
            ("model", self.model.is_some()),
            ("args", !self.args.is_empty()),
            ("backoff", self.backoff.is_some()),
            ("fallback", self.fallback.is_some()),
        ];
        let (key, _) = for_agents.into_iter().find(|(_, is_set)| *is_set)?;
        Some((key, "needs an `agent` beside it"))
    }

    /// Whether the entry names anyone to do the work: an agent, a command or people.
    pub fn is_filled(&self) -> bool {
        self.manual || self.program().is_some()
    }
}

/// What an attempt used. An amount that nobody reported is `None`, and is never taken for 0.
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
