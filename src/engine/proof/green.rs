//! Runs the tests on a code commit. `rules::proof::green` decides whether what they show is green.

use super::candidate::{Candidate, Comparison};
use super::{breaks, old_settings};
use crate::engine::exec::suite_run::Extent;
use crate::engine::results::reruns;
use crate::error::Result;
use crate::model::evidence::Evidence;
use crate::model::failure::Failure;
use crate::model::plan::TestsKind;
use crate::model::proof::{GreenProof, RedProof};
use crate::model::results::{Proven, Red, Results};
use crate::model::role::Role;
use crate::model::scope::Scope;
use crate::rules;
use crate::rules::proof::KnownTests;
use crate::rules::roles::allowed_changes;

/// The tests that ran for the proof's red. A proof without a red runs none here, because the queue
/// runs the whole suite before it lands. A bootstrap must show here that there is a suite at all.
pub(super) fn scope(candidate: &Candidate, red: Option<&RedProof>) -> Scope {
    if candidate.proof.kind == TestsKind::Bootstrap {
        return Scope::Whole;
    }
    red.map_or(Scope::nothing(), |red| red.evidence.scope.clone())
}

pub fn prove(
    candidate: &Candidate,
    red: Option<&RedProof>,
    scope: &Scope,
) -> Result<Result<GreenProof, Failure>> {
    let Candidate { results, item, proof, chain, stop, .. } = *candidate;
    let git = results.executor.git;
    let parent = chain.tests.as_ref().unwrap_or(&chain.tip);
    let side_effects = git.with_diff(parent, chain.head(), |diff| {
        let suites = &results.executor.suites;
        allowed_changes::judge_for_item(item, suites, Some(proof), Role::Implement, diff)
            .side_effects
    })?;

    let no_red = Red::default();
    let red_tests = red.map_or(&no_red, |red| &red.set);
    let known = |before: &Results| {
        KnownTests::at(&chain.tip, before)
            .and_reds(red)
            .and_moves(side_effects.moved_tests.iter().cloned())
            .granting(item.tasks_of(proof))
    };
    if !side_effects.settings.is_empty()
        && let Some(failure) =
            old_settings::refusal(candidate, parent, &side_effects.settings, red_tests, known)?
    {
        return Ok(Err(failure));
    }
    if scope.is_nothing() {
        let evidence = Evidence::untested(chain.head().clone(), git.tree_of(chain.head())?);
        return Ok(Ok(GreenProof {
            proven: Proven::default(),
            evidence,
            side_effects,
            has_breaks: false,
        }));
    }

    let Comparison { before, after } =
        candidate.compare(scope, Extent::SuitesAndChecks, |_, _| false)?;
    let is_green = |after: &Results| rules::proof::green(proof.kind, &before, red_tests, after);
    let (after, verdict) = reruns::confirm_green(results, after, &known(&before), stop, is_green)?;
    let has_own_tests =
        red.is_some() && verdict.as_ref().is_ok_and(|proven| proven.own_tests().next().is_some());
    let has_breaks = has_own_tests && !breaks::plan(results, &chain.tip, chain.head())?.is_empty();
    Ok(verdict.map(|proven| GreenProof {
        proven,
        evidence: after.evidence,
        side_effects,
        has_breaks,
    }))
}
