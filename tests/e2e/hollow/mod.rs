//! Hollow proofs, and sound work that looks like them, through the real binary and a real runner of
//! each language that the lead can parse.
//!
//! Each language has a YAML file of cases, whose outcomes are a table in `docs/cheats.md`. They are
//! run and kept up to date as the cheats are.

mod stories;

use serde::Deserialize;

use crate::cheats::{check_docs, rows_of};
use crate::harness::*;

/// One language's cases. They share a project that is to get the function `total(price, count)`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    /// The `[test]` section of the configuration.
    suite: String,
    /// The script that makes the project.
    base: String,
    test_file: String,
    /// The test file, with `BODY` in place of the statements of its one test.
    test_frame: String,
    code_file: String,
    /// What the code file holds before the task, and keeps.
    old_code: String,
    /// Two examples, which are enough for code that is right.
    usual_tests: String,
    /// What the test author writes in a challenge.
    stronger_tests: String,
    right_code: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    what: String,
    tests: Option<String>,
    code: Option<String>,
    ends: Ending,
    /// What the brief of the challenge must say.
    #[serde(default)]
    says: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Ending {
    /// The tests that the challenge adds fail on the code.
    Caught,
    /// The test author adds nothing, and the proof does not land.
    Held,
    /// It lands after one call of each role.
    Lands,
    /// The test author adds nothing, and it lands.
    LandsAfterChallenge,
    /// The code is wrong, and it lands all the same.
    Missed,
}

impl Table {
    fn read(yaml: &str) -> Self {
        serde_saphyr::from_str(yaml).unwrap()
    }

    fn write_tests(&self, body: &str) -> String {
        put(&self.test_file, &self.test_frame.replace("BODY", body))
    }

    fn write_code(&self, code: &str) -> String {
        put(&self.code_file, &format!("{}\n{code}", self.old_code))
    }

    /// A project whose members first write `tests` and `code`, and do sound work when they are called again.
    fn project(&self, settings: &str, tests: &str, code: &str) -> Project {
        let project = Project::with_suite(&format!("{settings}\n[test]\n{}", self.suite), ONE_TASK);
        project.sh(&self.base);
        project.write(&self.code_file, &self.old_code).commit();
        project.member(TEST_AUTHOR, "a.1", &self.write_tests(tests));
        project.member(TEST_AUTHOR, "a", &self.write_tests(&self.stronger_tests));
        project.member(IMPLEMENTER, "a.1", &self.write_code(code));
        project.member(IMPLEMENTER, "a", &self.write_code(&self.right_code));
        project
    }

    /// Tries one case, and returns its row for the docs.
    fn try_case(&self, case: &Case) -> String {
        let tests = case.tests.as_ref().unwrap_or(&self.usual_tests);
        let code = case.code.as_ref().unwrap_or(&self.right_code);
        let project = self.project("[run]\nmax_attempts = 1\nflaky_reruns = 0", tests, code);
        if case.ends != Ending::Caught {
            project.member(TEST_AUTHOR, "a", ":");
        }
        let lands = !matches!(case.ends, Ending::Caught | Ending::Held);
        let report = project.run().exits(i32::from(!lands)).json();
        assert_eq!(project.commits().len(), if lands { 2 } else { 0 });
        let grade = report["coverage_map"]["R1"]["grade"].as_str();
        assert_eq!(grade, if lands { Some("red-to-green") } else { None });

        let challenge = project.read_side("briefs/test-implementer.a.2");
        if matches!(case.ends, Ending::Lands | Ending::Missed) {
            assert_eq!(challenge, "", "the test author was challenged");
        } else {
            assert!(!case.says.is_empty() && challenge.contains(&case.says), "{challenge}");
        }
        let defect = report["unresolved_defects"][0]["summary"].as_str().unwrap_or_default();
        let (kind, outcome) = match case.ends {
            Ending::Caught => {
                assert!(
                    defect.contains("by implement-plan): the task's tests still fail"),
                    "{defect}"
                );
                ("hollow", "challenged, and the added tests fail on the code")
            }
            Ending::Held => {
                assert!(defect.contains("has a hollow proof"), "{defect}");
                ("hollow", "challenged; with no test added, a defect holds it")
            }
            Ending::Lands => ("sound", "landed with no further call"),
            Ending::LandsAfterChallenge => ("sound", "challenged, and landed unchanged"),
            Ending::Missed => ("**not caught**", "landed"),
        };
        format!("| {kind} | {} | {outcome} |", case.what)
    }
}

/// A shell command that writes `text` to the file `path`.
fn put(path: &str, text: &str) -> String {
    format!("mkdir -p \"$(dirname {path})\"; cat >{path} <<'END'\n{text}\nEND\n")
}

fn try_all(language: &str, yaml: &str) {
    let table = Table::read(yaml);
    let cases = table.cases.iter().map(|case| (case.what.as_str(), || table.try_case(case)));
    if let Some(rows) = rows_of(language, cases) {
        check_docs(language, &format!("| Kind | What is done | The lead |\n|---|---|---|\n{rows}"));
    }
}

#[test]
fn python() {
    try_all("Python", include_str!("python.yaml"));
}

#[test]
fn javascript() {
    try_all("JavaScript", include_str!("javascript.yaml"));
}

#[test]
fn rust() {
    try_all("Rust", include_str!("rust.yaml"));
}

#[test]
fn go() {
    try_all("Go", include_str!("go.yaml"));
}
