//! A forge's API on loopback, which answers from documents that a story lays out.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use super::user::User;
use crate::harness::{Project, Team};

/// However many entries are asked for, a page has this many, so that every list needs paging.
const PAGE: usize = 2;
pub const TOKEN: &str = "token-of-the-story";

/// Answers a request that is no `GET`, from its method, path and body, and changes the documents.
pub type Change = fn(&mut Documents, &str, &str, &Value) -> Value;

#[derive(Default)]
pub struct Documents {
    /// What `GET` gives, by the path without its query. A text is served as a log.
    pub at: HashMap<String, Value>,
    /// The heads of responses with which the next requests are refused, such as `429 X\r\nA: b`.
    pub refusals: Vec<String>,
    /// Each request, as `METHOD TARGET`.
    pub requests: Vec<String>,
}

impl Documents {
    pub fn put(&mut self, path: &str, document: Value) {
        self.at.insert(path.to_owned(), document);
    }

    #[track_caller]
    pub fn of(&mut self, path: &str) -> &mut Value {
        self.at.get_mut(path).unwrap_or_else(|| panic!("there is nothing at {path}"))
    }

    pub fn push(&mut self, path: &str, entry: Value) {
        self.of(path).as_array_mut().unwrap().push(entry);
    }
}

pub struct Mock {
    /// `127.0.0.1:PORT`.
    pub address: String,
    documents: Arc<Mutex<Documents>>,
}

impl Mock {
    /// Serves the API whose requests start with `prefix`, and nothing else.
    pub fn start(prefix: &'static str, change: Change) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let documents = Arc::new(Mutex::new(Documents::default()));
        let shared = documents.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                serve(&stream, prefix, change, &shared);
            }
        });
        Self { address, documents }
    }

    pub fn documents(&self) -> MutexGuard<'_, Documents> {
        self.documents.lock()
    }

    /// A user whose `origin` has the address `remote`, and is a folder. The mock is also their proxy,
    /// so that no request can go anywhere else.
    pub fn user(&self, project: Project, remote: &str) -> User {
        let Team { first, remote: folder } = Team::undecided(project);
        first.git(&["remote", "set-url", "origin", remote]);
        first.git(&["config", &format!("url.{}.insteadOf", folder.display()), remote]);
        let proxy = format!("http://{}", self.address);
        User {
            project: first,
            variables: vec![("HTTP_PROXY", proxy.clone()), ("HTTPS_PROXY", proxy)],
        }
    }
}

fn serve(mut stream: &TcpStream, prefix: &str, change: Change, documents: &Mutex<Documents>) {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let request: Vec<_> = head.iter().take(1).flat_map(|line| line.split(' ')).collect();
    let [method, target, _] = request[..] else { return };
    let body = read_body(&mut reader, &head);
    let mut documents = documents.lock();
    documents.requests.push(format!("{method} {target}"));
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let (status, document) = if !head.iter().any(|line| line.ends_with(TOKEN)) {
        ("401 Unauthorized".to_owned(), json!({"message": "Bad credentials"}))
    } else if let Some(refusal) = documents.refusals.pop() {
        (refusal, json!({"message": "Not now"}))
    } else {
        match path.strip_prefix(prefix) {
            Some(path) if method != "GET" => {
                ("200 OK".to_owned(), change(&mut documents, method, path, &body))
            }
            Some(path) if documents.at.contains_key(path) => {
                page(documents.at[path].clone(), query)
            }
            _ => ("404 Not Found".to_owned(), json!({"message": "Not Found"})),
        }
    };
    let (kind, text) = match document {
        Value::String(log) => ("text/plain", log),
        other => ("application/json", other.to_string()),
    };
    let length = text.len();
    let _ = write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{text}"
    );
}

/// The programs send a body from their standard input in chunks, or with its length.
fn read_body(reader: &mut impl BufRead, head: &[String]) -> Value {
    let length = |line: &String| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let mut body = Vec::new();
    reader.by_ref().take(head.iter().find_map(length).unwrap_or(0)).read_to_end(&mut body).unwrap();
    let mut has_chunks = head.iter().any(|line| line.ends_with(": chunked"));
    while has_chunks {
        let mut line = String::new();
        reader.read_line(&mut line).unwrap();
        let size = u64::from_str_radix(line.trim(), 16).unwrap();
        reader.by_ref().take(size).read_to_end(&mut body).unwrap();
        reader.read_line(&mut line).unwrap();
        has_chunks = size > 0;
    }
    serde_json::from_slice(&body).unwrap_or_default()
}

/// One page of a list, or of the list in an object that has a `total_count`.
fn page(mut document: Value, query: &str) -> (String, Value) {
    let number =
        query.split('&').find_map(|it| it.strip_prefix("page=")?.parse().ok()).unwrap_or(1);
    let list = match &mut document {
        Value::Object(object) if object.contains_key("total_count") => {
            object.values_mut().find_map(Value::as_array_mut)
        }
        other => other.as_array_mut(),
    };
    let mut head = "200 OK".to_owned();
    if let Some(list) = list {
        if list.len() > number * PAGE {
            head += &format!("\r\nLink: <http://127.0.0.1/?page={}>; rel=\"next\"", number + 1);
        }
        *list = list.chunks(PAGE).nth(number - 1).unwrap_or_default().to_vec();
    }
    (head, document)
}
