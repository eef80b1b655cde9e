//! The preset for OpenCode.

use serde_json::{Map, Value, json};

use super::event_fields::{text, tokens, tool_use};
use crate::formats::agent::preset::{Call, Home, OwnFolder, Permit, Preset, ToolCall};
use crate::formats::agent::providers::{Clouds, PROVIDER_KEYS};
use crate::formats::agent::transcript::{AgentError, Transcript};
use crate::formats::pattern::pattern;
use crate::model::member::Usage;
use crate::model::results::Exit;

pub struct OpenCode;

const STEP_TOKENS: [&str; 5] = ["/input", "/output", "/reasoning", "/cache/read", "/cache/write"];

impl Preset for OpenCode {
    fn call(&self, permit: &Permit) -> Call {
        // Without a title, OpenCode would spend a request on making one up.
        let mut call =
            Call::new(&["opencode", "run", "--format", "json", "--title", "git exec-lead"]);
        let users = permit.own.variables.get("OPENCODE_PERMISSION");
        let users: Option<Map<_, _>> = users.and_then(|text| serde_json::from_str(text).ok());
        let mut permission = Value::Object(users.unwrap_or_default());
        // A sub-agent has a session of its own, whose cost is in no event.
        for tool in ["task", "webfetch", "websearch"] {
            permission[tool] = json!("deny");
        }
        if permit.is_confined {
            // This allows whatever the user has not denied. A rule of the lead's would override theirs.
            call.add(&["--auto"]);
        } else {
            // The last rule that matches wins. No rule says "ask", because a question would end the run.
            let mut shell = json!({"*": if permit.commands.is_some() { "deny" } else { "allow" }});
            for command in permit.commands.unwrap_or_default() {
                shell[format!("{command} *")] = "allow".into();
            }
            permission["edit"] = json!("allow");
            permission["bash"] = shell;
            permission["external_directory"] =
                json!({"*": "deny", format!("{}/*", permit.exchange): "allow"});
        }
        call.env.push(("OPENCODE_PERMISSION", permission.to_string()));
        if let Some(session) = permit.session {
            call.add(&["--session", session]);
        }
        call.args.extend(permit.users_args());
        call
    }

    fn read(&self, events: &[Value], _: Exit) -> Transcript {
        let mut transcript = Transcript::default();
        for event in events {
            let part = &event["part"];
            let error = &event["error"];
            transcript.session = transcript.session.or_else(|| event.get("sessionID").map(text));
            match event["type"].as_str() {
                Some("step_start") => {
                    transcript.has_ended = false;
                    transcript.has_answered = true;
                    transcript.error = None;
                }
                Some("step_finish") => {
                    transcript.has_ended = part["reason"] == "stop";
                    // OpenCode reports a cost of 0 for a model whose price it does not know.
                    let cost = part["cost"].as_f64().filter(|cost| *cost > 0.0);
                    transcript.usage =
                        transcript.usage + Usage { cost, ..tokens(&part["tokens"], &STEP_TOKENS) };
                }
                Some("tool_use")
                    if text(&part["state"]["error"]).contains("rule which prevents") =>
                {
                    transcript.refused.extend(part["state"]["input"].get("command").map(text));
                }
                Some("error") => {
                    let no_login = (error["name"] == "ProviderAuthError").then_some(401);
                    transcript.error = Some(AgentError {
                        status: error["data"]["statusCode"].as_u64().or(no_login),
                        message: text(&error["data"]["message"]),
                        // A stream that breaks off gives an unknown error, and so does an unknown model.
                        is_of_request: error["name"] == "APIError"
                            || (error["name"] == "UnknownError" && transcript.has_answered),
                    });
                }
                _ => {}
            }
        }
        transcript
    }

    fn describe(&self, event: &Value) -> Option<String> {
        let part = &event["part"];
        match event["type"].as_str()? {
            "text" => Some(text(&part["text"])),
            "tool_use" => Some(tool_use(&part["tool"], &part["state"]["input"])),
            _ => event["error"]["data"].get("message").map(text),
        }
    }

    fn tool_calls(&self, event: &Value) -> Vec<ToolCall> {
        // It prints a call only when that has ended, so a step stands for all the calls in it.
        match event["type"].as_str() {
            Some("step_start") => vec![ToolCall::Started(String::new())],
            Some("step_finish") if event["part"]["reason"] == "tool-calls" => {
                vec![ToolCall::Ended(String::new())]
            }
            _ => Vec::new(),
        }
    }

    fn login(&self) -> &'static str {
        "run `opencode auth login`, or set your provider's API key"
    }

    fn home(&self) -> Home {
        Home {
            folder: Some(OwnFolder { place: "$XDG_CONFIG_HOME/opencode/", stand_in: None }),
            state: &[
                "$XDG_DATA_HOME/opencode/",
                "$XDG_STATE_HOME/opencode/",
                "$XDG_CACHE_HOME/opencode/",
            ],
            logins: &["$XDG_DATA_HOME/opencode", "$XDG_CONFIG_HOME/opencode"],
            settings: &[
                "$XDG_CONFIG_HOME/opencode/opencode.json",
                "$XDG_CONFIG_HOME/opencode/opencode.jsonc",
                "$OPENCODE_CONFIG",
            ],
        }
    }

    fn key_variables(&self, settings: &str) -> Vec<String> {
        let mut variables = PROVIDER_KEYS.map(str::to_owned).to_vec();
        let configured =
            pattern!(r#""apiKey" *: *"\{env:([A-Za-z0-9_]+)\}"#).captures_iter(settings);
        variables.extend(configured.map(|found| found[1].to_owned()));
        variables
    }

    fn clouds(&self, settings: &str) -> Clouds {
        Clouds::named_in(settings)
    }
}
