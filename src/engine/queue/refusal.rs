//! Finds out why a single proof fails in the queue, and records what follows from that.

use super::replay;
use crate::engine::member::left_out;
use crate::engine::proof::{Candidate, baseline, green};
use crate::engine::results::Measured;
use crate::engine::session::Session;
use crate::error::Result;
use crate::model::failure::Failure;
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Chain, Proof, Setback};
use crate::model::results::Results;
use crate::model::role::Role;
use crate::model::scope::Scope;
use crate::ops;
use crate::rules::proof::selected_runs;
use crate::rules::routing;
use crate::sys::stop::Stop;

/// A proof that does not pass on the item's tip.
pub struct Refused<'a> {
    pub proof: &'a Proof,
    /// Its commits, replayed on the tip.
    pub chain: &'a Chain,
    pub failure: Failure,
    /// The run that showed the failure.
    pub after: Measured,
}

/// If the proof's own code is at fault, the implementer has failed an attempt. If the code only
/// clashes with what has landed since, it goes back at no cost. A task without code of its own
/// becomes a defect.
pub fn record(
    session: &Session,
    item: &Item,
    refused: Refused,
    on_tip: &Results,
    stop: &Stop,
) -> Result<()> {
    let Refused { proof, chain, failure, after } = refused;
    let failure = failure.explained_by(&session.results.denials_on(&after.evidence.tree));
    let mut failure = failure.explained_by(&left_out::of_proof(session.git, item, proof));
    let worse_units = selected_runs::worse_units(on_tip, &after.results);

    if let Some(setback) = fault_of_its_own(session, item, proof, &failure, worse_units, stop)? {
        return session.record_if_unchanged(proof, |item, proof| {
            let factory = &mut ops::defect_factory(item);
            Ok(routing::after_refusal(item, proof, Role::Implement, setback, factory))
        });
    }
    if matches!(proof.kind, TestsKind::Check | TestsKind::Manual) {
        return session.record(|item| {
            let task = Some(proof.first_task());
            let what = "does not pass on the tip";
            Ok(vec![ops::defect_factory(item).exhausted(task, None, what, &failure)])
        });
    }
    if let Some(code) = &chain.code {
        replay::keep(session, proof, code)?;
    }
    failure
        .summary
        .insert_str(0, "it passed alone and fails together with what has landed since: ");
    let setback = Setback { failure, commit: chain.code.clone(), tree: Some(after.evidence.tree) };
    replay::send_back(session, proof, Role::Implement, setback)
}

/// People's commits that fail are theirs to mend. If they had landed on an earlier base, they are
/// not at fault, and the first of them goes to the members.
pub fn record_for_persons(
    session: &Session,
    proofs: &[&Proof],
    failure: Failure,
    after: Measured,
) -> Result<()> {
    let Some(first) = proofs.first() else { return Ok(()) };
    if first.was_landed {
        let commit = first.chain.as_ref().and_then(|chain| chain.code.clone());
        let setback = Setback { failure, commit, tree: Some(after.evidence.tree) };
        return replay::send_back(session, first, Role::Test, setback);
    }
    session.record_if_unchanged(first, |item, _| {
        ops::persons_commits::refused(session.git, item, proofs, &failure)
    })
}

/// Green ran only some of the tests, so the queue may have found a fault that the code had from the
/// start. This returns that fault, if it also shows on the commit where the code was written.
/// `units` are the test files or packages that got worse in the queue, each with its suite.
fn fault_of_its_own<'a>(
    session: &Session,
    item: &Item,
    proof: &'a Proof,
    failure: &Failure,
    mut units: Vec<(&'a str, &'a str)>,
    stop: &Stop,
) -> Result<Option<Setback>> {
    let Some(chain) = &proof.chain else { return Ok(None) };
    let Some(green) = proof.green() else { return Ok(None) };
    if green.evidence.scope.is_whole() || proof.replay().is_some() {
        return Ok(None);
    }
    let own_failure = if chain.tip == item.tip {
        Some(failure.clone())
    } else {
        // If no test got worse, it was a check that failed, and checks run only with the whole suite.
        let scope = if units.is_empty() {
            Scope::Whole
        } else {
            units.extend(green.evidence.scope.units());
            session.executor.suites.scope(units)
        };
        let candidate = Candidate {
            results: &session.results,
            item,
            proof,
            chain,
            baseline: &|scope| baseline::under(&session.results, item, proof, chain, scope, stop),
            stop,
        };
        green::prove(&candidate, proof.red.as_deref(), &scope)?.err()
    };
    Ok(own_failure.map(|failure| Setback {
        failure,
        commit: chain.code.clone(),
        tree: Some(green.evidence.tree.clone()),
    }))
}
