//! Red and green run only the tests that a task concerns. Each test here logs its runs in `$SIDE/ran`.

use serde_json::{Value, json};

use crate::harness::*;

/// How often `test` has run.
fn ran(project: &Project, test: &str) -> usize {
    project.read_side("ran").lines().filter(|line| *line == test).count()
}

/// How many suite runs after the baseline were whole, and how many were of selected tests.
fn suite_runs(report: &Value) -> [u64; 2] {
    ["whole", "selected"].map(|kind| report["suite_runs"][kind].as_u64().unwrap())
}

/// Runs a project that starts with the test `old`, and whose one task adds the test `new`.
///
/// `test` is the source of a test called NAME, which passes once the file NEEDS exists. `file` is
/// that test's path, and `files` are the project's other files.
fn assert_only_the_new_test_is_selected(
    suite: &str,
    files: &[(&str, &str)],
    file: &str,
    test: &str,
) -> Project {
    let project = Project::with_suite(&format!("[test]\n{suite}"), ONE_TASK);
    let source = |name, needs| test.replace("NAME", name).replace("NEEDS", needs);
    for (path, text) in files {
        project.write(path, text);
    }
    project.write(&file.replace("NAME", "old"), &source("old", "docs/spec.md")).commit();
    project.write_side("edit.sh", include_str!("cheats/edit.sh"));
    project.write_side("new", &source("new", "done"));
    let new = file.replace("NAME", "new");
    project.member(TEST_AUTHOR, "a", &format!("mkdir -p $(dirname {new}); cp \"$SIDE/new\" {new}"));
    let report = project.member(IMPLEMENTER, "a", "echo >done").run().exits(0).json();
    // `old` runs at the base and in the queue. `new` runs twice for red, once for green, and in the queue.
    assert_eq!([ran(&project, "old"), ran(&project, "new")], [2, 4], "{suite}");
    let counted = json!({"baseline": 1, "whole": 1, "selected": 3, "whole_per_landed_task": 1.0});
    assert_eq!(report["suite_runs"], counted, "{suite}");
    let note = project.git(&["notes", "--ref=exec-lead", "show", BRANCH]);
    let evidence = &serde_saphyr::from_str::<Value>(&note).unwrap()["evidence"];
    assert!(evidence["green"]["scope"]["selected"].is_object(), "{note}");
    assert_eq!(evidence["landing"]["scope"], "whole");
    project
}

const PYTHON_TEST: &str = "import os\ndef test_NAME():\n    \
    print('NAME', file=open(os.environ['SIDE'] + '/ran', 'a'))\n    assert os.path.exists('NEEDS')\n";

#[test]
fn pytest_selects_under_make_and_with_paths_of_its_own() {
    let make = [("Makefile", "test:\n\tpython3 -m pytest tests\n")];
    let suite = "runner = 'pytest'\ncommand = 'make test'";
    assert_only_the_new_test_is_selected(suite, &make, "tests/test_NAME.py", PYTHON_TEST);
}

#[test]
fn cargo_and_nextest_select_targets() {
    let note = "use std::io::Write; let side = std::env::var(\"SIDE\").unwrap(); \
        let file = std::fs::File::options().create(true).append(true).open(side + \"/ran\"); \
        file.unwrap().write_all(b\"NAME\\n\").unwrap();";
    let test =
        format!("#[test] fn NAME() {{ {note} assert!(std::fs::exists(\"NEEDS\").unwrap()); }}");
    let manifest = "[package]\nname = 'slug'\nedition = '2021'\n[profile.dev]\ndebug = false\n";
    let lib = format!("//! ```\n//! {}\n//! ```\n", note.replace("NAME", "doc"));
    for (runner, doctests) in [("cargo", 2), ("nextest", 0)] {
        let files = [("Cargo.toml", manifest), ("src/lib.rs", &lib)];
        let project = assert_only_the_new_test_is_selected(
            &format!("runner = '{runner}'"),
            &files,
            "tests/NAME.rs",
            &test,
        );
        assert_eq!(ran(&project, "doc"), doctests);
    }
}

