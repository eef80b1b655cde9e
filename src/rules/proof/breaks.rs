//! Decides which breaks are tried on a code commit, and what their outcomes say about its tests.
//!
//! Tests *check* some code if one of them fails an assertion on a break of it. A crash shows less,
//! since even a test that asserts nothing notices one.

use std::collections::HashSet;

use crate::model::breaks::{Break, BreakKind, BreakOutcome, Breaks, SignKind, Trial};
use crate::model::failure::FailureKind;
use crate::model::path::RepoPath;
use crate::model::results::{Outcome, Results, TestId};
use crate::suites::{BreakPlan, PlannedBreak, shows_a_crash};

/// While the tests have noticed nothing, this many times the usual number of breaks are tried.
const PATIENCE: usize = 4;

/// The breaks of `plan` in the order in which they are tried: first one of each function, then a
/// second of each, and so on. The reserves come last.
pub fn in_order(plan: &BreakPlan) -> Vec<&PlannedBreak> {
    let mut ranked = Vec::new();
    for group in &plan.groups {
        for (round, planned) in group.iter().enumerate() {
            let is_reserve = planned.change.is_reserve;
            ranked.push(((is_reserve, if is_reserve { 0 } else { round }), planned));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, planned)| planned).collect()
}

/// What to do with the next break in order.
#[derive(Debug, PartialEq)]
pub enum Turn {
    Try,
    /// It is a reserve that is not needed.
    Pass,
    /// The bound on their number keeps it from being tried.
    OverTheBound,
}

pub fn turn_of(next: &Break, tried: &[Trial], max_breaks: usize) -> Turn {
    let is_any_checked = tried.iter().any(shows_a_check);
    let count = tried.iter().filter(|trial| trial.change.is_reserve == next.is_reserve).count();
    if next.is_reserve && is_any_checked {
        // The function may yet be shown to be checked, which would spare the proof a challenge.
        let own = || tried.iter().filter(|trial| is_in_same_function(&trial.change, next));
        if next.kind != BreakKind::OldBody || !is_unchecked(own()) {
            return Turn::Pass;
        }
    }
    let limit = if is_any_checked { max_breaks } else { max_breaks * PATIENCE };
    if count < limit {
        Turn::Try
    } else if next.is_reserve && is_any_checked {
        Turn::Pass
    } else {
        Turn::OverTheBound
    }
}

/// What a run on code with a break in `file` has shown. `witnesses` are the tests that pass on the
/// unbroken code and that count, and `output` is what the run printed.
pub fn outcome(
    file: &RepoPath,
    witnesses: &[TestId],
    results: &Results,
    output: &str,
) -> BreakOutcome {
    let has_hung = results.fault().is_some_and(|fault| fault.kind == FailureKind::Timeout);
    if has_hung || results.reports.iter().any(|report| report.killed) {
        return BreakOutcome::Crashed;
    }
    if results.unbuilt.is_some() {
        return BreakOutcome::Void;
    }
    let outcomes = || witnesses.iter().map(|test| results.outcome(test));
    if outcomes().any(|outcome| outcome == Some(Outcome::Failed)) {
        return if shows_a_crash(file, output) {
            BreakOutcome::Crashed
        } else {
            BreakOutcome::Failed
        };
    }
    if outcomes().all(|outcome| outcome == Some(Outcome::Passed)) {
        BreakOutcome::Survived
    } else {
        BreakOutcome::Void
    }
}

/// Whether the trial shows that the tests check the code. The old body of a function may well have
/// crashed, and a test that is there to show that it no longer does is a sound one.
fn shows_a_check(trial: &Trial) -> bool {
    match trial.outcome {
        // A body that raises an error fails a test that only asks for none to be raised.
        BreakOutcome::Failed => trial.change.kind != BreakKind::Body || trial.change.is_reserve,
        BreakOutcome::Crashed => matches!(
            trial.change.kind,
            BreakKind::OldBody | BreakKind::Declaration | BreakKind::Hunk
        ),
        BreakOutcome::Survived | BreakOutcome::Void => false,
    }
}

fn is_in_same_function(one: &Break, other: &Break) -> bool {
    one.function.is_some() && one.function == other.function && one.file == other.file
}

/// Whether a break among `trials` has survived the whole suite, and none shows a check. A test of how
/// bad input is refused says nothing about what good input gives.
fn is_unchecked<'a>(trials: impl Iterator<Item = &'a Trial> + Clone) -> bool {
    let is_missed = |trial: &Trial| is_survivor(trial) && !trial.change.is_reserve;
    let is_checked =
        |it: &Trial| it.change.kind != BreakKind::Guard && (shows_a_check(it) || it.others_noticed);
    trials.clone().any(is_missed) && !trials.clone().any(is_checked)
}

