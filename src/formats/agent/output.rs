//! Reads an agent's output, in which each line is a JSON event or plain text.

use std::collections::HashSet;

use serde_json::Value;

use super::preset::{Preset, ToolCall};
use super::presets::preset;
use super::transcript::Transcript;
use crate::formats::pattern::pattern;
use crate::model::member::Agent;
use crate::model::results::Exit;

/// Reads one run of `agent`. `output` is its standard output and standard error, interleaved.
pub fn read(agent: Agent, output: &str, exit: Exit) -> Transcript {
    let mut events = Vec::new();
    let mut plain = Vec::new();
    for line in output.lines().filter(|line| !line.trim().is_empty()) {
        match serde_json::from_str(line) {
            Ok(event @ Value::Object(_)) => events.push(event),
            _ => plain.push(line.trim()),
        }
    }
    let mut transcript = preset(agent).read(&events, exit);
    transcript.has_answered |= transcript.usage.tokens > Some(0);
    transcript.awaits_model = awaits_model(preset(agent), &events);
    // The id becomes an argument.
    transcript.session.take_if(|id| !pattern!(r"^\w[\w.:/-]{0,200}$").is_match(id));
    if !transcript.has_answered && exit != Exit::Code(0) {
        let last_lines = plain[plain.len().saturating_sub(6)..].join("\n");
        let error = transcript.error.get_or_insert_default();
        if error.message.is_empty() {
            error.message = last_lines;
        }
        // Two OpenCodes that start at once can clash over their database, which a pause mends too.
        error.is_of_request |= error.message.contains("database is locked");
        // A provider may also take a request, and never answer it.
        error.is_of_request |=
            exit == Exit::TimedOut && !transcript.has_ended && !events.is_empty();
    }
    transcript
}

/// Whether every tool that was called has ended, and the agent has said nothing since.
fn awaits_model(preset: &dyn Preset, events: &[Value]) -> bool {
    let mut running = HashSet::new();
    let mut is_result_last = false;
    for event in events {
        if preset.describe(event).is_some() {
            is_result_last = false;
        }
        for call in preset.tool_calls(event) {
            match call {
                ToolCall::Started(id) => {
                    running.insert(id);
                }
                ToolCall::Ended(id) => {
                    running.remove(&id);
                    is_result_last = true;
                }
            }
        }
    }
    is_result_last && running.is_empty()
}

