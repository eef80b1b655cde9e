//! The preset for any agent that speaks the Agent Client Protocol.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::formats::agent::acp::{ARGUMENT, Order, Report};
use crate::formats::agent::preset::{Call, Home, Permit, Preset, ToolCall};
use crate::formats::agent::providers::{Clouds, PROVIDER_KEYS};
use crate::formats::agent::transcript::{AgentError, Transcript};
use crate::model::results::Exit;

pub struct Acp;

/// The protocol's error code for a missing login.
const AUTH_REQUIRED: i64 = -32000;

impl Preset for Acp {
    fn call(&self, permit: &Permit) -> Call {
        let member = permit.member;
        let args = shlex::try_join(member.args.iter().map(String::as_str)).unwrap_or_default();
        let order = Order {
            command: format!("{} {args}", member.command.as_deref().unwrap_or_default().trim()),
            model: member.model.clone(),
            session: permit.session.map(str::to_owned),
            commands: permit.commands.map(<[String]>::to_vec),
            folders: vec![permit.worktree.to_owned(), permit.exchange.to_owned()],
        };
        let file = format!("{}/order.json", permit.exchange);
        let mut call = Call::new(&[permit.lead, ARGUMENT, &file]);
        call.files.push((file, json!(order).to_string()));
        call.ends_itself = true;
        call
    }

    fn read(&self, events: &[Value], _: Exit) -> Transcript {
        let mut transcript = Transcript::default();
        for report in events.iter().filter_map(|event| Report::deserialize(event).ok()) {
            match report {
                Report::Session { id } => transcript.session = Some(id),
                Report::Progress { .. } | Report::Tool { .. } => transcript.has_answered = true,
                Report::Refused { command } => transcript.refused.push(command),
                Report::Cost { amount } => transcript.session_usage.cost = Some(amount),
                Report::End { tokens } => {
                    transcript.usage.tokens = tokens;
                    transcript.has_ended = true;
                    // Some agents end the turn as usual when their request has failed.
                    if !transcript.has_answered {
                        transcript.fail_request("the turn ended with no answer".to_owned());
                    }
                }
                Report::Error { code, message, is_of_prompt } => {
                    // Gemini CLI gives the HTTP status as the code.
                    let status = match code {
                        Some(AUTH_REQUIRED) => Some(401),
                        Some(status @ 400..600) => Some(status.unsigned_abs()),
                        _ => None,
                    };
                    let is_of_request = is_of_prompt && code.is_some();
                    transcript.error = Some(AgentError { status, message, is_of_request });
                    transcript.has_ended = true;
                }
            }
        }
        transcript
    }

    fn describe(&self, event: &Value) -> Option<String> {
        match Report::deserialize(event).ok()? {
            Report::Progress { text } | Report::Error { message: text, .. } => Some(text),
            _ => None,
        }
    }

    fn tool_calls(&self, event: &Value) -> Vec<ToolCall> {
        match Report::deserialize(event) {
            Ok(Report::Tool { id, has_ended: false }) => vec![ToolCall::Started(id)],
            Ok(Report::Tool { id, has_ended: true }) => vec![ToolCall::Ended(id)],
            _ => Vec::new(),
        }
    }

    fn login(&self) -> &'static str {
        "start the agent yourself and log in, or set its provider's API key"
    }

    /// The lead knows the files only of the agents that have a preset of their own.
    fn home(&self) -> Home {
        Home { folder: None, state: &[], logins: &[], settings: &[] }
    }

    fn key_variables(&self, _settings: &str) -> Vec<String> {
        PROVIDER_KEYS.map(str::to_owned).to_vec()
    }

    fn clouds(&self, settings: &str) -> Clouds {
        Clouds::named_in(settings)
    }
}
