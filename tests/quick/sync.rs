//! `sync`: what another clone gets.

use serde_json::json;

use crate::harness::*;

#[test]
fn a_fresh_clone_gets_the_state_branch_notes_and_proofs_with_one_sync() {
    let team = Team::new(ONE_TASK);
    team.first.run().exits(0);
    let clone = team.clone_as("second");
    clone.lead(&["status", ITEM]).exits(2).says("git exec-lead sync");
    assert_eq!(clone.lead(&["sync", "--json"]).exits(0).json()["received"], json!([ITEM]));

    let own_refs = |clone: &Project| {
        clone.sh(
            "git for-each-ref refs/exec-lead refs/notes refs/heads/exec-lead | grep -v /attempts/",
        )
    };
    assert_eq!(own_refs(&clone), own_refs(&team.first));
    assert_eq!(clone.report(), team.first.report());
    assert_eq!(team.branch(), clone.tip());
    assert!(clone.git(&["log", "-1", "--notes=exec-lead", BRANCH]).contains("requirements"));
    assert_eq!((clone.calls().len(), clone.read_side("suite-runs")), (0, String::new()));
    team.git(&["fsck", "--strict"]);
}

#[test]
fn with_no_state_or_no_remote_sync_says_so() {
    let project = Project::new(ONE_TASK);
    project.lead(&["sync"]).exits(2).says("git remote add");
    project.git(&["init", "--quiet", "--bare", "../empty.git"]);
    project.lead(&["sync", "../empty.git"]).exits(0).says("has any state");
    project.lead(&["sync", "../nowhere.git"]).exits(2).says("cannot fetch from");
}

#[test]
fn committing_a_report_shows_the_warnings_of_its_fetch() {
    let team = Team::new(ONE_TASK);
    let other = team.clone_as("second");
    other.member(
        TEST_AUTHOR,
        "a",
        "result '{status: FAIL, defects: [{class: prep, summary: No}]}'",
    );
    other.lead(&["run", HANDOFF, "--offline"]).exits(1);
    team.first.run().exits(0);
    other.sync();
    team.first.lead(&["report", ITEM, "--commit"]).exits(0).says("set aside");
}

#[test]
fn a_reviewers_commit_that_the_suite_refuses_stays_on_the_remote_while_other_work_lands() {
    let project = Project::new(TWO_TASKS);
    project.configure(ONE_ATTEMPT).member(IMPLEMENTER, "b.1", "exit 1");
    let team = Team::of(project);
    team.first.run();
    let reviewer = team.clone_as("reviewer");
    reviewer.sh(&format!(
        "git switch -q {BRANCH}; git rm -q src/base; git commit -qm Break; git push -q"
    ));
    let theirs = team.branch();

    team.first.lead(&["task", "retry", ITEM, "b"]).exits(0);
    let ran = team.first.lead(&["run", ITEM]).says("breaks the suite");
    assert_eq!(team.first.landed("src/b").as_deref(), Some("b\n"));
    assert_eq!(team.branch(), theirs, "{}", ran.stderr);

    team.first
        .lead(&["task", "skip", ITEM, &format!("commit-{theirs:.7}"), "--reason", "No"])
        .exits(0);
    team.first.sync();
    assert_eq!(team.branch(), team.first.tip());
}
