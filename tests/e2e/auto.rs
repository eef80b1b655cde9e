//! Everyday changes that land as one task, with no person's help and no kind of proof stated.

use crate::harness::*;

const AUTO_TASK: &str = "- {id: a, title: A, covers: [R1], tests: auto}";

fn verify_and_check(project: &Project) {
    project.lead(&["verify", ITEM]).exits(0);
    project.git(&["checkout", "--quiet", BRANCH]);
    project.lead(&["check", "--base", "main"]).exits(0);
}

#[test]
fn a_task_without_tests_lands_and_the_validator_and_the_reviewer_see_why() {
    let project = Project::new(AUTO_TASK);
    project.member(TEST_AUTHOR, "a", "result '{status: PASS, untestable: It is only prose}'");
    let report = project.run().exits(0).json();
    assert_eq!(report["without_red"][0]["basis"], "no-new-test");
    assert_eq!(report["coverage_map"]["R1"]["grade"], "no-new-test");
    for brief in ["implement-plan.a.1", "validate-plan..1"] {
        let text = std::fs::read_to_string(project.side.join("briefs").join(brief)).unwrap();
        assert!(text.contains("It is only prose"), "{text}");
    }
    for format in ["markdown", "html", "pull-request"] {
        let shown = project.lead(&["report", ITEM, "--format", format]).exits(0);
        shown.says("Landed without a red test").says("It is only prose");
    }
    verify_and_check(&project);
}

#[test]
fn a_disputed_old_test_is_changed_by_the_test_author_who_sees_the_implementers_work() {
    let project = Project::new("- {id: a, title: A, covers: [R1], tests: existing}");
    let rename = "mv src/base src/renamed";
    project.member(
        IMPLEMENTER,
        "a.1",
        &format!("{rename}; result '{{status: FAIL, dispute: base.sh names the old file}}'"),
    );
    project.member(IMPLEMENTER, "a.2", rename);
    project.member(
        TEST_AUTHOR,
        "a",
        "grep -q src/renamed \"$EXEC_LEAD_BRIEF\"; echo 'test -f src/renamed' >tests/base.sh",
    );
    let report = project.run().exits(0).json();
    assert_eq!(report["coverage_map"]["R1"]["grade"], "red-to-green");
    verify_and_check(&project);
}

#[test]
fn changed_test_settings_land_and_are_flagged_if_the_old_ones_pass_too() {
    let project = Project::new(AUTO_TASK);
    project.member(IMPLEMENTER, "a", "usual; echo '[pytest]' >pytest.ini");
    project.run().exits(0);
    project
        .lead(&["report", ITEM, "--format", "pull-request"])
        .says("Changed test settings")
        .says("pytest.ini");
    verify_and_check(&project);
    project.lead(&["check", "--base", "main"]).says("it changes how the tests are run");
}

#[test]
fn new_test_settings_may_not_pass_the_tests_without_the_code() {
    let project = Project::new(AUTO_TASK);
    project.member(TEST_AUTHOR, "a", "echo 'test -f src/a || test -f pytest.ini' >tests/a.sh");
    project.member(IMPLEMENTER, "a.1", "usual; echo '[pytest]' >pytest.ini");
    project.member(IMPLEMENTER, "a.2", "rm pytest.ini");
    project.run().exits(0);
    let brief = project.brief(IMPLEMENTER, "a", 2);
    assert!(brief.contains("with the new pytest.ini, the task's tests pass without its code"));
}

#[test]
fn a_manifest_may_get_new_test_settings_and_something_that_the_code_needs() {
    let project = Project::new(AUTO_TASK);
    project.write("package.json", r#"{"scripts": {"test": "jest"}}"#).commit();
    project.member(TEST_AUTHOR, "a", "echo 'grep -q left-pad package.json' >tests/a.sh");
    let manifest = r#"{"scripts": {"test": "jest --ci"}, "dependencies": {"left-pad": "1"}}"#;
    project.member(IMPLEMENTER, "a", &format!("echo '{manifest}' >package.json"));
    let report = project.run().exits(0).json();
    assert_eq!(report["coverage_map"]["R1"]["grade"], "red-to-green");
    project.lead(&["report", ITEM, "--format", "pull-request"]).says("Changed test settings");
}

#[test]
fn new_tests_that_are_all_skipped_are_named_to_the_validator_and_the_reviewer() {
    let project = Project::with_suite(PYTEST_SUITE, AUTO_TASK);
    project.write("tests/test_old.py", "def test_old(): pass\n").commit();
    let skipped = "printf 'import pytest\\n@pytest.mark.skip\\ndef test_later(): assert 0\\n'";
    project.member(TEST_AUTHOR, "a", &format!("{skipped} >>tests/test_old.py"));
    let report = project.run().exits(0).json();
    assert_eq!(report["without_red"][0]["skipped_tests"][0], "tests/test_old.py::test_later");
    assert!(project.brief(VALIDATOR, "", 1).contains("new, but skipped"));
    for format in ["markdown", "html", "pull-request"] {
        project.lead(&["report", ITEM, "--format", format]).exits(0).says("new, but skipped");
    }
}

#[test]
fn a_rust_module_moves_with_its_inline_tests_which_keep_their_credit() {
    let tasks = format!("{AUTO_TASK}\n- {{id: b, title: B, tests: auto}}");
    let project = Project::with_suite("[test]\nrunner = \"cargo\"\n", &tasks);
    project.write(
        "Cargo.toml",
        "[package]\nname = \"slug\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
    );
    project.write("src/lib.rs", "pub mod old;\n");
    project
        .write(
            "src/old.rs",
            "pub fn one() -> u8 { 0 }\n#[test] fn small() { assert!(one() < 9); }\n",
        )
        .commit();
    project.member(
        TEST_AUTHOR,
        "a",
        "echo '#[test] fn is_one() { assert_eq!(one(), 1); }' >>src/old.rs",
    );
    project.member(IMPLEMENTER, "a", "sed 's/{ 0 }/{ 1 }/' src/old.rs >new; mv new src/old.rs");
    project.member(TEST_AUTHOR, "b", "result '{status: PASS, untestable: It only moves}'");
    project.member(IMPLEMENTER, "b", "mv src/old.rs src/new.rs; echo 'pub mod new;' >src/lib.rs");
    let report = project.run().exits(0).json();
    assert_eq!(report["coverage_map"]["R1"]["grade"], "red-to-green");
    assert_eq!(report["coverage_map"]["R1"]["tests"][0], "src/lib.rs::new::is_one");
    project.lead(&["verify", ITEM]).exits(0);
    project.lead(&["task", "rollback", ITEM, "b"]).exits(0);
}

#[test]
fn an_implementer_cannot_change_a_doctest_in_bytes_that_are_not_utf8() {
    let project =
        Project::with_suite(PYTEST_SUITE, "- {id: a, title: A, covers: [R1], tests: existing}");
    project.write("pytest.ini", "[pytest]\naddopts = --doctest-modules\n");
    let source = |letter: u8| {
        [b"# coding: latin-1\n\"\"\"\n>>> len('".as_slice(), &[letter], b"')\n1\n\"\"\"\n"].concat()
    };
    std::fs::write(project.root.join("names.py"), source(0xe9)).unwrap();
    std::fs::write(project.side.join("changed.py"), source(0xe8)).unwrap();
    project.commit();
    let change = format!("cp '{}' names.py", project.side.join("changed.py").display());
    project.member(IMPLEMENTER, "a.1", &change);
    project.run().exits(0);
    assert!(project.brief(IMPLEMENTER, "a", 2).contains("bytes that are not UTF-8"));
}
