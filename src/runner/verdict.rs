//! Judges what a member has delivered: red for tests, green for code.

use super::judge::{Measured, measure, measure_green, measure_red};
use super::session::Session;
use crate::error::{Error, Result};
use crate::git::refs::Shelf;
use crate::model::event::Fact;
use crate::model::failure::Failure;
use crate::model::id::{Oid, ProofId};
use crate::model::item::Item;
use crate::model::proof::{GreenProof, Phase, RedProof, Setback};
use crate::model::results::Red;
use crate::model::role::Role;
use crate::ops;
use crate::rules::{proof as rule, routing};
use crate::sys::stop::Stop;

pub fn run(session: &Session, id: &ProofId, stop: &Stop) -> Result<()> {
    let (git, bench, item) = (session.git, &session.bench, session.item()?);
    let Some(proof) =
        item.proofs.get(id).filter(|proof| matches!(proof.phase, Phase::Red | Phase::Green))
    else {
        return Ok(());
    };
    let (Some(chain), Some(role)) = (&proof.chain, proof.phase.role()) else {
        return Err(Error::environment(format!(
            "the state has no commit for the delivered work of {id}"
        )));
    };
    let before = baseline(session, &item, &chain.tip, stop)?;
    let tree = git.tree_of(chain.head())?;

    let verdict: Result<Fact, Failure> = if role == Role::Test {
        let Measured { results, evidence } =
            measure_red(bench, chain.head(), &before.results, stop)?;
        let set = git.with_diff(&chain.tip, chain.head(), |diff| {
            rule::red(&bench.suites, proof.kind, diff, &before.results, &results)
        })?;
        set.map(|set| Fact::RedProven {
            proof: id.clone(),
            red: RedProof { base: chain.tip.clone(), set, evidence },
        })
    } else {
        let red = proof.red.as_ref().map_or_else(Red::default, |red| red.set.clone());
        let (Measured { evidence, .. }, proven) =
            measure_green(bench, chain.head(), stop, |now| {
                rule::green(proof.kind, &before.results, &red, now)
            })?;
        proven.map(|proven| Fact::GreenProven {
            proof: id.clone(),
            green: GreenProof { proven, evidence },
        })
    };
    session.record(|now| {
        let Some(current) = now
            .proofs
            .get(id)
            .filter(|current| current.phase == proof.phase && current.chain == proof.chain)
        else {
            return Ok(Vec::new());
        };
        match verdict {
            Ok(fact) => {
                let label = format!(
                    "{}/{}",
                    proof.lead(),
                    if role == Role::Test { "red" } else { "green" }
                );
                git.keep(Shelf::Proofs, now.id(), &label, chain.head()).map(|_| vec![fact])
            }
            Err(failure) => {
                let setback = Setback { failure, commit: current.carry.clone(), tree: Some(tree) };
                Ok(routing::after_refusal(now, current, role, setback, &mut ops::desk(now)))
            }
        }
    })?;
    Ok(())
}

/// The results on a tip. A tip that gave a report before and gives none now shows a broken
/// environment: taken as an empty baseline, it would let any regression through.
pub fn baseline(session: &Session, item: &Item, tip: &Oid, stop: &Stop) -> Result<Measured> {
    let measured = measure(&session.bench, tip, stop)?;
    let had_no_report = |evidence: &crate::model::evidence::Evidence| evidence.fault.is_some();
    let may_lack_report = if *tip == item.tip {
        item.evidence.iter().any(had_no_report)
    } else {
        item.baseline.iter().any(had_no_report)
    };
    match measured.results.fault() {
        Some(fault) if !may_lack_report => Err(super::prerequisites::broken_suite(
            &session.bench,
            &measured.evidence,
            &fault.summary,
        )),
        _ => Ok(measured),
    }
}
