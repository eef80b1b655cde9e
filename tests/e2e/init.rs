//! Getting started: `init`, `doctor` and `demo`.

use crate::harness::*;

#[test]
fn init_detects_the_runner_and_doctor_leads_from_there_to_a_working_set_up() {
    let project = Project::unborn();
    project.write("tests/test_a.py", "def test_a():\n    pass\n").commit();
    project.lead(&["doctor"]).exits(1).says("hint: git exec-lead init");
    assert_eq!(project.lead(&["init", "--no-agent", "--json"]).exits(0).json()["runner"], "pytest");
    project
        .lead(&["doctor"])
        .exits(1)
        .says("is not committed")
        .says("the role implement-plan has no member");

    project
        .write(
            CONFIG,
            &project.read(CONFIG).replace("# command = \"./members/", "command = \"echo "),
        )
        .commit();
    let edited = project.read(CONFIG);
    assert_eq!(project.lead(&["init", "--json"]).exits(0).json()["created"], false);
    assert_eq!(project.read(CONFIG), edited);
    project.lead(&["doctor"]).exits(0).says("1 passed at HEAD");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn the_demo_catches_a_bent_test_and_completes_without_the_users_identity() {
    let project = Project::unborn();
    project.write_side("gitconfig", "[user]\nuseConfigOnly = true\n");
    let demo = Outcome::of(
        project.command("git").args(["exec-lead", "demo", "--json"]).current_dir(&project.side),
    );
    let report = demo
        .exits(0)
        .says("members are scripts")
        .says("may not change tests")
        .says("attempt 2 started")
        .json();
    assert_eq!((&report["status"], &report["evidence"]["passed"]), (&"complete".into(), &3.into()));
}

#[test]
fn tests_that_are_written_for_another_runner_stop_the_run_before_any_member() {
    let project = Project::with_suite("[test]\nrunner = \"node\"", ONE_TASK);
    project
        .write("package.json", r#"{"devDependencies": {"tape": "5"}}"#)
        .write("test/a.js", "const test = (name, body) => body();\ntest('adds', () => {});\n")
        .commit();
    assert!(project.lead(&["init", "--print", "--json"]).exits(0).json()["runner"].is_null());
    project.lead(&["doctor"]).exits(1).says("though test/a.js defines some").says("junit");
    project.run().exits(2).says("though test/a.js defines some");
    assert!(project.calls().is_empty());
}

#[test]
fn a_runner_that_is_not_installed_gets_a_remedy() {
    let suite = "[test]\nrunner = \"pytest\"\ncommand = \"python3 -S -E -m pytest\"";
    let project = Project::with_suite(suite, ONE_TASK);
    project.commit().lead(&["doctor"]).exits(1).says("activate the project's environment");
}

#[test]
fn a_linter_in_the_test_script_does_not_spoil_red_and_still_guards_what_lands() {
    let project = Project::with_suite("", ONE_TASK);
    let test = |name: &str| {
        format!(
            r#"require("node:test")("{name}", () => require("node:assert").ok(require("..").{name}));"#
        )
    };
    project
        .write(
            "package.json",
            r#"{"scripts": {"test": "npm run lint && node --test", "lint": "sh lint.sh"}}"#,
        )
        .write("lint.sh", "! grep var index.js && { test ! -e test/two.js || grep two index.js; }")
        .write("index.js", "exports.one = 1;\n")
        .write("test/one.js", &test("one"));
    project.commit_with_own_configuration().says("check: npm run lint (from package.json)");
    project
        .member(TEST_AUTHOR, "a", &format!("echo '{}' >test/two.js", test("two")))
        .member(IMPLEMENTER, "a.1", "echo 'var two = exports.two = 2;' >>index.js")
        .member(IMPLEMENTER, "a", "printf 'exports.one = 1;\\nexports.two = 2;\\n' >index.js");
    project.run().exits(0).says("lint");
    assert!(!project.git(&["show", "exec-lead/slugs:index.js"]).contains("var"));
}

#[test]
fn the_checkouts_virtual_environment_serves_and_a_new_dependency_reaches_the_suite() {
    let project = Project::with_suite("", ONE_TASK);
    let test = |module: &str| {
        format!(
            "import unittest\nclass Test(unittest.TestCase):\n    def test(self): import {module}\n"
        )
    };
    project
        .write(".gitignore", ".venv\n")
        .write("requirements.txt", "")
        .write("test_old.py", &test("only_in_venv"))
        .write_side("wheel/added.py", "")
        .write_side(
            "wheel/added-1.dist-info/METADATA",
            "Metadata-Version: 2.1\nName: added\nVersion: 1\n",
        )
        .write_side("wheel/added-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        .write_side("wheel/added-1.dist-info/RECORD", "");
    project.sh(
        "python3 -m venv --without-pip .venv; touch \"$(echo .venv/lib/*/site-packages)/only_in_venv.py\"
         cd \"$SIDE/wheel\"; python3 -m zipfile -c ../added-1-py3-none-any.whl *",
    );
    project.commit_with_own_configuration().says("for unittest").says("your .venv");
    project.member(TEST_AUTHOR, "a", &format!("echo '{}' >test_new.py", test("added"))).member(
        IMPLEMENTER,
        "a",
        "echo \"$SIDE/added-1-py3-none-any.whl\" >requirements.txt",
    );
    project.run().exits(0);
    assert_eq!(project.sh("ls .venv/lib/*/site-packages").trim(), "only_in_venv.py");
}
