//! A client for version 1 of the Agent Client Protocol, which gives one prompt to one agent.
//!
//! It runs as a process of its own, in the member's place. It talks JSON-RPC with the agent, one
//! message to a line, and prints a [`Report`] of what happens.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::{env, fs, thread};

use serde_json::{Value, json};
use signal_hook::consts::SIGTERM;
use signal_hook::iterator::Signals;

use crate::formats::agent::acp::{Order, Report, command_of};
use crate::sys::supervisor;

const METHOD_NOT_FOUND: i64 = -32601;

enum Incoming {
    Message(Value),
    /// The lead wants the attempt to end.
    Stop,
    AgentGone,
}

/// An error that the agent answered with or, without a code, one in talking to it.
struct Fault {
    code: Option<i64>,
    message: String,
}

impl From<io::Error> for Fault {
    fn from(fault: io::Error) -> Self {
        Self { code: None, message: fault.to_string() }
    }
}

struct Client {
    order: Order,
    to_agent: ChildStdin,
    incoming: Receiver<Incoming>,
    last_id: u64,
    /// Set once the prompt is sent. Updates before that only replay an earlier session.
    prompted_session: Option<String>,
    is_cancelled: bool,
    /// The start of a line that the model is still writing.
    unfinished: String,
}

/// The supervisor ends the agent once this has returned.
pub fn main(order: &Path) -> ExitCode {
    let mut is_of_prompt = false;
    let outcome = Client::start(order).map_err(Fault::from).and_then(|mut client| {
        let outcome = client.converse();
        is_of_prompt = client.prompted_session.is_some();
        outcome
    });
    let Err(Fault { code, message }) = outcome else { return ExitCode::SUCCESS };
    print(&Report::Error { code, message, is_of_prompt });
    ExitCode::FAILURE
}

fn print(report: &Report) {
    let _ = io::stdout().write_all(format!("{}\n", json!(report)).as_bytes());
}

impl Client {
    fn start(order: &Path) -> io::Result<Self> {
        let order: Order = serde_json::from_slice(&fs::read(order)?)?;
        let mut signals = Signals::new([SIGTERM])?;
        let mut command = Command::new("sh");
        command.args(["-c", &order.command]).env_remove(supervisor::ENDS_ITSELF);
        let mut agent = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (to_agent, from_agent) =
            agent.stdin.take().zip(agent.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;

        let (sender, incoming) = mpsc::channel();
        let on_signal = sender.clone();
        thread::spawn(move || {
            if signals.forever().next().is_some() {
                let _ = on_signal.send(Incoming::Stop);
            }
        });
        thread::spawn(move || {
            for line in BufReader::new(from_agent).split(b'\n').map_while(Result::ok) {
                if let Ok(message @ Value::Object(_)) = serde_json::from_slice(&line) {
                    let _ = sender.send(Incoming::Message(message));
                } else {
                    let _ = io::stderr().write_all(&[&line[..], b"\n"].concat());
                }
            }
            let _ = sender.send(Incoming::AgentGone);
            let _ = agent.wait();
        });
        Ok(Self {
            order,
            to_agent,
            incoming,
            last_id: 0,
            prompted_session: None,
            is_cancelled: false,
            unfinished: String::new(),
        })
    }

    fn converse(&mut self) -> Result<(), Fault> {
        let prompt = io::read_to_string(io::stdin())?;
        // The agent uses its own tools for files and commands, so the client offers none.
        let about = json!({"name": "git-exec-lead", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": 1, "clientCapabilities": {}, "clientInfo": about});
        let agent = self.ask("initialize", hello)?;
        let session = self.open_session(agent["agentCapabilities"]["loadSession"] == true)?;

        self.prompted_session = Some(session.clone());
        let turn = json!({"sessionId": session, "prompt": [{"type": "text", "text": prompt}]});
        let end = self.ask("session/prompt", turn);
        self.finish_line();
        print(&Report::End { tokens: end?["usage"]["totalTokens"].as_u64() });
        Ok(())
    }

    /// Loads the earlier session or starts a new one, chooses its model, and returns its id.
    fn open_session(&mut self, can_load: bool) -> Result<String, Fault> {
        let mut place = json!({"cwd": env::current_dir()?.to_string_lossy(), "mcpServers": []});
        let (id, session) = match self.order.session.clone() {
            Some(id) if can_load => {
                place["sessionId"] = json!(id);
                (id, self.ask("session/load", place)?)
            }
            _ => {
                let session = self.ask("session/new", place)?;
                (session["sessionId"].as_str().unwrap_or_default().to_owned(), session)
            }
        };
        print(&Report::Session { id: id.clone() });
        if let Some(model) = self.order.model.clone() {
            let mut options = session["configOptions"].as_array().into_iter().flatten();
            if let Some(option) = options.find(|option| option["category"] == "model") {
                let choice = json!({"sessionId": id, "configId": option["id"], "value": model});
                self.ask("session/set_config_option", choice)?;
            } else {
                self.ask("session/set_model", json!({"sessionId": id, "modelId": model}))?;
            }
        }
        Ok(id)
    }

    fn send(&mut self, mut message: Value) -> io::Result<()> {
        message["jsonrpc"] = json!("2.0");
        self.to_agent.write_all(format!("{message}\n").as_bytes())
    }

    /// Sends a request, and serves the agent until it has answered.
    fn ask(&mut self, method: &str, params: Value) -> Result<Value, Fault> {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}))?;
        loop {
            let mut message = match self.incoming.recv().unwrap_or(Incoming::AgentGone) {
                Incoming::Message(message) => message,
                Incoming::Stop => {
                    let session = self.prompted_session.clone();
                    let session = session.ok_or(io::Error::from(io::ErrorKind::Interrupted))?;
                    self.is_cancelled = true;
                    self.send(
                        json!({"method": "session/cancel", "params": {"sessionId": session}}),
                    )?;
                    continue;
                }
                // What the agent printed before it went says more than the client could.
                Incoming::AgentGone => return Err(Fault { code: None, message: String::new() }),
            };
            if message["method"].is_string() {
                self.serve(&message)?;
            } else if message["id"] == self.last_id {
                let error = message["error"].take();
                if error.is_null() {
                    return Ok(message["result"].take());
                }
                let mut text = error["message"].as_str().unwrap_or_default().to_owned();
                text.extend(error.get("data").map(|data| format!(" {data}")));
                return Err(Fault { code: error["code"].as_i64(), message: text });
            }
        }
    }

