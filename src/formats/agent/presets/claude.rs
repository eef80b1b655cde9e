//! The preset for Claude Code.

use std::collections::HashMap;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use super::event_fields::{text, tokens, tool_use};
use crate::formats::agent::preset::{Call, Home, OwnFolder, Permit, Preset, StandIn, ToolCall};
use crate::formats::agent::providers::{Clouds, is_on};
use crate::formats::agent::transcript::{AgentError, Transcript};
use crate::model::member::Usage;
use crate::model::results::Exit;
use crate::model::time::Moment;

pub struct Claude;

const MESSAGE_TOKENS: [&str; 4] =
    ["/input_tokens", "/output_tokens", "/cache_read_input_tokens", "/cache_creation_input_tokens"];
const MODEL_TOKENS: [&str; 4] =
    ["/inputTokens", "/outputTokens", "/cacheReadInputTokens", "/cacheCreationInputTokens"];

impl Preset for Claude {
    fn call(&self, permit: &Permit) -> Call {
        let mut call = Call::new(&[
            "claude",
            "--print",
            "--output-format",
            "stream-json",
            "--verbose",
            "--strict-mcp-config",
            "--tools",
            "Bash,Edit,Write,Read,Glob,Grep,NotebookEdit",
            "--permission-mode",
            "acceptEdits",
            "--add-dir",
            permit.worktree,
            permit.exchange,
            "--allowedTools",
        ]);
        match permit.commands {
            Some(commands) => call.args.extend(commands.iter().map(|it| format!("Bash({it}:*)"))),
            None => call.args.push("Bash".to_owned()),
        }
        call.add(&["--settings", &settings(permit).to_string()]);
        if let Some(session) = permit.session {
            call.add(&["--resume", session]);
        }
        call.args.extend(permit.users_args());
        // Claude Code retries a refused login too, and its default of ten retries takes minutes.
        call.defaults.push(("CLAUDE_CODE_MAX_RETRIES", "5"));
        call
    }

    fn read(&self, events: &[Value], _: Exit) -> Transcript {
        let mut transcript = Transcript::default();
        // The usage of each message, for a run that ends without a result. It is kept by id,
        // because a message is printed once for each of its blocks.
        let mut messages = HashMap::new();
        for event in events {
            match event["type"].as_str() {
                Some("assistant") if event["error"].is_null() => {
                    let message = &event["message"];
                    messages
                        .insert(text(&message["id"]), tokens(&message["usage"], &MESSAGE_TOKENS));
                    transcript.has_answered = true;
                    transcript.has_ended = false;
                    transcript.error = None;
                    transcript.reset = None;
                }
                // It reports a failed request as a message of its own making.
                Some("assistant") => {
                    let message = text(&event["message"]["content"][0]["text"]);
                    let status = status_of_kind(&text(&event["error"]));
                    transcript.error = Some(AgentError::of_request(status, message));
                }
                Some("system") if event["subtype"] == "api_retry" => {
                    let status = event["error_status"].as_u64();
                    transcript.error = Some(AgentError::of_request(status, text(&event["error"])));
                }
                Some("system") if event["subtype"] == "init" => {
                    transcript.session = event.get("session_id").map(text);
                }
                Some("rate_limit_event") => transcript.reset = reset_of(&event["rate_limit_info"]),
                Some("result") => read_result(event, &mut transcript),
                _ => {}
            }
        }
        transcript.usage = messages.into_values().fold(Usage::default(), |sum, next| sum + next);
        transcript
    }

    fn describe(&self, event: &Value) -> Option<String> {
        match event["type"].as_str()? {
            "assistant" => {
                let block = event["message"]["content"].as_array()?.last()?;
                let said = block.get("text").map(text);
                said.or_else(|| Some(tool_use(&block["name"], block.get("input")?)))
            }
            "system" if event["subtype"] == "api_retry" => {
                Some(format!("retrying: {}", text(&event["error"])))
            }
            _ => None,
        }
    }

    fn tool_calls(&self, event: &Value) -> Vec<ToolCall> {
        let blocks = event["message"]["content"].as_array().into_iter().flatten();
        let calls = blocks.filter_map(|block| match block["type"].as_str()? {
            "tool_use" => Some(ToolCall::Started(text(&block["id"]))),
            "tool_result" => Some(ToolCall::Ended(text(&block["tool_use_id"]))),
            _ => None,
        });
        calls.collect()
    }

