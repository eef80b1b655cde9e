//! What detection has found, with the file that each part came from.

use indexmap::IndexMap;
use serde::Serialize;

use super::project::quoted;
use crate::formats::pattern::pattern;
use crate::model::config::RunnerKind;
use crate::suites::runners;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Detected {
    /// The first becomes `[test]`.
    pub suites: Vec<Suite>,
    pub checks: IndexMap<String, Line>,
    /// For each check of the code's layout, the command that mends what it finds.
    pub formatters: Vec<Line>,
    /// Sentences for the user, about what was left out or replaced.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Suite {
    pub runner: RunnerKind,
    /// The file that shows the runner, or that the command came from.
    pub from: String,
    /// `None` for the repository's root.
    pub dir: Option<String>,
    /// `None` if the runner's default command will do.
    pub command: Option<String>,
    pub setup: Option<Line>,
    /// The extensions of its language's source files.
    #[serde(skip)]
    pub(super) sources: &'static [&'static str],
}

/// A shell command, and the files that it was derived from.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub command: String,
    pub from: String,
}

impl Line {
    pub fn new(command: impl Into<String>, from: impl Into<String>) -> Self {
        Self { command: command.into(), from: from.into() }
    }
}

impl Suite {
    pub fn new(runner: RunnerKind, from: impl Into<String>) -> Self {
        let sources = runners::of(runner).conventions().sources;
        Self { runner, from: from.into(), dir: None, command: None, setup: None, sources }
    }

    /// A suite whose command writes its own report.
    pub(super) fn junit(line: Line, sources: &'static [&'static str]) -> Self {
        Self { command: Some(line.command), sources, ..Self::new(RunnerKind::Junit, line.from) }
    }

    /// It is empty for a runner that has no default.
    pub fn command_or_default(&self) -> &str {
        self.command.as_deref().unwrap_or(runners::of(self.runner).conventions().command)
    }

    pub(super) fn run_with(&mut self, line: Line) {
        self.command = Some(line.command);
        self.from = line.from;
    }
}

impl Detected {
    /// One suite with the runner's defaults.
    pub(super) fn of(runner: RunnerKind, from: &str) -> Self {
        Self { suites: vec![Suite::new(runner, from)], ..Self::default() }
    }

    /// Adds a check, unless its command is one already. A name that is taken gets a number.
    pub(super) fn add_check(&mut self, name: &str, line: Line) {
        if self.checks.values().any(|known| known.command == line.command) {
            return;
        }
        let name = as_key(name);
        let mut key = name.clone();
        let mut number = 1;
        while self.checks.contains_key(&key) {
            number += 1;
            key = format!("{name}-{number}");
        }
        self.checks.insert(key, line);
    }

    /// Adds the formatter that `check` runs, without the options that keep it from writing. Otherwise a
    /// test that is laid out wrongly would fail the implementer, who may not touch it.
    pub(super) fn add_formatter_of(&mut self, check: &Line) {
        let only_reports = pattern!(r" --(?:check|check-only|diff)(?: |$)");
        let mut command = check.command.clone();
        while only_reports.is_match(&command) {
            command = only_reports.replace(&command, " ").into_owned();
        }
        let command = command.trim_end().trim_end_matches(" --");
        self.add_formatter(Line::new(command, &check.from));
    }

    pub(super) fn add_formatter(&mut self, line: Line) {
        if self.formatters.iter().all(|known| known.command != line.command) {
            self.formatters.push(line);
        }
    }

    /// The one command that runs all the formatters. It is empty if there are none.
    pub fn format_command(&self) -> String {
        let commands: Vec<_> = self.formatters.iter().map(|line| line.command.as_str()).collect();
        commands.join(" && ")
    }

    /// Adds what was detected in the project that lies in `folder`.
    pub(super) fn add_folder(&mut self, folder: &str, inner: Self) {
        for mut suite in inner.suites {
            suite.dir = Some(suite.dir.map_or(folder.to_owned(), |dir| format!("{folder}/{dir}")));
            self.suites.push(suite);
        }
        for (name, Line { command, from }) in inner.checks {
            let command = format!("cd {} && {command}", quoted(folder));
            self.add_check(&format!("{folder}-{name}"), Line { command, from });
        }
        for Line { command, from } in inner.formatters {
            self.add_formatter(Line::new(format!("(cd {} && {command})", quoted(folder)), from));
        }
        self.notes.extend(inner.notes);
    }

    /// The suites after the first, by the name that each gets under `[suites]`.
    pub fn further_suites(&self) -> IndexMap<String, &Suite> {
        let mut named = IndexMap::new();
        for (position, suite) in self.suites.iter().enumerate().skip(1) {
            let mut name = as_key(suite.dir.as_deref().unwrap_or_default());
            if name == "test" || named.contains_key(&name) {
                name = format!("{name}-{position}");
            }
            named.insert(name, suite);
        }
        named
    }
}

/// `text` as a TOML key that needs no quotes.
fn as_key(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let key = words.collect::<Vec<_>>().join("-").to_lowercase();
    if key.is_empty() { "other".to_owned() } else { key }
}
