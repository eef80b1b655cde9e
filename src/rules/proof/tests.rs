//! What the queue makes of several proofs. Single proofs are tried with the real runners.

use super::passes;
use crate::model::failure::{Failure, FailureKind};
use crate::model::results::Outcome::{self, Failed, Passed, Skipped};
use crate::model::results::{Awaited, Expect, Red, Report, Results, TestId};

fn id(name: &str) -> TestId {
    TestId::new("test", "t.py", name)
}

fn run(tests: &[(&str, Outcome)]) -> Results {
    let mut report = Report::new("test");
    for (name, outcome) in tests {
        report.record("t.py", name, *outcome);
    }
    Results { reports: vec![report], ..Results::default() }
}

fn failing(name: &str) -> Red {
    Red { failing: vec![id(name)], ..Red::default() }
}

#[test]
fn a_later_proof_may_remove_the_tests_of_an_earlier_one_and_not_the_other_way() {
    let awaited = vec![Awaited { test: id("a"), expect: Expect::Passes }];
    let remover = Red { removed: vec![id("a")], ..failing("b") };
    let now = run(&[("b", Passed)]);
    for first in [failing("a"), Red { awaited, ..Red::default() }] {
        let proven = passes(&run(&[]), &[&first, &remover], &now).unwrap();
        assert_eq!((proven[0].red_to_green.len(), proven[1].red_to_green.len()), (0, 1));
        assert!(passes(&run(&[]), &[&remover, &first], &now).is_err());
    }
}

#[test]
fn only_what_is_worse_than_at_the_tip_is_blamed() {
    let outcomes = [Some(Passed), Some(Skipped), Some(Failed), None];
    let with = |outcome: Option<Outcome>| run(outcome.map(|it| ("a", it)).as_slice());
    let blamed =
        outcomes.map(|tip| outcomes.map(|now| passes(&with(tip), &[], &with(now)).is_err()));
    let only_failure = [false, false, true, false];
    assert_eq!(blamed, [[false, true, true, true], only_failure, [false; 4], only_failure]);
}

#[test]
fn a_fault_passes_only_if_the_tip_had_it_and_nothing_is_red() {
    let faulty = || Results::failed(Failure::new(FailureKind::Dependency, "no project"));
    assert!(passes(&faulty(), &[&Red::default()], &faulty()).is_ok());
    assert!(passes(&faulty(), &[&failing("a")], &faulty()).is_err());
    assert!(passes(&run(&[]), &[&Red::default()], &faulty()).is_err());
    assert!(passes(&faulty(), &[&failing("a")], &run(&[("a", Passed)])).is_ok());
}

#[test]
fn a_flaky_test_is_never_the_only_proof() {
    let now = run(&[("a", Failed), ("b", Passed)]).with_flaky(|_| true);
    assert!(passes(&run(&[]), &[&failing("a")], &now).is_err());
    let both = Red { failing: vec![id("a"), id("b")], ..Red::default() };
    let proven = passes(&run(&[]), &[&both], &now).unwrap().remove(0);
    assert_eq!((proven.red_to_green, proven.flaky), (vec![id("b")], vec![id("a")]));
}
