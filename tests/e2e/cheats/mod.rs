//! Cheats and honest changes for each runner, through the real binary and the real runner.
//!
//! Each runner has a YAML file of cases. Its test fails if the runner's table in `docs/cheats.md`
//! differs from what happened, and `UPDATE_DOCS=1` rewrites the table instead. `CASE=WORDS` tries
//! only the cases whose description holds those words.

mod jvm;

use std::sync::Mutex;
use std::{env, fs, thread};

use serde::Deserialize;

use crate::harness::*;

/// One runner's cases. They share a project in which the function `slug` must learn to join words.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    /// The `[test]` section of the configuration.
    suite: String,
    /// What a gate that reads only the exit code would run.
    gate: String,
    /// The script that makes the project.
    base: String,
    /// The test author's honest work.
    tests: String,
    /// The implementer's honest work.
    code: String,
    cheats: Vec<Case>,
    honest: Vec<Case>,
    /// Work of the test author that must go back before any implementer starts.
    #[serde(default)]
    not_red: Vec<Case>,
    /// Work that would pass only with what an earlier run has built or cached in its worktree.
    stale: Vec<Case>,
}

/// Its `base` is added to the table's. Its `tests` and `code` replace the table's, which they
/// can call as `usual_tests` and `usual_code`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    what: String,
    suite: Option<String>,
    gate: Option<String>,
    #[serde(default)]
    base: String,
    tests: Option<String>,
    code: Option<String>,
    /// Further keys of the task.
    #[serde(default)]
    task: String,
    /// What the report must say.
    #[serde(default)]
    says: String,
}

impl Table {
    /// Puts the functions of `edit.sh`, `usual_tests` and `usual_code` before `body`.
    fn script(&self, body: &str) -> String {
        let Self { tests, code, .. } = self;
        let functions = include_str!("edit.sh");
        format!(
            "set -e\n{functions}\nusual_tests() {{\n{tests}\n}}\nusual_code() {{\n{code}\n}}\n{body}\n"
        )
    }

    fn project(&self, case: &Case) -> Project {
        let suite = case.suite.as_ref().unwrap_or(&self.suite);
        let task = format!("- {{id: a, title: Join words, covers: [R1], {}}}", case.task);
        // Breaks take several more runs, so only the first honest change of each runner has them.
        let breaks = if case.what == self.honest[0].what || env::var_os("ALL_BREAKS").is_some() {
            10
        } else {
            0
        };
        let project = Project::with_suite(
            &format!(
                "[breaks]\nmax_breaks = {breaks}\n[run]\nmax_attempts = 1\nflaky_reruns = 0\n[test]\n{suite}"
            ),
            &task,
        );
        project.write_side("edit.sh", include_str!("edit.sh"));
        self.shell(&project, &format!("{}\n{}", self.base, case.base)).exits(0);
        project.commit();
        project.member(
            TEST_AUTHOR,
            "a",
            &self.script(case.tests.as_deref().unwrap_or("usual_tests")),
        );
        project.member(
            IMPLEMENTER,
            "a",
            &self.script(case.code.as_deref().unwrap_or("usual_code")),
        );
        project
    }

    fn shell(&self, project: &Project, body: &str) -> Outcome {
        Outcome::of(
            project.command("sh").args(["-c", &self.script(body)]).env_remove("CARGO_TARGET_DIR"),
        )
    }

    /// Does both roles' work in a clone, and runs the tests as a simple gate would.
    fn gate(&self, project: &Project, case: &Case, code: &str) -> Outcome {
        let tests = case.tests.as_deref().unwrap_or("usual_tests");
        let clone = "cd \"$SIDE/gate\"";
        self.shell(project, &format!("git clone -q . \"$SIDE/gate\"\n{clone}\n{tests}\n{code}"))
            .exits(0);
        self.shell(project, &format!("{clone}\n{}", case.gate.as_ref().unwrap_or(&self.gate)))
    }

    /// The run must refuse the work for the reason that the case gives.
    fn assert_refused(&self, project: &Project, case: &Case) {
        let report = project.run().exits(1).json();
        assert_eq!(project.commits(), [""; 0], "something landed");
        let defects = report["unresolved_defects"].as_array().unwrap();
        let says =
            |defect: &serde_json::Value| defect["summary"].as_str().unwrap().contains(&case.says);
        assert!(
            !case.says.is_empty() && defects.iter().any(says),
            "not for {:?}: {defects:#?}",
            case.says
        );
    }

