//! How to start each coding agent without a terminal, and how to read what it prints.

mod claude;
mod codex;
mod gemini;
pub mod login;
mod opencode;

use serde_json::Value;

use super::pattern::pattern;
use crate::model::member::{Agent, Usage};
use crate::model::results::Exit;

/// Codex refuses a prompt of over a mebibyte, and a model's window is smaller still. An agent
/// reads a longer brief from its file, in parts.
const PROMPT_BYTES: usize = 256 << 10;

/// What an agent may touch. Paths are absolute.
pub struct Permit<'a> {
    pub worktree: &'a str,
    /// Holds its brief and its result.
    pub exchange: &'a str,
    /// The starts of the shell commands that it may run. `None` is any.
    pub commands: Option<&'a [String]>,
    /// The lead confines it. Sandboxes do not nest, so its own must then be off.
    pub is_confined: bool,
}

/// The prompt goes to its standard input. `--model` and the user's arguments follow `args`.
#[derive(Default)]
pub struct Call {
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Variables that give way to the user's own.
    pub defaults: Vec<(&'static str, &'static str)>,
    /// To be written first, each with its path.
    pub files: Vec<(String, String)>,
}

impl Call {
    fn new(args: &[&str]) -> Self {
        Self { args: args.iter().map(ToString::to_string).collect(), ..Self::default() }
    }
}

/// What one run of an agent's program says of itself.
#[derive(Debug, Default)]
pub struct Transcript {
    pub usage: Usage,
    /// The model answered at least once.
    has_answered: bool,
    /// What the program gave up on, or was still retrying at its end.
    complaint: Option<Complaint>,
    /// Shell commands that it asked for and may not run.
    pub refused: Vec<String>,
}

#[derive(Debug)]
struct Complaint {
    /// Of HTTP.
    status: Option<u64>,
    message: String,
}

/// A fault of the environment, and not of the agent's work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Login,
    /// A rate limit, or a provider that is overloaded or out of reach. Waiting may mend it.
    Busy,
    /// The program ended before any model answered, as for an unknown model or argument.
    Unstarted,
}

pub trait Preset {
    fn call(&self, permit: &Permit) -> Call;

    /// `events` are the lines of its output that are JSON.
    fn read(&self, events: &[Value], exit: Exit) -> Transcript;

    /// What `event` tells a person who looks on, if anything.
    fn step(&self, event: &Value) -> Option<String>;

    /// What a person does to log in.
    fn login(&self) -> &'static str;

    /// Whether it would change `prompt` on the way to the model.
    fn rewrites(&self, _prompt: &str) -> bool {
        false
    }
}

pub fn preset(agent: Agent) -> &'static dyn Preset {
    match agent {
        Agent::Claude => &claude::Claude,
        Agent::Codex => &codex::Codex,
        Agent::Gemini => &gemini::Gemini,
        Agent::OpenCode => &opencode::OpenCode,
    }
}

/// Whether `prompt` would reach the model byte for byte.
pub fn carries(agent: Agent, prompt: &str) -> bool {
    prompt.len() <= PROMPT_BYTES && !preset(agent).rewrites(prompt)
}

/// `output` is standard output and standard error, interleaved.
pub fn read(agent: Agent, output: &str, exit: Exit) -> Transcript {
    let (mut events, mut plain) = (Vec::new(), Vec::new());
    for line in output.lines().filter(|line| !line.trim().is_empty()) {
        match serde_json::from_str(line) {
            Ok(event @ Value::Object(_)) => events.push(event),
            _ => plain.push(line.trim()),
        }
    }
    let mut transcript = preset(agent).read(&events, exit);
    transcript.has_answered |= transcript.usage.tokens > Some(0);
    if !transcript.has_answered && exit != Exit::Code(0) {
        let last_words = plain[plain.len().saturating_sub(6)..].join("\n");
        let unsaid = Complaint { status: None, message: String::new() };
        let complaint = transcript.complaint.get_or_insert(unsaid);
        if complaint.message.is_empty() {
            complaint.message = last_words;
        }
    }
    transcript
}

/// `output` for a person: what the agent says and does, in place of its program's JSON.
pub fn in_words(agent: Agent, output: &str) -> String {
    let line = |line: &str| match serde_json::from_str(line) {
        Ok(event @ Value::Object(_)) => preset(agent).step(&event),
        // The end of a log may start or stop in the middle of an event.
        _ if line.starts_with("{\"") || (line.ends_with('}') && line.contains("\":")) => None,
        _ => Some(line.to_owned()),
    };
    let lines = output.lines().filter_map(line).filter(|line| !line.trim().is_empty());
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

/// A tool's name and what it is used on. A file's folders are the same long way to the worktree.
fn tool_use(name: &Value, input: &Value) -> String {
    let first = |keys: &[&str]| keys.iter().find_map(|key| input[key].as_str());
    let file = first(&["file_path", "filePath"]).and_then(|path| path.rsplit('/').next());
    let object = first(&["command", "pattern"]).or(file).unwrap_or_default();
    format!("{} {}", text(name), super::template::one_line(object))
}

impl Transcript {
    /// With the program's own words. Only its errors are looked at, never a model's or a tool's text.
    pub fn trouble(&self) -> Option<(Trouble, &str)> {
        let Complaint { status, message } = self.complaint.as_ref()?;
        let login = pattern!(
            r"(?i)unauthori[sz]ed|authenticat|not logged in|(log|sign) ?in again|api[ _]key|credit balance"
        );
        let busy = pattern!(
            r"(?i)(rate|usage).limit|too many requests|quota|overloaded|high demand|at capacity|disconnected|unable to connect|connection (error|refused|reset)|fetch failed|database is locked"
        );
        let trouble = match status {
            Some(401..=403) => Trouble::Login,
            Some(408 | 429 | 500..) => Trouble::Busy,
            _ if login.is_match(message) => Trouble::Login,
            _ if busy.is_match(message) => Trouble::Busy,
            _ if !self.has_answered => Trouble::Unstarted,
            _ => return None,
        };
        Some((trouble, message))
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The sum of the counts at `pointers`, if any is there.
fn tokens(value: &Value, pointers: &[&str]) -> Usage {
    let counts = pointers.iter().filter_map(|pointer| value.pointer(pointer)?.as_u64());
    Usage { tokens: counts.reduce(u64::saturating_add), cost: None }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let (stuck, recovered) = (format!("{answer}\n{retry}"), format!("{retry}\n{answer}"));
        assert_eq!(trouble(Agent::Claude, &stuck, Exit::TimedOut), Some(Trouble::Busy));
        assert_eq!(trouble(Agent::Claude, &recovered, Exit::TimedOut), None);
        let repeated = format!("{answer}\n{answer}");
        assert_eq!(read(Agent::Claude, &repeated, Exit::TimedOut).usage.tokens, Some(7));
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
