//! Proves red and green by running the suites on real commits.
//!
//! `run` and `submit` come here through [`judge`], and `verify` calls [`prove`] itself. This module
//! only runs tests: what their results must show is decided in `rules::proof`.

pub mod baseline;
pub mod breaks;
mod candidate;
pub mod green;
mod old_settings;
mod red;
pub mod strength;

pub use candidate::Candidate;

use super::member::left_out;
use super::session::Session;
use crate::error::{Error, Result};
use crate::git::refs::KeepRefs;
use crate::model::event::Fact;
use crate::model::failure::Failure;
use crate::model::id::ProofId;
use crate::model::proof::{GreenProof, Phase, RedProof, Setback};
use crate::model::role::Role;
use crate::model::scope::Scope;
use crate::ops;
use crate::rules::routing;
use crate::sys::stop::Stop;

pub enum Proved {
    Red(RedProof),
    Green(GreenProof),
}

/// What a role's commit must show: the test author's must be red, and the implementer's green.
pub fn colour_of(role: Role) -> &'static str {
    if role == Role::Test { "red" } else { "green" }
}

/// Runs the tests that concern the commit of `role`, or all of them with `whole_suite`. `red` is
/// what the proof's test commit has shown, if it has one.
///
/// The outer error is a fault of the environment. The inner one says why the commit is refused.
pub fn prove(
    candidate: &Candidate,
    role: Role,
    red: Option<&RedProof>,
    whole_suite: bool,
) -> Result<Result<Proved, Failure>> {
    if role == Role::Test {
        let scope = if whole_suite { Scope::Whole } else { red::scope(candidate)? };
        Ok(red::prove(candidate, &scope)?.map(Proved::Red))
    } else {
        let scope = if whole_suite { Scope::Whole } else { green::scope(candidate, red) };
        Ok(green::prove(candidate, red, &scope)?.map(Proved::Green))
    }
}

/// The step that follows an attempt: proves the commit that a member has delivered, and records
/// either the proof or what follows from its refusal. After green, it tries the breaks.
pub fn judge(session: &Session, id: &ProofId, stop: &Stop) -> Result<()> {
    let item = session.item()?;
    let Some(proof) = item.proofs.get(id) else { return Ok(()) };
    let role = match proof.phase() {
        Phase::ProvingRed => Role::Test,
        Phase::ProvingGreen => Role::Implement,
        Phase::Queued if proof.awaits_breaks() => {
            return strength::judge(session, &item, proof, stop);
        }
        _ => return Ok(()),
    };
    let Some(chain) = &proof.chain else {
        let message = format!("the state has no commit for the delivered work of {id}");
        return Err(Error::environment(message));
    };
    let tree = session.git.tree_of(chain.head())?;
    let candidate = Candidate {
        results: &session.results,
        item: &item,
        proof,
        chain,
        baseline: &|scope| baseline::under(&session.results, &item, proof, chain, scope, stop),
        stop,
    };
    let mut verdict = prove(&candidate, role, proof.red.as_deref(), false)?;
    if let Ok(Proved::Red(red)) = &verdict
        && let Some(failure) = routing::challenge::refusal_of(proof, red)
    {
        verdict = Err(failure);
    }

    session.record_if_unchanged(proof, |item, proof| match verdict {
        Ok(proved) => {
            let label = format!("{}/{}", proof.first_task(), colour_of(role));
            session.git.keep(KeepRefs::Proofs, item.id(), &label, chain.head())?;
            Ok(vec![match proved {
                Proved::Red(red) => Fact::RedProven { proof: id.clone(), red },
                Proved::Green(green) => Fact::GreenProven { proof: id.clone(), green },
            }])
        }
        Err(failure) => {
            let failure = failure.explained_by(&session.results.denials_on(&tree));
            let failure = failure.explained_by(&left_out::of_proof(session.git, item, proof));
            // After a challenge, the code has a commit that no attempt has made.
            let commit = chain.code.clone().or_else(|| proof.resume_from.clone());
            let setback = Setback { failure, commit, tree: Some(tree) };
            Ok(routing::after_refusal(item, proof, role, setback, &mut ops::defect_factory(item)))
        }
    })
}
