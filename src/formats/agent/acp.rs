//! What passes between the lead and its client for the Agent Client Protocol, which is a process of
//! its own so that it is supervised and confined together with the agent.

use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Given as the first argument, this makes the program that client. The second is the path of an
/// [`Order`] in JSON, and the prompt is on standard input.
pub const ARGUMENT: &str = "--acp-client";

#[derive(Serialize, Deserialize)]
pub struct Order {
    /// The shell line that starts the agent.
    pub command: String,
    pub model: Option<String>,
    /// The session to resume, if the agent can.
    pub session: Option<String>,
    /// The prefixes of the commands that the agent may run. `None` if the lead confines it.
    pub commands: Option<Vec<String>>,
    /// The folders in which an agent that is not confined may change files.
    pub folders: Vec<String>,
}

/// A line of the client's output.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Report {
    Session {
        id: String,
    },
    /// Something that the model said or thought, or the title of a tool call.
    Progress {
        text: String,
    },
    /// A tool call is under way, or has ended.
    Tool {
        id: String,
        has_ended: bool,
    },
    Refused {
        command: String,
    },
    /// The cost of the whole session so far.
    Cost {
        amount: f64,
    },
    End {
        tokens: Option<u64>,
    },
    /// `is_of_prompt` is false if the agent failed before it was given the prompt.
    Error {
        code: Option<i64>,
        message: String,
        is_of_prompt: bool,
    },
}

impl Report {
    /// What an update or a request for permission says of the state of `call`, if anything.
    pub fn of_tool(call: &Value) -> Option<Self> {
        let has_ended = match call["status"].as_str() {
            Some("completed" | "failed") => true,
            None if call["sessionUpdate"] == "tool_call_update" => return None,
            _ => false,
        };
        Some(Self::Tool { id: call["toolCallId"].as_str()?.to_owned(), has_ended })
    }
}

impl Order {
    /// Whether the agent gets its permission for `call`, which is a tool call of the protocol.
    pub fn permits(&self, call: &Value) -> bool {
        let Some(prefixes) = &self.commands else { return true };
        match call["kind"].as_str() {
            Some("read" | "search" | "think") => true,
            Some("execute") => {
                let command = command_of(call);
                let mut rests = prefixes.iter().filter_map(|prefix| command.strip_prefix(prefix));
                !command.contains(['$', '`', '<', '>', '&', '|', ';', '(', '\n'])
                    && rests.any(|rest| rest.is_empty() || rest.starts_with(' '))
            }
            Some("edit" | "delete" | "move") => {
                let is_own = |place: &Value| {
                    let path = Path::new(place["path"].as_str().unwrap_or_default());
                    self.folders.iter().any(|folder| path.starts_with(folder))
                        && !path.components().any(|part| part == Component::ParentDir)
                };
                let places = call["locations"].as_array();
                places.is_some_and(|all| !all.is_empty() && all.iter().all(is_own))
            }
            _ => false,
        }
    }
}

/// The shell command of a tool call, or else its title.
pub fn command_of(call: &Value) -> &str {
    call["rawInput"]["command"].as_str().or(call["title"].as_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tool_call_is_under_way_until_its_status_says_otherwise() {
        let has_ended = |kind: Option<&str>, status: Option<&str>| {
            let call = json!({"sessionUpdate": kind, "toolCallId": "a", "status": status});
            json!(Report::of_tool(&call))["has_ended"].as_bool()
        };
        assert_eq!(has_ended(None, None), Some(false));
        assert_eq!(has_ended(Some("tool_call"), None), Some(false));
        assert_eq!(has_ended(Some("tool_call_update"), Some("in_progress")), Some(false));
        assert_eq!(has_ended(Some("tool_call_update"), Some("failed")), Some(true));
        assert_eq!(has_ended(Some("tool_call_update"), None), None);
    }

    #[test]
    fn an_agent_that_is_not_confined_keeps_to_its_commands_and_its_folders() {
        let order = Order {
            command: String::new(),
            model: None,
            session: None,
            commands: Some(vec!["npm test".into()]),
            folders: vec!["/work".into()],
        };
        let run = |line| order.permits(&json!({"kind": "execute", "title": line}));
        let edit = |path| order.permits(&json!({"kind": "edit", "locations": [{"path": path}]}));
        assert!(run("npm test a.js") && edit("/work/a"));
        assert!(!run("npm testx") && !run("npm test && make"));
        assert!(!edit("/other/a") && !edit("/work/../a"));
    }
}
