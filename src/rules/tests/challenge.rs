//! What follows from a proof's breaks: its challenge, and the other work that goes on meanwhile.

use crate::model::defect::Origin;
use crate::model::item::Status;
use crate::model::proof::Challenge;
use crate::model::role::Role::{Implement, Test};
use crate::rules::scenario::*;

#[test]
fn sound_work_costs_no_further_call() {
    let mut scenario = Scenario::new(ONE_TASK);
    assert_eq!(scenario.member(Implement, "a", Work::sound()).run(), Status::Complete);
    assert_eq!(scenario.attempts(Test, "a"), 1);
}

#[test]
fn other_tasks_land_while_a_proofs_breaks_are_tried_and_its_dependents_wait() {
    let mut scenario = Scenario::new(THREE_TASKS);
    scenario.member(Implement, "a", Work::sound()).hold("a: breaks").run();
    assert_eq!(scenario.landed(), ["c"]);
    assert_eq!(scenario.release("a: breaks").run(), Status::Complete);
    assert_eq!(scenario.landed(), ["c", "a", "b"]);
}

#[test]
fn there_is_one_challenge_however_hollow_the_proof_stays() {
    let mut scenario = Scenario::new(ONE_TASK);
    assert_eq!(scenario.member(Implement, "a", Work::hollow()).run(), Status::Blocked);
    assert_eq!(scenario.proof("a").challenge, Challenge::Answered);
    assert_eq!(scenario.attempts(Test, "a"), 2);
    assert_eq!(scenario.defect().origin, Origin::Hollow);
    assert!(scenario.landed().is_empty());
}

#[test]
fn failed_answers_to_a_challenge_use_no_attempt_and_leave_the_proof_as_it_was() {
    for answer in [Work::crash(), Work::failing_tests()] {
        let mut scenario = Scenario::new(ONE_TASK);
        scenario.member(Test, "a.1", Work::usual()).member(Test, "a", answer);
        scenario.member(Implement, "a", Work::hollow()).run();
        let proof = scenario.proof("a");
        assert_eq!(scenario.attempts(Test, "a"), 4);
        assert!(proof.failures.is_empty() && proof.red.is_some() && proof.is_hollow());
        assert_eq!(scenario.defect().origin, Origin::Hollow);
    }
}
