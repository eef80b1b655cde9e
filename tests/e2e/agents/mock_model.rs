//! A mock model server on loopback. It plays each role of a task `a` with scripted tool calls.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::programs::{Action, Program};

#[derive(Default)]
pub struct Record {
    /// The HTTP status with which to refuse requests, and how many more requests to refuse.
    pub refusal: (u16, usize),
    /// If set, a refusal is a subscription's limit that ends at this Unix time.
    pub reset: Option<u64>,
    /// Whether to leave each request unanswered that brings the result of a tool.
    pub stalls_after_a_tool: bool,
    /// How many requests were left unanswered for that reason.
    pub stalled: usize,
    /// The bodies of the requests that were answered.
    pub answered: Vec<String>,
    /// Requests for other hosts. The mock is also the programs' proxy, so it sees and refuses those.
    pub strays: Vec<String>,
}

pub struct Model {
    pub url: String,
    pub record: Arc<Mutex<Record>>,
}

impl Model {
    /// The test author also takes the actions in `more`.
    pub fn start(program: Program, more: Vec<Action>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let record = Arc::new(Mutex::new(Record::default()));
        let shared = record.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let record = shared.clone();
                let more = more.clone();
                std::thread::spawn(move || serve(&stream, program, &more, &record));
            }
        });
        Self { url, record }
    }

    pub fn refuse(&self, status: u16, times: usize) {
        self.record.lock().refusal = (status, times);
    }
}

fn serve(mut stream: &TcpStream, program: Program, more: &[Action], record: &Mutex<Record>) {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(request) = head.first() else { return };
    let length = |line: &String| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let mut body = String::new();
    reader.take(head.iter().find_map(length).unwrap_or(0)).read_to_string(&mut body).unwrap();

    let mut record = record.lock();
    if record.stalls_after_a_tool && program.results_in(&body) > 0 {
        record.stalled += 1;
        drop(record);
        // This returns when the program gives the request up.
        let _ = stream.read(&mut [0]);
        return;
    }
    let mut limit = String::new();
    if let (Some(reset), (_, 1..)) = (record.reset, record.refusal) {
        let name = "anthropic-ratelimit-unified";
        limit = format!(
            "{name}-status: rejected\r\n{name}-reset: {reset}\r\n{name}-representative-claim: five_hour\r\n"
        );
    }
    let (status, kind, reply) = if !request.starts_with("POST /") {
        if !request.contains(" /") {
            record.strays.push(request.clone());
        }
        (404, "application/json", "{}".to_owned())
    } else if let (status, times @ 1..) = &mut record.refusal {
        *times -= 1;
        let error = json!({"code": status, "type": "error", "message": "the mock says no"});
        (*status, "application/json", json!({"type": "error", "error": error}).to_string())
    } else {
        let step = program.results_in(&body);
        let events = program.answer(step, script(&body, more).get(step));
        record.answered.push(body);
        (200, "text/event-stream", events.iter().map(event).collect())
    };
    let _ = write!(
        stream,
        "HTTP/1.1 {status} Mock\r\ncontent-type: {kind}\r\ncontent-length: {}\r\n\
         {limit}retry-after-ms: 1\r\nconnection: close\r\n\r\n{reply}",
        reply.len()
    );
}

fn event(data: &Value) -> String {
    let name = data["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    format!("{name}data: {data}\n\n")
}

/// The actions for the role that `request` is about. Like a real model, it knows only the request.
fn script(request: &str, more: &[Action]) -> Vec<Action> {
    let path_after = |words: &str| {
        let (_, rest) = request.split_once(words)?;
        Some(rest.split_once("\\n")?.0.to_owned())
    };
    let write = |path: &str, text: &str| Action::Write(path.to_owned(), text.to_owned());
    let result = path_after("(`$EXEC_LEAD_RESULT`) is ").unwrap_or_default();
    let mut actions = Vec::from_iter(path_after("Your brief is the file ").map(Action::Read));
    if request.contains("# test-implementer: ") {
        actions.push(write("tests/a.sh", "test -f src/a\n"));
        actions.extend_from_slice(more);
    } else if request.contains("# implement-plan: ") {
        actions.push(write("src/a", "a\n"));
    } else if request.contains("# validate-plan: ") {
        actions.push(write(&result, "status: PASS\n"));
    } else if request.contains("# Find the tasks in a document") {
        actions.push(write(&result, "tasks: [{id: a, title: Make slugs, lines: 3, needs: []}]\n"));
    }
    actions
}