fn is_survivor(trial: &Trial) -> bool {
    trial.outcome == BreakOutcome::Survived && !trial.others_noticed
}

/// Whether the tests notice nothing of the change. `untried` are the breaks that a bound left out.
pub fn is_hollow(breaks: &Breaks, untried: &[&Break]) -> bool {
    let trials = &breaks.trials;
    let has_sign = |kind| breaks.signs.iter().any(|sign| sign.kind == kind);
    let tried: HashSet<_> =
        trials.iter().map(|it| (&it.change.file, &it.change.function)).collect();
    let is_all_seen =
        untried.iter().all(|it| it.function.is_some() && tried.contains(&(&it.file, &it.function)));
    if trials.iter().any(shows_a_check) || !is_all_seen {
        return false;
    }
    // If no break of a function compiles, its change may be just what the tests check.
    let is_judged = |one: &Trial| {
        trials.iter().any(|it| {
            it.outcome != BreakOutcome::Void && is_in_same_function(&it.change, &one.change)
        })
    };
    if trials.iter().any(|trial| trial.change.kind == BreakKind::OldBody && !is_judged(trial)) {
        return false;
    }
    // So may a declaration without which the tests do not compile.
    let is_needed =
        |it: &Trial| it.change.kind == BreakKind::Declaration && it.outcome == BreakOutcome::Void;
    if trials.iter().any(is_needed) {
        return false;
    }
    let has_crashed = trials.iter().any(|trial| trial.outcome == BreakOutcome::Crashed);
    // A hunk or a constant that survives may lie beside one that the tests need in order to compile.
    let mut survivors = trials
        .iter()
        .filter(|trial| trial.outcome == BreakOutcome::Survived && trial.change.function.is_some());
    if has_sign(SignKind::ReadsSource) && trials.is_empty() {
        true
    } else if !has_crashed {
        survivors.next().is_some()
    } else {
        // A crash may have come from a test that used a wrong value, and that is a check of sorts.
        has_sign(SignKind::NoAssertion)
            || survivors.any(|trial| trial.change.kind == BreakKind::Result)
    }
}

/// Records whether the proof is hollow. The signs of weak tests are kept only as the reason for that.
pub fn conclude(breaks: &mut Breaks, is_hollow: bool) {
    breaks.is_hollow = is_hollow;
    if !is_hollow {
        breaks.signs.retain(|sign| sign.kind.is_of_fitted_code());
    }
}

/// Whether this survivor is worth a call of the test author. It is if code can give a wrong result
/// unnoticed, or if nothing at all of its function is checked. Good tests often leave out a check
/// for bad input, and a value that a constructor only stores.
pub fn is_worth_a_challenge(trial: &Trial, all: &[Trial]) -> bool {
    let change = &trial.change;
    if !is_survivor(trial) || change.is_reserve {
        return false;
    }
    match change.kind {
        BreakKind::Result
        | BreakKind::Condition
        | BreakKind::Operator
        | BreakKind::Hunk
        | BreakKind::Body => true,
        BreakKind::PassedOn | BreakKind::Statement => {
            let name = change.function.as_deref().and_then(|name| name.rsplit('.').next());
            let is_constructor = matches!(name, Some("__init__" | "constructor"));
            !is_constructor
                && is_unchecked(all.iter().filter(|it| is_in_same_function(&it.change, change)))
        }
        BreakKind::Guard | BreakKind::OldBody | BreakKind::Declaration | BreakKind::Data => false,
    }
}

/// Whether the test author should see the code.
pub fn calls_for_a_challenge(breaks: &Breaks) -> bool {
    breaks.is_hollow
        || breaks.signs.iter().any(|sign| sign.kind.is_of_fitted_code())
        || breaks.trials.iter().any(|trial| is_worth_a_challenge(trial, &breaks.trials))
}

/// The breaks that people should look at. A reserve that survives is among them only in a hollow
/// proof, since the old body of a function that was only tidied up survives any test.
pub fn survivors(breaks: &Breaks) -> impl Iterator<Item = &Break> {
    let is_shown = |trial: &&Trial| {
        if breaks.is_hollow {
            trial.outcome == BreakOutcome::Survived && trial.change.function.is_some()
        } else {
            is_survivor(trial) && !trial.change.is_reserve
        }
    };
    breaks.trials.iter().filter(is_shown).map(|trial| &trial.change)
}

