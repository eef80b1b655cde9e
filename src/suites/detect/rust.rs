//! Detects a Cargo project, and whether it holds itself to Clippy and rustfmt.

use super::commands::{self, Command};
use super::found::{Detected, Suite};
use super::makefile::Makefile;
use super::project::{Project, starts_with};
use crate::model::config::RunnerKind;

pub fn detect(project: &Project) -> Option<Detected> {
    if !project.has("Cargo.toml") {
        return None;
    }
    let mut detected = Detected::default();
    let suite = suite(project, &mut detected.notes);
    detected.suites.push(suite);

    let mut commands = commands::of(project);
    commands.retain(|command| !command.rewrites_or_watches());
    let is_clippy =
        |it: &&Command| starts_with(&it.words, &["cargo", "clippy"]) && !it.has("--target");
    let is_rustfmt = |it: &&Command| starts_with(&it.words, &["cargo", "fmt"]) && it.has("--check");
    for (name, program, command) in [
        ("clippy", "cargo-clippy", commands.iter().find(is_clippy)),
        ("format", "cargo-fmt", commands.iter().find(is_rustfmt)),
    ] {
        let Some(command) = command else { continue };
        if project.is_installed(program) {
            detected.add_check(name, command.line());
            if is_rustfmt(&command) {
                detected.add_formatter_of(&command.line());
            }
        } else {
            detected.notes.push(format!("{program} is not installed, so it is not a check."));
        }
    }
    Some(detected)
}

fn suite(project: &Project, notes: &mut Vec<String>) -> Suite {
    const NEXTEST: &str = ".config/nextest.toml";
    if project.named_runner == Some(RunnerKind::Nextest) {
        return Suite::new(RunnerKind::Nextest, "--runner");
    }
    if project.has(NEXTEST) && project.accepts(RunnerKind::Nextest) {
        if project.is_installed("cargo-nextest") {
            return Suite::new(RunnerKind::Nextest, project.path_of(NEXTEST));
        }
        notes.push("cargo-nextest is not installed, so `cargo test` runs the tests.".to_owned());
    }
    let mut suite = Suite::new(RunnerKind::Cargo, project.path_of("Cargo.toml"));
    let arguments_at = |words: &[String]| starts_with(words, &["cargo", "test"]).then_some(2);
    if let Some(line) = Makefile::of(project).and_then(|it| it.test_command(arguments_at)) {
        suite.run_with(line);
    }
    suite
}
