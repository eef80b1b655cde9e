//! A task is reworded after it has landed.

use crate::model::item::Status;
use crate::model::role::Role::{Implement, Test};
use crate::rules::proof::auto::{self, Basis};
use crate::rules::scenario::*;

const NOTHING: &str = "{status: PASS, already_done: Only a typo was mended}";

fn reworded(scenario: &mut Scenario) -> &mut Scenario {
    assert_eq!(scenario.run(), Status::Complete);
    scenario.plan("- {id: a, title: Another, covers: [R1]}");
    scenario.member(Test, "a.2", Work::answer(NOTHING)).member(
        Implement,
        "a.2",
        Work::answer(NOTHING),
    )
}

#[test]
fn its_members_may_find_that_nothing_needs_doing_and_the_review_is_told() {
    let mut scenario = Scenario::new(ONE_TASK);
    assert_eq!(reworded(&mut scenario).run(), Status::Complete);
    assert_eq!(scenario.attempts(Implement, "a"), 2);
    assert_eq!(auto::without_red(scenario.item())[0].basis, Basis::AlreadyDone);
}

#[test]
fn a_person_is_asked_if_the_handoff_demands_a_grade_of_it() {
    let mut scenario = Scenario::new(ONE_TASK);
    scenario.edit(HANDOFF, "{id: R1,", "{id: R1, grade: red-to-green,");
    assert_eq!(reworded(&mut scenario).run(), Status::NeedsDecision);
}