/// How many breaks the tests have noticed. A body that only raises an error is not counted.
pub fn noticed(breaks: &Breaks) -> usize {
    let is_noticed = |trial: &&Trial| {
        matches!(trial.outcome, BreakOutcome::Failed | BreakOutcome::Crashed)
            || trial.others_noticed
    };
    breaks
        .trials
        .iter()
        .filter(is_noticed)
        .filter(|trial| trial.change.kind != BreakKind::Body)
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::breaks::Sign;

    /// A trial of the form `function kind outcome`.
    fn trial(words: &str) -> Trial {
        let [function, kind, outcome] = words.split(' ').collect::<Vec<_>>()[..] else { panic!() };
        let kind: BreakKind = kind.parse().unwrap();
        let change = Break {
            file: RepoPath::from_git("a.py"),
            line: 1,
            function: if function == "-" { None } else { Some(function.to_owned()) },
            kind,
            before: String::new(),
            after: String::new(),
            is_reserve: kind.is_reserve(),
        };
        Trial { change, outcome: outcome.parse().unwrap(), others_noticed: false }
    }

    fn tried(trials: &str) -> Breaks {
        Breaks { trials: trials.split(", ").map(trial).collect(), ..Breaks::default() }
    }

    #[test]
    fn what_the_outcomes_come_to() {
        for (trials, expected) in [
            ("f result failed, f operator failed", "lands"),
            ("f result failed, f guard survived, f statement survived", "lands"),
            ("f result failed, g guard survived, A.__init__ statement survived", "lands"),
            ("f result void", "lands"),
            ("f passed-on crashed", "lands"),
            ("f statement survived, f old-body crashed", "lands"),
            ("f result failed, f result survived", "challenged"),
            ("f result failed, g statement survived", "challenged"),
            ("f condition crashed, f statement survived", "challenged"),
            ("f result survived, g data failed", "challenged"),
            ("f result survived, g old-body void", "challenged"),
            ("- hunk void, - hunk survived", "challenged"),
            ("f result survived, f operator void", "hollow"),
            ("f result survived, f condition crashed", "hollow"),
            ("f result failed, g body survived", "challenged"),
            ("f guard failed, f passed-on survived", "challenged"),
            ("f old-body survived, - declaration void", "lands"),
            ("f old-body survived, - declaration crashed", "lands"),
            ("f result survived, - declaration survived", "hollow"),
            ("f body failed, g result survived", "hollow"),
            ("f body survived", "hollow"),
        ] {
            let breaks = tried(trials);
            let found = if is_hollow(&breaks, &[]) {
                "hollow"
            } else if calls_for_a_challenge(&breaks) {
                "challenged"
            } else {
                "lands"
            };
            assert_eq!(found, expected, "{trials}");
        }
    }

    #[test]
    fn crashes_alone_are_hollow_only_if_the_tests_assert_nothing() {
        let mut breaks = tried("f body crashed");
        assert!(!is_hollow(&breaks, &[]));
        breaks.signs.push(Sign { kind: SignKind::NoAssertion, file: RepoPath::root(), line: 1 });
        assert!(is_hollow(&breaks, &[]));
    }

    #[test]
    fn a_proof_is_not_hollow_while_a_function_is_untried() {
        let breaks = tried("f result survived");
        assert!(is_hollow(&breaks, &[&trial("f operator void").change]));
        assert!(!is_hollow(&breaks, &[&trial("g result void").change]));
    }

    #[test]
    fn a_survivor_that_an_older_test_notices_starts_no_challenge() {
        let mut breaks = tried("f result failed, g result survived");
        breaks.trials[1].others_noticed = true;
        assert!(!calls_for_a_challenge(&breaks));
        assert_eq!((noticed(&breaks), survivors(&breaks).count()), (2, 0));
    }

    #[test]
    fn more_is_tried_while_nothing_is_checked() {
        for (trials, next, expected) in [
            ("f result failed", "g result void", Turn::OverTheBound),
            ("f result survived", "g result void", Turn::Try),
            ("f result survived", "g data void", Turn::Try),
            ("f result failed", "f old-body void", Turn::Pass),
            ("f result failed, g statement survived", "g old-body void", Turn::Try),
        ] {
            assert_eq!(
                turn_of(&trial(next).change, &tried(trials).trials, 1),
                expected,
                "{trials}; {next}"
            );
        }
    }
}