/// Rewrites `output` for a person: each JSON event becomes what the agent said or did.
pub fn in_words(agent: Agent, output: &str) -> String {
    let describe = |line: &str| {
        if let Ok(event @ Value::Object(_)) = serde_json::from_str(line) {
            return preset(agent).describe(&event);
        }
        // The tail of a log may start or stop in the middle of an event.
        let is_cut_event = line.starts_with("{\"") || (line.ends_with('}') && line.contains("\":"));
        if is_cut_event { None } else { Some(line.to_owned()) }
    };
    let lines = output.lines().filter_map(describe).filter(|line| !line.trim().is_empty());
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::agent::Trouble;
    use crate::model::member::Usage;

    fn trouble(agent: Agent, output: &str, exit: Exit) -> Option<Trouble> {
        read(agent, output, exit).trouble().map(|(trouble, _)| trouble)
    }

    #[test]
    fn what_the_model_says_of_logins_and_limits_is_no_trouble() {
        let said = r#"{"type":"item.completed","item":{"type":"agent_message","text":"401 Unauthorized, rate limit"}}"#;
        assert_eq!(trouble(Agent::Codex, said, Exit::Code(1)), None);
    }

    #[test]
    fn a_time_out_while_the_program_retries_is_the_providers_fault() {
        let answer = r#"{"type":"assistant","message":{"id":"m","usage":{"input_tokens":7}}}"#;
        let retry = r#"{"type":"system","subtype":"api_retry","error_status":529,"error":"x"}"#;
        let stuck = format!("{answer}\n{retry}");
        let recovered = format!("{retry}\n{answer}");
        assert_eq!(trouble(Agent::Claude, &stuck, Exit::TimedOut), Some(Trouble::Busy));
        assert_eq!(trouble(Agent::Claude, &recovered, Exit::TimedOut), None);
        let repeated = format!("{answer}\n{answer}");
        assert_eq!(read(Agent::Claude, &repeated, Exit::TimedOut).usage.tokens, Some(7));
    }

    #[test]
    fn a_failed_request_is_the_providers_trouble_whatever_its_words() {
        let claude = |kind| {
            format!(
                r#"{{"type":"assistant","message":{{"id":"m"}}}}
                {{"type":"assistant","error":"{kind}","message":{{"id":"n"}}}}
                {{"type":"result","is_error":true,"result":"Unheard of"}}"#
            )
        };
        let codex = |message: &str| {
            let failed = serde_json::json!({"type": "turn.failed", "error": {"message": message}});
            format!("{}\n{failed}", r#"{"type":"item.started","item":{}}"#)
        };
        let out_of_turns = r#"{"type":"assistant","message":{}}
            {"type":"result","subtype":"error_max_turns","is_error":true}"#;
        for (agent, output, expected) in [
            (Agent::Claude, claude("unknown"), Some(Trouble::Busy)),
            (Agent::Claude, claude("rate_limit"), Some(Trouble::Busy)),
            (Agent::Claude, claude("billing_error"), Some(Trouble::Login)),
            (Agent::Claude, claude("invalid_request"), None),
            (Agent::Claude, out_of_turns.to_owned(), None),
            (Agent::Codex, codex("Unheard of"), Some(Trouble::Busy)),
            (Agent::Codex, codex("Your workspace is out of credits."), Some(Trouble::Busy)),
            (Agent::Codex, codex(r#"{"error": "no such tool"}"#), None),
            (Agent::Codex, codex("Codex ran out of room in the model's context window."), None),
        ] {
            assert_eq!(trouble(agent, &output, Exit::Code(1)), expected, "{output}");
        }
    }

    #[test]
    fn it_is_the_models_turn_only_when_every_tool_has_ended() {
        for (agent, start, end) in [
            (
                Agent::Claude,
                r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"ID"}]}}"#,
                r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"ID"}]}}"#,
            ),
            (
                Agent::Codex,
                r#"{"type":"item.started","item":{"id":"ID","type":"command_execution"}}"#,
                r#"{"type":"item.completed","item":{"id":"ID","type":"command_execution"}}"#,
            ),
            (
                Agent::Gemini,
                r#"{"type":"tool_use","tool_id":"ID"}"#,
                r#"{"type":"tool_result","tool_id":"ID"}"#,
            ),
            (
                Agent::Acp,
                r#"{"type":"tool","id":"ID","has_ended":false}"#,
                r#"{"type":"tool","id":"ID","has_ended":true}"#,
            ),
        ] {
            let mut output = String::new();
            for (event, id, expected) in
                [(start, "a", false), (start, "b", false), (end, "b", false), (end, "a", true)]
            {
                output += &event.replace("ID", id);
                output.push('\n');
                assert_eq!(read(agent, &output, Exit::TimedOut).awaits_model, expected, "{output}");
            }
        }
    }

    #[test]
    fn an_answer_ends_the_models_turn_and_a_note_of_the_cost_does_not() {
        let awaits =
            |agent, events: &[&str]| read(agent, &events.join("\n"), Exit::TimedOut).awaits_model;
        let result = r#"{"type":"tool","id":"a","has_ended":true}"#;
        assert!(awaits(Agent::Acp, &[result, r#"{"type":"cost","amount":0.5}"#]));
        assert!(!awaits(Agent::Acp, &[result, r#"{"type":"progress","text":"Next"}"#]));
        let start = r#"{"type":"step_start"}"#;
        let finish = r#"{"type":"step_finish","part":{"reason":"tool-calls"}}"#;
        assert!(awaits(Agent::OpenCode, &[start, finish]));
        assert!(!awaits(Agent::OpenCode, &[start, finish, start]));
    }

    #[test]
    fn a_resumed_session_is_charged_only_what_is_new() {
        let total = r#"{"type":"turn.completed","usage":{"input_tokens":90,"output_tokens":10}}"#;
        let charged = |tokens| {
            let earlier = Usage { tokens: Some(tokens), cost: None };
            read(Agent::Codex, total, Exit::Code(0)).usage(earlier).tokens
        };
        assert_eq!([charged(30), charged(500)], [Some(70), Some(100)]);
    }

    #[test]
    fn a_cut_event_is_left_out_and_a_plain_line_is_kept() {
        let said = r#"{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}"#;
        let output = format!("{}\nwarning: old\n{said}\n{}", &said[9..], &said[..20]);
        assert_eq!(in_words(Agent::Codex, &output), "warning: old\nDone.\n");
    }

    #[test]
    fn output_that_names_no_usage_leaves_it_unknown() {
        for agent in Agent::ALL {
            let transcript = read(*agent, "error: unknown option\n{\"type\":7}\n[", Exit::Code(2));
            assert_eq!(transcript.usage, Usage::default());
            assert_eq!(
                transcript.trouble(),
                Some((Trouble::Unstarted, "error: unknown option\n["))
            );
        }
    }
}
