//! A person revises the plan of an item that has been worked on.

use serde_json::json;

use crate::harness::*;

fn replan(project: &Project, titles: &[&str]) {
    let boxes: String = titles.iter().map(|title| format!("- [ ] {title}\n")).collect();
    project.write("PLAN.md", &format!("# Work\n\n{boxes}")).commit();
}

/// An item that `new` has drafted from a checklist.
fn checklist(titles: &[&str]) -> Project {
    let project = Project::new("- {id: unused, title: Unused}");
    project.git(&["rm", "--quiet", HANDOFF]);
    replan(&project, titles);
    project.lead(&["new", ITEM, "--from", "PLAN.md"]).exits(0);
    project.commit();
    project
}

fn passes_both_guards(project: &Project) {
    let verified = project.lead(&["verify", ITEM, "--json"]).exits(0).json();
    assert_eq!(verified["findings"], json!([]));
    project.git(&["switch", "--quiet", BRANCH]);
    project.lead(&["check", "--base", "main"]).exits(0);
    project.git(&["switch", "--quiet", "main"]);
}

#[test]
fn an_inserted_task_is_worked_on_and_the_others_keep_their_proofs_however_it_is_taken_in() {
    let ways: [(&[&str], i32); 4] = [
        (&["intake", HANDOFF], 0),
        (&["run", HANDOFF], 0),
        (&["refresh", ITEM], 0),
        (&["land", ITEM], 1),
    ];
    for (command, code) in ways {
        let project = checklist(&["Add a total", "Update the README"]);
        project.run().exits(0);
        let earlier = project.calls().len();
        replan(&project, &["Add a median", "Add a total", "Update the README"]);
        project.lead(command).exits(code);
        let report = project.lead(&["run", ITEM, "--json"]).exits(0).json();
        assert_eq!(
            project.calls()[earlier..],
            ["test-implementer.1-2.1", "implement-plan.1-2.1", "validate-plan..2"]
        );
        assert!(project.brief(CODER, "1-2", 1).contains("Task 1-2: Add a median"));
        assert_eq!(report["coverage_map"]["1"]["text"], "Add a total");
        assert_eq!(report["coverage_map"]["1"]["tasks"], json!(["1"]));
        project.lead(&["status", ITEM]).says("Add a total [2 in the plan]");
        passes_both_guards(&project);
    }
}

#[test]
fn check_gives_a_renumbered_task_its_own_grant() {
    let project = Project::new(
        "- {id: 1, title: Build, covers: [R1], may_change: [.github/workflows/ci.yml]}",
    );
    project.member(CODER, "1", "usual; mkdir -p .github/workflows; touch .github/workflows/ci.yml");
    project.run().exits(0);
    project
        .plan(
            "- {id: 1, title: First}
             - {id: 2, title: Build, covers: [R1], may_change: [.github/workflows/ci.yml]}",
        )
        .commit();
    project.run().exits(0);
    assert_eq!(project.states(), "1-2:landed 1:landed");
    passes_both_guards(&project);
}

#[test]
fn a_reworded_checkbox_is_new_work_and_its_must_have_waits_for_it() {
    let project = checklist(&["Add a separator keyword"]);
    project.run().exits(0);
    replan(&project, &["Add a delimiter keyword"]);
    project.lead(&["land", ITEM]).exits(1).says("must-have 1 is not covered");
    assert_eq!(project.states(), "1-2:ready 1:landed");

    let report = project.lead(&["run", ITEM, "--json"]).exits(0).json();
    assert!(project.brief(TESTER, "1-2", 1).contains("## No longer in the plan"));
    assert_eq!(report["coverage_map"]["1"]["text"], "Add a delimiter keyword");
    assert_eq!(report["coverage_map"]["1"]["tasks"], json!(["1-2"]));
    passes_both_guards(&project);

    project.lead(&["task", "rollback", ITEM, "1"]).exits(0);
    assert_eq!(project.states(), "1-2:landed", "nobody is to do the old words again");
}

#[test]
fn a_reworded_named_task_gets_a_proof_of_its_own_which_a_rollback_takes_back() {
    let project =
        Project::new("- {id: a, title: Join with dashes, covers: [R1]}\n- {id: b, title: B}");
    project.run().exits(0);
    project.edit("docs/plan.yaml", "dashes", "dots").commit();
    project.lead(&["refresh", ITEM]).exits(0).says("task a is changed, and starts again");
    assert_eq!(project.states(), "a:ready b:landed");
    let report = project.report();
    assert_eq!(report["coverage_map"]["R1"]["tests"], json!([]));
    assert_eq!(report["tasks"][0]["test_first"]["red_seen"], false);

    let checkpoint = project.git(&["rev-parse", BRANCH]);
    project.member(TESTER, "a", "echo 'grep -q dots src/a' >tests/dots.sh");
    project.member(CODER, "a", "echo dots >src/a").lead(&["run", ITEM]).exits(0);
    let brief = project.brief(TESTER, "a", 2);
    assert!(brief.contains("Task a: Join with dots") && brief.contains("Join with dashes"));
    assert_eq!(project.attempts(CODER, "b"), 1);
    passes_both_guards(&project);

    project.lead(&["rollback", ITEM, "--to", &checkpoint]).exits(0);
    assert_eq!(project.states(), "a:ready b:landed");
}

#[test]
fn work_in_flight_survives_a_move() {
    let project = checklist(&["Add a total"]);
    project.member(CODER, "1", "exit 1").run().exits(1);
    replan(&project, &["Add a median", "Add a total"]);
    project.member(CODER, "1", "usual").run().exits(0);
    assert_eq!((project.attempts(TESTER, "1"), project.attempts(TESTER, "1-2")), (1, 1));
    passes_both_guards(&project);
}

#[test]
fn an_attestation_and_a_proposal_hold_only_for_the_words_that_they_were_given_for() {
    let project = Project::new(
        "- {id: a, title: Sum, covers: [R1], needs: []}
         - {id: m, title: Look at the page, tests: manual, needs: []}",
    );
    project.member(TESTER, "a.1", "result '{status: PASS, already_done: It sums}'").run().exits(3);
    project.lead(&["task", "attest", ITEM, "m", "--by", "Ann"]).exits(0);
    project.edit("docs/plan.yaml", "Sum", "Multiply").edit("docs/plan.yaml", "page", "printout");
    project.commit().lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["task", "approve", ITEM]).exits(1).says("nothing waits for approval");
    project.run().exits(3);
    assert_eq!(project.states(), "a:landed m:manual");
}

#[test]
fn reordered_work_that_the_target_contradicts_is_done_again_in_the_order_that_it_landed() {
    let (a, b) = ("- {id: a, title: A, covers: [R1]}", "- {id: b, title: B}");
    let project = Project::new(&format!("{a}\n{b}"));
    project.run().exits(0);
    project.plan(&format!("{b}\n{a}")).write("src/a", "theirs\n").commit();
    project.lead(&["refresh", ITEM]).exits(1);
    project.write("docs/spec.md", &(project.read("docs/spec.md") + "More.\n")).commit();
    project.run().exits(0);
    assert_eq!((project.attempts(CODER, "a"), project.attempts(CODER, "b")), (2, 1));
}
