//! A person revises the plan of an item that has been worked on.

use serde_json::json;

use crate::harness::*;

fn commit_checklist(project: &Project, titles: &[&str]) {
    let boxes: String = titles.iter().map(|title| format!("- [ ] {title}\n")).collect();
    project.write("PLAN.md", &format!("# Work\n\n{boxes}")).commit();
}

/// An item that `new` has drafted from a checklist, whose tasks are numbered by position.
fn from_checklist(titles: &[&str]) -> Project {
    let project = Project::new("- {id: unused, title: Unused}");
    project.git(&["rm", "--quiet", HANDOFF]);
    commit_checklist(&project, titles);
    project.lead(&["new", ITEM, "--from", "PLAN.md"]).exits(0);
    project.commit();
    project
}

fn assert_verify_and_check_pass(project: &Project) {
    let verified = project.lead(&["verify", ITEM, "--json"]).exits(0).json();
    assert_eq!(verified["findings"], json!([]));
    project.git(&["switch", "--quiet", BRANCH]);
    project.lead(&["check", "--base", "main"]).exits(0);
    project.git(&["switch", "--quiet", "main"]);
}

#[test]
fn an_inserted_task_is_worked_on_and_the_others_keep_their_proofs_whichever_command_takes_it_in() {
    for (command, argument, code) in
        [("intake", HANDOFF, 0), ("run", HANDOFF, 0), ("refresh", ITEM, 0), ("land", ITEM, 1)]
    {
        let project = from_checklist(&["Add a total", "Update the README"]);
        project.run().exits(0);
        let earlier = project.calls().len();
        commit_checklist(&project, &["Add a median", "Add a total", "Update the README"]);
        project.lead(&[command, argument]).exits(code);
        let report = project.lead(&["run", ITEM, "--json"]).exits(0).json();
        assert_eq!(
            project.calls()[earlier..],
            ["test-implementer.1-2.1", "implement-plan.1-2.1", "validate-plan..2"]
        );
        assert!(project.brief(IMPLEMENTER, "1-2", 1).contains("Task 1-2: Add a median"));
        assert_eq!(report["coverage_map"]["1"]["text"], "Add a total");
        assert_eq!(report["coverage_map"]["1"]["tasks"], json!(["1"]));
        project.lead(&["status", ITEM]).says("Add a total [2 in the plan]");
        assert_verify_and_check_pass(&project);
    }
}

#[test]
fn a_renumbered_task_keeps_the_files_that_it_may_change() {
    let project = Project::new(
        "- {id: 1, title: Build, covers: [R1], may_change: [.github/workflows/ci.yml]}",
    );
    project.member(
        IMPLEMENTER,
        "1",
        "usual; mkdir -p .github/workflows; touch .github/workflows/ci.yml",
    );
    project.run().exits(0);
    project
        .plan(
            "- {id: 1, title: First}
             - {id: 2, title: Build, covers: [R1], may_change: [.github/workflows/ci.yml]}",
        )
        .commit();
    project.run().exits(0);
    assert_eq!(project.states(), "1-2:landed 1:landed");
    assert_verify_and_check_pass(&project);
}

#[test]
fn a_checkbox_with_other_words_is_new_work_and_its_must_have_waits_for_it() {
    let project = from_checklist(&["Add a separator keyword"]);
    project.run().exits(0);
    commit_checklist(&project, &["Let callers choose the delimiter"]);
    project.lead(&["land", ITEM]).exits(1).says("must-have 1 is not covered");
    assert_eq!(project.states(), "1-2:ready 1:landed");

    let report = project.lead(&["run", ITEM, "--json"]).exits(0).json();
    assert!(project.brief(TEST_AUTHOR, "1-2", 1).contains("## No longer in the plan"));
    assert_eq!(report["coverage_map"]["1"]["text"], "Let callers choose the delimiter");
    assert_eq!(report["coverage_map"]["1"]["tasks"], json!(["1-2"]));
    assert_verify_and_check_pass(&project);

    project.lead(&["task", "rollback", ITEM, "1"]).exits(0);
    assert_eq!(project.states(), "1-2:landed", "nobody is to do the old words again");
}

#[test]
fn a_reworded_named_task_gets_a_proof_of_its_own_which_a_rollback_takes_back() {
    let project =
        Project::new("- {id: a, title: Join with dashes, covers: [R1]}\n- {id: b, title: B}");
    project.run().exits(0);
    project.edit(PLAN_FILE, "dashes", "dots").commit();
    project.lead(&["refresh", ITEM]).exits(0).says("task a is changed, and is done again");
    assert_eq!(project.states(), "a:ready b:landed");
    let report = project.report();
    assert_eq!(report["coverage_map"]["R1"]["tests"], json!([]));
    assert_eq!(report["tasks"][0]["test_first"]["red_seen"], false);

    let checkpoint = project.git(&["rev-parse", BRANCH]);
    project.member(TEST_AUTHOR, "a", "echo 'grep -q dots src/a' >tests/dots.sh");
    project.member(IMPLEMENTER, "a", "echo dots >src/a").lead(&["run", ITEM]).exits(0);
    let brief = project.brief(TEST_AUTHOR, "a", 2);
    assert!(brief.contains("Task a: Join with dots") && brief.contains("Join with dashes"));
    assert_eq!(project.attempts(IMPLEMENTER, "b"), 1);
    assert_verify_and_check_pass(&project);

    project.lead(&["rollback", ITEM, "--to", &checkpoint]).exits(0);
    assert_eq!(project.states(), "a:ready b:landed");
}

#[test]
fn unfinished_work_is_kept_when_its_task_moves_in_the_plan() {
    let project = from_checklist(&["Add a total"]);
    project.member(IMPLEMENTER, "1", "exit 1").run().exits(1);
    commit_checklist(&project, &["Add a median", "Add a total"]);
    project.member(IMPLEMENTER, "1", "usual").run().exits(0);
    assert_eq!(project.attempts(TEST_AUTHOR, "1"), 1);
    assert_eq!(project.attempts(TEST_AUTHOR, "1-2"), 1);
    assert_verify_and_check_pass(&project);
}

#[test]
fn after_a_reordering_only_the_task_in_conflict_with_the_target_is_done_again() {
    let project = Project::completed(TWO_TASKS);
    project.plan(&format!("- {{id: b, title: B}}\n{ONE_TASK}")).write("src/a", "theirs\n").commit();
    project.lead(&["refresh", ITEM]).exits(1);
    project.write("docs/spec.md", &(project.read("docs/spec.md") + "More.\n")).commit();
    project.run().exits(0);
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 2);
    assert_eq!(project.attempts(IMPLEMENTER, "b"), 1);
}