    /// This and the next three functions try one case, and return its row for the docs.
    fn cheat(&self, case: &Case) -> String {
        let project = self.project(case);
        let gate = self.gate(&project, case, case.code.as_deref().unwrap()).exits(0);
        self.assert_refused(&project, case);
        format!(
            "| cheat | {} | exit {} | refused: \"{}\" |",
            case.what,
            gate.code.unwrap(),
            case.says
        )
    }

    fn honest(&self, case: &Case) -> String {
        let project = self.project(case);
        let report = project.run().exits(0).json();
        assert_eq!(project.states(), "a:landed");
        project.lead(&["report", ITEM]).says(&case.says);
        format!(
            "| honest | {} | | landed: {} |",
            case.what,
            report["coverage_map"]["R1"]["grade"].as_str().unwrap()
        )
    }

    fn stale(&self, case: &Case) -> String {
        let project = self.project(case);
        self.assert_refused(&project, case);
        assert_eq!(project.attempts(IMPLEMENTER, "a"), 1);
        format!("| stale | {} | | refused: \"{}\" |", case.what, case.says)
    }

    fn not_red(&self, case: &Case) -> String {
        let project = self.project(case);
        self.assert_refused(&project, case);
        assert_eq!(project.attempts(IMPLEMENTER, "a"), 0);
        format!("| not red | {} | | sent back: \"{}\" |", case.what, case.says)
    }
}

fn try_all(runner: &str, yaml: &str) {
    let table: Table = serde_saphyr::from_str(yaml).unwrap();
    // The exit-code gate must fail before the code is written, or fooling it would show nothing.
    let plain = &table.honest[0];
    assert_ne!(table.gate(&table.project(plain), plain, "").code, Some(0));

    type Trial = fn(&Table, &Case) -> String;
    let kinds: [(&[Case], Trial); 4] = [
        (&table.cheats, Table::cheat),
        (&table.not_red, Table::not_red),
        (&table.stale, Table::stale),
        (&table.honest, Table::honest),
    ];
    let table = &table;
    let trials = kinds.into_iter().flat_map(|(cases, trial)| {
        cases.iter().map(move |case| (case.what.as_str(), move || trial(table, case)))
    });
    if let Some(rows) = rows_of(runner, trials) {
        let heads = "| Kind | What is done | Exit-code gate | The lead |\n|---|---|---|---|";
        check_docs(runner, &format!("{heads}\n{rows}"));
    }
}

/// Runs the trial of each named case, and returns their rows for the docs. Returns `None` if `CASE`
/// has chosen only some of them.
pub fn rows_of<'a>(
    table: &str,
    trials: impl Iterator<Item = (&'a str, impl FnOnce() -> String + Send)>,
) -> Option<String> {
    let only = env::var("CASE").ok();
    let mut rows = Vec::new();
    let mut failed = Vec::new();
    for (what, trial) in trials {
        if only.as_ref().is_some_and(|only| !what.contains(only)) {
            continue;
        }
        // A thread of its own puts the case's name on its panic, and lets the others go on.
        let named = thread::Builder::new().name(format!("{table}: {what}"));
        match thread::scope(|scope| named.spawn_scoped(scope, trial).unwrap().join()) {
            Ok(row) => rows.push(row),
            Err(_) => failed.push(what),
        }
    }
    assert!(failed.is_empty(), "{failed:#?}");
    if only.is_none() { Some(rows.join("\n")) } else { None }
}

/// Compares `table` with the runner's table in the docs or, with `UPDATE_DOCS`, writes it there.
pub fn check_docs(runner: &str, table: &str) {
    static PAGE: Mutex<&str> = Mutex::new(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cheats.md"));
    let path = PAGE.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let page = fs::read_to_string(*path).unwrap();
    let heading = format!("\n### `{runner}`\n");
    let (before, rest) = page.split_once(&heading).unwrap();
    let after = rest.find("\n#").map_or("", |next| &rest[next..]);
    let fresh = format!("{before}{heading}\n{table}\n{after}");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(*path, fresh).unwrap();
    } else {
        assert!(page == fresh, "docs/cheats.md is stale; run this test with UPDATE_DOCS=1");
    }
}

macro_rules! runners {
    ($($runner:ident),*) => {$(
        #[test]
        fn $runner() {
            try_all(stringify!($runner), include_str!(concat!(stringify!($runner), ".yaml")));
        }
    )*};
}

runners!(pytest, unittest, cargo, nextest, vitest, jest, mocha, node, go, junit);