    /// Handles a notification or a request of the agent's.
    fn serve(&mut self, message: &Value) -> io::Result<()> {
        let params = &message["params"];
        match (message["method"].as_str(), message.get("id")) {
            (Some("session/update"), _) if self.prompted_session.is_some() => {
                self.show(&params["update"]);
                Ok(())
            }
            (_, None) => Ok(()),
            (Some("session/request_permission"), Some(id)) => {
                self.send(json!({"id": id, "result": {"outcome": self.permission(params)}}))
            }
            (_, Some(id)) => {
                let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
                self.send(json!({"id": id, "error": error}))
            }
        }
    }

    /// Never chooses "always", since the agent might keep that among the user's own settings.
    fn permission(&self, request: &Value) -> Value {
        let call = &request["toolCall"];
        // Some agents announce a call only by asking for it.
        if let Some(report) = Report::of_tool(call) {
            print(&report);
        }
        let mut wanted = "allow_once";
        if !self.order.permits(call) {
            print(&Report::Refused { command: command_of(call).to_owned() });
            wanted = "reject_once";
        }
        let mut options = request["options"].as_array().into_iter().flatten();
        match options.find(|option| option["kind"] == wanted) {
            Some(option) if !self.is_cancelled => {
                json!({"outcome": "selected", "optionId": option["optionId"]})
            }
            _ => json!({"outcome": "cancelled"}),
        }
    }

    fn show(&mut self, update: &Value) {
        match update["sessionUpdate"].as_str() {
            Some("agent_message_chunk" | "agent_thought_chunk") => {
                self.unfinished += update["content"]["text"].as_str().unwrap_or_default();
                if let Some(end) = self.unfinished.rfind('\n') {
                    print(&Report::Progress { text: self.unfinished.drain(..=end).collect() });
                }
            }
            Some("tool_call" | "tool_call_update") => {
                self.finish_line();
                let has_ended = matches!(update["status"].as_str(), Some("completed" | "failed"));
                if !has_ended || update["sessionUpdate"] == "tool_call" {
                    print(&Report::Progress { text: command_of(update).to_owned() });
                }
                if let Some(report) = Report::of_tool(update) {
                    print(&report);
                }
            }
            Some("usage_update") => {
                // An agent that does not know its model's price reports a cost of 0.
                if let Some(amount) = update["cost"]["amount"].as_f64().filter(|it| *it > 0.0) {
                    print(&Report::Cost { amount });
                }
            }
            _ => {}
        }
    }

    fn finish_line(&mut self) {
        if !self.unfinished.is_empty() {
            print(&Report::Progress { text: std::mem::take(&mut self.unfinished) });
        }
    }
}