#[test]
fn go_selects_packages() {
    let test = "package p\nimport (\"os\"; \"testing\")\nfunc TestIt(t *testing.T) {\n\
        f, _ := os.OpenFile(os.Getenv(\"SIDE\")+\"/ran\", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)\n\
        f.WriteString(\"NAME\\n\")\nif _, err := os.Stat(\"../NEEDS\"); err != nil { t.Fail() }\n}\n";
    let files = [("go.mod", "module example.test/slug\ngo 1.19\n")];
    assert_only_the_new_test_is_selected("runner = 'go'", &files, "NAME/it_test.go", test);
}

#[test]
fn the_javascript_runners_select_files() {
    let test = "test('NAME', () => { const fs = require('node:fs'); \
        fs.appendFileSync(process.env.SIDE + '/ran', 'NAME\\n'); fs.statSync('NEEDS'); });\n";
    let linked = "setup = '. \"$SIDE/edit.sh\" && link_packages'";
    for (suite, start) in [
        ("runner = 'node'".to_owned(), "const { test } = require('node:test');"),
        ("runner = 'jest'\ncommand = 'jest spec'".to_owned(), ""),
        (
            format!("runner = 'vitest'\ncommand = 'vitest run'\n{linked}"),
            "import { test } from 'vitest';",
        ),
        (
            format!("runner = 'vitest'\ncommand = 'vitest run spec'\n{linked}"),
            "import { test } from 'vitest';",
        ),
    ] {
        let files = [("package.json", "{}")];
        assert_only_the_new_test_is_selected(
            &suite,
            &files,
            "spec/NAME.test.js",
            &format!("{start}{test}"),
        );
    }
}

/// A pytest project in which `test_old` needs the file `base`, and each task's test its own file.
fn python_project(tasks: &str) -> Project {
    let project = Project::with_suite(PYTEST_SUITE, tasks);
    let source = |name, needs| PYTHON_TEST.replace("NAME", name).replace("NEEDS", needs);
    project.write("tests/test_old.py", &source("old", "base")).write("base", "").commit();
    for task in ["a", "b", "c"] {
        project.write_side(&format!("test_{task}.py"), &source(task, task));
        project.member(TEST_AUTHOR, task, &format!("cp \"$SIDE/test_{task}.py\" tests"));
        project.member(IMPLEMENTER, task, &format!("echo >{task}; echo >base"));
    }
    project
}

#[test]
fn code_that_breaks_a_test_outside_the_selection_uses_an_attempt() {
    let project = python_project(ONE_TASK);
    project.member(IMPLEMENTER, "a.1", "echo >wrong").member(
        IMPLEMENTER,
        "a.2",
        "echo >a; rm base",
    );
    let report = project.run().exits(0).json();
    let brief = project.brief(IMPLEMENTER, "a", 3);
    for said in [
        "did not fail before: tests/test_old.py::test_old",
        "AssertionError",
        "as your last attempt left",
    ] {
        assert!(brief.contains(said) && !brief.contains("passed alone"), "{brief}");
    }
    assert_eq!((suite_runs(&report)[0], &report["tasks"][0]["requeues"]), (2, &json!(0)));
    project.lead(&["report", ITEM]).says("2 whole (2.0 per landed task)");
    project.lead(&["verify", ITEM]).exits(0);
}

