//! `task group`: changing a proof's tasks and kind after intake.

use crate::harness::*;

const THREE: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}\n- {id: c, title: C}";

#[test]
fn a_task_that_is_only_green_with_the_next_lands_once_they_are_grouped() {
    let project = Project::new(THREE);
    project.configure("[run]\nmax_attempts = 1");
    project.member(TESTER, "a", "usual; echo 'test -f src/b' > tests/both.sh");
    assert_ne!(project.run().json()["status"], "complete");
    project.lead(&["task", "group", ITEM, "b", "a"]).exits(0).says("a, b: now share one proof");
    project.lead(&["task", "group", ITEM, "a", "b"]).exits(0).says("It is so already");
    project.commit().lead(&["refresh", ITEM]).exits(0);
    project.lead(&["run", ITEM]).exits(0);
    assert_eq!(project.commits()[..2], ["a,b test-implementer", "a,b implement-plan"]);
    project.lead(&["task", "group", ITEM, "b", "c"]).exits(1).says("task b is landed");
}

#[test]
fn a_group_can_be_taken_apart_and_given_another_kind() {
    let project =
        Project::new("- {id: a, title: A, covers: [R1], group: g}\n- {id: b, title: B, group: g}");
    project.lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["task", "group", ITEM, "b", "--tests=existing"]).exits(0);
    project.lead(&["run", ITEM]).exits(0);
    assert_eq!(project.commits(), ["a test-implementer", "a implement-plan", "b implement-plan"]);
}

#[test]
fn a_group_that_would_wait_for_itself_is_refused() {
    let project = Project::new(THREE);
    project.lead(&["intake", HANDOFF]).exits(0);
    let before = project.state();
    project.lead(&["task", "group", ITEM, "a", "c"]).exits(1).says("between its members: b");
    project.lead(&["task", "group", ITEM, "a", "z"]).exits(2).says("has no task `z`");
    assert_eq!(project.state(), before);
}

#[test]
fn waiting_tasks_are_grouped_during_a_run_and_one_under_way_is_not() {
    let project = Project::new(THREE);
    project.member(TESTER, "a", "signal started; await go; usual");
    let run = project.start();
    project.wait_for("started");
    project.lead(&["task", "group", ITEM, "a", "b"]).exits(4).says("task a is being worked on");
    project.lead(&["task", "group", ITEM, "b", "c"]).exits(0);
    project.signal("go");
    run.finish().exits(0);
    assert_eq!(project.commits()[2..], ["b,c test-implementer", "b,c implement-plan"]);
}
