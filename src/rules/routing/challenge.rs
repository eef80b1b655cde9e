//! Decides what follows from a proof's breaks, and from the test author's answer to a challenge.

use crate::model::answer::Finding;
use crate::model::attempt::{End, Ending};
use crate::model::breaks::Breaks;
use crate::model::defect::{Class, Defect, Origin, Severity};
use crate::model::event::Fact;
use crate::model::failure::{Failure, FailureKind};
use crate::model::item::Item;
use crate::model::proof::{Chain, Challenge, ChallengeStep, Proof, RedProof, Setback};
use crate::model::role::Role;
use crate::rules::defects::{DefectFactory, raised};
use crate::rules::proof::breaks;

/// The facts that follow once the breaks of a queued proof have been tried. If there are no others
/// than the record of the breaks, the proof may land.
pub fn after_breaks(
    item: &Item,
    proof: &Proof,
    tried: Breaks,
    factory: &mut DefectFactory,
) -> Vec<Fact> {
    let mut facts = Vec::new();
    if proof.green().is_some_and(|green| green.proven.claims_red_to_green())
        && proof.challenge == Challenge::NotHeld
        && breaks::calls_for_a_challenge(&tried)
    {
        facts.push(step(proof, ChallengeStep::Opened));
    } else {
        facts.extend(defect_if_hollow(item, proof, &tried, factory));
    }
    facts.insert(0, Fact::BreaksTried { proof: proof.id.clone(), breaks: Box::new(tried) });
    facts
}

/// The facts that follow from the end of the test author's turn in a challenge. `with_tests` holds
/// the proof's commits with the added tests in them, if it has delivered any.
pub fn after_turn(
    item: &Item,
    proof: &Proof,
    end: &End,
    with_tests: Option<Chain>,
    factory: &mut DefectFactory,
) -> Vec<Fact> {
    match (&end.ending, with_tests) {
        (Ending::Delivered, Some(chain)) => vec![step(proof, ChallengeStep::TestsAdded { chain })],
        (Ending::Delivered, None) => close(item, proof, factory),
        (Ending::Failed(failure), _) => {
            let commit = if end.breached { None } else { end.commit.clone() };
            after_refusal(
                item,
                proof,
                Setback { failure: failure.clone(), commit, tree: None },
                factory,
            )
        }
        (Ending::Parked | Ending::Interrupted, _) => Vec::new(),
    }
}

/// The facts that follow when the test author's work in a challenge is refused. It gets as many
/// tries as it has attempts, and then the proof goes on as it was.
pub fn after_refusal(
    item: &Item,
    proof: &Proof,
    setback: Setback,
    factory: &mut DefectFactory,
) -> Vec<Fact> {
    let failures = proof.open_challenge().map_or(0, |open| open.failures) + 1;
    let mut facts = vec![step(proof, ChallengeStep::Refused { setback })];
    if failures >= item.config().run.max_attempts.get() {
        facts.extend(close(item, proof, factory));
    }
    facts
}

/// Refuses an answer that leaves the proof without a red test. A proof of the kind `auto` could
/// otherwise escape its breaks by dropping its tests.
pub fn refusal_of(proof: &Proof, red: &RedProof) -> Option<Failure> {
    if proof.open_challenge().is_none() || red.set.is_red() {
        return None;
    }
    Some(Failure::new(
        FailureKind::TestFailure,
        "no test is red any more; a challenge adds tests, and keeps the red ones",
    ))
}

fn close(item: &Item, proof: &Proof, factory: &mut DefectFactory) -> Vec<Fact> {
    let tried = proof.open_challenge().map(|open| &open.breaks);
    let defect = tried.and_then(|tried| defect_if_hollow(item, proof, tried, factory));
    [step(proof, ChallengeStep::Closed)].into_iter().chain(defect).collect()
}

fn step(proof: &Proof, step: ChallengeStep) -> Fact {
    Fact::Challenge { proof: proof.id.clone(), step }
}

/// The defect that keeps a hollow proof in the queue until a person has looked at it.
fn defect_if_hollow(
    item: &Item,
    proof: &Proof,
    tried: &Breaks,
    factory: &mut DefectFactory,
) -> Option<Fact> {
    if !tried.is_hollow {
        return None;
    }
    let task = proof.first_task();
    let signs = tried.signs.iter().map(ToString::to_string);
    let survivors = breaks::survivors(tried).map(|it| format!("{}:{}", it.file, it.line));
    let summary = format!(
        "task {task} has a hollow proof: even after a challenge, its tests check nothing that its code does"
    );
    let finding = Finding {
        task: Some(task.clone()),
        severity: Some(Severity::High),
        evidence: signs.chain(survivors).collect(),
        ..Finding::new(Class::Execution, summary)
    };
    let defect = factory.defect(finding, Origin::Hollow);
    let action = format!(
        "`git exec-lead task retry {item} {task}` challenges the test author again, and `git exec-lead defect resolve {item} {}` lands the code with the grade no-new-test",
        defect.id,
        item = item.id()
    );
    Some(raised(Defect { owner: Role::Test.to_string(), action, ..defect }))
}
