//! OpenCode.

use serde_json::{Value, json};

use super::{Call, Complaint, Permit, Preset, Transcript, text, tokens, tool_use};
use crate::model::member::Usage;
use crate::model::results::Exit;

pub struct OpenCode;

const OF_A_STEP: [&str; 5] = ["/input", "/output", "/reasoning", "/cache/read", "/cache/write"];

impl Preset for OpenCode {
    fn call(&self, permit: &Permit) -> Call {
        // With no title, it would spend a request on making one up.
        let mut call = Call::new(&["run", "--format", "json", "--title", "git exec-lead"]);
        // The last rule that matches wins. Nothing is left to ask, since a question ends the run.
        let mut shell = json!({"*": if permit.commands.is_some() { "deny" } else { "allow" }});
        for command in permit.commands.unwrap_or_default() {
            shell[format!("{command} *")] = "allow".into();
        }
        let permission = json!({
            "edit": "allow",
            "bash": shell,
            "external_directory": {"*": "deny", format!("{}/*", permit.exchange): "allow"},
            "webfetch": "deny",
            "websearch": "deny",
        });
        call.env.push(("OPENCODE_PERMISSION", permission.to_string()));
        call
    }

    fn read(&self, events: &[Value], _: Exit) -> Transcript {
        let mut found = Transcript::default();
        for event in events {
            let (part, error) = (&event["part"], &event["error"]);
            match event["type"].as_str() {
                Some("step_start") => (found.has_answered, found.complaint) = (true, None),
                Some("step_finish") => {
                    // It gives 0 for a model whose price it does not know.
                    let cost = part["cost"].as_f64().filter(|cost| *cost > 0.0);
                    found.usage =
                        found.usage + Usage { cost, ..tokens(&part["tokens"], &OF_A_STEP) };
                }
                Some("tool_use")
                    if text(&part["state"]["error"]).contains("rule which prevents") =>
                {
                    found.refused.extend(part["state"]["input"].get("command").map(text));
                }
                Some("error") => {
                    let no_login = (error["name"] == "ProviderAuthError").then_some(401);
                    found.complaint = Some(Complaint {
                        status: error["data"]["statusCode"].as_u64().or(no_login),
                        message: text(&error["data"]["message"]),
                    });
                }
                _ => {}
            }
        }
        found
    }

    fn step(&self, event: &Value) -> Option<String> {
        let part = &event["part"];
        match event["type"].as_str()? {
            "text" => Some(text(&part["text"])),
            "tool_use" => Some(tool_use(&part["tool"], &part["state"]["input"])),
            _ => event["error"]["data"].get("message").map(text),
        }
    }

    fn login(&self) -> &'static str {
        "run `opencode auth login`, or set your provider's API key"
    }
}
