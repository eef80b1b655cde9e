//! The step after green: tries the breaks of a queued proof, and records what follows from them.

use super::baseline;
use super::breaks::{Limits, OtherTests, Subject};
use crate::engine::exec::suite_run::Extent;
use crate::engine::results::SuiteResults;
use crate::engine::session::Session;
use crate::error::Result;
use crate::model::breaks::Breaks;
use crate::model::item::Item;
use crate::model::proof::{Chain, GreenProof, Proof};
use crate::ops;
use crate::rules::routing;
use crate::sys::stop::Stop;

pub fn judge(session: &Session, item: &Item, proof: &Proof, stop: &Stop) -> Result<()> {
    let Some((chain, green)) = proof.chain.as_ref().zip(proof.green()) else { return Ok(()) };
    let on_tip = baseline::on_tip(&session.results, item, &item.tip, stop)?;
    let others = OtherTests { on_base: &on_tip.results, took: on_tip.evidence.took.0 };
    let limits = Limits::of(&item.config().breaks);
    let tried = of_green(&session.results, chain, green, &limits, Some(others), stop)?;
    session.record_if_unchanged(proof, |item, proof| {
        Ok(routing::challenge::after_breaks(item, proof, tried, &mut ops::defect_factory(item)))
    })
}

/// Runs the tests that `green` credits to a proof on the breaks of its code.
pub fn of_green(
    results: &SuiteResults,
    chain: &Chain,
    green: &GreenProof,
    limits: &Limits,
    others: Option<OtherTests>,
    stop: &Stop,
) -> Result<Breaks> {
    let scope = &green.evidence.scope;
    let on_head = results.measure(chain.head(), scope, Extent::Suites, stop)?.results;
    let tests = green.proven.own_tests().cloned().collect();
    let subject = Subject {
        results,
        base: &chain.tip,
        head: chain.head(),
        tests,
        claims_red_to_green: green.proven.claims_red_to_green(),
        on_head: &on_head,
        scope,
        stop,
    };
    subject.try_breaks(limits, others)
}
