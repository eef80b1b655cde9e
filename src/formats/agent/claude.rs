//! Claude Code.

use std::collections::HashMap;

use serde_json::Value;

use super::{Call, Complaint, Permit, Preset, Transcript, text, tokens, tool_use};
use crate::model::member::Usage;
use crate::model::results::Exit;

pub struct Claude;

const OF_A_MESSAGE: [&str; 4] =
    ["/input_tokens", "/output_tokens", "/cache_read_input_tokens", "/cache_creation_input_tokens"];
const OF_A_MODEL: [&str; 4] =
    ["/inputTokens", "/outputTokens", "/cacheReadInputTokens", "/cacheCreationInputTokens"];

impl Preset for Claude {
    fn call(&self, permit: &Permit) -> Call {
        let mut call = Call::new(&[
            "--print",
            "--output-format",
            "stream-json",
            "--verbose",
            "--no-session-persistence",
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
        if permit.is_confined {
            call.args.extend(["--settings", r#"{"sandbox":{"enabled":false}}"#].map(str::to_owned));
        }
        // It retries a refused login too, which with its own default of ten takes minutes.
        call.defaults.push(("CLAUDE_CODE_MAX_RETRIES", "5"));
        call
    }

    fn read(&self, events: &[Value], _: Exit) -> Transcript {
        let mut found = Transcript::default();
        // A message is printed once for each of its blocks. These count if the run is cut short.
        let mut messages = HashMap::new();
        for event in events {
            match event["type"].as_str() {
                Some("assistant") if event["error"].is_null() => {
                    let message = &event["message"];
                    messages.insert(text(&message["id"]), tokens(&message["usage"], &OF_A_MESSAGE));
                    (found.has_answered, found.complaint) = (true, None);
                }
                Some("system") if event["subtype"] == "api_retry" => {
                    let status = event["error_status"].as_u64();
                    found.complaint = Some(Complaint { status, message: text(&event["error"]) });
                }
                Some("result") => conclude(event, &mut found),
                _ => {}
            }
        }
        if found.usage.tokens.is_none() {
            found.usage = messages.into_values().fold(found.usage, |sum, next| sum + next);
        }
        found
    }

    fn step(&self, event: &Value) -> Option<String> {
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

    fn login(&self) -> &'static str {
        "run `claude auth login`, or set ANTHROPIC_API_KEY"
    }
}

fn conclude(result: &Value, found: &mut Transcript) {
    // `usage` leaves out the models that it calls on the side.
    let models = result["modelUsage"].as_object().into_iter().flat_map(|models| models.values());
    let all = models.map(|model| tokens(model, &OF_A_MODEL)).reduce(|sum, next| sum + next);
    found.usage = Usage {
        cost: result["total_cost_usd"].as_f64(),
        ..all.unwrap_or_else(|| tokens(&result["usage"], &OF_A_MESSAGE))
    };
    found.complaint = (result["is_error"] == true).then(|| Complaint {
        status: result["api_error_status"].as_u64(),
        message: text(&result["result"]),
    });
    let denials = result["permission_denials"].as_array().into_iter().flatten();
    found.refused = denials.filter_map(|it| it["tool_input"].get("command")).map(text).collect();
}
