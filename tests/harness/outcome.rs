//! What a command printed, and how it ended.

use std::collections::BTreeSet;
use std::process::{Command, Output};

use serde_json::Value;

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that `text` is on standard output or on standard error.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let is_said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(is_said, "{text:?} is not in:\n{}\n{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|fault| panic!("{fault}:\n{}\n{}", self.stdout, self.stderr))
    }

    /// The rules that `check --json` or `verify --json` found broken, sorted and joined by spaces.
    /// It also asserts that the command failed if, and only if, there are any.
    #[track_caller]
    pub fn broken_rules(&self) -> String {
        let json = self.json();
        let findings = json["findings"].as_array().unwrap();
        let errors = findings.iter().filter(|finding| finding["level"] == "error");
        let rules: BTreeSet<_> = errors.map(|error| error["rule"].as_str().unwrap()).collect();
        assert_eq!(self.code, Some(i32::from(!rules.is_empty())), "{}", self.stdout);
        Vec::from_iter(rules).join(" ")
    }
}

/// Parses each line of `text`, as `--events` prints them.
pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let outcome = Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        };
        // No story may make the lead panic. A project's own tests may, so only `src/` counts.
        let is_panic =
            |line: &str| line.starts_with("thread ") && line.contains(" panicked at src/");
        assert!(!outcome.stderr.lines().any(is_panic), "the lead panicked:\n{}", outcome.stderr);
        outcome
    }
}
