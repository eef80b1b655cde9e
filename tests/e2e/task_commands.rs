//! `task`: each subcommand reaches the item, also during a run.

use crate::harness::*;

#[test]
fn tasks_are_added_approved_skipped_and_attested() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], tests: existing}
         - {id: later, title: Later, needs: []}
         - {id: look, title: Look, tests: manual, needs: []}",
    );
    project.lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["task", "approve", ITEM]).exits(1).says("nothing waits for approval");
    project.sh("git exec-lead task add slugs mine --title Mine --covers R2 --reason 'I forgot it'
         git exec-lead task add slugs extra --title Extra --tests check --reason 'To be sure'");
    assert_eq!(project.states(), "a:ready later:ready look:manual mine:ready extra:blocked");

    project.lead(&["task", "approve", ITEM]).exits(0);
    project.lead(&["task", "skip", ITEM, "later", "--reason", "Next time"]).exits(0);
    project.lead(&["task", "attest", ITEM, "look", "--by", "the release manager"]).exits(0);
    project.run().exits(0).says("I forgot it").says("Next time").says("the release manager");
    assert_eq!(project.states(), "a:landed later:skipped look:landed mine:landed extra:landed");
}

#[test]
fn a_message_or_parking_ends_a_running_member_and_keeps_its_files() {
    let project = Project::new(ONE_TASK);
    project.configure("[run]\nmax_attempts = 1");
    project.member(IMPLEMENTER, "a.1", "touch src/one; signal one; sleep 600");
    project.member(IMPLEMENTER, "a.2", "touch src/two; signal two; sleep 600");
    let lead = project.start();
    project.wait_for("one");
    project.lead(&["task", "message", ITEM, "a", "Mind the accents"]).exits(0);
    project.wait_for("two");
    assert!(project.brief(IMPLEMENTER, "a", 2).contains("Mind the accents"));

    project.lead(&["task", "park", ITEM, "a", "--reason", "not today"]).exits(0);
    lead.finish().exits(3);
    project.lead(&["task", "retry", ITEM, "a"]).exits(0);
    project.run().exits(0);
    assert!(project.landed("src/one").is_some());
    assert!(project.landed("src/two").is_some());
}

#[test]
fn layers_unknowns_steps_and_a_trackers_status_are_shown_and_prove_nothing() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], layer: data, points: 3, trace: {root_cause: An off-by-one}}
         - {id: b, title: B, layer: data, points: 1, tests: manual, covers: [R1], unknowns: [Which vendor?]}",
    );
    project.configure("[pace]\ndata = 'careful'").run().exits(3);
    let brief = project.brief(IMPLEMENTER, "a", 1);
    assert!(brief.contains("An off-by-one"), "{brief}");
    assert!(brief.to_lowercase().contains("careful"), "{brief}");

    let feed = r#"[{"task": "b", "id": "OPS-7", "status": "completed", "url": "x"}]"#;
    project
        .write_side("feed.json", feed)
        .sh(r#"git exec-lead task mirror slugs "$SIDE/feed.json""#);
    project.lead(&["task", "step", ITEM, "b", "verifying"]).exits(0);
    project.set_clock("2days", None);
    let status = project.status().to_string();
    for part in [
        r#""percent":75,"at_risk":true"#,
        "Which vendor?",
        "OPS-7",
        "verifying",
        r#""tracker_is_stale":true"#,
    ] {
        assert!(status.contains(part), "{part} in {status}");
    }
    assert_eq!(project.run().exits(3).json()["coverage_map"]["R1"]["covered"], false);
}

#[test]
fn a_task_that_is_only_green_with_the_next_lands_once_they_are_grouped() {
    let project = Project::new(&format!("{TWO_TASKS}\n- {{id: c, title: C, needs: [b]}}"));
    project.configure("[run]\nmax_attempts = 1");
    project.member(TEST_AUTHOR, "a", "usual; echo 'test -f src/b' > tests/both.sh");
    assert_ne!(project.run().json()["status"], "complete");

    let before = project.state();
    project.lead(&["task", "group", ITEM, "a", "c"]).exits(1).says("between its members: b");
    assert_eq!(project.state(), before);

    project.lead(&["task", "group", ITEM, "b", "a"]).exits(0).says("a, b: now share one proof");
    project.lead(&["task", "group", ITEM, "a", "b"]).exits(0).says("It is so already");
    project.lead(&["task", "group", ITEM, "c", "--tests=existing"]).exits(0);
    project.commit().lead(&["refresh", ITEM]).exits(0);
    project.lead(&["run", ITEM]).exits(0);
    assert_eq!(
        project.commits(),
        ["a,b test-implementer", "a,b implement-plan", "c implement-plan"]
    );
    project.lead(&["task", "group", ITEM, "b", "c"]).exits(1).says("task b is landed");
}

#[test]
fn waiting_tasks_can_be_grouped_during_a_run_and_one_under_way_cannot() {
    let project = Project::new(&format!("{TWO_TASKS}\n- {{id: c, title: C}}"));
    project.member(TEST_AUTHOR, "a", "signal started; await go; usual");
    let lead = project.start();
    project.wait_for("started");
    project.lead(&["task", "group", ITEM, "a", "b"]).exits(4).says("task a is being worked on");
    project.lead(&["task", "group", ITEM, "b", "c"]).exits(0);
    project.signal("go");
    lead.finish().exits(0);
    assert_eq!(project.commits()[2..], ["b,c test-implementer", "b,c implement-plan"]);
}
