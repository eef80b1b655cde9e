//! The order of landing, work that the queue sends back, and work that is built ahead of it.

use crate::model::failure::{Failure, FailureKind};
use crate::model::item::Status;
use crate::model::role::Role::{Implement, Test};
use crate::rules::scenario::*;
use crate::rules::schedule::{Step, queue};

const CHAIN: &str = "- {id: a, title: A, covers: [R1]}
    - {id: b, title: B, needs: [a]}
    - {id: c, title: C, needs: [b]}";

/// A plan entry for a task that waits for nothing and needs no new test.
fn independent(id: &str, keys: &str) -> String {
    format!("- {{id: {id}, title: T, covers: [R1], needs: [], tests: existing, {keys}}}")
}

/// Tasks that declare no files, and all change the same one.
fn colliding(ids: &[&str]) -> Scenario {
    let tasks: Vec<_> = ids.iter().map(|id| independent(id, "")).collect();
    let mut scenario = Scenario::new(&tasks.join("\n"));
    for id in ids {
        scenario.member(Implement, id, Work::usual().changing("src/shared"));
    }
    scenario
}

#[test]
fn proofs_that_wait_together_land_in_the_order_of_their_layers() {
    let tasks = [
        independent("first", ""),
        independent("ui", "layer: frontend"),
        independent("api", "layer: backend"),
        independent("db", "layer: data"),
    ];
    let mut scenario = Scenario::new(&tasks.join("\n"));
    // The queue is busy with the first task while the others finish.
    scenario.hold("queue").run();
    assert_eq!(scenario.states(), "first:queued ui:queued api:queued db:queued");
    assert_eq!(scenario.release("queue").run(), Status::Complete);
    assert_eq!(scenario.landed(), ["first", "db", "api", "ui"]);
}

#[test]
fn tasks_that_have_collided_take_turns_and_so_need_one_requeue_each() {
    let ids = ["a", "b", "c", "d"];
    let mut scenario = colliding(&ids);
    scenario.configure("[run]\nmax_requeues = 1\nmax_attempts = 1");
    assert_eq!(scenario.run(), Status::Complete);
    assert_eq!(ids.map(|task| scenario.attempts(Implement, task)), [1, 2, 2, 2]);
}

#[test]
fn a_task_that_is_sent_back_too_often_is_a_defect() {
    let mut scenario = colliding(&["a", "b"]);
    scenario.configure("[run]\nmax_requeues = 0");
    assert_eq!(scenario.run(), Status::Blocked);
    assert_eq!(scenario.states(), "a:landed b:blocked");
    assert_contains(scenario.defect().summary, "max_requeues = 0");
}

#[test]
fn work_is_built_ahead_of_the_queue_only_if_the_suite_is_slow() {
    for (slow_from, states) in
        [("0s", "a:queued b:queued c:queued"), ("1h", "a:queued b:waiting c:waiting")]
    {
        let mut scenario = Scenario::new(CHAIN);
        scenario.configure(&format!("[run]\nbuild_ahead = '{slow_from}'")).hold("queue").run();
        assert_eq!(scenario.states(), states);
        assert_eq!(scenario.release("queue").run(), Status::Complete);
        assert_eq!(scenario.attempts(Test, "b"), 1);
        assert_eq!(scenario.unresolved_defects(), []);
    }
}

#[test]
fn the_next_batch_is_tested_ahead_only_when_nothing_else_is_at_work() {
    let ahead = |settings: &str, active: &[Step]| {
        let mut scenario = Scenario::new(CHAIN);
        scenario.configure(&format!("[run]\nbuild_ahead = '0s'\n{settings}")).hold("queue").run();
        let proofs = queue::to_test_ahead(scenario.item(), &Vec::from_iter(active));
        proofs.map(|proofs| proofs.len())
    };
    let round = |ids: &[&str]| Step::Land(ids.iter().map(|id| parse(id)).collect());
    assert_eq!(ahead("", &[round(&["a"])]), Some(3));
    assert_eq!(ahead("", &[round(&["a", "b", "c"])]), None);
    assert_eq!(ahead("", &[round(&["a"]), Step::Judge(parse("c"))]), None);
    assert_eq!(ahead("max_suites = 1", &[round(&["a"])]), None);
}

#[test]
fn nothing_lands_that_was_built_on_a_proof_that_never_does() {
    let mut scenario = Scenario::new(CHAIN);
    scenario.configure("[run]\nbuild_ahead = '0s'\nmax_attempts = 1").hold("queue").run();
    assert_eq!(scenario.states(), "a:queued b:queued c:queued");
    scenario.refute(&parse("a"), Failure::new(FailureKind::Regression, "an old test fails"));
    assert_eq!(scenario.release("queue").run(), Status::Blocked);
    assert_contains(scenario.defect().summary, "task a is out of attempts");
    assert_eq!(scenario.states(), "a:blocked b:waiting c:waiting");
    assert!(scenario.landed().is_empty());
}
