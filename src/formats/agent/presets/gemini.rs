//! The preset for Gemini CLI.

use std::collections::HashMap;

use serde_json::Value;

use super::event_fields::{text, tokens, tool_use};
use crate::formats::agent::preset::{
    Call, Home, OwnFolder, OwnSettings, Permit, Preset, StandIn, ToolCall,
};
use crate::formats::agent::providers::{Clouds, is_on};
use crate::formats::agent::transcript::{AgentError, Transcript};
use crate::formats::pattern::pattern;
use crate::model::results::Exit;

pub struct Gemini;

/// Gemini's exit code when it has no credentials to try.
const NO_LOGIN: i32 = 41;

impl Preset for Gemini {
    fn call(&self, permit: &Permit) -> Call {
        let policy = format!("{}/policy.toml", permit.exchange);
        let mut call = Call::new(&[
            "gemini",
            "--output-format",
            "stream-json",
            // Gemini would not trust a new worktree.
            "--skip-trust",
            "--approval-mode",
            "auto_edit",
            "--policy",
            &policy,
            "--include-directories",
            permit.worktree,
            "--include-directories",
            permit.exchange,
        ]);
        // `--policy` takes the place of the user's own policies, so those are named too.
        for path in users_policies(permit.own) {
            call.add(&["--policy", &path]);
        }
        if let Some(session) = permit.session {
            call.add(&["--resume", session]);
        }
        call.args.extend(permit.users_args());
        if permit.is_confined {
            call.env.push(("GEMINI_SANDBOX", "false".to_owned()));
        }
        // At the lowest priority, any rule of the user's comes first.
        let mut shell = toml::toml! {
            toolName = "run_shell_command"
            decision = "allow"
            priority = 0
            allowRedirection = true
        };
        shell.extend(permit.commands.map(|it| ("commandPrefix".to_owned(), it.to_vec().into())));
        let web = toml::toml! {
            toolName = ["web_fetch", "google_web_search"]
            decision = "deny"
            priority = 100
        };
        // It keeps its memory in these files, and every later session would read them.
        let memory = toml::toml! {
            toolName = ["write_file", "replace"]
            argsPattern = "\"file_path\":\"[^\"]*\\.gemini/(GEMINI\\.md|tmp/[^\"]*/memory/)"
            decision = "deny"
            priority = 999
        };
        let rules = [shell, web, memory].map(|rule| format!("[[rule]]\n{rule}\n"));
        call.files.push((policy, rules.concat()));
        call
    }

    fn read(&self, events: &[Value], exit: Exit) -> Transcript {
        let mut transcript = Transcript::default();
        let mut commands = HashMap::new();
        for event in events {
            match event["type"].as_str() {
                Some("init") => transcript.session = event.get("session_id").map(text),
                Some("message") => transcript.has_answered |= event["role"] == "assistant",
                Some("tool_use") => {
                    transcript.has_answered = true;
                    let command = event["parameters"].get("command");
                    commands.extend(command.map(|it| (text(&event["tool_id"]), text(it))));
                }
                Some("tool_result") if event["error"]["type"] == "policy_violation" => {
                    transcript.refused.extend(commands.remove(&text(&event["tool_id"])));
                }
                Some("result") => {
                    transcript.usage = tokens(&event["stats"], &["/total_tokens"]);
                    let message = event["error"].get("message").map(text);
                    // The errors of the program itself have types such as `FatalTurnLimitedError`.
                    let is_of_request = !text(&event["error"]["type"]).starts_with("Fatal");
                    transcript.error =
                        message.map(|message| AgentError { status: None, message, is_of_request });
                    transcript.has_ended = true;
                }
                _ => {}
            }
        }
        // Gemini exits with the HTTP status, of which an exit code keeps only the low byte.
        let status = match exit {
            Exit::Code(NO_LOGIN) => Some(401),
            Exit::Code(code @ (144..=173 | 244..=248)) if transcript.error.is_some() => {
                Some(256 + code.unsigned_abs() as u64)
            }
            _ => None,
        };
        if status.is_some() {
            let message = transcript.error.map(|said| said.message).unwrap_or_default();
            transcript.error = Some(AgentError::of_request(status, message));
        }
        transcript
    }

    fn describe(&self, event: &Value) -> Option<String> {
        match event["type"].as_str()? {
            "message" if event["role"] == "assistant" => Some(text(&event["content"])),
            "tool_use" => Some(tool_use(&event["tool_name"], &event["parameters"])),
            _ => event["error"].get("message").or(event.get("message")).map(text),
        }
    }

    fn tool_calls(&self, event: &Value) -> Vec<ToolCall> {
        match event["type"].as_str() {
            Some("tool_use") => vec![ToolCall::Started(text(&event["tool_id"]))],
            Some("tool_result") => vec![ToolCall::Ended(text(&event["tool_id"]))],
            _ => Vec::new(),
        }
    }

    fn login(&self) -> &'static str {
        "run `gemini` once and sign in, or set GEMINI_API_KEY"
    }

    fn home(&self) -> Home {
        let stand_in = StandIn {
            variable: "GEMINI_CLI_HOME",
            loaded: &[
                "settings.json",
                "trustedFolders.json",
                "trusted_hooks.json",
                ".env",
                "policies",
                "hooks",
                "agents",
                "commands",
                "skills",
                "extensions",
            ],
            renewed: &[
                "oauth_creds.json",
                "google_accounts.json",
                "gemini-credentials.json",
                "mcp-oauth-tokens.json",
            ],
            beside: &[("$GEMINI_CLI_HOME/.agents", ".agents"), ("$GEMINI_CLI_HOME/.env", ".env")],
            login_variable: None,
            is_named_in_keychain: false,
        };
        Home {
            folder: Some(OwnFolder {
                place: "$GEMINI_CLI_HOME/.gemini/",
                stand_in: Some(stand_in),
            }),
            state: &[],
            logins: &["$GEMINI_CLI_HOME/.gemini"],
            settings: &["$GEMINI_CLI_HOME/.gemini/settings.json", "$GEMINI_CLI_HOME/.gemini/.env"],
        }
    }

    fn key_variables(&self, _settings: &str) -> Vec<String> {
        vec!["GEMINI_*".to_owned(), "GOOGLE_API_KEY".to_owned()]
    }

    fn clouds(&self, settings: &str) -> Clouds {
        let google = is_on(settings, "GOOGLE_GENAI_USE_VERTEXAI") || settings.contains("vertex-ai");
        Clouds { aws: false, google }
    }

    /// Gemini takes every `@word` for a file to include, and puts a space before it.
    fn rewrites(&self, prompt: &str) -> bool {
        prompt.contains('@')
    }
}

/// The user's folder of policies, and those that their settings name. The settings may have comments
/// and trailing commas, so they are not read as JSON.
fn users_policies(own: &OwnSettings) -> Vec<String> {
    let lists = pattern!(r#""policyPaths"\s*:\s*\[([^\]]*)\]"#).captures_iter(&own.settings);
    let mut paths = Vec::new();
    for list in lists {
        paths.extend(list[1].split('"').skip(1).step_by(2).map(str::to_owned));
    }
    paths.push(format!("{}/policies", own.folder));
    paths
}
