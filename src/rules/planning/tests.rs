//! Proposals and selections, from the text of a plan.

use super::*;
use crate::formats::plan::read;
use crate::model::files::MemoryFiles;

fn prepared(text: &str, selection: &[&str], overrides: &[(&str, &str)]) -> Plan {
    let mut plan =
        read(&MemoryFiles::from_iter([("p.md", text)]), &"p.md".parse().unwrap()).unwrap();
    let selection: Vec<String> = selection.iter().map(|name| (*name).to_owned()).collect();
    let entry = |(id, keys): &(&str, &str)| TaskOverride {
        task: id.parse().unwrap(),
        keys: serde_json::from_str(keys).unwrap(),
        line: 1,
    };
    let overrides: Vec<TaskOverride> = overrides.iter().map(entry).collect();
    assert!(prepare(&mut plan, &selection, &overrides).is_empty());
    plan
}

/// Each open task as `id:kind@group`.
fn proposals(plan: &Plan) -> String {
    let task = |task: &Task| {
        let group =
            task.group.as_ref().and_then(|name| name.trim_end_matches(')').rsplit('(').next());
        let group = group.map(|ids| format!("@{ids}")).unwrap_or_default();
        format!("{}:{}{group}", task.id, task.tests)
    };
    plan.tasks.iter().filter(|task| task.is_open()).map(task).collect::<Vec<_>>().join(" ")
}

fn of(text: &str) -> String {
    proposals(&prepared(text, &[], &[]))
}

#[test]
fn a_task_is_auto_unless_its_title_plainly_says_otherwise() {
    for (title, kind) in [
        ("Initialize the Node.js project", "bootstrap"),
        ("Set up testing infrastructure", "bootstrap"),
        ("Implement the parser and its tests", "auto"),
        ("Verify the signature of webhooks", "auto"),
        ("Run tests on Python 3.13", "auto"),
        ("Publish an event when a loan ends", "auto"),
        ("Monitor the queue's length", "auto"),
        ("Verify that all tests pass", "check"),
        ("Validate the input", "auto"),
        ("Implement manual fix guidance", "auto"),
        ("Add a test runner adapter", "auto"),
        ("Ensure that titles are trimmed", "auto"),
        ("Write unit tests for the parser", "auto"),
        ("Update the README", "auto"),
        ("Add list styles in app.css", "auto"),
        ("Refactor the store", "auto"),
        ("Run the linter and fix what it finds", "auto"),
        ("Checkpoint - Ensure all tests pass", "check"),
        ("Run the full test suite", "check"),
        ("Run full test suite and resolve regressions", "check"),
        ("Run the tests and fix any failures", "check"),
        ("Run `cargo test`", "check"),
        ("Run `cargo fmt --check`", "check"),
        ("Run `cargo fmt`", "auto"),
        ("Run `go mod tidy`", "auto"),
        ("1.2.0", "auto"),
        ("All tests pass", "check"),
        ("`npm run build` succeeds", "check"),
        ("Make sure the build is green", "check"),
        ("Commit the changes", "check"),
        ("Make the parser's tests pass", "auto"),
        ("Fix the regression in sorting", "auto"),
        ("Fix any failing tests", "auto"),
        ("Ensure test coverage is above 80%", "auto"),
        ("Create a pull request template parser", "auto"),
        ("Commit and open a PR", "manual"),
        ("Code review", "manual"),
        ("Test on iOS and Android", "manual"),
        ("Manually try the dialog", "manual"),
        ("Publish to the registry", "manual"),
    ] {
        assert_eq!(of(&format!("- [ ] {title}")), format!("1:{kind}"), "{title}");
    }
}

#[test]
fn code_shares_a_proof_with_its_test_task_on_either_side() {
    let after = "- [ ] Add loans\n- [ ] Write tests for loans\n- [ ] Add fines\n";
    assert_eq!(of(after), "1:auto@1..2 2:auto@1..2 3:auto");
    let before = "- [ ] Add loans\n- [ ] Write a failing test for fines\n- [ ] Add fines\n";
    assert_eq!(of(before), "1:auto 2:auto@2..3 3:auto@2..3");
}

#[test]
fn a_test_task_of_a_checklist_that_is_about_something_else_stays_apart() {
    assert_eq!(of("- [ ] Add loans\n- [ ] Add tests for fines\n"), "1:auto 2:auto");
    assert_eq!(of("- [ ] Add loans\n- [ ] Add unit tests for them\n"), "1:auto@1..2 2:auto@1..2");
}

#[test]
fn a_task_whose_other_half_is_ticked_joins_no_group() {
    assert_eq!(
        of("- [x] Add loans\n- [ ] Write tests for loans\n- [ ] Add fines\n"),
        "2:auto 3:auto"
    );
    assert_eq!(of("- [x] Write failing tests for loans\n- [ ] Add loans\n"), "2:auto");
}

#[test]
fn a_phase_is_one_group_across_ticked_tasks_but_not_across_a_person() {
    let text = "## Phase 1\n- [ ] T1 Add a\n- [x] T2 Add b\n- [ ] T3 Add c\n- [ ] T4 Manually try it\n\
        - [ ] T5 Add d\n## Phase 2\n- [ ] T6 Add e\n";
    assert_eq!(of(text), "T1:auto@T1..T3 T3:auto@T1..T3 T4:manual T5:auto T6:auto");
}

#[test]
fn groups_that_would_wait_for_each_other_are_not_proposed() {
    let tasks = "- [ ] 1. A\n- [ ] 1.1 Add a\n- [ ] 1.2 Add b\n- [ ] 2. B\n- [ ] 2.1 Add c\n- [ ] 2.2 Add d\n";
    assert_eq!(of(tasks).matches('@').count(), 4);
    let waves = r#"{"waves": [{"tasks": ["1.1", "2.1"]}, {"tasks": ["1.2", "2.2"]}]}"#;
    assert_eq!(
        of(&format!("{tasks}\n```json\n{waves}\n```\n")),
        "1.1:auto 1.2:auto 2.1:auto 2.2:auto"
    );
}

#[test]
fn a_selection_names_phases_links_or_ids_and_opens_an_optional_task() {
    let text = "## Phase 1: A\n- [ ] T1 Add a\n## Phase 2: B\n- [ ] T2 [US1] Add b\n## Phase 3\n- [~] T3 Add c\n";
    assert_eq!(proposals(&prepared(text, &["phase 1"], &[])), "T1:auto");
    assert_eq!(proposals(&prepared(text, &["US1", "T3"], &[])), "T2:auto T3:auto");
}

#[test]
fn the_handoff_has_the_last_word() {
    let text = "- [ ] Add loans\n- [ ] Write tests for loans\n";
    let apart = [("2", r#"{"group": "none", "tests": "existing"}"#)];
    assert_eq!(proposals(&prepared(text, &[], &apart)), "1:auto@1..2 2:existing");
    assert_eq!(proposals(&prepared(text, &[], &[("1", r#"{"mark": "done"}"#)])), "2:auto");
}