    fn login(&self) -> &'static str {
        "run `claude auth login`, or set ANTHROPIC_API_KEY"
    }

    fn home(&self) -> Home {
        let stand_in = StandIn {
            variable: "CLAUDE_CONFIG_DIR",
            loaded: &[
                "CLAUDE.md",
                "settings.json",
                "settings.local.json",
                "remote-settings.json",
                ".claude.json",
                ".config.json",
                "rules",
                "hooks",
                "agents",
                "commands",
                "skills",
                "plugins",
                "output-styles",
            ],
            renewed: &[".credentials.json"],
            beside: &[("~/.claude.json", ".claude.json")],
            login_variable: Some("CLAUDE_SECURESTORAGE_CONFIG_DIR"),
            is_named_in_keychain: true,
        };
        Home {
            folder: Some(OwnFolder { place: "$CLAUDE_CONFIG_DIR/", stand_in: Some(stand_in) }),
            state: &["$XDG_CACHE_HOME/claude-cli-nodejs/"],
            logins: &["$CLAUDE_CONFIG_DIR", "~/.claude.json", "~/.claude.json.backup"],
            settings: &["$CLAUDE_CONFIG_DIR/settings.json"],
        }
    }

    fn untracked_settings(&self) -> Option<&'static str> {
        Some(".claude/settings.local.json")
    }

    fn key_variables(&self, _settings: &str) -> Vec<String> {
        vec!["ANTHROPIC_*".to_owned(), "CLAUDE_*".to_owned()]
    }

    fn clouds(&self, settings: &str) -> Clouds {
        Clouds {
            aws: is_on(settings, "CLAUDE_CODE_USE_BEDROCK"),
            google: is_on(settings, "CLAUDE_CODE_USE_VERTEX"),
        }
    }
}

/// Claude Code adds these to the user's settings, and a rule that denies wins over any that allows.
fn settings(permit: &Permit) -> Value {
    let untracked: Value = serde_json::from_str(&permit.own.untracked).unwrap_or_default();
    let mut denied = untracked["permissions"]["deny"].as_array().cloned().unwrap_or_default();
    // Every later session would read these, and only a confined agent is kept from writing them.
    for file in ["CLAUDE.md", "rules/**", "projects/**", "settings.json"] {
        denied.push(json!(format!("Edit(/{}/{file})", permit.own.folder)));
    }
    let mut settings = json!({"permissions": {"deny": denied}});
    if permit.is_confined {
        settings["sandbox"] = json!({"enabled": false});
    }
    settings
}

/// The HTTP status that goes with each kind of failed request.
fn status_of_kind(kind: &str) -> Option<u64> {
    match kind {
        "authentication_failed" | "oauth_org_not_allowed" | "billing_error" => Some(401),
        "invalid_request" | "model_not_found" | "max_output_tokens" => Some(400),
        "rate_limit" => Some(429),
        _ => None,
    }
}

/// When a limit ends. The event also comes as a warning, and while extra usage is paid for.
fn reset_of(limit: &Value) -> Option<Moment> {
    if limit["status"] != "rejected" || limit["isUsingOverage"] == true {
        return None;
    }
    let seconds = u32::try_from(limit["resetsAt"].as_u64()?).ok()?;
    Some(Moment(UNIX_EPOCH + Duration::from_secs(seconds.into())))
}

fn read_result(result: &Value, transcript: &mut Transcript) {
    // `modelUsage` is preferred, because `usage` leaves out the models that are called on the side.
    let models = result["modelUsage"].as_object().into_iter().flat_map(|models| models.values());
    let all = models.map(|model| tokens(model, &MODEL_TOKENS)).reduce(|sum, next| sum + next);
    transcript.session_usage = Usage {
        cost: result["total_cost_usd"].as_f64(),
        ..all.unwrap_or_else(|| tokens(&result["usage"], &MESSAGE_TOKENS))
    };
    transcript.has_ended = true;
    let failed_request = transcript.error.take().unwrap_or_default();
    if result["is_error"] == true {
        transcript.error = Some(AgentError {
            status: result["api_error_status"].as_u64().or(failed_request.status),
            message: text(&result["result"]),
            is_of_request: failed_request.is_of_request || result["terminal_reason"] == "api_error",
        });
    } else {
        transcript.has_answered = true;
    }
    let denials = result["permission_denials"].as_array().into_iter().flatten();
    transcript.refused =
        denials.filter_map(|it| it["tool_input"].get("command")).map(text).collect();
}