#[test]
fn on_a_moved_tip_a_proof_that_fails_alone_uses_an_attempt_and_one_that_only_clashes_does_not() {
    let apart = |id| format!("- {{id: {id}, title: T, covers: [R1], needs: []}}\n");
    let project = python_project(&["a", "b", "c"].map(apart).concat());
    project.configure("[run]\nmax_attempts = 1\nflaky_reruns = 0");
    project.member(TEST_AUTHOR, "a", "cp \"$SIDE/test_a.py\" tests; echo '    assert not os.path.exists(\"clash\")' >>tests/test_a.py");
    project.member(IMPLEMENTER, "a", "await b; await c; echo >a");
    project.member(IMPLEMENTER, "b", "signal b; await_landed a; echo >b; rm base");
    project.member(IMPLEMENTER, "c.1", "signal c; await_landed a; echo >c; echo >clash");
    project.member(IMPLEMENTER, "c.2", "rm clash");
    let report = project.run().exits(1).says("task b is out of attempts").json();
    assert_eq!([1, 2].map(|task| report["tasks"][task]["requeues"].clone()), [0, 1]);
    assert!(project.brief(IMPLEMENTER, "c", 2).contains("it passed alone"));
    assert!(project.landed("c").is_some() && project.landed("b").is_none());
}

#[test]
fn a_task_with_no_test_phase_is_run_only_by_the_queue() {
    let project = python_project("- {id: a, title: A, covers: [R1], tests: existing}");
    project.configure("[run]\nflaky_reruns = 0").member(IMPLEMENTER, "a.1", "rm base");
    let report = project.run().exits(0).json();
    assert_eq!((suite_runs(&report), &report["tasks"][0]["requeues"]), ([2, 0], &json!(0)));
    assert!(project.brief(IMPLEMENTER, "a", 2).contains("did not fail before"));
}

#[test]
fn a_change_to_a_shared_file_runs_the_whole_suite_and_repeats_only_the_failed_test() {
    let project = python_project(ONE_TASK);
    project.member(
        TEST_AUTHOR,
        "a",
        "cat \"$SIDE/test_a.py\" >>tests/test_old.py; echo >tests/conftest.py",
    );
    assert_eq!(suite_runs(&project.run().exits(0).json()), [2, 1]);
    // The whole suite ran for green, so the queue reuses that result.
    assert_eq!([ran(&project, "old"), ran(&project, "a")], [3, 3]);
}

#[test]
fn an_old_test_that_fails_without_the_others_is_not_red() {
    let project = python_project(ONE_TASK);
    project.write("tests/test_1.py", "import os\ndef test_sets(): os.environ['SET'] = '1'\n");
    project.write("tests/test_2.py", "import os\ndef test_reads(): assert os.environ['SET']\n");
    project.commit().member(TEST_AUTHOR, "a", "cat \"$SIDE/test_a.py\" >>tests/test_2.py");
    let report = project.run().exits(0).json();
    assert_eq!(report["coverage_map"]["R1"]["tests"], json!(["tests/test_2.py::test_a"]));
}

#[test]
fn a_test_that_passes_alone_and_never_after_the_others_is_not_flaky() {
    let project = python_project(ONE_TASK);
    project.write("state.py", "def fresh(): return True\n");
    for file in ["tests/test_1.py", "tests/test_2.py"] {
        project.write(file, "import state\ndef test_fresh(): assert state.fresh()\n");
    }
    project.configure("[run]\nmax_attempts = 1\nflaky_reruns = 1\n[breaks]\nmax_breaks = 0");
    let once = "printf 'LEFT = [True]\\ndef fresh(): return LEFT and LEFT.pop()\\n' >state.py";
    project.member(IMPLEMENTER, "a", &format!("echo >a; {once}"));
    project.run().exits(1).says("did not fail before: tests/test_2.py::test_fresh");
    assert_eq!(project.commits(), [""; 0]);
}

#[test]
fn a_command_that_fails_on_a_selection_is_run_on_the_whole_suite() {
    let project = python_project(ONE_TASK);
    let demands_all =
        "command = 'rm -f \"$SIDE/ran\"; python3 -m pytest && grep old \"$SIDE/ran\"'";
    project.edit(CONFIG, "[test]\n", &format!("[test]\n{demands_all}\n")).commit();
    project.run().exits(0);
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 1);
}
