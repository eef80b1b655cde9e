//! A stuck task holds up the tasks that depend on it, and not those that the plan only lists after it.

use crate::model::defect::DefectStatus;
use crate::model::event::Fact;
use crate::model::item::Status;
use crate::model::role::Role::{Implement, Test};
use crate::rules::defects;
use crate::rules::oversight::rollback;
use crate::rules::scenario::*;
use crate::rules::schedule::list_order;

const LIST: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}\n- {id: c, title: C}";

fn with_stuck_a(tasks: &str) -> Scenario {
    let mut scenario = Scenario::new(tasks);
    scenario.configure("[run]\nmax_attempts = 1").member(Test, "a.1", Work::crash());
    scenario
}

fn retry_a(scenario: &mut Scenario) -> &mut Scenario {
    let resolved = defects::changed(&scenario.defect(), DefectStatus::Resolved, "retried");
    scenario.record(vec![Fact::Retried { proof: Some(parse("a")) }, resolved]);
    scenario
}

#[test]
fn the_tasks_after_a_stuck_one_go_on_in_their_order_and_know_what_is_missing() {
    let mut scenario = with_stuck_a(LIST);
    scenario.hold("b: code").run();
    assert_eq!(scenario.states(), "a:blocked b:code c:waiting");
    scenario.release("b: code").hold("c: code").run();
    let missing = list_order::missing(scenario.item(), scenario.proof("c"));
    assert_eq!(Vec::from_iter(missing.iter().map(|task| task.id.as_str())), ["a"]);
    assert_eq!(scenario.release("c: code").run(), Status::Blocked);

    assert_eq!(retry_a(&mut scenario).run(), Status::Complete);
    assert_eq!(scenario.landed(), ["b", "c", "a"]);
}

#[test]
fn a_stated_dependency_holds_and_the_task_after_it_keeps_its_place_among_the_rest() {
    let mut scenario = with_stuck_a(
        "- {id: a, title: A, covers: [R1]}
         - {id: b, title: B}
         - {id: c, title: C, needs: [a, b]}
         - {id: d, title: D}",
    );
    scenario.hold("b: code").run();
    assert_eq!(scenario.states(), "a:blocked b:code c:waiting d:waiting");
    scenario.release("b: code").run();
    assert_eq!(scenario.states(), "a:blocked b:landed c:waiting d:landed");
}

#[test]
fn a_member_that_needs_the_missing_task_loses_no_attempt() {
    let blames_a =
        "{status: FAIL, defects: [{class: execution, severity: high, summary: No A, task: a}]}";
    for answer in ["{status: FAIL, needs: [a]}", blames_a] {
        let mut scenario = with_stuck_a(LIST);
        scenario.member(Test, "c.1", Work::answer(answer)).run();
        assert_eq!(scenario.states(), "a:blocked b:landed c:waiting");
        assert!(scenario.proof("c").failures.is_empty());
    }
}

#[test]
fn needing_a_task_that_is_not_missing_is_a_failed_attempt() {
    let mut scenario = Scenario::new(LIST);
    scenario.member(Test, "b", Work::answer("{status: FAIL, needs: [a, c, other]}")).run();
    assert_eq!(scenario.states(), "a:landed b:blocked c:landed");
}

#[test]
fn work_that_has_begun_does_not_wait_again_when_the_stuck_task_is_retried() {
    let mut scenario = with_stuck_a(LIST);
    scenario.hold("b: code").run();
    retry_a(&mut scenario).hold("a: code").release("b: code").run();
    assert_eq!(scenario.states(), "a:code b:landed c:landed");
}

#[test]
fn a_check_waits_for_a_stuck_task_and_nothing_passes_a_pause() {
    let mut scenario = with_stuck_a(
        "- {id: a, title: A, covers: [R1]}
         - {id: check, title: Check, tests: check}
         - {id: b, title: B}
         - {id: look, title: Look, tests: manual, pause: true, needs: [a]}
         - {id: c, title: C}",
    );
    scenario.run();
    assert_eq!(scenario.states(), "a:blocked check:waiting b:landed look:waiting c:waiting");
}

#[test]
fn a_plan_that_is_reordered_after_a_detour_still_runs() {
    let mut scenario = with_stuck_a(LIST);
    scenario.member(Implement, "c.1", Work::answer("{status: FAIL, needs: [a]}")).run();
    scenario.plan("- {id: b, title: B}\n- {id: c, title: C}\n- {id: a, title: A, covers: [R1]}");
    assert_eq!(scenario.run(), Status::Complete);
    assert_eq!(scenario.landed(), ["b", "c", "a"]);
}

#[test]
fn a_rollback_takes_the_tasks_that_only_follow_when_it_is_widened() {
    let mut scenario = Scenario::new(LIST);
    scenario.run();
    let narrow = rollback::of_task(scenario.item(), &parse("b"), "why").unwrap();
    assert_eq!(narrow.tasks, [parse("b")]);
    let wide = rollback::widened(scenario.item(), &narrow).unwrap();
    assert_eq!(wide.tasks, [parse("b"), parse("c")]);
    assert_eq!(rollback::widened(scenario.item(), &wide), None);
}

#[test]
fn a_dependency_on_a_parent_task_is_stated_too() {
    let mut scenario = Scenario::new(LIST);
    scenario.edit(HANDOFF, "id: R1", "id: Requirement 1").edit(
        HANDOFF,
        "  R1:",
        "  Requirement 1:",
    );
    scenario.edit(HANDOFF, PLAN, ".kiro/tasks.md").write(
        ".kiro/tasks.md",
        "- [ ] 1. Read\n- [ ] 1.1 Add a reader\n  - _Requirements: 1_\n- [ ] 2. Add sums\n  - _Depends: 1_\n",
    );
    scenario.hand_over();
    assert_eq!(Vec::from_iter(scenario.proof("2").dependencies()), [&scenario.proof("1.1").id]);
}
