//! Codex. It gets no list of commands: the lead confines them, or else its own sandbox does.

use serde_json::Value;

use super::{Call, Complaint, Permit, Preset, Transcript, text, tokens, tool_use};
use crate::formats::pattern::pattern;
use crate::model::results::Exit;

pub struct Codex;

impl Preset for Codex {
    fn call(&self, permit: &Permit) -> Call {
        Call::new(&[
            "exec",
            "--json",
            "--ephemeral",
            "--sandbox",
            if permit.is_confined { "danger-full-access" } else { "workspace-write" },
            "--add-dir",
            permit.worktree,
            "--add-dir",
            permit.exchange,
        ])
    }

    fn read(&self, events: &[Value], _: Exit) -> Transcript {
        let mut found = Transcript::default();
        for event in events {
            match event["type"].as_str() {
                Some("item.started" | "item.completed") if event["item"]["type"] != "error" => {
                    (found.has_answered, found.complaint) = (true, None);
                }
                Some("turn.completed") => {
                    let used = tokens(&event["usage"], &["/input_tokens", "/output_tokens"]);
                    (found.usage, found.complaint) = (found.usage + used, None);
                }
                Some("error") => found.complaint = Some(complaint(&event["message"])),
                Some("turn.failed") => {
                    found.complaint = Some(complaint(&event["error"]["message"]))
                }
                _ => {}
            }
        }
        found
    }

    fn step(&self, event: &Value) -> Option<String> {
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

    fn login(&self) -> &'static str {
        "run `codex login`, or set CODEX_API_KEY"
    }
}

/// It gives the status only in words.
fn complaint(message: &Value) -> Complaint {
    let message = text(message);
    let status = pattern!(r"status:? (\d{3})\b").captures(&message);
    Complaint { status: status.and_then(|found| found[1].parse().ok()), message }
}
