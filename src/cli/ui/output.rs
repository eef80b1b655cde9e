//! Prints a command's reply or its error, and picks the exit code.

use std::io;
use std::process::ExitCode;

use serde::Serialize;
use serde_json::{Value, json};

use super::escape::{printable, printable_json};
use super::events;
use super::screen::{self, Stream};
use crate::error::{Error, Kind, Result};
use crate::model::item::Status;

/// The exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Yes = 0,
    No = 1,
    /// The command could not do its job.
    Unable = 2,
    /// The item waits for a person.
    Waiting = 3,
    /// Someone else is working on the item.
    Busy = 4,
}

impl Exit {
    /// The exit of another process of this program. It has no code if it was killed.
    pub fn of_code(code: Option<i32>) -> Self {
        let known = [Self::Yes, Self::No, Self::Waiting, Self::Busy];
        known.into_iter().find(|exit| Some(*exit as i32) == code).unwrap_or(Self::Unable)
    }
}

impl From<bool> for Exit {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Complete | Status::Delivered => Self::Yes,
            Status::NeedsDecision => Self::Waiting,
            _ => Self::No,
        }
    }
}

/// What a command answers: a JSON document for programs, text for people, and an exit code.
pub struct Reply {
    json: Value,
    text: String,
    exit: Exit,
}

/// Looks at the raw arguments, so that it also works when they could not be parsed.
pub fn has_json_flag() -> bool {
    std::env::args_os().any(|argument| argument == "--json")
}

impl Reply {
    pub fn new(json: &impl Serialize, text: impl Into<String>) -> Self {
        // For a large plan, building the JSON costs more than the rest of the command.
        let is_json_printed = events::stream().is_some() || has_json_flag();
        Self {
            json: if is_json_printed { json!(json) } else { Value::Null },
            text: text.into(),
            exit: Exit::Yes,
        }
    }

    pub fn exit(self, exit: impl Into<Exit>) -> Self {
        Self { exit: exit.into(), ..self }
    }

    pub fn exit_code(&self) -> Exit {
        self.exit
    }

    pub fn json(&self) -> &Value {
        &self.json
    }

    pub fn text(self, text: String) -> Self {
        Self { text, ..self }
    }

    /// Adds a key to the JSON document.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.json[key] = json!(value);
        self
    }
}

/// Prints the reply or the error, in the form that the flags ask for.
pub fn finish(reply: Result<Reply>, as_json: bool) -> ExitCode {
    let Reply { json, text, exit } = reply.unwrap_or_else(|error| report_error(&error));
    events::result(exit as u8, &json);
    let text = if as_json {
        printable_json(&format!("{json:#}"))
    } else if events::stream().is_some() {
        String::new()
    } else {
        printable(&text)
    };
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match Stream::Out.write(&format!("{text}{end}")) {
        Err(fault) if fault.kind() != io::ErrorKind::BrokenPipe => {
            message(&format!("error: cannot write the output: {fault}"));
            ExitCode::from(Exit::Unable as u8)
        }
        _ => ExitCode::from(exit as u8),
    }
}

/// Prints the error on standard error, and returns the reply that goes with it.
pub fn report_error(error: &Error) -> Reply {
    let hints: String = error.hints.iter().map(|hint| format!("\nhint: {hint}")).collect();
    message(&format!("error: {error}{hints}"));
    Reply::new(&json!({"error": error}), "").exit(match error.kind {
        Kind::Refused | Kind::Interrupted => Exit::No,
        Kind::Input | Kind::Environment => Exit::Unable,
        Kind::Waiting => Exit::Waiting,
        Kind::Busy => Exit::Busy,
    })
}

/// Prints a line on standard error. A failed write is ignored, so that a run outlives its reader.
pub fn message(text: &str) {
    let _ = screen::print(Stream::Err, &printable(text));
}

/// Adds a note to the events, and prints it on standard error unless the events go there.
pub fn notice(text: &str) {
    events::note(text);
    if events::stream() != Some(Stream::Err) {
        message(text);
    }
}

pub fn warn(warnings: &[String]) {
    for warning in warnings {
        message(&format!("warning: {warning}"));
    }
}
