//! What differs between the four programs: their set-up, their tools and their provider's protocol.

use serde_json::{Value, json};

use crate::harness::Project;

/// The tokens that each answer reports: 100 of new input, 1000 from the cache and 20 of output.
pub const TOKENS: usize = 1120;

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Claude,
    Codex,
    Gemini,
    OpenCode,
}

#[derive(Clone)]
pub enum Action {
    Read(String),
    Write(String, String),
    Run(String),
}

impl Program {
    /// The lines that choose this program in a role's configuration.
    pub fn member(self) -> &'static str {
        match self {
            Self::Claude => "agent = 'claude'\nmodel = 'claude-sonnet-4-5'",
            Self::Codex => "agent = 'codex'",
            Self::Gemini => "agent = 'gemini'\nmodel = 'gemini-2.5-pro'",
            Self::OpenCode => "agent = 'opencode'\nmodel = 'anthropic/mock'\nargs = ['--pure']",
        }
    }

    /// How many answers with status 429 make the program give up.
    pub fn refusals_to_give_up(self) -> usize {
        if self == Self::OpenCode { 6 } else { 1 }
    }

    /// Points the program at `url`, with telemetry and updates off. The user's own settings forbid
    /// `touch denied`. Returns the variables that the program needs.
    pub fn set_up(self, project: &Project, url: &str) -> Vec<(&'static str, String)> {
        let on = |name| (name, "1".to_owned());
        match self {
            Self::Claude => {
                let settings = json!({"permissions": {"deny": ["Bash(touch denied:*)"]}});
                project.write("../.claude/settings.json", &settings.to_string());
                // Anyone who has used the program has these, and a confined agent cannot write them.
                project.write("../.claude.json", "{}");
                project.write("../.claude/plugins/known_marketplaces.json", "{}");
                vec![
                    ("ANTHROPIC_BASE_URL", url.to_owned()),
                    ("CLAUDE_CODE_MAX_RETRIES", "0".to_owned()),
                    ("ANTHROPIC_API_KEY", "made-up".to_owned()),
                    on("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"),
                    on("DISABLE_AUTOUPDATER"),
                    on("DISABLE_TELEMETRY"),
                ]
            }
            Self::Codex => {
                let config = include_str!("codex.toml").replace("URL", url);
                project.write("../.codex/config.toml", &config);
                let rule = "prefix_rule(pattern = ['touch', 'denied'], decision = 'forbidden')\n";
                project.write("../.codex/rules/default.rules", rule);
                project.write("../.codex/skills/own/notes.md", "");
                vec![("MOCK_KEY", "made-up".to_owned())]
            }
            Self::Gemini => {
                let settings = json!({
                    "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
                    "privacy": {"usageStatisticsEnabled": false},
                    "telemetry": {"enabled": false},
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                });
                let rule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch denied'\n\
                            decision = 'deny'\npriority = 10\n";
                project.write("../.gemini/policies/own.toml", rule);
                project.write("../.gemini/settings.json", &settings.to_string());
                vec![
                    ("GOOGLE_GEMINI_BASE_URL", url.to_owned()),
                    ("GEMINI_API_KEY", "made-up".to_owned()),
                ]
            }
            Self::OpenCode => {
                let provider = json!({
                    "options": {"baseURL": format!("{url}/v1"), "apiKey": "1"},
                    "models": {"mock": {"cost": {"input": 3, "output": 15}, "limit": {"context": 200_000, "output": 8000}}},
                });
                let config = json!({
                    "autoupdate": false,
                    "share": "disabled",
                    "permission": {"bash": {"touch denied*": "deny"}},
                    "enabled_providers": ["anthropic"],
                    "provider": {"anthropic": provider},
                });
                vec![
                    ("OPENCODE_CONFIG_CONTENT", config.to_string()),
                    ("npm_config_offline", "true".to_owned()),
                    on("OPENCODE_DISABLE_DEFAULT_PLUGINS"),
                    on("OPENCODE_DISABLE_LSP_DOWNLOAD"),
                    on("OPENCODE_DISABLE_MODELS_FETCH"),
                ]
            }
        }
    }

    /// The file in the home folder whose instructions every session of the program loads.
    pub fn instructions(self) -> &'static str {
        match self {
            Self::Claude => ".claude/CLAUDE.md",
            Self::Codex => ".codex/AGENTS.md",
            Self::Gemini => ".gemini/GEMINI.md",
            Self::OpenCode => ".config/opencode/AGENTS.md",
        }
    }

    fn tool_call(self, action: &Action) -> (&'static str, Value) {
        use {Action::*, Program::*};
        match (self, action) {
            (Claude, Read(path)) => ("Read", json!({"file_path": path})),
            (Claude, Write(path, text)) => ("Write", json!({"file_path": path, "content": text})),
            (Claude, Run(line)) => ("Bash", json!({"command": line})),
            (Codex, Read(path)) => self.tool_call(&Run(format!("head {path}"))),
            (Codex, Write(path, text)) => self.tool_call(&Run(format!("printf '{text}' >{path}"))),
            (Codex, Run(line)) => ("exec_command", json!({"cmd": line, "login": false})),
            (Gemini, Read(path)) => ("read_file", json!({"file_path": path})),
            (Gemini, Write(path, text)) => {
                ("write_file", json!({"file_path": path, "content": text}))
            }
            (Gemini, Run(line)) => ("run_shell_command", json!({"command": line})),
            (OpenCode, Read(path)) => ("read", json!({"filePath": path})),
            (OpenCode, Write(path, text)) => ("write", json!({"filePath": path, "content": text})),
            (OpenCode, Run(line)) => ("bash", json!({"command": line, "description": "Run"})),
        }
    }

    /// How many tool calls the conversation in `request` has had answered.
    pub fn results_in(self, request: &str) -> usize {
        let mark = match self {
            Self::Claude | Self::OpenCode => "\"tool_use_id\"",
            Self::Codex => "\"function_call_output\"",
            Self::Gemini => "\"functionResponse\"",
        };
        request.matches(mark).count()
    }

    /// The events of an answer that calls a tool or, with no action, ends the turn.
    pub fn answer(self, step: usize, action: Option<&Action>) -> Vec<Value> {
        let id = format!("call_{step}");
        let call = action.map(|action| self.tool_call(action));
        match self {
            Self::Claude | Self::OpenCode => anthropic_events(&id, call),
            Self::Codex => openai_events(&id, call),
            Self::Gemini => gemini_events(call),
        }
    }
}

fn anthropic_events(id: &str, call: Option<(&str, Value)>) -> Vec<Value> {
    let (block, delta, reason) = match call {
        Some((name, input)) => (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "Done."}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 1000, "output_tokens": 1});
    let message = json!({"id": id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 20}}),
        json!({"type": "message_stop"}),
    ]
}

fn openai_events(id: &str, call: Option<(&str, Value)>) -> Vec<Value> {
    let item = match call {
        Some((name, input)) => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
        }
        None => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]})
        }
    };
    let usage = json!({"input_tokens": 1100, "input_tokens_details": {"cached_tokens": 1000}, "output_tokens": 20, "total_tokens": TOKENS});
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ]
}

fn gemini_events(call: Option<(&str, Value)>) -> Vec<Value> {
    let part = call.map_or(
        json!({"text": "Done."}),
        |(name, input)| json!({"functionCall": {"name": name, "args": input}}),
    );
    vec![json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1100, "cachedContentTokenCount": 1000, "candidatesTokenCount": 20, "totalTokenCount": TOKENS},
    })]
}
