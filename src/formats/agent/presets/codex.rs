//! The preset for Codex. It is given no list of allowed commands: either the lead confines its
//! commands, or its own sandbox does.

use serde_json::Value;

use super::event_fields::{text, tokens, tool_use};
use crate::formats::agent::preset::{Call, Home, OwnFolder, Permit, Preset, StandIn, ToolCall};
use crate::formats::agent::providers::Clouds;
use crate::formats::agent::transcript::{AgentError, Transcript};
use crate::formats::pattern::pattern;
use crate::model::results::Exit;

pub struct Codex;

impl Preset for Codex {
    fn call(&self, permit: &Permit) -> Call {
        let mut call = Call::new(&["codex", "exec", "--json"]);
        // Memories are made of earlier sessions, which may be another role's.
        call.add(&["--config", "features.memories=false"]);
        if permit.is_confined {
            call.add(&["--sandbox", "danger-full-access"]);
        } else {
            // Installing a package needs the network and the caches.
            call.add(&["--sandbox", "workspace-write"]);
            call.add(&["--config", "sandbox_workspace_write.network_access=true"]);
        }
        let further = permit.writable.iter().map(String::as_str);
        for folder in [permit.worktree, permit.exchange].into_iter().chain(further) {
            call.add(&["--add-dir", folder]);
        }
        call.args.extend(permit.users_args());
        if let Some(session) = permit.session {
            call.add(&["resume", session, "-"]);
        }
        call
    }

    fn read(&self, events: &[Value], _: Exit) -> Transcript {
        let mut transcript = Transcript::default();
        for event in events {
            match event["type"].as_str() {
                Some("item.started" | "item.completed") if event["item"]["type"] != "error" => {
                    transcript.has_answered = true;
                    transcript.error = None;
                }
                Some("thread.started") => transcript.session = event.get("thread_id").map(text),
                Some("turn.completed") => {
                    transcript.session_usage =
                        tokens(&event["usage"], &["/input_tokens", "/output_tokens"]);
                    transcript.has_answered = true;
                    transcript.has_ended = true;
                    transcript.error = None;
                }
                Some("error") => transcript.error = Some(parse_error(&event["message"])),
                Some("turn.failed") => {
                    transcript.error = Some(parse_error(&event["error"]["message"]));
                    transcript.has_ended = true;
                }
                _ => {}
            }
        }
        transcript
    }

    fn describe(&self, event: &Value) -> Option<String> {
        let item = &event["item"];
        match (event["type"].as_str()?, item["type"].as_str()) {
            ("item.started", Some("command_execution")) => Some(tool_use(&"$".into(), item)),
            ("item.completed", Some("file_change")) => {
                let file = serde_json::json!({"file_path": item["changes"][0]["path"]});
                Some(tool_use(&item["changes"][0]["kind"], &file))
            }
            ("item.completed", _) => item.get("text").or(item.get("message")).map(text),
            ("error", _) => Some(text(&event["message"])),
            _ => None,
        }
    }

    fn tool_calls(&self, event: &Value) -> Vec<ToolCall> {
        let item = &event["item"];
        match (event["type"].as_str(), item["type"].as_str()) {
            // Every other kind of item is the work of a tool.
            (_, Some("agent_message" | "reasoning" | "todo_list" | "error")) => Vec::new(),
            (Some("item.started"), _) => vec![ToolCall::Started(text(&item["id"]))],
            (Some("item.completed"), _) => vec![ToolCall::Ended(text(&item["id"]))],
            _ => Vec::new(),
        }
    }

    fn login(&self) -> &'static str {
        "run `codex login` with `cli_auth_credentials_store` left at \"file\", or set CODEX_API_KEY"
    }

    fn home(&self) -> Home {
        let stand_in = StandIn {
            variable: "CODEX_HOME",
            loaded: &[
                "hooks.json",
                ".env",
                "rules",
                "hooks",
                "agents",
                "prompts",
                "skills",
                "plugins",
            ],
            renewed: &["auth.json", ".credentials.json"],
            beside: &[],
            login_variable: None,
            is_named_in_keychain: false,
        };
        Home {
            folder: Some(OwnFolder { place: "$CODEX_HOME/", stand_in: Some(stand_in) }),
            state: &[],
            logins: &["$CODEX_HOME"],
            settings: &["$CODEX_HOME/config.toml"],
        }
    }

    fn key_variables(&self, settings: &str) -> Vec<String> {
        let mut variables = vec!["OPENAI_*".to_owned(), "CODEX_*".to_owned()];
        let configured = pattern!(r#"env_key *= *["']?([A-Za-z0-9_]+)"#).captures_iter(settings);
        variables.extend(configured.map(|found| found[1].to_owned()));
        variables
    }

    fn clouds(&self, settings: &str) -> Clouds {
        Clouds::named_in(settings)
    }
}

/// Codex gives the HTTP status only inside its message. For the status 400, the message is the body of
/// the provider's answer.
fn parse_error(message: &Value) -> AgentError {
    let message = text(message);
    let stated = pattern!(r#"status"?:? ?(\d{3})\b"#).captures(&message);
    let status = stated.and_then(|found| found[1].parse().ok());
    AgentError::of_request(status.or(message.starts_with('{').then_some(400)), message)
}
