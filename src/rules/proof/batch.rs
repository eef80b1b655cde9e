//! Decides whether a batch of proofs may land together.

use crate::model::failure::Failure;
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::Proof;
use crate::model::results::{Outcome, Proven, Red, Results, TestId};
use crate::rules::schedule::queue;

/// Returns what each of `proofs` has proven, in their order. `before` are the whole suite's results
/// on the item's tip, and `after` those with all of the proofs on top of it.
pub fn passes(
    item: &Item,
    proofs: &[&Proof],
    before: &Results,
    after: &Results,
) -> Result<Vec<Proven>, Failure> {
    let no_red = Red::default();
    let mut reds: Vec<&Red> =
        proofs.iter().map(|proof| proof.red.as_ref().map_or(&no_red, |red| &red.set)).collect();
    // A person may delete or switch off a test, and the report lists it. The queue tests people's
    // commits apart from all other work, so no member's removal can hide behind one.
    let mut by_persons = Red::default();
    if proofs.iter().all(|proof| proof.by_person.is_some())
        && let Some(last) = reds.last_mut()
    {
        let is_gone = |id: &&TestId| matches!(after.outcome(id), None | Some(Outcome::Skipped));
        by_persons.removed = before.with(Outcome::Passed).filter(is_gone).cloned().collect();
        *last = &by_persons;
    }
    let mut all_proven = super::green::passes(before, &reds, after)?;
    for (proof, proven) in proofs.iter().zip(&mut all_proven) {
        let needs_a_report = matches!(proof.kind, TestsKind::Bootstrap | TestsKind::Check);
        if needs_a_report && let Some(fault) = after.fault() {
            return Err(fault.clone());
        }
        if queue::requires_all_to_pass(item, proof) {
            super::green::nothing_fails(after)?;
        }
        if proof.kind == TestsKind::Bootstrap
            && let Some(green) = proof.green()
        {
            proven.characterized = green.proven.characterized.clone();
        }
    }
    Ok(all_proven)
}
